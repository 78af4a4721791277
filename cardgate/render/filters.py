"""The filters that cardgate adds to Jinja's, and the ones it replaces."""

import json
import re
from collections.abc import Callable
from typing import Any

from jinja2 import Environment, Undefined, pass_environment
from jinja2.filters import do_truncate
from markupsafe import Markup, escape

from cardgate.model.colors import mix, readable
from cardgate.model.errors import InputError
from cardgate.model.text import count_right_to_left
from cardgate.render.fields import Missing, derive, is_blank
from cardgate.render.printing import PRINTER, Json
from cardgate.render.scripts import direction, language

# A mark inside a Latin word or a number (2*3*4, snake_case, @_name_) is not emphasis. CJK has no spaces to go by.
_EMPHASIS = (
    (re.compile(r"(?<![*A-Za-z0-9])\*{3}(?!\s)([^*]++)(?<!\s)\*{3}(?!\*)"), r"<strong><em>\1</em></strong>"),
    (re.compile(r"(?<![*A-Za-z0-9])\*(?!\s)([^*\n]++)(?<!\s)\*(?![A-Za-z0-9]|\*(?!\*))"), r"<em>\1</em>"),
    (re.compile(r"(?<![*A-Za-z0-9])\*\*(?!\s)([^*]++)(?<!\s)\*\*(?!\*)"), r"<strong>\1</strong>"),
    (re.compile(r"(?<![\w@#/.])_(?!\s)([^_\n]++)(?<!\s)_(?!\w)"), r"<em>\1</em>"),
)
# Phone numbers and handles, which right-to-left text would otherwise reorder.
_LEFT_TO_RIGHT = re.compile(r"(?<![\w#])(?:\+?(?:\(\d+\)|\d)(?:[ .-]?(?:\(\d+\)|\d)){6,}|@[A-Za-z0-9_.]*[A-Za-z0-9_])")
_JSON_STRING = re.compile(r'"((?:\\.|[^"\\])*)"')


def default(value: Any, fallback: Any = "", boolean: bool = False) -> Any:
    absent = isinstance(value, Undefined) or (isinstance(value, str) and is_blank(value)) or value == []
    return fallback if absent or (boolean and not value) else value


def emphasis(value: Any) -> Markup:
    """`*this*`, `_this_` and `**this**`. The text is escaped first, so the only tags are the ones added here."""
    text = str(escape(value))
    if count_right_to_left(text):
        text = _LEFT_TO_RIGHT.sub(r'<bdo dir="ltr">\g<0></bdo>', text)
    if "*" in text or "_" in text:
        text = text.replace("\\*", "&#42;").replace("\\_", "&#95;")
        for pattern, tags in _EMPHASIS:
            text = pattern.sub(tags, text)
    return Markup(text)


def lines(value: Any) -> Any:
    """A list as it is, or the lines of a text that are not blank."""
    if not isinstance(value, str):
        return value
    return derive([line.strip() for line in value.splitlines() if not is_blank(line)], value)


def one_of(value: Any, *choices: str) -> str:
    """The choice that a field names, in any case."""
    for choice in choices:
        if str(value).strip().lower() == choice.lower():
            return choice
    raise InputError(f'"{getattr(value, "path", "a value")}" is "{value}". Use one of: {", ".join(choices)}.')


def _safe(value: Any) -> Any:
    """Only what is written in a template can be markup."""
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    if type(value) is str and value in PRINTER.get().literals:
        return Markup(value)
    if "<" in value:
        name = f'"{value.path}"' if hasattr(value, "path") else "data"
        raise InputError(
            f"|safe would turn {name} into HTML. Remove it: use |emphasis for bold and italics, "
            "and the CSS `white-space: pre-line` for line breaks."
        )
    return value


def _tojson(value: Any) -> Json:
    """Punctuation inside strings is escaped too, so the data stays inert even between quotes."""

    def refuse(other: Any) -> Any:
        if isinstance(other, Missing):
            other.refuse()
        return list(other)

    def inert(string: re.Match[str]) -> str:
        return re.sub(r"(\\[^\\\"])|\\?(\W)", lambda match: match[1] or f"\\u{ord(match[2]):04x}", string[1])

    return Json(_JSON_STRING.sub(lambda string: f'"{inert(string)}"', json.dumps(value, default=refuse)))


@pass_environment
def _truncate(environment: Environment, value: str, *args: Any, **kwargs: Any) -> str:
    short = do_truncate(environment, value, *args, **kwargs)
    if short != value:
        name = f'"{value.path}"' if hasattr(value, "path") else "a text"
        PRINTER.get().notes.append(
            f"The template's |truncate cuts {name} from {len(value)} characters to {len(short)}."
        )
    return short


FILTERS: dict[str, Callable[..., Any]] = {
    "emphasis": emphasis,
    "lines": lines,
    "one_of": one_of,
    "language": language,
    "direction": direction,
    "mix": mix,
    "readable": readable,
    "safe": _safe,
    "tojson": _tojson,
    "truncate": _truncate,
}
