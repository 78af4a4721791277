"""A post in, a verdict out: render, capture, measure, check, decide."""

import asyncio
import functools
import re
import threading
from collections.abc import Callable, Coroutine, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import groupby, islice
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from cardgate import canary, gate
from cardgate.capture.assets import Assets
from cardgate.capture.machine import Machine, find_machine
from cardgate.capture.pool import BrowserPool
from cardgate.capture.recipe import Recipe
from cardgate.checker import Checked, Checker
from cardgate.config import Project
from cardgate.model.cards import BadPost, Page, Post, file_name
from cardgate.model.errors import InputError, UnverifiedError, UsageError
from cardgate.model.results import CardResult, Document
from cardgate.render import Renderer
from cardgate.store import files, pdf
from cardgate.store.cache import Cache
from cardgate.store.evidence import PackedEvidence
from cardgate.store.manifest import StoredCard, StoredPost
from cardgate.workers import available_cores

T = TypeVar("T")


_CANARY_SECONDS = 30
_STOP_POLL = 0.05  # seconds
_PIXELS = re.compile(r"\d{3,4}x\d{3,4}")


class Job:
    """A project as it stands at one moment, and how its posts are to be made. Make a new one after a file changes."""

    def __init__(
        self,
        project: Project,
        *,
        size: str = "",
        selector: str = "",
        trust_verdicts: bool = True,
        write_cache: bool = True,
    ) -> None:
        settings = project.config.cache
        self.project = project
        self.renderer = Renderer(project, size=size, selector=selector)
        self.assets = Assets(project)
        self.cache = Cache(project.located(settings.folder), settings.megabytes, read_only=not write_cache)
        self.checker = Checker(project, self.cache, trust_cache=trust_verdicts)

    @functools.cached_property
    def machine(self) -> Machine:
        return find_machine(self.project)


class GatedPost(Struct, frozen=True):
    """A post's verdicts, with the very bytes that they are about."""

    stored: StoredPost
    results: list[CardResult]
    contents: dict[str, bytes]  # by path in an output folder

    @property
    def passed(self) -> bool:
        return gate.worst(result.verdict for result in self.results) == "pass"


class _GatedCard(Struct, frozen=True):
    stored: StoredCard
    checked: Checked
    contents: dict[str, bytes]


