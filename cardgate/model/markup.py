"""What a page says about itself in its tags: <meta>, <iframe src> and data-allow."""

import functools
import re
from html.parser import HTMLParser

from msgspec import Struct

# Only finds how far the parser need read, which is seldom beyond the first lines.
_OF_INTEREST = re.compile(r"""(?:<meta|<iframe|data-allow)(?:"[^"]*"|'[^']*'|[^>])*+>?""", re.IGNORECASE)
_NAMING = ("name", "property", "itemprop", "http-equiv", "id")


class Tags(Struct, frozen=True):
    meta: dict[str, str]  # the content of each name; the first tag of a name wins
    odd_meta: dict[str, str]  # likewise, of tags that say it with other attributes, such as property and value
    frames: list[str]
    allowed: list[str]  # the ids of checks


def read_tags(html: str) -> Tags:
    return _parse(html[: max((found.end() for found in _OF_INTEREST.finditer(html)), default=0)])


@functools.lru_cache(8)  # the slides of a template mostly start alike
def _parse(html: str) -> Tags:
    parser = _Parser()
    parser.feed(html)
    return parser.tags


class _Parser(HTMLParser):
    CDATA_CONTENT_ELEMENTS = ("script", "style", "textarea", "title")  # type: ignore[misc]

    def __init__(self) -> None:
        super().__init__()
        self.tags = Tags({}, {}, [], [])

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: (value or "").strip() for name, value in reversed(attrs)}
        if tag == "meta" and "name" in attributes and "content" in attributes:
            self.tags.meta.setdefault(attributes["name"].lower(), attributes["content"])
        elif tag == "meta" and attributes:
            name = next((attributes[key] for key in _NAMING if key in attributes), next(iter(attributes)))
            content = " ".join(value for key, value in attributes.items() if key not in _NAMING)
            self.tags.odd_meta.setdefault(name.lower(), content)
        elif tag == "iframe" and "src" in attributes:
            self.tags.frames.append(attributes["src"])
        self.tags.allowed.extend(re.findall(r"[^\s,]+", attributes.get("data-allow", "")))

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """To a browser `<![` opens a comment. The base class raises on some."""
        return self.parse_bogus_comment(i)
