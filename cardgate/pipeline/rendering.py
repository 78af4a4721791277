"""Posts in, a report out: render, capture, store, gate."""

import asyncio
import importlib
import re
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from cardgate.capture.recipe import Recipe
from cardgate.cards import BadPost, Page, Post
from cardgate.config import Project
from cardgate.errors import InputError, UnverifiedError
from cardgate.evidence import Evidence
from cardgate.gate import unmeasured
from cardgate.gate.decide import conclude
from cardgate.pipeline.capturing import Capturing
from cardgate.pipeline.cores import available_cores
from cardgate.pipeline.judging import Alone, Judging
from cardgate.pipeline.views import write_views
from cardgate.render import Renderer
from cardgate.results import CardResult, Document, Report
from cardgate.store import out as store
from cardgate.store.files import sha256
from cardgate.store.manifest import Entry, Manifest, StoredPost

T = TypeVar("T")
Progress: TypeAlias = Callable[[int, int], None]  # posts done, posts in all

NO_CARDS = "There are no cards to check. Put a deck or an HTML file under cards/, or run `cardgate init`."
_PIXELS = re.compile(r"\d{3,4}x\d{3,4}")


class RenderOptions(Struct, frozen=True):
    out: Path
    jobs: int | None = None
    size: str = ""
    selector: str = ""
    shard: tuple[int, int] | None = None  # which, counted from 1, of how many
    trust_verdicts: bool = True  # a post keeps its verdicts while all that they depend on is unchanged


def render(
    project: Project, posts: Sequence[Post | BadPost], options: RenderOptions, progress: Progress | None = None
) -> Report:
    async def once() -> Report:
        with Session(options.jobs) as session:
            return await session.render(project, posts, options, progress)

    return asyncio.run(once())


class Session:
    """A browser and worker threads that stay warm from one run to the next, within one event loop."""

    def __init__(self, jobs: int | None = None) -> None:
        cores = jobs or available_cores()
        self.capturing = Capturing(cores)
        self.threads = ThreadPoolExecutor(min(cores, 4))  # more would only queue for the interpreter
        self.width = self.capturing.tabs + 2  # cards in memory at once
        self._one_run = asyncio.Lock()

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.capturing.close()
        self.threads.shutdown(cancel_futures=True)

    async def render(
        self,
        project: Project,
        posts: Sequence[Post | BadPost],
        options: RenderOptions,
        progress: Progress | None = None,
    ) -> Report:
        if options.shard:
            which, shards = options.shard
            posts = [post for post in posts if int(sha256(post.id.encode()), 16) % shards == which - 1]
        async with self._one_run:
            with ExitStack() as stack:
                await asyncio.to_thread(stack.enter_context, store.locked(options.out))
                return await _Run(self, project, options).everything(posts, progress)


