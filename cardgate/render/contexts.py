"""Where in a page each printed value lands, which decides how it has to be escaped."""

import enum
import functools
import html
import re

HOLE = "\0"


class Context(enum.Enum):
    BODY = enum.auto()  # text that the reader sees
    UNSEEN = enum.auto()  # a comment, <title> and the like
    TAG = enum.auto()  # the name of an element or attribute, or a nested document
    ATTRIBUTE = enum.auto()
    URL = enum.auto()
    CODE_URL = enum.auto()  # the address of a script, stylesheet or frame
    BASE = enum.auto()  # what those start from
    CSS = enum.auto()
    CSS_STRING = enum.auto()  # inside quotes, url() or a comment
    SCRIPT = enum.auto()


_INSIDE_TAG = r"""(?:=\s*"[^"]*"|=\s*'[^']*'|[^>])*+"""
_TOKEN = re.compile(
    rf"<!--.*?(?:-->|\Z)|<[!?][^>]*|<(?P<name>/?[a-z\0][^\s/>]*)(?P<attributes>{_INSIDE_TAG})>?", re.I | re.S
)
_ATTRIBUTE = re.compile(r"""([^\s=/]+)(?:\s*=\s*("[^"]*"|'[^']*'|\S*))?""")
_CSS_STRING = re.compile(
    r"""(/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|url\((?!\s*["'])[^)]*)""", re.I | re.S
)
_NAMES_A_FILE = re.compile(r"(?:@import|image-set\()\s*\Z", re.I)  # where a quoted name would be an address
_UNSEEN_ELEMENTS = {"title", "desc", "template", "noscript"}
_CODE_ELEMENTS = {"script", "link", "iframe", "frame", "object", "embed"}
_URL_ATTRIBUTES = {"src", "href", "xlink:href", "data", "action", "formaction"}


@functools.lru_cache(256)
def find_contexts(skeleton: str) -> tuple[tuple[Context, bool], ...]:
    """For each HOLE in the HTML, its context and whether that lies in an attribute. Most cards share a skeleton."""
    found: list[tuple[Context, bool]] = []
    position = unseen = 0
    while True:
        token = _TOKEN.search(skeleton, position)
        holes = skeleton.count(HOLE, position, token.start() if token else None)
        found += [(Context.UNSEEN if unseen else Context.BODY, False)] * holes
        if not token:
            return tuple(found)
        position = token.end()
        if not token["name"]:
            found += [(Context.UNSEEN, False)] * token[0].count(HOLE)
            continue
        name = token["name"].lower()
        found += [(Context.TAG, False)] * name.count(HOLE) + _in_tag(name, token["attributes"])
        if name.lstrip("/") in _UNSEEN_ELEMENTS and not token[0].endswith("/>"):
            unseen = max(0, unseen + (-1 if name[0] == "/" else 1))
        elif name in ("style", "script"):
            close = re.compile(rf"</{name}[\s/>]|\Z", re.I).search(skeleton, position)
            assert close
            code, position = skeleton[position : close.start()], close.start()
            inside = _in_css(code) if name == "style" else [Context.SCRIPT] * code.count(HOLE)
            found += [(context, False) for context in inside]


def _in_tag(element: str, attributes: str) -> list[tuple[Context, bool]]:
    found: list[tuple[Context, bool]] = []
    if HOLE not in attributes:
        return found
    for name, value in _ATTRIBUTE.findall(attributes):
        name = name.lower()
        found += [(Context.TAG, False)] * name.count(HOLE)
        if name == "style":
            inside = _in_css(html.unescape(value[1:-1] if value[:1] in "\"'" else value))
        else:
            inside = [_in_attribute(element, name)] * value.count(HOLE)
        found += [(context, True) for context in inside]
    return found


def _in_attribute(element: str, name: str) -> Context:
    if HOLE in name or name in ("srcdoc", "http-equiv"):
        return Context.TAG
    if name.startswith("on"):
        return Context.SCRIPT
    if name in _URL_ATTRIBUTES:
        return Context.BASE if element == "base" else Context.CODE_URL if element in _CODE_ELEMENTS else Context.URL
    return Context.ATTRIBUTE


def _in_css(css: str) -> list[Context]:
    found: list[Context] = []
    parts = _CSS_STRING.split(css)
    for index, part in enumerate(parts):
        before = parts[index - 1].rstrip().lower() if index % 2 else ""
        context = Context.CODE_URL if before.endswith(("@import", "@import url(")) else Context.CSS_STRING
        for lead in part.split(HOLE)[:-1]:
            found.append(context if index % 2 else Context.CODE_URL if _NAMES_A_FILE.search(lead) else Context.CSS)
    return found
