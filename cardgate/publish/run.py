"""The whole scheduled job: find what is due, gate it, deliver what passed, tell someone."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from cardgate import decks
from cardgate.config import Project
from cardgate.engine import Engine, GatedPost
from cardgate.gate import conclude
from cardgate.model.cards import BadPost, Post
from cardgate.model.errors import CardgateError, UsageError
from cardgate.publish import backlog, destinations, notify, schedule, wording
from cardgate.publish.destinations.base import Destination
from cardgate.publish.ledger import Ledger, LedgerError, open_ledger
from cardgate.publish.payload import PassedPost
from cardgate.publish.publisher import Publisher
from cardgate.publish.states import Delivery, Event, PublishReport
from cardgate.run import NO_CARDS, Progress, Run, RunOptions


def publish(
    project: Project,
    paths: list[Path] | None,
    options: RunOptions,
    log: Callable[[str], None],
    progress: Progress | None = None,
    *,
    dry_run: bool = False,
) -> PublishReport:
    """A dry run gates, but sends nothing, tells nobody, and works on a copy of the ledger."""
    to = destinations.configured(project)
    secrets = destinations.secrets_of(project, [each.settings for each in to.values()])
    try:
        if (path := project.located(project.config.publish.ledger)).is_relative_to(options.out.resolve()):
            raise UsageError(
                f"The ledger {path} is inside {options.out}, which is safe to delete and the ledger "
                "is not. Choose another --out, or set `ledger` under [publish]."
            )
        with open_ledger(project, to, writing=not dry_run, log=log) as ledger:
            report = _publish(
                project, decks.load(project.sources(paths), project), options, to, ledger, progress, dry_run
            )
    except Exception as error:
        if not dry_run:
            reason = str(error) if isinstance(error, CardgateError) else f"It crashed with {type(error).__name__}."
            for warning in notify.notify(
                project, [Event("error", f"cardgate publish did not finish. {reason}")], secrets
            ):
                error.add_note(warning)
        raise
    if dry_run:
        return report
    return replace(
        report, warnings=(*notify.notify(project, report.events, secrets), *notify.heartbeat(project, secrets))
    )


def _publish(
    project: Project,
    posts: list[Post | BadPost],
    options: RunOptions,
    to: Mapping[str, Destination],
    ledger: Ledger,
    progress: Progress | None,
    dry_run: bool,
) -> PublishReport:
    publisher, calendar = Publisher(to, ledger), schedule.calendar(project)
    deliveries = publisher.settle_by_looking()
    for owed in backlog.survey(posts, to, ledger, calendar).due.values():
        deliveries += publisher.recognise(owed)
    queue = backlog.survey(posts, to, ledger, calendar)
    events = list(queue.events)
    if queue.posts:
        with Engine(options.jobs) as engine:
            run = Run(engine, options.job(project, trust_verdicts=False), options.out, posts)
            for post, gated in zip(queue.posts, run.gate(queue.posts, in_order=True, progress=progress), strict=True):
                if isinstance(post, Post) and gated.passed:
                    deliveries += _deliver(post, gated, queue.due[post.id], to, publisher, dry_run)
                else:
                    events.append(wording.rejection(post.id, gated.results))
                    deliveries += [delivery.after("reject") for delivery in queue.due[post.id]]
            report = run.finish()
    else:
        report = conclude((), notes=() if posts else (NO_CARDS,))
        if not queue.upcoming:
            events.append(wording.EMPTY_QUEUE)
    if not dry_run:
        publisher.tidy()
    mentioned = {(delivery.post, delivery.destination) for delivery in deliveries}
    deliveries += [held for held in ledger.unknown() if (held.post, held.destination) not in mentioned]
    newly_late = [delivery for delivery in queue.late if delivery.at is None]
    with suppress(LedgerError):  # they are then only reported once more
        ledger.record(*newly_late)
    events += filter(None, map(wording.trouble, [*deliveries, *newly_late]))
    idle = bool(posts) and not queue.posts
    return PublishReport(report, (*deliveries, *queue.late), tuple(events), queue.upcoming, idle, dry_run)


def _deliver(
    post: Post,
    gated: GatedPost,
    owed: list[Delivery],
    to: Mapping[str, Destination],
    publisher: Publisher,
    dry_run: bool,
) -> Iterator[Delivery]:
    passed = PassedPost(gated.results, gated.stored.documents, gated.contents)
    shares = {name: passed.at(each.settings.sizes) for name, each in to.items()}
    for delivery in owed:
        destination, share = to[delivery.destination], shares[delivery.destination]
        if share.cards:
            yield publisher.rehearse(delivery) if dry_run else publisher.deliver(delivery, share)
            continue
        made = ", ".join(dict.fromkeys(card.viewport for card in passed.cards))
        reason = f"The post is made at {made}, and the destination takes only {', '.join(destination.settings.sizes)}."
        # A post that no destination takes would otherwise vanish without a word.
        taken = any(other.cards for other in shares.values())
        yield publisher.note(
            delivery.after("skip" if taken else "refuse", reason, backlog.sizes_basis(post, destination))
        )