class _Run:
    def __init__(self, session: Session, project: Project, options: RenderOptions) -> None:
        self._session, self._project, self._options, self._out = session, project, options, options.out
        self._renderer = Renderer(project, size=options.size, selector=options.selector)
        self._judging = Judging(project, self._out, writing=True)
        self._last = store.claim(self._out)
        self._last_posts = {post.id: post for post in self._last.posts}
        self._last_results = store.last_results(self._out, self._last) if options.trust_verdicts else {}
        self._warming: Future[ModuleType] | None = None
        self._in_memory = asyncio.Semaphore(session.width)
        session.capturing.begin(project, self._out, self._last)

    async def everything(self, posts: Sequence[Post | BadPost], progress: Progress | None) -> Report:
        # Resizing a tab throws its buffers away, so posts of one size are taken together.
        waiting = iter(sorted(enumerate(posts), key=lambda pair: _likely_size(pair[1])))
        done: dict[int, tuple[StoredPost, list[CardResult]]] = {}

        async def work() -> None:
            for index, post in waiting:
                done[index] = await self._post(post)
                if progress:
                    progress(len(done), len(posts))

        await _all([work() for _ in range(self._session.width)])
        stored = tuple(done[index][0] for index in range(len(posts)))
        cards = [card for index in range(len(posts)) for card in done[index][1]]
        documents = [document for post in stored for document in post.documents]
        report = conclude(cards, documents, () if cards else (NO_CARDS,))
        self._finish(report, Manifest(posts=stored, shard=self._options.shard))
        return report

    def _finish(self, report: Report, manifest: Manifest) -> None:
        out, last = self._out, self._last
        manifest = replace(manifest, report=store.write_report(out, report))
        unchanged = manifest.report == last.report and last.views and store.intact(out, *last.views)
        manifest = replace(
            manifest, views=last.views if unchanged else write_views(out, report, manifest, self._project.config)
        )
        store.write_manifest(out, manifest)
        store.remove_leftovers(out, last, manifest)

    async def _post(self, post: Post | BadPost) -> tuple[StoredPost, list[CardResult]]:
        if isinstance(post, Post):
            try:
                return await self._good_post(post)
            except InputError as error:
                post = BadPost(post.id, post.source, str(error), post.date)
        return StoredPost(post.id, bad=post), [unmeasured.bad_input(post)]

    async def _good_post(self, post: Post) -> tuple[StoredPost, list[CardResult]]:
        by_page = await _all([self._page(page) for page in self._renderer.pages(post)])
        cards = [card for slides in by_page for card in slides]
        entries = tuple(entry for entry, _ in cards)
        key, last = self._judging.key(entries), self._last_posts.get(post.id)
        if last and last.judged == key and post.id in self._last_results and store.intact(self._out, *last.extras):
            return last, self._last_results[post.id]

        async def judged(entry: Entry, alone: "Alone | None") -> Alone:
            return alone or await self._in_thread(self._judging.alone, entry)

        results, by_products = self._judging.together(await _all([judged(*card) for card in cards]))
        documents = (
            await self._in_thread(self._bind, entries, results) if any(e.card.target.pdf for e in entries) else ()
        )
        return StoredPost(post.id, entries, None, documents, tuple(by_products), key), results

    async def _page(self, page: Page) -> list[tuple[Entry, "Alone | None"]]:
        recipe = Recipe.of(page, self._project.config, describe=self._judging.needs_styles(page.card))
        first = await self._card(recipe)
        count = first[0].card.count if recipe.splits else 1
        return [first, *await _all([self._card(recipe.for_match(number, count)) for number in range(2, count + 1)])]

    async def _card(self, recipe: Recipe) -> tuple[Entry, "Alone | None"]:
        """A new capture is judged at once, while its pixels are at hand."""
        capturing, card = self._session.capturing, recipe.page.card
        if entry := capturing.kept(recipe):
            return entry, None
        if not self._warming:  # the gate loads while the browser starts
            self._warming = self._session.threads.submit(importlib.import_module, "cardgate.gate.judge")
        async with self._in_memory:
            try:
                return await self._in_thread(self._save_and_judge, recipe, await capturing.capture(recipe))
            except UnverifiedError as error:
                return Entry(card, failure=str(error)), None
            except InputError as error:
                raise InputError(f"{card.place}: {error}") from None

    def _save_and_judge(self, recipe: Recipe, evidence: Evidence) -> tuple[Entry, Alone]:
        entry = self._session.capturing.save(recipe, evidence)
        return entry, self._judging.alone(entry, evidence)

    def _bind(self, entries: Sequence[Entry], results: Sequence[CardResult]) -> tuple[Document, ...]:
        from cardgate.store.pdf import bind

        wanted = [result for entry, result in zip(entries, results, strict=True) if entry.card.target.pdf]
        sizes = [list(slides) for _, slides in groupby(wanted, lambda result: result.viewport)]
        return tuple(
            bind(self._out, slides[0].post, slides[0].viewport, [slide.files[0] for slide in slides])
            for slides in sizes
            if all(slide.verdict == "pass" for slide in slides)
        )

    async def _in_thread(self, work: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._session.threads, work, *arguments)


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
