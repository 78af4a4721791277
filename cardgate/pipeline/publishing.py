"""The whole scheduled job: find what is due, render and gate it, deliver what passed, tell someone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from cardgate import decks
from cardgate.cards import Post
from cardgate.config import CONFIG_FILE, Project
from cardgate.errors import CardgateError, InputError, UsageError
from cardgate.gate.decide import conclude
from cardgate.pipeline import schedule
from cardgate.pipeline.bookkeeping import Log, ledger_path, open_ledger
from cardgate.pipeline.rendering import NO_CARDS, Progress, RenderOptions, render
from cardgate.publish import backlog, notify, outlets, wording
from cardgate.publish.courier import Courier
from cardgate.publish.ledger import Ledger, LedgerError
from cardgate.publish.outcomes import Delivery, Event, Run
from cardgate.publish.parcel import Passed
from cardgate.render.sizes import Sizes
from cardgate.results import CardResult, Document, Report


def publish(
    project: Project,
    paths: Sequence[Path],
    options: RenderOptions,
    log: Log,
    progress: Progress | None = None,
    *,
    dry_run: bool = False,
    quiet: bool = False,
) -> Run:
    """A dry run renders and gates, but sends nothing, tells nobody, and works on a copy of the ledger."""
    try:
        if ledger_path(project).is_relative_to(options.out.resolve()):
            raise UsageError(
                f"The ledger {ledger_path(project)} is inside {options.out}, which is safe to delete and the ledger "
                "is not. Choose another --out, or set `ledger` under [publish]."
            )
        with open_ledger(project, writing=not dry_run, log=(lambda _: None) if quiet else log) as ledger:
            run = _run(project, paths, options, ledger, dry_run, progress)
    except Exception as error:
        if not dry_run:
            reason = str(error) if isinstance(error, CardgateError) else f"It crashed with {type(error).__name__}."
            for warning in notify.notify(project, [Event("error", f"cardgate publish did not finish. {reason}")]):
                log(warning)
        raise
    if dry_run:
        return run
    return replace(run, warnings=(*notify.notify(project, run.events), *notify.heartbeat(project)))


def _run(
    project: Project,
    paths: Sequence[Path],
    options: RenderOptions,
    ledger: Ledger,
    dry_run: bool,
    progress: Progress | None,
) -> Run:
    courier, calendar = Courier(project, ledger), schedule.calendar(project)
    posts = decks.load(paths, project)
    pixels = _wanted_pixels(project)
    deliveries = courier.settle_by_looking()
    for owed in backlog.survey(posts, courier.destinations, ledger, calendar).due.values():
        deliveries += courier.recognise(owed)
    queue = backlog.survey(posts, courier.destinations, ledger, calendar)
    events = list(queue.events)
    if queue.posts:
        report = render(project, queue.posts, replace(options, trust_verdicts=False), progress)
    else:
        report = conclude((), notes=() if posts else (NO_CARDS,))
        if not queue.upcoming:
            events.append(wording.EMPTY_QUEUE)
    cards, documents = _by_post(report)
    for post in queue.posts:
        owed = queue.due[post.id]
        if not isinstance(post, Post) or {card.verdict for card in cards[post.id]} != {"pass"}:
            events.append(wording.rejection(post.id, cards[post.id]))
            deliveries += [replace(delivery, state="rejected", at=None, detail="") for delivery in owed]
            continue
        passed = Passed(options.out, cards[post.id], documents[post.id])
        shares = {name: passed.at(sizes) for name, sizes in pixels.items()}
        deliveries += _deliver(post, owed, shares, courier, dry_run)
    if not dry_run:
        courier.tidy()
    mentioned = {(delivery.post, delivery.destination) for delivery in deliveries}
    deliveries += [held for held in ledger.unknown() if (held.post, held.destination) not in mentioned]
    newly_late = [delivery for delivery in queue.late if delivery.at is None]
    with suppress(LedgerError):  # they are then only reported once more
        ledger.record(*newly_late)
    events += filter(None, map(wording.trouble, [*deliveries, *newly_late]))
    idle = bool(posts) and not queue.posts
    return Run(report, (*deliveries, *queue.late), tuple(events), queue.upcoming, idle, dry_run)


def _deliver(
    post: Post, owed: list[Delivery], shares: dict[str, Passed], courier: Courier, dry_run: bool
) -> Iterator[Delivery]:
    for delivery in owed:
        share = shares[delivery.destination]
        if share.cards:
            yield courier.rehearse(delivery) if dry_run else courier.deliver(delivery, share)
        else:
            # A post that no destination takes would otherwise vanish without a word.
            taken = any(other.cards for other in shares.values())
            reason = backlog.skip_reason(post, courier.destinations[delivery.destination])
            yield courier.note(replace(delivery, state="skipped" if taken else "refused", detail=reason))


def _wanted_pixels(project: Project) -> dict[str, list[str]]:
    """Each destination's `sizes`, with presets turned into pixels."""
    return {
        name: [_pixels(project, name, size) for size in destination.sizes]
        for name, destination in outlets.configured(project).items()
    }


def _pixels(project: Project, destination: str, typed: str) -> str:
    try:
        size = Sizes(project.config).one(typed)
    except InputError:
        raise UsageError(
            f'{project.root / CONFIG_FILE}: "{typed}" in the sizes of destination {destination} is not a size. '
            "Write pixels like 1080x1350, or a preset that has a size of its own."
        ) from None
    return str(size)


def _by_post(report: Report) -> tuple[dict[str, list[CardResult]], dict[str, list[Document]]]:
    cards, documents = defaultdict(list), defaultdict(list)
    for card in report.cards:
        cards[card.post].append(card)
    for document in report.documents:
        documents[document.post].append(document)
    return cards, documents
