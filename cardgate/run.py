"""Takes many posts through the engine, and keeps the output folder in step with the whole project."""

import functools
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, TypeAlias

from msgspec import Struct, msgpack
from msgspec.structs import replace

from cardgate import decks, gate
from cardgate.checker import Checker
from cardgate.config import Named, Project, is_address
from cardgate.decks import remote
from cardgate.decks.source import MAX_DECK_BYTES, Source
from cardgate.engine import Engine, GatedPost
from cardgate.intent import load_posts
from cardgate.job import Job
from cardgate.model.cards import BadPost, Post, id_key
from cardgate.model.errors import UnverifiedError, UsageError
from cardgate.model.outlook import Outlook
from cardgate.model.results import CardResult, CheckResult, Report
from cardgate.publish import destinations, schedule
from cardgate.publish.outlook import read_outlooks
from cardgate.report import stamp
from cardgate.report.page import ShownPost, saved_page
from cardgate.store import files
from cardgate.store.export import PAGE, Export
from cardgate.store.manifest import Manifest, StoredPost, in_shard, read_manifest

Progress: TypeAlias = Callable[[int, int], None]  # posts done, posts in all

NO_CARDS = "There are no cards to check. Put a deck or an HTML file under cards/, or run `cardgate init`."


class RunOptions(Struct, frozen=True):
    out: Path
    jobs: int | None = None
    size: str = ""  # for cards that state none
    selector: str = ""
    shard: tuple[int, int] | None = None

    def job(self, project: Project, *, write_cache: bool = True) -> Job:
        return Job(project, size=self.size, selector=self.selector, write_cache=write_cache)


def render(
    project: Project, paths: Named, options: RunOptions, until: str = "", progress: Progress | None = None
) -> tuple[Report, bool]:
    """The `render` command: a report on the posts that it was asked for, and whether one is past a network's limit."""
    job = options.job(project)
    posts = load_posts(project, paths, job.renderer)
    wanted = schedule.until(posts, project, until) if until else posts
    wanted = [post for post in wanted if not options.shard or in_shard(post.id, options.shard)]
    with Engine(options.jobs) as engine:
        batch = Batch(engine, job, options.out, posts)
        batch.gate_all(wanted, progress)
        report = batch.finish(options.shard)
    ids = {post.id for post in wanted}
    holds = [each.hold for each in batch.outlooks if each.hold and each.post in ids]
    return replace(report, notes=(*report.notes, *holds, *batch.limits_broken)), bool(batch.limits_broken)


def render_piped(project: Project, stream: BinaryIO, options: RunOptions) -> Report:
    """`render -`: one ready page, which can load the project's files."""
    source = Source(
        project.root / "stdin.html", "stdin.html", project.root, "ready_page", True, project.config.encoding
    )
    if len(body := stream.read(MAX_DECK_BYTES + 1)) > MAX_DECK_BYTES or not body.strip():
        raise UsageError(
            f"Standard input is empty, or over {MAX_DECK_BYTES // 1_000_000} MB. Pipe one card's HTML into it."
        )
    with Engine(options.jobs) as engine:
        batch = Batch(engine, options.job(project), options.out, known=())
        batch.gate_all(decks.posts_in([replace(source, body=body)], project))
        return batch.finish()


