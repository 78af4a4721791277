"""Keeps the output folder and the live page in step with an author's files."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from cardgate import decks
from cardgate.cards import BadPost, Post
from cardgate.config import Project
from cardgate.errors import CardgateError, InputError
from cardgate.pipeline.drafting import Drafts
from cardgate.pipeline.rendering import RenderOptions, Session
from cardgate.pipeline.views import shown_posts
from cardgate.preview.board import Board, Status
from cardgate.preview.rewording import reworded, words_of
from cardgate.preview.server import Call, serving
from cardgate.preview.watch import saves, watched_folders
from cardgate.redact import redact
from cardgate.report.document import live_page
from cardgate.report.page_data import PageData, ShownPost, page_data
from cardgate.report.terminal import printable
from cardgate.store import out as store
from cardgate.store.manifest import StoredPost

_QUICK_RUN = 60  # cards; with more, merely finding that the rest are unchanged would keep the author waiting
_MOST_DRAFTED = 3  # posts shown ahead of a long run
_HEAD_START = 0.4  # seconds for the page to fetch those, before the long run takes the processor
_PROGRESS_EVERY = 0.3


class _Since(Struct):
    version: int


class _Slide(Struct):
    post: str
    slide: Annotated[int, Meta(ge=1)] = 1
    words: dict[str, str] = {}


class _ToScore(Struct):
    card: str
    opinion: bool = False


class _Update(Struct):
    version: int
    status: Status
    order: list[str]
    data: PageData


def preview(
    project: Project,
    sources: Callable[[], Sequence[Path]],
    options: RenderOptions,
    port: int | None,
    ready: Callable[[str], None],
    log: Callable[[str], None],
) -> None:
    """Until interrupted. `ready` is given the page's address."""
    options = replace(options, out=options.out.resolve())
    posts = decks.load(sources(), project)
    folders = watched_folders(project, sources(), options.out)
    with store.locked(options.out):
        store.claim(options.out)

    async def serve() -> None:
        # A long run has a browser of its own, so that an author never queues behind it.
        with Session(options.jobs) as front, Session(options.jobs) as back, Drafts(front, options) as drafts:
            live = _Live(project, posts, sources, options, (front, back), drafts, log)
            with serving(live_page(), options.out, live.calls(), port) as address:
                ready(address)
                await asyncio.gather(live.follow(folders), live.keep_rendering())

    with suppress(KeyboardInterrupt):
        asyncio.run(serve())


