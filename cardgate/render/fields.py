"""A slide's data as a template sees it: every value knows its field, and a blank one counts as missing."""

import re
from collections.abc import Mapping
from typing import Any

from jinja2 import ChainableUndefined, UndefinedError
from markupsafe import Markup

from cardgate.model.cards import Value
from cardgate.model.errors import InputError

_BLANK = re.compile(r"[\s\x00-\x1f\u00ad\u200b-\u200f\u2060\ufeff]*")
# The Printer keeps these control characters for its fences, and the capture these noncharacters for its marks.
_RESERVED = re.compile(r"[\x00-\x03\ufdd0-\ufdd2]")


class Text(str):
    """A field's text, or text made from it."""

    path: str


class Rich(Markup):
    """A field's text, escaped, inside markup that the template or a filter added."""

    path: str


class Items(list[Any]):
    path: str

    def __str__(self) -> str:
        raise InputError(f'"{self.path}" is a list, not text. Write it as one text, or loop over it in the template.')


class Record(dict[str, Any]):
    path: str

    def __str__(self) -> str:
        keys = ", ".join(self)
        raise InputError(
            f'"{self.path}" holds keys ({keys}), not text. Put text with a colon in quotes, or print one key.'
        )


SOURCED = (Text, Rich, Items, Record)


class MissingError(UndefinedError):
    def __init__(self, path: str, blank: bool) -> None:
        super().__init__(path)
        self.path = path
        self.blank = blank


class Missing(ChainableUndefined):
    """False in a condition and replaced by `default`. Any other use is refused."""

    __slots__ = ()
    _blank = False

    def refuse(self, *args: Any, **kwargs: Any) -> Any:
        if self._undefined_hint:
            self._fail_with_undefined_error()
        parent = self._undefined_obj.path if isinstance(self._undefined_obj, SOURCED) else ""
        raise MissingError(f"{parent}.{self._undefined_name}".lstrip("."), self._blank)

    def __contains__(self, item: object) -> bool:
        return False

    __str__ = __repr__ = __iter__ = __len__ = __call__ = __int__ = __float__ = __neg__ = refuse
    __lt__ = __le__ = __gt__ = __ge__ = __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = refuse
    __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = refuse


class _Blank(Missing):
    __slots__ = ()
    _blank = True


def is_blank(text: str) -> bool:
    return _BLANK.fullmatch(text) is not None


def track(value: Value, path: str) -> Any:
    if not value or (isinstance(value, str) and is_blank(value)):
        return _Blank(name=path)
    if isinstance(value, dict):
        return record(value, path)
    tracked: Text | Items
    if isinstance(value, str):
        tracked = Text(_RESERVED.sub("", value))
    else:
        tracked = Items(track(item, f"{path}[{number}]") for number, item in enumerate(value, 1))
    tracked.path = path
    return tracked


def record(values: Mapping[str, Value], path: str) -> Record:
    tracked = Record({key: track(value, f"{path}.{key}") for key, value in values.items()})
    tracked.path = path
    return tracked


def derive(result: Any, *inputs: Any) -> Any:
    """Credit what a filter, method or operator made to the first field that went into it."""
    if not isinstance(result, (str, list)) or hasattr(result, "path"):
        return result
    for source in inputs:
        if isinstance(source, SOURCED) and hasattr(source, "path"):
            if isinstance(result, list):
                result = Items(_named(item, f"{source.path}[{n}]") for n, item in enumerate(result, 1))
                result.path = source.path
                return result
            return _named(result, source.path)
    return result


def _named(value: Any, path: str) -> Any:
    if not isinstance(value, str) or hasattr(value, "path"):
        return value
    named = type(value)(value) if isinstance(value, Rich) else Rich(value) if isinstance(value, Markup) else Text(value)
    named.path = path
    return named


def characters(value: "Value | Mapping[str, Value]") -> int:
    if isinstance(value, str):
        return len(value)
    return sum(map(characters, value if isinstance(value, list) else value.values()))
