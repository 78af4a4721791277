"""The page as one self-contained HTML file. The saved page and the live one differ only in their last scripts."""

import base64
import hashlib
from pathlib import Path

import msgspec

from cardgate.report.page_data import PageData

_PARTS = Path(__file__).with_name("page")
_STYLES = ("base", "gallery", "viewer")
_SCRIPTS = ("dom", "cards", "ink", "figure", "gallery", "compare", "notes", "viewer")


def saved_page(data: PageData) -> bytes:
    # With no "<" in it, card text cannot close the element that holds it.
    return _page(("saved",), "'none'", msgspec.json.encode(data).replace(b"<", rb"\u003c"))


def live_page() -> bytes:
    return _page(("trial", "score", "live"), "'self'", b"null")


def _page(last_scripts: tuple[str, ...], connect: str, data: bytes) -> bytes:
    style = "".join(_read(f"{name}.css") for name in _STYLES)
    script = "".join(_read(f"{name}.js") for name in (*_SCRIPTS, *last_scripts))
    policy = (
        f"default-src 'none'; img-src 'self' file: data:; connect-src {connect}; base-uri 'none'; form-action 'none'; "
        f"style-src {_source_hash(style)}; script-src {_source_hash(script)}"
    )
    return _read("index.html").format(policy=policy, style=style, script=script, data=data.decode()).encode()


def _read(name: str) -> str:
    return (_PARTS / name).read_text(encoding="utf-8")


def _source_hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
