"""Render and gate cards from Python, with the same results as the command line.

Each function blocks, and may be called inside a running event loop. To keep that loop turning, use
`await asyncio.to_thread(render, ...)`.
"""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeAlias

from cardgate import decks
from cardgate.cards import BadPost, Post, Slide, Value
from cardgate.config import Project
from cardgate.errors import CardgateError
from cardgate.pipeline import checking, rendering
from cardgate.results import CardResult, CheckResult, Finding, Report

__all__ = [
    "CardResult",
    "CardgateError",
    "CheckResult",
    "Finding",
    "Report",
    "check",
    "render",
    "render_html",
    "render_post",
]

Location: TypeAlias = str | os.PathLike[str]


def render(
    *paths: Location,
    out: Location | None = None,
    project: Location = ".",
    size: str = "",
    selector: str = "",
    jobs: int | None = None,
) -> Report:
    """Render and gate decks, HTML files or folders. By default, the project's `cards/` into its `out/`."""
    found = Project.find(Path(project))
    posts = decks.load(found.sources([Path(path) for path in paths]), found)
    return _render(found, posts, rendering.RenderOptions(found.out(out), jobs, size, selector))


def render_html(
    html: str,
    *,
    out: Location,
    name: str = "card",
    assets: Location | None = None,
    project: Location = ".",
    size: str = "",
    selector: str = "",
) -> Report:
    """Render and gate one page. It can load files under `assets`, which is the project by default."""
    found = Project.find(Path(project))
    root = Path(assets).resolve() if assets else found.root
    post = Post(name, f"{name}.html", root / "page.html", root, (Slide(),), html=html)
    return _render(found, [post], rendering.RenderOptions(found.out(out), size=size, selector=selector))


def render_post(
    template: str,
    slides: Sequence[Mapping[str, Value]],
    *,
    out: Location,
    name: str = "post",
    frame: Mapping[str, str] | None = None,
    sizes: Sequence[str] = (),
    caption: str = "",
    project: Location = ".",
) -> Report:
    """Render and gate one post from a template. Each slide maps field names, and `alt`, to text."""
    found = Project.find(Path(project))
    framed = {**found.config.frame, **(frame or {})}
    made = tuple(
        Slide({key: value for key, value in slide.items() if key != "alt"}, framed, str(slide.get("alt", "")))
        for slide in slides
    )
    post = Post(name, name, found.root / "post", found.root, made, template, sizes=tuple(sizes), caption=caption)
    return _render(found, [post], rendering.RenderOptions(found.out(out)))


def check(*paths: Location, project: Location = ".", size: str = "", jobs: int | None = None) -> Report:
    """Measure again output folders, reports or images. By default, the project's `out/`."""
    found = Project.find(Path(project))
    return checking.check(found, [Path(path) for path in paths] or [found.out(None)], size=size, jobs=jobs)


def _render(project: Project, posts: Sequence[Post | BadPost], options: rendering.RenderOptions) -> Report:
    # A thread of its own has no event loop, whatever the caller's has.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(rendering.render, project, posts, options).result()