class _Live:
    def __init__(
        self,
        project: Project,
        posts: Sequence[Post | BadPost],
        sources: Callable[[], Sequence[Path]],
        options: RenderOptions,
        sessions: tuple[Session, Session],
        drafts: Drafts,
        log: Callable[[str], None],
    ) -> None:
        self._project, self._sources, self._options, self._log = project, sources, options, log
        (self._front, self._back), self._drafts = sessions, drafts
        self._posts = {post.id: post for post in posts}
        self._stored: tuple[StoredPost, ...] = ()
        self._board: Board[ShownPost] = Board()
        self._loop = asyncio.get_running_loop()
        self._stale = asyncio.Event()
        self._ahead: dict[str, ShownPost] = {}  # drafted since the present run read the files
        self._open = ""  # the post that the author is looking at
        self._progress_due = 0.0
        self._said = ""

    async def follow(self, folders: Sequence[Path]) -> None:
        async for paths in saves(folders, self._options.out):
            if self._is_long:
                with self._surviving():
                    await self._draft_ahead(paths)
                self._loop.call_later(_HEAD_START, self._stale.set)
            else:
                self._stale.set()

    async def keep_rendering(self) -> None:
        await self._run()
        # A run that found every card unchanged started no browser.
        with self._surviving():
            first = next((post for post in self._posts.values() if isinstance(post, Post)), None)
            if first and not self._stale.is_set():
                await self._drafts.render(self._project, [replace(first, slides=first.slides[:1])], ())
        while await self._stale.wait():
            self._stale.clear()
            await self._run()

    @property
    def _is_long(self) -> bool:
        posts = [post for post in self._posts.values() if isinstance(post, Post)]
        return sum(len(post.slides) * (len(post.sizes) or 1) for post in posts) > _QUICK_RUN

    async def _run(self) -> None:
        with self._surviving():
            self._ahead = {}
            project = self._project = Project.find(self._project.root)
            posts = decks.load(self._sources(), project)
            self._posts = {post.id: post for post in posts}
            self._progress_due = time.monotonic() + _PROGRESS_EVERY
            session = self._back if self._is_long else self._front
            report = await session.render(project, posts, self._options, self._progress)
            manifest = store.read_manifest(self._options.out)
            self._stored = manifest.posts
            self._board.show(Status(notes=report.notes), shown_posts(report, manifest, project.config) | self._ahead)
            summary = report.summary
            self._say(f"{summary.passed} passed, {summary.failed} failed, {summary.unverified} unverified")

    async def _draft_ahead(self, saved: set[Path]) -> None:
        """The open post, and those whose words have just changed. The long run that follows has the last word."""
        project = self._project = Project.find(self._project.root)
        known = {post.id: post for post in self._posts.values() if isinstance(post, Post)}
        paths = [path for path in saved & {post.path for post in known.values()} if path.is_file()]
        fresh = {
            post.id: replace(post, root=known[post.id].root) if isinstance(post, Post) else post
            for post in decks.load(paths, project)
            if post.id in known
        }
        wanted = [name for name, post in fresh.items() if post != known[name]][:_MOST_DRAFTED]
        if self._open in known and (self._open in fresh or not paths) and self._open not in wanted:
            wanted.append(self._open)
        if wanted:
            self._posts = self._posts | fresh
            drafted = await self._drafts.render(project, [self._posts[name] for name in wanted], self._stored)
            self._ahead |= drafted
            self._board.show(self._board.status, self._board.posts | drafted)

    def _progress(self, done: int, total: int) -> None:
        if time.monotonic() >= self._progress_due:
            self._progress_due = time.monotonic() + _PROGRESS_EVERY
            self._board.show(Status(progress=(done, total)))

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        """Whatever goes wrong is shown in the page, and the next save tries again."""
        try:
            yield
        except Exception as error:
            problem = str(error) if isinstance(error, CardgateError) else redact(f"{type(error).__name__}: {error}")
            self._board.show(Status(problem))
            self._say(problem)

    def _say(self, line: str) -> None:
        if line != self._said:
            self._said = line
            self._log(printable(line))

    def calls(self) -> dict[str, Call]:
        """Each runs in a thread of the server's."""
        since, slide = msgspec.json.Decoder(_Since).decode, msgspec.json.Decoder(_Slide).decode
        return {
            "changes": lambda body: self._changes(since(body).version),
            "open": lambda body: self._opened(slide(body)),
            "try": lambda body: self._tried(slide(body)),
            "score": lambda body: self._score(msgspec.json.decode(body, type=_ToScore)),
        }

    def _changes(self, since: int) -> _Update:
        news = self._board.news(since)
        data = page_data(self._options.out, news.changed, news.status.notes)
        return _Update(news.version, news.status, news.order, data)

    def _opened(self, slide: _Slide) -> dict[str, str]:
        self._open = slide.post
        post = self._posts.get(slide.post)
        return words_of(post, slide.slide) if isinstance(post, Post) else {}

    def _tried(self, slide: _Slide) -> PageData:
        post = self._posts.get(slide.post)
        if not isinstance(post, Post):
            raise InputError(f'The post "{slide.post}" has gone, or its file has a mistake. Open the card again.')
        draft = self._drafts.render(self._project, [reworded(post, slide.slide, slide.words)], self._stored)
        return page_data(self._options.out, asyncio.run_coroutine_threadsafe(draft, self._loop).result().values())

    def _score(self, wanted: _ToScore) -> object:
        from cardgate.pipeline.scoring import for_preview

        score = for_preview(self._project, self._options.out, wanted.card, ask_opinion=wanted.opinion)
        return {"score": score, "can_ask": bool(self._project.config.score.opinion_command)}