class Batch:
    def __init__(self, engine: Engine, job: Job, out: Path, known: Sequence[Post | BadPost]) -> None:
        """`known` is every post of the decks that the command read, in order, whether or not it will gate them."""
        destinations.configured(job.project)  # a slip there is better found today than when a post is due
        self._engine, self._job, self._export = engine, job, Export(out)
        self.outlooks: list[Outlook] = []  # of the known posts, once the batch has finished
        self._known = known
        self._order = {post.id: number for number, post in enumerate(known)}
        self._done: dict[str, tuple[StoredPost, list[CardResult]]] = {}
        self._results: dict[bytes, CheckResult] = {}

    @property
    def done(self) -> int:
        return len(self._done)

    @property
    def limits_broken(self) -> list[str]:
        return sorted(reason for post, _ in self._done.values() for reason in post.limits.values())

    def gate(
        self,
        posts: Sequence[Post | BadPost],
        *,
        in_order: bool = False,
        progress: Progress | None = None,
        stop: threading.Event | None = None,
    ) -> Iterator[GatedPost]:
        """Each post as it is done, with its files already in the output folder."""
        for done in self._engine.gate_all(posts, self._job, in_order=in_order, stop=stop):
            self.add(gated := self._with_shared_results(done))
            if progress:
                progress(self.done, len(posts))
            yield gated

    def gate_all(self, posts: Sequence[Post | BadPost], progress: Progress | None = None) -> None:
        for _ in self.gate(posts, progress=progress):
            pass

    def add(self, gated: GatedPost) -> None:
        post = replace(gated.stored, from_deck=gated.stored.id in self._order)
        self._export.add(post, gated.contents)
        self._done[post.id] = post, gated.results

    def _with_shared_results(self, gated: GatedPost) -> GatedPost:
        """Most checks say the same of most cards, and a long run keeps them all until its end."""

        def shared(result: CheckResult) -> CheckResult:
            return self._results.setdefault(msgpack.encode(result), result)

        return replace(
            gated, results=[replace(card, results=tuple(map(shared, card.results))) for card in gated.results]
        )

    def finish(self, shard: tuple[int, int] | None = None) -> Report:
        """Merges this run's posts into the folder's manifest, report and page. Returns the report on them alone."""
        own = sorted(self._done.values(), key=lambda pair: self._order.get(pair[0].id, 0))
        with self._export.locked():
            before = self._export.manifest()
            self.outlooks = read_outlooks(self._job.project, self._known) if self._known else []
            outlooks = (*self.outlooks, *self._other_outlooks(before.outlooks))
            self._write(before, self._merged(before, own), outlooks, shard or before.shard)
        self._job.cache.trim()
        return report_on(own)

    def _other_outlooks(self, before: Sequence[Outlook]) -> list[Outlook]:
        """Those from decks that this run has not read, and that are still there."""
        project, read = self._job.project, self._sources_read()
        others = [each for each in before if each.source not in read and each.post not in self._order]
        there = {source for source in {each.source for each in others} if (project.root / source).is_file()}
        there |= self._addresses()
        return [each for each in others if each.source in there]

    def _sources_read(self) -> set[str]:
        return {post.source for post in self._known if not (isinstance(post, BadPost) and post.whole_file)}

    def _addresses(self) -> set[str]:
        project = self._job.project
        return {remote.described(each, project).name for each in project.config.decks if is_address(each)}

    def _merged(
        self, before: Manifest, own: list[tuple[StoredPost, list[CardResult]]]
    ) -> list[tuple[StoredPost, list[CardResult]]]:
        current = [pair for pair in own if self._export.still_has(pair[0])]
        replaced = {id_key(post.id) for post, _ in current}
        others = self._still_existing([post for post in before.posts if id_key(post.id) not in replaced])
        # The settings or the baselines may have changed since they were exported. If not, the cache has the answers.
        checker = Checker(self._job.project, self._job.cache)
        rechecked = [(post, results) for post, results, _ in checker.recheck(self._export.out, others, jobs=1)]
        if not rechecked:
            return current
        earlier = {post.id: number for number, post in enumerate(before.posts)}

        def position(post: StoredPost) -> tuple[tuple[str, ...], int]:
            return Path(post.source).parts, self._order.get(post.id, earlier.get(post.id, len(earlier)))

        return sorted([*current, *rechecked], key=lambda pair: position(pair[0]))

    def _still_existing(self, posts: list[StoredPost]) -> list[StoredPost]:
        """A deck is read again before its post is dropped, since another run may have seen a later version of it."""
        project = self._job.project
        doubted = {post.id for post in posts if post.from_deck and (post.bad or post.id not in self._order)}
        paths = dict.fromkeys(project.root / post.source for post in posts if post.id in doubted)
        found = decks.load([path for path in paths if path.is_file()], project)
        ids = {post.id for post in found}
        unreadable = {post.source for post in found if isinstance(post, BadPost) and post.whole_file}
        unreadable |= self._addresses() - self._sources_read()  # only a run that has fetched it knows what has left it

        def exists(post: StoredPost) -> bool:
            if post.bad and post.bad.whole_file:
                return post.source in unreadable
            return post.id not in doubted or post.id in ids or post.source in unreadable

        return [post for post in posts if exists(post)]

    def _write(
        self,
        before: Manifest,
        posts: list[tuple[StoredPost, list[CardResult]]],
        outlooks: tuple[Outlook, ...],
        shard: tuple[int, int] | None,
    ) -> None:
        export, report, config = self._export, report_on(posts), self._job.project.config
        stored = tuple(post for post, _ in posts)
        report_file, page = export.write_report(report), stamp.read_page(export.out)
        unchanged = (report_file, stored, outlooks) == (before.report, before.posts, before.outlooks)
        if not unchanged or before.views != (files.describe(PAGE, page),):
            read = functools.partial(files.read, export.out)
            shown = [ShownPost.of(post, results, config, read) for post, results in posts]
            page = saved_page(shown, report.notes, outlooks, config.timezone)
        stamp.write_page(export.out, page)
        whole_shard = shard if shard and all(in_shard(post.id, shard) for post in stored) else None
        views = (files.describe(PAGE, page),)
        export.commit(
            before, Manifest(posts=stored, report=report_file, views=views, shard=whole_shard, outlooks=outlooks)
        )


def page_is_current(out: Path, outlooks: Sequence[Outlook]) -> bool:
    """Whether it tells these posts' states as they now are, and shows the cards of those that are held."""
    try:
        manifest = read_manifest(out)
    except UnverifiedError:
        return False
    shown, sources = {post.id for post in manifest.posts}, {each.source for each in outlooks}
    told = {each for each in manifest.outlooks if each.source in sources}
    return told == set(outlooks) and all(each.post in shown for each in outlooks if each.hold)


def report_on(posts: Sequence[tuple[StoredPost, list[CardResult]]]) -> Report:
    cards = [card for _, results in posts for card in results]
    documents = [document for post, _ in posts for document in post.documents]
    return gate.conclude(cards, documents, () if cards else (NO_CARDS,))
