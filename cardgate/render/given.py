"""What the project's owner gives every template in cardgate.toml: the brand, values, and trusted markup."""

import base64
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from markupsafe import Markup

from cardgate.config import CONFIG_FILE, Project
from cardgate.config.brand_files import brand_files
from cardgate.model.errors import UsageError
from cardgate.render.fields import Missing, Record, named_record, record
from cardgate.render.printing import MAX_OUTPUT

_FAMILIES = {"font": "Brand Text", "heading_font": "Brand Heading"}
# A heading's file is used as it is. The text's may be made bold by the browser.
_WEIGHTS = {"font": "", "heading_font": "font-weight:1 1000"}
_GENERIC = re.compile(r"(?:sans-)?serif|monospace|cursive|fantasy|system-ui")


class Choices(dict[str, Any]):
    """A table of trusted markup. A field of the same name chooses from it."""


class _Shared(list[Any]):
    """Every card sees the same one, so no template may add to it."""


class Given:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.files: list[Path] = []  # that values have been read from
        brand, files = project.config.brand, brand_files(project)
        fonts = {
            key: _family(typed)
            for key in _FAMILIES
            if (typed := _FAMILIES[key] if key in files else getattr(brand, key))
        }
        own = {"name": brand.name} | {key: address for key, (address, _) in files.items()} | fonts
        own["logo"] = own.get("logo") or own.get("logo_dark", "")
        own["logo_dark"] = own.get("logo_dark") or own["logo"]
        own["heading_font"] = own.get("heading_font") or own.get("font", "")
        own = {key: text for key, text in own.items() if text}
        self.brand = named_record(record(brand.colors, "brand") | own, "brand", brand.name)
        self._faces = {
            family: f'@font-face{{font-family:"{family}";src:url("{files[key][0]}");{_WEIGHTS[key]}}}'
            for key, family in _FAMILIES.items()
            if key in files
        }
        self._by_template: dict[str, dict[str, Any]] = {}

    def values(self, template: str) -> dict[str, Any]:
        if template not in self._by_template:
            config, own = self._project.config, self._project.config.template(template)
            values: dict[str, Any] = {"brand": self.brand}
            for table, trusted in (
                (config.values, False),
                (config.markup, True),
                (own.values, False),
                (own.markup, True),
            ):
                values = merged(values, {key: self._value(value, key, trusted) for key, value in table.items()})
            self._by_template[template] = values
        return self._by_template[template]

    def with_fonts(self, html: str) -> str:
        """A template need only name `brand.font` for its file to be loaded."""
        faces = "".join(face for family, face in self._faces.items() if family in html)
        start = re.match(r"(?:\s|<!--.*?-->)*+<!doctype[^>]*>|", html, re.IGNORECASE | re.DOTALL) if faces else None
        return f"{html[: start.end()]}<style>{faces}</style>{html[start.end() :]}" if start else html

    def _value(self, value: Any, path: str, trusted: bool) -> Any:
        if isinstance(value, dict) and list(value) in (["file"], ["base64"]):
            value = self._read(*next(iter(value.items())), path)
        if isinstance(value, dict):
            parts = {key: self._value(part, f"{path}.{key}", trusted) for key, part in value.items()}
            return Choices(parts) if trusted else named_record(parts, path)
        if isinstance(value, list):
            return _Shared(self._value(part, path, trusted) for part in value)
        return value if isinstance(value, (int, float)) else Markup(value) if trusted else str(value)

    def _read(self, form: str, name: object, path: str) -> str:
        try:
            self.files.append(file := self._project.located(str(name)))
            if not file.is_file() or file.stat().st_size > MAX_OUTPUT:
                raise ValueError(f"it is not a file of up to {MAX_OUTPUT // 1_000_000} MB")
            return file.read_text("utf-8-sig") if form == "file" else base64.b64encode(file.read_bytes()).decode()
        except (OSError, ValueError) as error:
            place = self._project.root / CONFIG_FILE
            raise UsageError(f'{place}: "{name}", for `{path}`, cannot be used: {error}. Correct the path.') from None


def merged(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """Key by key, at any depth. An empty field leaves what is under it."""
    values = dict(under)
    for key, value in over.items():
        below = under.get(key)
        if isinstance(value, Missing) and key in under:
            continue
        if isinstance(below, Record) and isinstance(value, (Record, str)):
            keys, text = (merged(below, value), below.text) if isinstance(value, Record) else (below, value)
            value = named_record(keys, below.path, text)
        values[key] = value
    return values


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str) and not hasattr(value, "path"):
        yield value
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from texts_in(part)


def _family(typed: str) -> str:
    """As CSS: quoted, unless it is a list or a keyword already."""
    return (
        typed if "," in typed or _GENERIC.fullmatch(typed) else '"{}"'.format(re.sub(r"[\"'\\<>]", "", typed.strip()))
    )
