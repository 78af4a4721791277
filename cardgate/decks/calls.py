"""The arguments of a call from Python in, a post out. Values are taken as a deck would take them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from cardgate.config import Project
from cardgate.decks import documents
from cardgate.decks.dates import DateReader
from cardgate.decks.posts import build
from cardgate.decks.source import MAX_DEPTH, Source
from cardgate.model.cards import BadPost, Post, Slide, Value
from cardgate.model.errors import InputError


def page_post(project: Project, name: str, html: str, assets: Path | None) -> Post:
    root = assets.resolve() if assets else project.root
    return Post(name, f"{name}.html", root / "page.html", root, (Slide(),), html=html)


def template_post(
    project: Project, name: str, settings: Mapping[str, object], slides: Sequence[Mapping[str, object]]
) -> Post | BadPost:
    try:
        document = _as_typed({**settings, "post": name, "slides": slides}, name, 0)
    except InputError as error:
        return BadPost(name, name, str(error))
    source = Source(project.root / "post", name, project.root, "", named=True)
    return build(documents.draft(document, name), source, DateReader((), ""), project.config.frame)


def _as_typed(value: object, place: str, depth: int) -> Value:
    if depth > MAX_DEPTH:
        raise InputError(f"{place}: values are nested over {MAX_DEPTH} deep. Flatten them.")
    if isinstance(value, Mapping):
        return {str(key): _as_typed(part, place, depth + 1) for key, part in value.items()}
    if isinstance(value, bytes):
        raise InputError(f"{place}: a value is bytes. Decode it first.")
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_as_typed(part, place, depth + 1) for part in value]
    # NaN is how a data frame says that a cell is empty.
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return str(value).lower() if isinstance(value, bool) else str(value)
