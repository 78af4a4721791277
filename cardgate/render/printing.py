"""Keeps data as text wherever a template prints it, and records what the reader will see.

While a template runs, each printed value is fenced with control characters. Once the page is whole, it is known
where each one landed (blocks and macros hide that until then), and the fences give way to the right escaping.
"""

import enum
import functools
import html
import re
from contextvars import ContextVar
from typing import Any

from jinja2 import Undefined
from markupsafe import Markup, escape
from msgspec import Struct

from cardgate.model.cards import Span
from cardgate.model.errors import InputError
from cardgate.render.contexts import HOLE, Context, find_contexts
from cardgate.render.fields import Items, Missing, Record, Rich, is_blank
from cardgate.render.mistakes import MISTAKES

MAX_TURNS = 20_000  # loop turns, calls and includes for one card
MAX_OUTPUT = 5_000_000  # characters in one card's HTML
_MAX_WORK = 4 * MAX_OUTPUT  # characters and items in all the values made on the way

_FENCED = re.compile(r"\x01(\d+)\x02([^\x00-\x03]*)\x03")
_FENCES = re.compile(r"\x01\d+\x02|[\x00-\x03]")
# None of these functions takes an address, and a quoted name has no dot or slash to make one of.
_CSS_PIECE = re.compile(
    r"(?<![\w-])(?:rgba?|hsla?|hwb|(?:ok)?l(?:ab|ch)|color(?:-mix)?|(?:repeating-)?(?:linear|radial|conic)-gradient"
    r"""|calc|min|max|clamp|var|rotate|scale|translate[xy]?|blur)\(|"[\w -]*"|'[\w -]*'|[\w\s#%.,+)-]|/(?=\s*\w)""",
    re.I,
)
_SCRIPT_VALUE = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?|true|false")
_LOCAL_FOLDER = re.compile(r"(?!\s|/\s*/)[\w ./-]*")
_PLAIN_NAME = re.compile(r"[\w +-]*")
_INERT = re.compile(r"[\w #%.,:;()/+-]*")
_SCRIPT_URL = re.compile(r"(?:javascript|vbscript):", re.I)
_PUNCTUATION = re.compile(r"[^\w\x80-\U0010ffff]")
_TAG_OR_TEXT = re.compile(r"<[^>]*>|([^<\s](?:[^<]*[^<\s])?)")
_TAGS = re.compile(r"(<br\b[^>]*>)|<[^>]*>", re.I)


class BudgetError(InputError):
    """The template has run away, so it cannot be left to run on."""


class Filled(Struct, frozen=True):
    """One slide's HTML at one size."""

    html: str
    printed: dict[str, str] = {}  # the body text, by field
    spans: tuple[Span, ...] = ()  # where it stands in the HTML
    addresses: dict[str, str] = {}  # likewise, what was printed into an address
    notes: tuple[str, ...] = ()


class Json(Rich):
    """What `tojson` makes: the one form in which data may enter a script."""


class _Kind(enum.Enum):
    DATA = enum.auto()
    LITERAL = enum.auto()  # a string written in a template
    MARKUP = enum.auto()  # escaped data among tags
    JSON = enum.auto()


