"""Keeps the output folder and a live page in step with an author's files."""

import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct

from cardgate import decks
from cardgate.config import CONFIG_FILE, Named, Project
from cardgate.decks import walk
from cardgate.engine import Engine
from cardgate.intent import with_intent
from cardgate.model.cards import BadPost, Post
from cardgate.model.errors import CardgateError, UnverifiedError
from cardgate.preview.server import Call, serving
from cardgate.preview.state import PreviewState, Status
from cardgate.preview.watch import Outliers, Stamp, saves, watched_folders
from cardgate.preview.workbench import Opened, Wording, Workbench
from cardgate.publish.outlook import read_outlooks
from cardgate.redact import redact
from cardgate.report.page import ShownPost, live_page
from cardgate.report.terminal import printable, tally
from cardgate.run import Batch, RunOptions
from cardgate.score.run import for_preview
from cardgate.store import files
from cardgate.store.export import Export
from cardgate.store.manifest import MANIFEST, StoredPost

_SHOW_EVERY = 0.3  # seconds, during a long run
_LOOK_EVERY = 0.4  # at what no watch covers
_CLOCK_TICK = 30  # after this, a post may have come due, or a deck at an address have changed
_MOST_URGENT = 4  # posts that go ahead of the rest


class _Since(Struct):
    version: int


class _ToScore(Struct):
    post: str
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
            live.follow(saves(project, folders, options.out.resolve()), Outliers(folders))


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
        self._stored: dict[str, StoredPost] = {}
        self._open = ""  # the post that the author is looking at
        self._workbench = Workbench(engine)
        self._fetches = False  # a deck is at an address
        self._stale, self._stopping = threading.Event(), False
        self._said = ""

    def follow(self, saves: Iterator[bool], outliers: Outliers) -> None:
        next(saves)
        self._stale.set()
        runner = threading.Thread(target=self._keep_running, args=(outliers,), daemon=True)
        runner.start()
        try:
            for saved in saves:
                if saved:
                    self._stale.set()
        finally:
            self._stopping = True
            self._stale.set()
            runner.join()
            self._state.close()

    def _keep_running(self, outliers: Outliers) -> None:
        """Whatever goes wrong in a run is shown in the page, and the next save tries again."""
        ledger, tick, failed = Stamp(), time.monotonic(), False
        while not self._stopping:
            saved = self._stale.wait(_LOOK_EVERY)
            if ticked := time.monotonic() > tick + _CLOCK_TICK:
                tick = time.monotonic()
            lost = not failed and not (self._options.out / MANIFEST).exists()
            try:
                if not self._stopping and (saved or outliers.changed() or lost or (ticked and self._fetches)):
                    self._stale.clear()
                    failed = True
                    self._run(outliers)
                    failed = False
                elif ledger.changed(self._project.located(self._project.config.publish.ledger)) or ticked:
                    self._state.foresee(read_outlooks(self._project, list(self._posts.values())))
            except Exception as error:
                if not self._stopping:
                    problem = (
                        str(error) if isinstance(error, CardgateError) else redact(f"{type(error).__name__}: {error}")
                    )
                    self._state.show(Status(problem))
                    self._say(problem)

    def _run(self, outliers: Outliers) -> None:
        """The open post and those whose words have changed go first. Another save cuts the run short."""
        started = time.time()
        outliers.add([self._project.root / CONFIG_FILE], started)
        project = self._project = Project.find(self._project.root)
        job, sources = self._options.job(project), walk.sources(project.sources(self._paths), project)
        outliers.add([source.path for source in sources if not source.remote], started)
        self._fetches = any(source.remote for source in sources)
        posts = with_intent(decks.posts_in(sources, project), project, job.renderer)
        self._workbench.follow(self._options.job(project, write_cache=False), posts, sources)
        urgent = [post for post in posts if post.id == self._open]
        urgent += [post for post in posts if post.id != self._open and post != self._posts.get(post.id)]
        del urgent[_MOST_URGENT:]
        self._posts = {post.id: post for post in posts}
        run, order = Batch(self._engine, job, self._options.out, posts), list(self._posts)
        shown: dict[str, ShownPost] = {}
        show_at = 0.0
        for batch in (urgent, [post for post in posts if post not in urgent]):
            for gated in run.gate(batch, stop=self._stale):
                self._stored[gated.stored.id] = gated.stored
                shown[gated.stored.id] = ShownPost.of(
                    gated.stored, gated.results, project.config, gated.contents.__getitem__
                )
                if batch is urgent or time.monotonic() > show_at:
                    self._state.show(Status(progress=(run.done, len(posts))), shown, order)
                    shown, show_at = {}, time.monotonic() + _SHOW_EVERY
            self._state.show(Status(progress=(run.done, len(posts))), shown, order)
        outliers.add([*job.renderer.library.files(), *job.assets.files], started)
        report = run.finish()
        self._state.foresee(run.outlooks, project.config.timezone)
        if not self._stale.is_set():
            self._state.show(Status(notes=report.notes))
            self._say(tally(report))
            self._engine.warm_up(job)  # a run that found every card unchanged has started no browser

    def _say(self, line: str) -> None:
        if line != self._said:
            self._said = line
            self._log(printable(line))

    def picture(self, path: str) -> bytes:
        trial = re.fullmatch(r"trials/(\d{1,20})/(.+)", path)
        return (trial and self._workbench.picture(int(trial[1]), trial[2])) or files.read(self._options.out, path)

    def calls(self) -> dict[str, Call]:
        since, wording = msgspec.json.Decoder(_Since).decode, msgspec.json.Decoder(Wording).decode
        return {
            "changes": lambda body: self._state.since(since(body).version),
            "open": lambda body: self._opened(wording(body).post),
            "try": lambda body: self._workbench.try_words(wording(body)),
            "room": lambda body: self._workbench.room(wording(body)),
            "save": lambda body: self._workbench.save(wording(body)),
            "score": lambda body: self._score(msgspec.json.decode(body, type=_ToScore)),
        }

    def _opened(self, post: str) -> Opened:
        self._open = post
        return self._workbench.open(post)

    def _score(self, wanted: _ToScore) -> object:
        """From the post as it was last gated, since the manifest is written only when a run ends."""
        if not (post := self._stored.get(wanted.post)):
            raise UnverifiedError(f'The post "{wanted.post}" has not been rendered yet.')
        score = for_preview(self._project, self._options.out, post, wanted.card, ask_opinion=wanted.opinion)
        return {"score": score, "can_ask": bool(self._project.config.score.opinion_command)}
