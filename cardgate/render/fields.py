"""A slide's data as a template sees it: every value knows its field, and a blank one counts as missing."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from jinja2 import ChainableUndefined
from markupsafe import Markup

from cardgate.model.cards import Value, numbered
from cardgate.render.mistakes import MISTAKES

_BLANK = re.compile(r"[\s\x00-\x1f\u00ad\u200b-\u200f\u2060\ufeff]*")
# The Printer keeps these control characters for its fences, and the capture these noncharacters for its marks.
_RESERVED = re.compile(r"[\x00-\x03\ufdd0-\ufdd2]")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]{1,17})?")
_NO = ("false", "no", "off", "0")


class Text(str):
    """A field's text, or text made from it."""

    path: str


class Number(Text):
    """It prints as it was typed, and counts and compares as a number."""

    __hash__ = str.__hash__

    @property
    def amount(self) -> int | float:
        return float(str(self)) if "." in self else int(str(self))

    def __int__(self) -> int:
        return int(self.amount)

    __index__ = __int__

    def __float__(self) -> float:
        return float(self.amount)

    def __neg__(self) -> int | float:
        return -self.amount

    def __radd__(self, other: Any) -> Any:
        return other + (self.amount if isinstance(other, (int, float)) else str(self))

    def __format__(self, spec: str) -> str:
        return format(self.amount if re.search(r"[,_dfeg%]", spec) else str(self), spec)

    def __eq__(self, other: object) -> bool:
        return self.amount == other if isinstance(other, (int, float)) else str(self) == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __lt__(self, other: Any) -> bool:
        return bool(self.amount < counted(other) if isinstance(other, (int, float, Number)) else str(self) < other)

    def __gt__(self, other: Any) -> bool:
        return bool(self.amount > counted(other) if isinstance(other, (int, float, Number)) else str(self) > other)

    def __le__(self, other: Any) -> bool:
        return not self > other

    def __ge__(self, other: Any) -> bool:
        return not self < other

    def lower(self) -> "Number":
        """Jinja sorts by this."""
        return self


class No(Text):
    """A word such as "false", in a field that the template only tests."""

    def __bool__(self) -> bool:
        return False


class Rich(Markup):
    """A field's text, escaped, inside markup that the template or a filter added."""

    path: str


class Items(list[Any]):
    path: str

    def __str__(self) -> str:
        MISTAKES.get().note(
            f'"{self.path}" is a list, not text. Write it as one text, or loop over it in the template.'
        )
        return ""


class Record(dict[str, Any]):
    path: str
    text: str = ""  # what it prints as, when one name is both text and keys: `brand` and `brand.logo`

    def __str__(self) -> str:
        if not self.text:
            cure = "Put text with a colon in quotes, or print one key."
            MISTAKES.get().note(f'"{self.path}" holds keys ({", ".join(self)}), not text. {cure}')
        return self.text


SOURCED = (Text, Rich, Items, Record)


class Missing(ChainableUndefined):
    """False in a condition and replaced by `default`. Any other use is noted as a mistake, and gives nothing."""

    __slots__ = ()
    _blank = False

    def refuse(self, *args: Any, **kwargs: Any) -> "Missing":
        if self._undefined_hint:
            self._fail_with_undefined_error()
        parent = self._undefined_obj.path if isinstance(self._undefined_obj, SOURCED) else ""
        MISTAKES.get().note_absent(f"{parent}.{self._undefined_name}".lstrip("."), blank=self._blank)
        return self

    def __contains__(self, item: object) -> bool:
        return False

    def __str__(self) -> str:
        self.refuse()
        return ""

    def __iter__(self) -> Iterator[Any]:
        return iter(str(self))

    def __len__(self) -> int:
        return len(str(self))

    def __float__(self) -> float:  # type: ignore[override]
        return float(len(self))

    __repr__, __int__, __index__ = __str__, __len__, __len__  # type: ignore[assignment]
    __lt__ = __le__ = __gt__ = __ge__ = __contains__  # type: ignore[assignment]
    __call__ = __neg__ = refuse  # type: ignore[assignment]


class Spoiled(Missing):
    """What came of a mistake that has been noted already."""

    __slots__ = ()

    def refuse(self, *args: Any, **kwargs: Any) -> Missing:
        return self


class _Blank(Missing):
    __slots__ = ()
    _blank = True


def is_blank(text: str) -> bool:
    return _BLANK.fullmatch(text) is not None


def counted(value: Any) -> Any:
    return value.amount if isinstance(value, Number) else value


def track(value: Value, path: str, flags: Collection[str] = ()) -> Any:
    """`flags` are the keys that the template only tests."""
    if not value or (isinstance(value, str) and is_blank(value)):
        return _Blank(name=path)
    if isinstance(value, dict):
        return record(value, path, flags)
    tracked: Text | Items
    if isinstance(value, str):
        says_no = path.rpartition(".")[2] in flags and value.lower() in _NO
        kind = (_Zero if says_no else Number) if _NUMBER.fullmatch(value) else No if says_no else Text
        tracked = kind(_RESERVED.sub("", value))
    else:
        tracked = Items(track(item, f"{path}[{number}]", flags) for number, item in numbered(value))
    tracked.path = path
    return tracked


class _Zero(No, Number):
    pass


def record(values: Mapping[str, Value], path: str, flags: Collection[str] = ()) -> Record:
    return named_record({key: track(value, f"{path}.{key}", flags) for key, value in values.items()}, path)


def named_record(values: Mapping[str, Any], path: str, text: str = "") -> Record:
    tracked = Record(values)
    tracked.path, tracked.text = path, text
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
