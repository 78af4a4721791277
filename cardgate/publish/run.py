"""The whole scheduled job: find what is due, gate it, deliver what passed, tell someone."""

from collections.abc import Callable, Mapping
from contextlib import suppress

from msgspec.structs import replace

from cardgate.config import Named, Project
from cardgate.config.sizes import sizes_taken
from cardgate.engine import Engine, GatedPost
from cardgate.gate import conclude
from cardgate.intent import load_posts
from cardgate.job import Job
from cardgate.model.cards import Post
from cardgate.model.errors import CardgateError, UsageError
from cardgate.model.outlook import Outlook
from cardgate.model.results import Report
from cardgate.publish import destinations, notify, wording
from cardgate.publish.backlog import Backlog, sent_digest, sizes_basis
from cardgate.publish.destinations.base import Destination
from cardgate.publish.ledger import Ledger, LedgerError, open_ledger
from cardgate.publish.outlook import outlooks
from cardgate.publish.payload import PassedPost
from cardgate.publish.publisher import Publisher
from cardgate.publish.schedule import Calendar
from cardgate.publish.states import Delivery, Event, Move, PublishReport
from cardgate.report import stamp
from cardgate.run import NO_CARDS, Batch, Progress, RunOptions, page_is_current, report_on


def publish(
    project: Project,
    paths: Named,
    options: RunOptions,
    log: Callable[[str], None],
    progress: Progress | None = None,
    *,
    dry_run: bool = False,
) -> PublishReport:
    """A dry run gates, but sends nothing, tells nobody, and works on a copy of the ledger."""
    secrets = destinations.secrets_of(project, [])
    try:
        to = destinations.configured(project)
        secrets = destinations.secrets_of(project, [each.settings for each in to.values()])
        if (path := project.located(project.config.publish.ledger)).is_relative_to(options.out.resolve()):
            raise UsageError(
                f"The ledger {path} is inside {options.out}, which is safe to delete and the ledger "
                "is not. Choose another --out, or set `ledger` under [publish]."
            )
        with open_ledger(project, to, writing=not dry_run, log=log) as ledger:
            report = _Publishing(options.job(project), paths, to, ledger, dry_run).run(options, progress)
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


class _Publishing:
    def __init__(self, job: Job, paths: Named, to: Mapping[str, Destination], ledger: Ledger, dry_run: bool) -> None:
        self._job, self._to, self._ledger, self._dry_run = job, to, ledger, dry_run
        self._posts = load_posts(job.project, paths, job.renderer)
        self._publisher, calendar = Publisher(to, ledger), Calendar(job.project)
        upkeep = [*self._publisher.keep_tokens(dry_run=dry_run), *(self._publisher.sign_in() if dry_run else ())]
        self._notes = [each for each in upkeep if isinstance(each, str)]
        self._deliveries = self._publisher.settle_by_looking()
        self._backlog = Backlog(self._posts, to, ledger, calendar)
        for post, owed in self._backlog.due:
            self._deliveries += self._publisher.recognise(post, owed)
        if self._backlog.due:
            self._backlog = Backlog(self._posts, to, ledger, calendar)
        self._events = [*(each for each in upkeep if isinstance(each, Event)), *self._backlog.events]

    def run(self, options: RunOptions, progress: Progress | None) -> PublishReport:
        backlog, ledger = self._backlog, self._ledger
        ledger.record_wordings(backlog.new_wordings)
        report = self._gate_and_deliver(options, progress)
        if not self._dry_run:
            self._publisher.tidy()
        if not (backlog.due or backlog.upcoming or backlog.holds):
            self._events.append(wording.EMPTY_QUEUE)
        mentioned = {(delivery.post, delivery.destination) for delivery in self._deliveries}
        deliveries = self._deliveries + [
            each for each in ledger.unknown() if (each.post, each.destination) not in mentioned
        ]
        newly_late = [delivery for delivery in backlog.unsent if delivery.state == "late" and delivery.at is None]
        with suppress(LedgerError):  # they are then only reported once more
            ledger.record(*newly_late)
        events = (*self._events, *filter(None, map(wording.trouble, [*deliveries, *newly_late])))
        idle = bool(self._posts) and not backlog.due
        stuck = (
            backlog.stuck
            or bool(self._publisher.locked_out)
            or any(event.kind in ("duplicate", "limit") for event in events)
        )
        return PublishReport(
            report,
            (*deliveries, *backlog.unsent),
            events,
            backlog.upcoming,
            idle,
            self._dry_run,
            stuck,
            (*ledger.notes, *self._notes),
        )

    def _gate_and_deliver(self, options: RunOptions, progress: Progress | None) -> Report:
        """The report on the posts that are due. With none, and nothing new for the page, no engine is started."""
        due, holds = self._backlog.due, self._backlog.holds
        if not due and (not self._posts or page_is_current(options.out, self._outlooks())):
            stamp.restamp(options.out, "" if self._posts else NO_CARDS)
            return conclude((), notes=() if self._posts else (NO_CARDS,))
        # A post that is held is put on the page, which says why. Its verdict is no concern of this run's.
        held = [post for post in self._posts if post.id in holds]
        with Engine(options.jobs) as engine:
            batch, gated_posts = Batch(engine, self._job, options.out, self._posts), []
            gating = batch.gate([post for post, _ in due], in_order=True, progress=progress)
            for (post, owed), gated in zip(due, gating, strict=True):
                gated_posts.append((gated.stored, gated.results))
                if isinstance(post, Post) and gated.passed:
                    self._deliver(post, gated, owed)
                else:
                    self._events.append(wording.rejection(post.id, gated.results))
                    self._deliveries += [delivery.after("reject") for delivery in owed]
            batch.gate_all(held)
            batch.finish()
        return report_on(gated_posts) if due else conclude(())

    def _outlooks(self) -> list[Outlook]:
        return outlooks(self._posts, self._to, self._ledger, Calendar(self._job.project))

    def _deliver(self, post: Post, gated: GatedPost, owed: list[Delivery]) -> None:
        passed = PassedPost(gated.results, gated.stored.documents, gated.contents)
        made = [each.card for each in gated.stored.entries]
        shares = {
            name: passed.at(sizes_taken(self._job.project.config, name, made)).captioned(
                post.captions.get(name, post.caption)
            )
            for name in self._to
            if post.goes_to(name)
        }
        for delivery in owed:
            destination, share = self._to[delivery.destination], shares[delivery.destination]
            if not share.cards:
                sizes = ", ".join(dict.fromkeys(card.viewport for card in passed.cards))
                taken = ", ".join(destination.settings.sizes)
                reason = f"The post is made at {sizes}, and the destination takes only {taken}."
                # A post that no destination takes would otherwise vanish without a word.
                move: Move = "skip" if any(other.cards for other in shares.values()) else "refuse"
                outcome = self._publisher.note(delivery.after(move, reason, sizes_basis(post, destination)))
            elif limit := gated.stored.limits.get(delivery.destination):
                self._events.append(Event("limit", limit, post.id, delivery.destination))
                outcome = delivery.after("hold", limit)
            elif duplicate := self._backlog.duplicate(post, delivery, self._deliveries):
                self._events.append(duplicate)
                outcome = delivery.after("hold", duplicate.message)
            else:
                delivery = replace(delivery, wording=sent_digest(post, delivery.destination))
                outcome = (
                    self._publisher.rehearse(delivery) if self._dry_run else self._publisher.deliver(delivery, share)
                )
            self._deliveries.append(outcome)
