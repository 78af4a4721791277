"""Keeps the output folder and a live page in step with an author's files."""

import itertools
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from cardgate import decks
from cardgate.config import Named, Project
from cardgate.engine import Engine, GatedPost
from cardgate.intent import load_posts
from cardgate.model.cards import BadPost, Post
from cardgate.model.errors import CardgateError, InputError
from cardgate.model.rewording import reworded, words_of
from cardgate.preview.server import Call, serving
from cardgate.preview.state import PreviewState, Status
from cardgate.preview.watch import saves, watched_folders
from cardgate.publish import backlog
from cardgate.redact import redact
from cardgate.report.page import PageData, ShownPost, live_page, page_data
from cardgate.report.terminal import printable, tally
from cardgate.run import Batch, RunOptions
from cardgate.score.run import for_preview
from cardgate.store import files
from cardgate.store.export import Export

_SHOW_EVERY = 0.3  # seconds, during a long run
_MOST_URGENT = 4  # posts that go ahead of the rest
_KEPT_TRIALS = 24  # that a page may still be showing


class _Since(Struct):
    version: int


class _Slide(Struct):
    post: str
    slide: Annotated[int, Meta(ge=1)] = 1
    words: dict[str, str] = {}


class _ToScore(Struct):
    card: str
    opinion: bool = False


def preview(
    project: Project,
    paths: Named,
    options: RunOptions,
    port: int | None,
    ready: Callable[[str], None],
    log: Callable[[str], None],
) -> None:
    """Until interrupted. `ready` is given the page's address."""
    posts = decks.load(project.sources(paths), project)
    folders = watched_folders(project, project.sources(paths), options.out.resolve())
    Export(options.out)
    with suppress(KeyboardInterrupt), Engine(options.jobs) as engine:
        live = _Live(engine, project, posts, paths, options, log)
        with serving(live_page(), live.picture, live.calls(), port) as address:
            ready(address)
            live.follow(saves(project, folders, options.out.resolve()))


class _Live:
    def __init__(
        self,
        engine: Engine,
        project: Project,
        posts: Sequence[Post | BadPost],
        paths: Named,
        options: RunOptions,
        log: Callable[[str], None],
    ) -> None:
        self._state = PreviewState()
        self._engine, self._project, self._paths, self._options, self._log = engine, project, paths, options, log
        self._posts = {post.id: post for post in posts}
        self._holds: dict[str, str] = {}
        self._open = ""  # the post that the author is looking at
        self._trials: dict[int, dict[str, bytes]] = {}
        self._trial_numbers = itertools.count(time.time_ns() // 1000)
        self._stale, self._stopping = threading.Event(), False
        self._said = ""

    def follow(self, saves: Iterator[bool]) -> None:
        next(saves)
        self._stale.set()
        runner = threading.Thread(target=self._keep_running, daemon=True)
        runner.start()
        try:
            for saved in saves:
                if saved:
                    self._stale.set()
        finally:
            self._stopping = True
            self._stale.set()
            runner.join()
            self._state.show(Status())  # which answers the pages that are waiting for news

    def _keep_running(self) -> None:
        """Whatever goes wrong in a run is shown in the page, and the next save tries again."""
        while not self._stopping and self._stale.wait() and not self._stopping:
            self._stale.clear()
            try:
                self._run()
            except Exception as error:
                if not self._stopping:
                    problem = (
                        str(error) if isinstance(error, CardgateError) else redact(f"{type(error).__name__}: {error}")
                    )
                    self._state.show(Status(problem))
                    self._say(problem)

    def _run(self) -> None:
        """The open post and those whose words have changed go first. Another save cuts the run short."""
        project = self._project = Project.find(self._project.root)
        job = self._options.job(project)
        posts = load_posts(project, self._paths, job.renderer)
        self._holds = backlog.holds(project, posts)
        urgent = [post for post in posts if post.id == self._open]
        urgent += [post for post in posts if post.id != self._open and post != self._posts.get(post.id)]
        del urgent[_MOST_URGENT:]
        self._posts = {post.id: post for post in posts}
        run, order = Batch(self._engine, job, self._options.out, posts), list(self._posts)
        shown: dict[str, ShownPost] = {}
        show_at = 0.0
        for batch in (urgent, [post for post in posts if post not in urgent]):
            for gated in run.gate(batch, stop=self._stale):
                shown[gated.stored.id] = self._shown(gated)
                if batch is urgent or time.monotonic() > show_at:
                    self._state.show(Status(progress=(run.done, len(posts))), shown, order)
                    shown, show_at = {}, time.monotonic() + _SHOW_EVERY
            self._state.show(Status(progress=(run.done, len(posts))), shown, order)
        report = run.finish()
        if not self._stale.is_set():
            self._state.show(Status(notes=report.notes))
            self._say(tally(report))
            self._engine.warm_up(job)  # a run that found every card unchanged has started no browser

    def _shown(self, gated: GatedPost, base: str = "") -> ShownPost:
        return ShownPost.of(
            replace(gated.stored, hold=self._holds.get(gated.stored.id, "")),
            gated.results,
            self._project.config,
            gated.contents.__getitem__,
            base,
        )

    def _say(self, line: str) -> None:
        if line != self._said:
            self._said = line
            self._log(printable(line))

    def picture(self, path: str) -> bytes:
        if trial := re.fullmatch(r"trials/(\d{1,20})/(.+)", path):
            with suppress(KeyError):
                return self._trials[int(trial[1])][trial[2]]
        return files.read(self._options.out, path)

    def calls(self) -> dict[str, Call]:
        since, slide = msgspec.json.Decoder(_Since).decode, msgspec.json.Decoder(_Slide).decode
        return {
            "changes": lambda body: self._state.since(since(body).version),
            "open": lambda body: self._opened(slide(body)),
            "try": lambda body: self._tried(slide(body)),
            "score": lambda body: self._score(msgspec.json.decode(body, type=_ToScore)),
        }

    def _opened(self, slide: _Slide) -> dict[str, str]:
        self._open = slide.post
        post = self._posts.get(slide.post)
        return words_of(post, slide.slide) if isinstance(post, Post) else {}

    def _tried(self, slide: _Slide) -> PageData:
        """A trial goes through the real gate, but its files stay in memory."""
        post = self._posts.get(slide.post)
        if not isinstance(post, Post):
            raise InputError(f'The post "{slide.post}" has gone, or its file has a mistake. Open the card again.')
        job = self._options.job(self._project, write_cache=False)
        gated = self._engine.submit(reworded(post, slide.slide, slide.words), job).result()
        number = next(self._trial_numbers)
        self._trials[number] = gated.contents
        self._trials.pop(number - _KEPT_TRIALS, None)
        return page_data([self._shown(gated, f"trials/{number}/")])

    def _score(self, wanted: _ToScore) -> object:
        score = for_preview(self._project, self._options.out, wanted.card, ask_opinion=wanted.opinion)
        return {"score": score, "can_ask": bool(self._project.config.score.opinion_command)}