class Printer:
    """One card's printed values, and its budget."""

    def __init__(self, literals: set[str]) -> None:
        self.literals = literals
        self.notes: list[str] = []
        self._captured: set[str] = set()
        self._values: list[tuple[_Kind, str, str]] = []  # with its field, and its place in the template
        self._steps = self._work = 0

    def spend(self, steps: int = 0, work: int = 0) -> None:
        self._steps += steps
        self._work += work
        if self._steps > MAX_TURNS:
            raise BudgetError(f"the template takes over {MAX_TURNS:,} loop turns and calls. Look for a runaway loop.")
        if work > MAX_OUTPUT or self._work > _MAX_WORK:
            raise BudgetError(f"the template makes over {MAX_OUTPUT:,} characters. Look for a runaway loop or number.")

    def capture(self, output: str) -> str:
        """Remember the output of a macro or block: its own values are fenced already."""
        self._captured.add(output.strip())
        return output

    def fence(self, value: Any, where: str) -> Markup:
        path = getattr(value, "path", "") if isinstance(value, str) else ""
        if isinstance(value, Markup):
            if not path and (value.strip() in self._captured or value in self.literals):
                return value
            if "\x01" in value:
                # A reworked block keeps its inner fences. An empty one in front confines the rest to body text.
                return Markup(f"{self._fenced(_Kind.MARKUP, '', where, '')}{value}")
            return self._fenced(_Kind.JSON if isinstance(value, Json) else _Kind.MARKUP, path, where, value)
        if isinstance(value, str):
            literal = not path and value in self.literals
            if literal and _INERT.fullmatch(value):
                return Markup(value)
            return self._fenced(_Kind.LITERAL if literal else _Kind.DATA, path, where, escape(value))
        if isinstance(value, (int, float)):
            return Markup(value)
        if isinstance(value, Missing):
            value.refuse()
        if value is None or isinstance(value, Undefined):  # an inline `if` with no `else`
            return Markup()
        if isinstance(value, (Items, Record)):
            return self.fence(value.__str__(), where)  # not str(), which would forget the field
        MISTAKES.get().note(f"the template prints a {type(value).__name__}, which is not text. Correct the template.")
        return Markup()

    def _fenced(self, kind: _Kind, path: str, where: str, escaped: str) -> Markup:
        self.spend(work=len(escaped))
        self._values.append((kind, path, where))
        return Markup(f"\x01{len(self._values) - 1}\x02{_FENCES.sub('', escaped)}\x03")

    def finish(self, output: str) -> Filled:
        parts = _FENCED.split(output)
        skeleton = HOLE.join(parts[::3])
        contexts = find_contexts(skeleton)
        indexes = [int(index) for index in parts[1::3]]
        whole = len(contexts) == len(indexes) and max(indexes, default=-1) < len(self._values)
        if not whole or "\x01" in skeleton or "\x03" in skeleton:
            raise InputError("a filter cuts through a block that prints data. Apply the filter to the field itself.")
        printed: dict[str, str] = {}
        addresses: dict[str, str] = {}
        spans: list[Span] = []
        length = 0
        for hole, (context, in_attribute) in enumerate(contexts):
            at = 3 * hole + 1
            length += len(parts[at - 1])
            kind, path, where = self._values[indexes[hole]]
            escaped = parts[at + 1]
            text = html.unescape(_TAGS.sub(_untag, escaped) if kind is _Kind.MARKUP else escaped)
            if context is Context.BODY:
                # A field printed twice, say as an initial and in full, is known by the longer.
                if path and len(text) > len(printed.get(path, "")) and not is_blank(text):
                    printed[path] = text.strip()
                safe = escaped if kind is _Kind.MARKUP else html.escape(text, quote=False)
                pieces = _TAG_OR_TEXT.finditer(safe) if path else ()
                spans += [(path, length + piece.start(), length + piece.end()) for piece in pieces if piece[1]]
            else:
                try:
                    safe = _escape(text, kind, context, in_attribute)
                except InputError as error:
                    name = f'"{path}"' if path else f'the value "{text[:40]}"'
                    MISTAKES.get().note(f"{name} {error}", where)
                    safe = ""
                if path and context in (Context.URL, Context.CSS_STRING):
                    addresses[path] = text
            parts[at], parts[at + 1] = "", safe
            length += len(safe)
        return Filled("".join(parts), printed, tuple(spans), addresses, tuple(dict.fromkeys(self.notes)))


PRINTER: ContextVar[Printer] = ContextVar("printer")


def _untag(tag: re.Match[str]) -> str:
    return "\n" if tag[1] else ""


@functools.lru_cache(1024)
def _escape(text: str, kind: _Kind, context: Context, in_attribute: bool) -> str:
    if context is Context.UNSEEN:
        return html.escape(text).replace("--", "-&#45;")
    if kind is _Kind.MARKUP and not text:
        raise InputError("is a filtered block outside the body text. Print the block without the filter.")
    if kind is not _Kind.LITERAL:
        text = _confine(text, kind, context)
    # Spaces are escaped too, for an attribute written without quotes.
    return re.sub(r"[\s\"'<>&=`]", lambda match: f"&#{ord(match[0])};", text) if in_attribute else text


def _confine(text: str, kind: _Kind, context: Context) -> str:
    if context is Context.TAG:
        raise InputError("is printed as part of a tag. Print it as text, or inside an ordinary attribute's quotes.")
    if context is Context.SCRIPT and kind is not _Kind.JSON and not _SCRIPT_VALUE.fullmatch(text):
        raise InputError(
            "is printed inside a script, and is not a number. Write {{ name|tojson }} there, with no quotes around it."
        )
    if context is Context.CSS and (_CSS_PIECE.sub("", text) or text.count("(") != text.count(")")):
        raise InputError(
            "is printed as CSS, where only colours, gradients, numbers and names are allowed. Correct it, or give it "
            "under [markup] in cardgate.toml."
        )
    if context is Context.BASE and not _LOCAL_FOLDER.fullmatch(text):
        raise InputError(
            "is the page's base. Name a folder of the project, or give it under [values] in cardgate.toml."
        )
    if context is Context.CODE_URL and not _PLAIN_NAME.fullmatch(text):
        raise InputError("chooses a script, stylesheet or frame. Use only letters, digits, spaces, + and - in it.")
    if context is Context.URL and _SCRIPT_URL.match(re.sub(r"[\x00-\x20]", "", text)):
        raise InputError("is a script, not an address. Give a file name or a URL.")
    if context is Context.CSS_STRING:
        return _PUNCTUATION.sub(lambda match: f"\\{ord(match[0]):06x}", text)
    return text
