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

from cardgate.model.cards import Span
from cardgate.model.errors import InputError
from cardgate.render.contexts import HOLE, Context, find_contexts
from cardgate.render.fields import Items, Missing, Record, Rich, is_blank

MAX_TURNS = 20_000  # loop turns, calls and includes for one card
MAX_OUTPUT = 5_000_000  # characters in one card's HTML
_MAX_WORK = 4 * MAX_OUTPUT  # characters and items in all the values made on the way

_FENCED = re.compile(r"\x01(\d+)\x02([^\x00-\x03]*)\x03")
_FENCES = re.compile(r"\x01\d+\x02|[\x00-\x03]")
_CSS_VALUE = re.compile(r"(?:(?:rgba?|hsla?|hwb|(?:ok)?l(?:ab|ch))\([\w\s%.,/+-]*\)|[\w\s#%.,+-]|/(?=\s*\w))*+", re.I)
_PLAIN_NAME = re.compile(r"[\w +-]*")
_INERT = re.compile(r"[\w #%.,:;()/+-]*")
_SCRIPT_URL = re.compile(r"(?:javascript|vbscript):", re.I)
_PUNCTUATION = re.compile(r"[^\w\x80-\U0010ffff]")
_TAG_OR_TEXT = re.compile(r"<[^>]*>|([^<\s](?:[^<]*[^<\s])?)")
_TAGS = re.compile(r"(<br\b[^>]*>)|<[^>]*>", re.I)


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
            raise InputError(f"the template takes over {MAX_TURNS:,} loop turns and calls. Look for a runaway loop.")
        if work > MAX_OUTPUT or self._work > _MAX_WORK:
            raise InputError(f"the template makes over {MAX_OUTPUT:,} characters. Look for a runaway loop or number.")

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
            return Markup(str(value))  # refuses, by the field's name
        raise InputError(f"the template prints a {type(value).__name__}, which is not text. Correct the template.")

    def _fenced(self, kind: _Kind, path: str, where: str, escaped: str) -> Markup:
        self.spend(work=len(escaped))
        self._values.append((kind, path, where))
        return Markup(f"\x01{len(self._values) - 1}\x02{_FENCES.sub('', escaped)}\x03")

    def finish(self, output: str) -> tuple[str, dict[str, str], tuple[Span, ...]]:
        """The page, the body text printed from each field, and where in the page that text stands."""
        parts = _FENCED.split(output)
        skeleton = HOLE.join(parts[::3])
        contexts = find_contexts(skeleton)
        indexes = [int(index) for index in parts[1::3]]
        whole = len(contexts) == len(indexes) and max(indexes, default=-1) < len(self._values)
        if not whole or "\x01" in skeleton or "\x03" in skeleton:
            raise InputError("a filter cuts through a block that prints data. Apply the filter to the field itself.")
        printed: dict[str, str] = {}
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
                    raise InputError(f"{name} {error} ({where})") from None
            parts[at], parts[at + 1] = "", safe
            length += len(safe)
        return "".join(parts), printed, tuple(spans)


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
    if context is Context.SCRIPT and kind is not _Kind.JSON:
        raise InputError("is printed inside a script. Write {{ name|tojson }} there, with no quotes around it.")
    if context is Context.CSS and not _CSS_VALUE.fullmatch(text):
        raise InputError("is printed as CSS, where only colours, numbers and plain words are allowed. Correct it.")
    if context is Context.CODE_URL and not _PLAIN_NAME.fullmatch(text):
        raise InputError("chooses a script, stylesheet or frame. Use only letters, digits, spaces, + and - in it.")
    if context is Context.URL and _SCRIPT_URL.match(re.sub(r"[\x00-\x20]", "", text)):
        raise InputError("is a script, not an address. Give a file name or a URL.")
    if context is Context.CSS_STRING:
        return _PUNCTUATION.sub(lambda match: f"\\{ord(match[0]):06x}", text)
    return text
