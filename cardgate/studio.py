"""One card in, its picture and results out: capture, measure, check."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from cardgate import canary
from cardgate.capture.pool import BrowserPool
from cardgate.capture.recipe import Recipe
from cardgate.checker import Checked
from cardgate.job import Job
from cardgate.model.errors import InputError, UnverifiedError
from cardgate.model.trials import Proposal, Question
from cardgate.store.cache import Cache
from cardgate.store.evidence import PackedEvidence
from cardgate.store.manifest import StoredCard

T = TypeVar("T")

_CANARY_SECONDS = 30


class GatedCard(Struct, frozen=True):
    recipe: Recipe
    stored: StoredCard
    checked: Checked
    contents: dict[str, bytes]


class Studio:
    """Browsers and threads, shared by every card. It lives on one event loop."""

    def __init__(self, cores: int) -> None:
        self.pool = BrowserPool(cores)
        self.workers = ThreadPoolExecutor(min(cores, 4))  # more would only queue for the interpreter
        self.width = self.pool.tabs + 2
        self._cards_at_work = asyncio.Semaphore(self.width)
        self._canaries: dict[str, asyncio.Task[tuple[str, ...] | UnverifiedError]] = {}

    async def card(self, recipe: Recipe, job: Job, *, shown: bool = True) -> GatedCard:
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
            checked = await self.in_thread(
                lambda: job.checker.check(stored, lambda _: [*contents.values()], shown=shown)
            )
        return GatedCard(recipe, stored, checked, contents | checked.pictures)

    async def try_layouts(self, recipe: Recipe, job: Job, question: Question) -> Proposal:
        """Only a guide, so it is kept without regard to the assets, and a failure proposes nothing."""
        key = Cache.key(job.machine.state, recipe.inputs(job.project.now().date()), question)
        if proposal := job.cache.get(key, Proposal):
            return proposal
        deadline = job.project.config.deadline
        try:
            proposal = await self.pool.run(
                job.machine, recipe, lambda browser: browser.try_layouts(recipe, job.assets, deadline, question)
            )
        except UnverifiedError:
            return Proposal()
        job.cache.put(key, proposal)
        return proposal

    async def _capture(self, recipe: Recipe, job: Job) -> PackedEvidence:
        """The cache's, if nothing that went into it has changed. Which assets a card loads is known only afterwards."""
        key = Cache.key(job.machine.state, recipe.inputs(job.project.now().date()))
        kept = job.cache.get(key, PackedEvidence)
        if kept and await job.assets.unchanged(recipe.page, kept.assets):
            return kept
        trial = self._canary(job, scripted=not self.pool.steps(job.machine, recipe))
        evidence = await self.pool.run(
            job.machine, recipe, lambda browser: browser.capture(recipe, job.assets, job.project.config.deadline)
        )
        if isinstance(blind := await asyncio.shield(trial), UnverifiedError):
            raise blind
        packed = PackedEvidence.of(replace(evidence, observation=replace(evidence.observation, blind=blind)))
        job.cache.put(key, packed)
        return packed

    def _canary(self, job: Job, *, scripted: bool) -> asyncio.Task[tuple[str, ...] | UnverifiedError]:
        """The checks that are blind in this kind of browser. Found once, beside the first capture, and then kept."""
        key = Cache.key(job.machine.state, "canary", scripted)

        async def trial() -> tuple[str, ...] | UnverifiedError:
            if (blind := job.machine_cache.get(key, tuple[str, ...])) is not None:
                return blind
            try:
                recipe = canary.recipe(scripted=scripted)
                evidence = await self.pool.run(
                    job.machine, recipe, lambda browser: browser.capture(recipe, job.assets, _CANARY_SECONDS)
                )
            except UnverifiedError as error:
                del self._canaries[key]
                return error
            job.machine_cache.put(key, blind := await self.in_thread(canary.blind_checks, evidence, scripted))
            return blind

        if key not in self._canaries:
            self._canaries[key] = asyncio.create_task(trial())
        return self._canaries[key]

    async def in_thread(self, work: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self.workers, work, *arguments)


async def gather_all(jobs: Sequence[Coroutine[Any, Any, T]]) -> list[T]:
    """Like `gather`, but one failure leaves nothing running."""
    if len(jobs) < 2:
        return [await job for job in jobs]
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
