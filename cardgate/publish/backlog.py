"""Which posts are owed to which destinations, from the decks, the calendar and the ledger."""

import datetime
from collections.abc import Iterable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from cardgate.cards import BadPost, Post
from cardgate.config.publishing import Destination
from cardgate.publish.ledger import Ledger
from cardgate.publish.outcomes import Delivery, Event
from cardgate.publish.timing import Calendar


class Backlog(Struct, frozen=True):
    due: dict[str, list[Delivery]]  # by post, oldest first
    posts: list[Post | BadPost]  # those that are due
    late: list[Delivery]  # `at` is None until one has been recorded as late
    upcoming: int
    events: list[Event]


def survey(
    posts: Iterable[Post | BadPost], destinations: Mapping[str, Destination], ledger: Ledger, calendar: Calendar
) -> Backlog:
    due: dict[str, list[Delivery]] = {}
    wanted, late, events, upcoming = [], [], [], 0
    for post in sorted(posts, key=lambda post: post.date or calendar.today):
        entries = [ledger.get(post.id, name) or Delivery(post.id, name) for name in destinations]
        owed = [entry for entry in entries if _is_owed(entry, post, destinations[entry.destination])]
        timing = calendar.timing(post.date)
        if timing == "late":
            reason = f"It was due on {post.date}, more than {calendar.late_days} days ago."
            missed = [entry for entry in owed if not entry.requested]
            late += [e if e.detail == reason else replace(e, state="late", at=None, detail=reason) for e in missed]
            owed = [entry for entry in owed if entry.requested]
        if owed and timing != "future":
            due[post.id] = owed
            wanted.append(post)
            continue
        upcoming += bool(owed)
        if timing == "late":
            continue
        if isinstance(post, BadPost):
            events.append(Event("unreadable", post.message, post.id))
        elif not owed and (sent := _sent_before_its_date(post, entries)):
            message = f"{post.source}: {post.id} is dated {post.date}, but a post with that id went out on {sent}."
            events.append(Event("reused", f"{message} If this is a new post, give it a new id.", post.id))
    return Backlog(due, wanted, late, upcoming, events)


def skip_reason(post: Post, destination: Destination) -> str:
    """Kept in the ledger: while it reads the same, the post need not be rendered to learn its sizes."""
    sizes = ", ".join(post.sizes) or f"the size of {post.template or post.source}"
    return f"The post is made at {sizes}, and the destination takes only {', '.join(destination.sizes)}."


def _is_owed(entry: Delivery, post: Post | BadPost, destination: Destination) -> bool:
    if entry.state == "skipped":
        return isinstance(post, Post) and entry.detail != skip_reason(post, destination)
    return entry.state not in ("delivered", "unknown")


def _sent_before_its_date(post: Post, entries: list[Delivery]) -> datetime.date | None:
    last = max((entry.at.date() for entry in entries if entry.at and entry.state == "delivered"), default=None)
    # The ledger keeps UTC, which may be a day behind the project.
    return last if last and post.date and (post.date - last).days > 1 else None
