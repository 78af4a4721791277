"""What a page says about itself in `<meta name="card-...">` tags and `data-allow` attributes."""

import functools
import html
import re

from cardgate.config.gate import ALLOWABLE
from cardgate.errors import InputError, did_you_mean

# Comments and scripts are matched only to be stepped over.
_TAG = r"""<(?:!--.*?(?:-->|\Z)|script\b.*?(?:</script|\Z)|%s\s((?:[^<>"']|"[^"]*"|'[^']*')*+)>)"""
_META = re.compile(_TAG % "meta", re.I | re.S)
_ELEMENT = re.compile(_TAG % r"[a-z][\w:-]*+", re.I | re.S)
_ATTRIBUTE = re.compile(r"""([^\s=]++)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?""")


def read_meta(page: str) -> dict[str, str]:
    """The content of each name. The first tag of a name wins."""
    return dict(_name_and_content(tag) for tag in reversed(_META.findall(page)) if tag)


def check_allowances(page: str) -> None:
    """A mistyped id would allow nothing, and leave its author wondering why."""
    if "data-allow" not in page.lower():
        return
    for tag in dict.fromkeys(_ELEMENT.findall(page)):
        for check in re.findall(r"[^\s,]+", html.unescape(_attributes(tag).get("data-allow", ""))):
            if check.lower() not in ALLOWABLE:
                raise InputError(
                    f'data-allow names "{check}", which cannot be allowed.{did_you_mean(check, ALLOWABLE)} '
                    f"Use one of: {', '.join(ALLOWABLE)}."
                )


def _attributes(tag: str) -> dict[str, str]:
    return {name.lower(): "".join(value) for name, *value in _ATTRIBUTE.findall(tag.removesuffix("/"))}


@functools.lru_cache(256)
def _name_and_content(tag: str) -> tuple[str, str]:
    attributes = _attributes(tag)
    return attributes.get("name", "").strip().lower(), html.unescape(attributes.get("content", "")).strip()