class Engine:
    """Keeps browsers warm until it is closed. Any thread may give it posts, and several are in it at once."""

    def __init__(self, cores: int | None = None) -> None:
        cores = cores or available_cores()
        self._pool = BrowserPool(cores)
        self._workers = ThreadPoolExecutor(min(cores, 4))  # more would only queue for the interpreter
        self._width = self._pool.tabs + 2
        self._cards_at_work = asyncio.Semaphore(self._width)
        self._canaries: dict[str, asyncio.Task[tuple[str, ...] | UnverifiedError]] = {}
        self._closing = threading.Lock()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="cardgate engine", daemon=True)
        self._thread.start()

    def __enter__(self) -> "Engine":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def submit(self, post: Post | BadPost, job: Job) -> Future[GatedPost]:
        with self._closing:
            if self._loop.is_closed():
                raise UsageError("The session has been closed. Open another.")
            return asyncio.run_coroutine_threadsafe(self._gate(post, job), self._loop)

    def gate_all(
        self, posts: Sequence[Post | BadPost], job: Job, *, in_order: bool = False, stop: threading.Event | None = None
    ) -> Iterator[GatedPost]:
        """Works only a few posts ahead of its reader, so memory stays flat. `stop` makes it give up the rest."""
        # Resizing a tab throws its buffers away, so posts of one size are best taken together.
        waiting = iter(posts if in_order else sorted(posts, key=_likely_size))
        started: list[Future[GatedPost]] = []
        try:
            for _ in posts:
                for post in islice(waiting, 2 * self._width - len(started)):
                    started.append(self.submit(post, job))
                while not (done := wait(started[:1] if in_order else started, _STOP_POLL, FIRST_COMPLETED).done):
                    if stop and stop.is_set():
                        return
                started.remove(future := done.pop())
                yield future.result()
                if stop and stop.is_set():
                    return
        finally:
            for future in started:
                future.cancel()

    def warm_up(self, job: Job) -> None:
        """Starts a browser now, so that the first capture need not wait for one."""
        asyncio.run_coroutine_threadsafe(self._pool.warm_up(job.machine), self._loop)

    def close(self) -> None:
        """Posts that are still in the engine are cancelled."""
        with self._closing:
            if self._loop.is_closed():
                return
            asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()
            self._workers.shutdown(cancel_futures=True)

    async def _gate(self, post: Post | BadPost, job: Job) -> GatedPost:
        if isinstance(post, BadPost):
            return GatedPost(StoredPost(post.id, bad=post), [gate.bad_input(post)], {})
        try:
            pages = job.renderer.pages(post)
            cards = [card for slides in await _all([self._slides(page, job) for page in pages]) for card in slides]
        except InputError as error:
            return await self._gate(BadPost(post.id, post.source, str(error), post.date), job)
        results = gate.decide_post([card.checked.card for card in cards])
        if any(card.stored.card.target.pdf for card in cards):
            return await self._in_thread(_assemble, cards, results, job.cache)
        return _assemble(cards, results, job.cache)

    async def _slides(self, page: Page, job: Job) -> list[_GatedCard]:
        """A page is one card, unless a selector makes a slide of each match. Only a capture can count those."""
        recipe = Recipe.of(page, job.project.config, describe=job.checker.baselines.needs_styles(page.card))
        first = await self._card(recipe, job)
        count = first.stored.card.count if recipe.splits else 1
        return [
            first,
            *await _all([self._card(recipe.for_match(number, count), job) for number in range(2, count + 1)]),
        ]

    async def _card(self, recipe: Recipe, job: Job) -> _GatedCard:
        """Capture, then measure and check."""
        card, contents = recipe.page.card, {}
        async with self._cards_at_work:
            try:
                evidence = await self._capture(recipe, job)
            except UnverifiedError as error:
                stored = StoredCard(card, failure=str(error))
            except InputError as error:
                raise InputError(f"{card.place()}: {error}") from None
            else:
                card = replace(card, size=evidence.size, count=evidence.matches if recipe.splits else card.count)
                capture = evidence.filed_for(card)
                stored = StoredCard(card, capture)
                contents = {file.path: data for file, data in zip(capture.files, evidence.contents, strict=True)}
            checked = await self._in_thread(job.checker.check, stored, lambda _: list(contents.values()))
        return _GatedCard(stored, checked, contents | checked.pictures)

    async def _capture(self, recipe: Recipe, job: Job) -> PackedEvidence:
        """The cache's, if nothing that went into it has changed. Which assets a card loads is known only afterwards."""
        key = Cache.key(job.machine.state, recipe.inputs(job.project.now().date()))
        kept = job.cache.get(key, PackedEvidence)
        if kept and await job.assets.unchanged(recipe.page, kept.assets):
            return kept
        trial = self._canary(job)
        evidence = await self._pool.capture(recipe, job.machine, job.assets, job.project.config.deadline)
        if isinstance(blind := await asyncio.shield(trial), UnverifiedError):
            raise blind
        packed = PackedEvidence.of(replace(evidence, observation=replace(evidence.observation, blind=blind)))
        job.cache.put(key, packed)
        return packed

    def _canary(self, job: Job) -> asyncio.Task[tuple[str, ...] | UnverifiedError]:
        """The checks that are blind on this machine. Found once, beside the first capture, and then kept."""
        key = Cache.key(job.machine.state, "canary")

        async def trial() -> tuple[str, ...] | UnverifiedError:
            if (blind := job.cache.get(key, tuple[str, ...])) is not None:
                return blind
            try:
                evidence = await self._pool.capture(canary.recipe(), job.machine, job.assets, _CANARY_SECONDS)
            except UnverifiedError as error:
                del self._canaries[key]
                return error
            job.cache.put(key, blind := await self._in_thread(canary.blind_checks, evidence))
            return blind

        if key not in self._canaries:
            self._canaries[key] = asyncio.create_task(trial())
        return self._canaries[key]

    async def _in_thread(self, work: Callable[..., T], *arguments: object) -> T:
        return await self._loop.run_in_executor(self._workers, work, *arguments)

    async def _stop(self) -> None:
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        self._pool.close()
        await asyncio.sleep(0)  # the sockets close on the loop's next turn


def _assemble(cards: list[_GatedCard], results: list[CardResult], cache: Cache) -> GatedPost:
    """Gathers a post's files, with a PDF for each size that wants one and has passed."""
    post, documents = results[0].post, []
    contents = {path: data for card in cards for path, data in card.contents.items()}
    wanted = [result for card, result in zip(cards, results, strict=True) if card.stored.card.target.pdf]
    for viewport, group in groupby(wanted, lambda result: result.viewport):
        slides = list(group)
        if all(slide.verdict == "pass" for slide in slides):
            key, path = Cache.key(post, [slide.sha256 for slide in slides]), f"images/{file_name(post)}/{viewport}.pdf"
            if not (document := cache.get(key, bytes)):
                cache.put(key, document := pdf.bind(post, [contents[slide.files[0].path] for slide in slides]))
            contents[path] = document
            documents.append(Document(post, viewport, files.describe(path, document)))
    pictures = tuple(files.describe(*picture) for card in cards for picture in card.checked.pictures.items())
    stored = StoredPost(post, tuple(card.stored for card in cards), None, tuple(documents), pictures)
    return GatedPost(stored, results, contents)


def _likely_size(post: Post | BadPost) -> str:
    if isinstance(post, BadPost):
        return ""
    return " ".join(post.sizes or _PIXELS.findall((post.html or "")[:2000])[:1] or [post.template])


async def _all(jobs: Sequence[Coroutine[Any, Any, T]]) -> list[T]:
    """Like `gather`, but one failure leaves nothing running."""
    if len(jobs) < 2:
        return [await job for job in jobs]
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
