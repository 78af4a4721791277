"""Render and gate cards from Python, with the same results as the command line.

The functions start a browser for each call. A `Session` keeps one warm, and an `AsyncSession` does so for coroutines.
"""

import asyncio
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self, TypeAlias, TypedDict, Unpack

from cardgate import recheck, run
from cardgate.config import Project
from cardgate.decks.calls import page_post, template_post
from cardgate.engine import Engine
from cardgate.job import Job
from cardgate.model.cards import BadPost, Place, Post
from cardgate.model.errors import CardgateError
from cardgate.model.results import CardResult, CheckResult, Finding, Report

__all__ = [
    "AsyncSession",
    "CardResult",
    "CardgateError",
    "CheckResult",
    "Finding",
    "Place",
    "Report",
    "Session",
    "check",
    "render",
    "render_html",
    "render_post",
]

Location: TypeAlias = str | os.PathLike[str]


class PageOptions(TypedDict, total=False):
    out: Location | None  # a folder to export to
    name: str
    assets: Location | None  # the page can load files under this folder, which is the project by default
    size: str
    selector: str


class PostOptions(TypedDict, total=False):
    out: Location | None
    name: str
    frame: Mapping[str, object] | None
    sizes: Sequence[str]
    caption: str


class Session:
    """A warm browser that any number of threads may share. Each call sees the project's files as they then are."""

    def __init__(self, project: Location = ".", *, jobs: int | None = None) -> None:
        self._root = Project.find(Path(project)).root
        self._engine = Engine(jobs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._engine.close()

    def render_html(
        self,
        html: str,
        *,
        out: Location | None = None,
        name: str = "card",
        assets: Location | None = None,
        size: str = "",
        selector: str = "",
    ) -> Report:
        """Render and gate one page."""
        project = Project.find(self._root)
        return self._render(
            project, page_post(project, name, html, Path(assets) if assets else None), out, size, selector
        )

    def render_post(
        self,
        template: str,
        slides: Sequence[Mapping[str, object]],
        *,
        out: Location | None = None,
        name: str = "post",
        frame: Mapping[str, object] | None = None,
        sizes: Sequence[str] = (),
        caption: str = "",
    ) -> Report:
        """Render and gate one post from a template. Each slide maps field names, and `alt`, to values."""
        project = Project.find(self._root)
        settings = {"template": template, "frame": frame, "size": sizes, "caption": caption}
        return self._render(project, template_post(project, name, settings, slides), out)

    def _render(
        self, project: Project, post: Post | BadPost, out: Location | None, size: str = "", selector: str = ""
    ) -> Report:
        # With no folder to export to, nothing is written at all.
        job = Job(project, size=size, selector=selector, write_cache=bool(out))
        export = run.Batch(self._engine, job, project.out(out), known=()) if out else None
        gated = self._engine.submit(post, job).result()
        if export:
            export.add(gated)
            export.finish()
        report = run.report_on([(gated.stored, gated.results)])
        for card in report.cards:
            card.keep_image(gated.contents.get(card.image or ""))
        return report


class AsyncSession:
    """A `Session` whose calls are awaited. Several may be under way at once."""

    def __init__(self, project: Location = ".", *, jobs: int | None = None) -> None:
        self._session = Session(project, jobs=jobs)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await asyncio.to_thread(self._session.close)

    async def render_html(self, html: str, **options: Unpack[PageOptions]) -> Report:
        return await asyncio.to_thread(self._session.render_html, html, **options)

    async def render_post(
        self, template: str, slides: Sequence[Mapping[str, object]], **options: Unpack[PostOptions]
    ) -> Report:
        return await asyncio.to_thread(self._session.render_post, template, slides, **options)


def render(
    *paths: Location,
    out: Location | None = None,
    project: Location = ".",
    size: str = "",
    selector: str = "",
    jobs: int | None = None,
) -> Report:
    """Render and gate files, folders or the addresses of decks. By default, the project's decks into its `out/`."""
    found = Project.find(Path(project))
    return run.render(found, paths, run.RunOptions(found.out(out), jobs, size, selector))[0]


def render_html(html: str, *, project: Location = ".", **options: Unpack[PageOptions]) -> Report:
    with Session(project) as session:
        return session.render_html(html, **options)


def render_post(
    template: str, slides: Sequence[Mapping[str, object]], *, project: Location = ".", **options: Unpack[PostOptions]
) -> Report:
    with Session(project) as session:
        return session.render_post(template, slides, **options)


def check(*paths: Location, project: Location = ".", size: str = "", jobs: int | None = None) -> Report:
    """Measure again output folders, reports or images. By default, the project's `out/`."""
    found = Project.find(Path(project))
    return recheck.check(found, [Path(path) for path in paths] or [found.out(None)], size=size, jobs=jobs)
