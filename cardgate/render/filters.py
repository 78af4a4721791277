"""The filters that cardgate adds to Jinja's, and the ones it replaces."""

import html
import json
import re
from collections.abc import Callable
from typing import Any

from jinja2 import Environment, Undefined, pass_environment
from jinja2.filters import do_truncate
from markupsafe import Markup, escape

from cardgate.model.cards import is_within
from cardgate.model.colors import mix, readable
from cardgate.model.errors import InputError
from cardgate.model.rewording import owner_of
from cardgate.model.text import count_right_to_left
from cardgate.render.dates import format_date
from cardgate.render.fields import Missing, Text, derive, is_blank
from cardgate.render.printing import PRINTER, Json
from cardgate.render.scripts import direction, language, leading

# A mark inside a Latin word or a number (2*3*4, snake_case, @_name_) is not emphasis. CJK has no spaces to go by.
_EMPHASIS = (
    (re.compile(r"(?<![*A-Za-z0-9])\*{3}(?!\s)([^*]++)(?<!\s)\*{3}(?!\*)"), r"<strong><em>\1</em></strong>"),
    (re.compile(r"(?<![*A-Za-z0-9])\*(?!\s)([^*\n]++)(?<!\s)\*(?![A-Za-z0-9]|\*(?!\*))"), r"<em>\1</em>"),
    (re.compile(r"(?<![*A-Za-z0-9])\*\*(?!\s)([^*]++)(?<!\s)\*\*(?!\*)"), r"<strong>\1</strong>"),
    (re.compile(r"(?<![\w@#/.])_(?!\s)([^_\n]++)(?<!\s)_(?!\w)"), r"<em>\1</em>"),
)
# Phone numbers and handles, which right-to-left text would otherwise reorder.
_LEFT_TO_RIGHT = re.compile(r"(?<![\w#])(?:\+?(?:\(\d+\)|\d)(?:[ .-]?(?:\(\d+\)|\d)){6,}|@[A-Za-z0-9_.]*[A-Za-z0-9_])")
_INLINE_TAGS = re.compile(r"(?:[^<>]|</?(?:w?br|[bipsu]|em|strong|span|mark|small|su[bp]|div|li)\b[^<>]*>)*", re.I)
_TAG = re.compile(r"(<[^>]*>|\x01\d+\x02)")  # or the start of a fence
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


def emphasised(value: Any, field: str, tag: str) -> Any:
    """For a template that expects tags in a field: `tag` goes around what is emphasised, and lines end in <br>."""
    if isinstance(value, dict):
        value.update({key: emphasised(part, field, tag) for key, part in value.items()})
    elif isinstance(value, list):
        value[:] = (emphasised(part, field, tag) for part in value)
    elif isinstance(value, Text) and is_within(owner_of(value.path, 0)[1], field):
        end = f"</{tag[1:-1].split()[0]}>"
        tagged = re.sub("<(/?)(?:em|strong)>", lambda found: end if found[1] else tag, emphasis(value))
        return derive(Markup(tagged.replace("\n", "<br>")), value)
    return value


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


def as_tags(value: Any) -> Any:
    """Whole inline tags that the template itself wrote, such as "<br>", stay tags when data is put beside them."""
    written = type(value) is str and "<" in value and value in PRINTER.get().literals
    return Markup(value) if written and _INLINE_TAGS.fullmatch(value) else value


def replace(value: Any, old: Any, new: Any, count: int | None = None) -> str:
    """Data that is searched for never matches inside a tag, where it could change the tag."""
    new, most = as_tags(new), -1 if count is None else int(count)
    if not isinstance(value, Markup) and not isinstance(new, Markup):
        return str(value).replace(str(old), str(new), most)
    if "<" in str(old) and old in PRINTER.get().literals:
        return Markup(str(escape(value)).replace(str(old), escape(new), most))
    pieces = _TAG.split(escape(value))
    for index in range(0, len(pieces), 2):
        parts = html.unescape(pieces[index]).split(str(old), most) if old else [html.unescape(pieces[index])]
        pieces[index], most = escape(new).join(parts), most - (len(parts) - 1) * (most > 0)
    return Markup("".join(pieces))


def _safe(value: Any) -> Any:
    """Only what is written in a template can be markup."""
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    if type(value) is str and value in PRINTER.get().literals:
        return Markup(value)
    if "<" in value:
        name = f'"{value.path}"' if hasattr(value, "path") else "data"
        raise InputError(
            f"|safe would turn {name} into HTML. Type it without tags. To mark *words* and break lines in it, "
            "name it in `emphasis` under [templates.NAME] in cardgate.toml. An icon or a style goes under [markup]."
        )
    return value


def _tojson(value: Any) -> Json:
    """Punctuation inside strings is escaped too, so the data stays inert even between quotes."""

    def refuse(other: Any) -> Any:
        if isinstance(other, Missing):
            return str(other) or None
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
    "leading": leading,
    "date": format_date,
    "replace": replace,
    "mix": mix,
    "readable": readable,
    "safe": _safe,
    "tojson": _tojson,
    "truncate": _truncate,
}
