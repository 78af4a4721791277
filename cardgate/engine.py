"""A post in, a verdict out: render, capture, measure, check, decide."""

import asyncio
import re
import threading
from collections.abc import Callable, Coroutine, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import groupby, islice
from typing import Any, TypeVar

from msgspec import Struct

from cardgate import gate
from cardgate.capture.recipe import Recipe
from cardgate.config.networks import limits_broken
from cardgate.cures.bench import Bench
from cardgate.job import Job
from cardgate.model.cards import BadPost, Page, Post, file_name
from cardgate.model.errors import InputError, UsageError
from cardgate.model.results import CardResult, Document
from cardgate.store import files, pdf
from cardgate.store.cache import Cache
from cardgate.store.manifest import StoredPost
from cardgate.studio import GatedCard, Studio, gather_all
from cardgate.workers import available_cores

T = TypeVar("T")


_STOP_POLL = 0.05  # seconds
_PIXELS = re.compile(r"\d{3,4}x\d{3,4}")


class GatedPost(Struct, frozen=True):
    """A post's verdicts, with the very bytes that they are about."""

    stored: StoredPost
    results: list[CardResult]
    contents: dict[str, bytes]  # by path in an output folder

    @property
    def passed(self) -> bool:
        return gate.worst(result.verdict for result in self.results) == "pass"


class Engine:
    """Keeps browsers warm until it is closed. Any thread may give it posts, and several are in it at once."""

    def __init__(self, cores: int | None = None) -> None:
        cores = cores or available_cores()
        self._studio = Studio(cores)
        self._closing = threading.Lock()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="cardgate engine", daemon=True)
        self._thread.start()

    def __enter__(self) -> "Engine":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def submit(self, post: Post | BadPost, job: Job) -> Future[GatedPost]:
        return self._start(lambda: self._gate(post, job))

    def experiment(self, job: Job, work: Callable[[Bench], Coroutine[Any, Any, T]]) -> Future[T]:
        return self._start(lambda: work(Bench(self._studio, job)))

    def gate_all(
        self, posts: Sequence[Post | BadPost], job: Job, *, in_order: bool = False, stop: threading.Event | None = None
    ) -> Iterator[GatedPost]:
        """Works only a few posts ahead of its reader, so memory stays flat. `stop` makes it give up the rest."""
        # Resizing a tab throws its buffers away, so posts of one size are best taken together.
        waiting = iter(posts if in_order else sorted(posts, key=_likely_size))
        started: list[Future[GatedPost]] = []
        try:
            for _ in posts:
                for post in islice(waiting, 2 * self._studio.width - len(started)):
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
        asyncio.run_coroutine_threadsafe(self._studio.pool.warm_up(job.machine), self._loop)

    def close(self) -> None:
        """Posts that are still in the engine are cancelled."""
        with self._closing:
            if self._loop.is_closed():
                return
            asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()
            self._studio.workers.shutdown(cancel_futures=True)

    def _start(self, work: Callable[[], Coroutine[Any, Any, T]]) -> Future[T]:
        with self._closing:
            if self._loop.is_closed():
                raise UsageError("The session has been closed. Open another.")
            return asyncio.run_coroutine_threadsafe(work(), self._loop)

    async def _gate(self, post: Post | BadPost, job: Job) -> GatedPost:
        if isinstance(post, BadPost):
            return GatedPost(StoredPost(post.id, bad=post), [gate.bad_input(post)], {})
        try:
            pages = job.renderer.pages(post)
            cards = [
                card for slides in await gather_all([self._slides(page, job) for page in pages]) for card in slides
            ]
            if any(card.checked.card.result.verdict == "fail" for card in cards):
                cards = await Bench(self._studio, job).treated(post, cards)
        except InputError as error:
            return await self._gate(BadPost(post.id, post.source, str(error), post.date), job)
        results = gate.decide_post([card.checked.card for card in cards])
        if any(card.stored.card.target.pdf for card in cards):
            return await self._studio.in_thread(_assemble, cards, results, job)
        return _assemble(cards, results, job)

    async def _slides(self, page: Page, job: Job) -> list[GatedCard]:
        """A page is one card, unless a selector makes a slide of each match. Only a capture can count those."""
        recipe = Recipe.of(page, job.project.config, describe=job.checker.baselines.needs_styles(page.card))
        first = await self._studio.card(recipe, job)
        count = first.stored.card.count if recipe.splits else 1
        return [
            first,
            *await gather_all(
                [self._studio.card(recipe.for_match(number, count), job) for number in range(2, count + 1)]
            ),
        ]

    async def _stop(self) -> None:
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        self._studio.pool.close()
        await asyncio.sleep(0)  # the sockets close on the loop's next turn


def _assemble(cards: list[GatedCard], results: list[CardResult], job: Job) -> GatedPost:
    """Gathers a post's files, with a PDF for each size that wants one and has passed."""
    post, documents, cache = results[0].post, [], job.cache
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
    limits = limits_broken(
        job.project.config,
        [(card.stored.card, card.stored.capture.image.bytes) for card in cards if card.stored.capture],
    )
    stored = StoredPost(post, tuple(card.stored for card in cards), None, tuple(documents), pictures, limits=limits)
    return GatedPost(stored, results, contents)


def _likely_size(post: Post | BadPost) -> str:
    if isinstance(post, BadPost):
        return ""
    return " ".join(post.sizes or _PIXELS.findall((post.html or "")[:2000])[:1] or [post.template])
