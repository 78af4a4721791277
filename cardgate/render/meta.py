"""What a page says about itself in `<meta name="card-...">` tags."""

import functools
import html
import re

# Comments and scripts are matched only to be stepped over.
_TAG = re.compile(
    r"""<(?:!--.*?(?:-->|\Z)|script\b.*?(?:</script|\Z)|meta\s((?:[^<>"']|"[^"]*"|'[^']*')*+)>)""", re.I | re.S
)
_ATTRIBUTE = re.compile(r"""([^\s=]++)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?""")


def read_meta(page: str) -> dict[str, str]:
    """The content of each name. The first tag of a name wins."""
    return dict(_name_and_content(tag) for tag in reversed(_TAG.findall(page)) if tag)


@functools.lru_cache(256)
def _name_and_content(tag: str) -> tuple[str, str]:
    attributes = {name.lower(): "".join(value) for name, *value in _ATTRIBUTE.findall(tag.removesuffix("/"))}
    return attributes.get("name", "").strip().lower(), html.unescape(attributes.get("content", "")).strip()
