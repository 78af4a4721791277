"""Which posts are owed to which destinations, from the decks, the calendar and the ledger."""

import datetime
import json
from collections.abc import Iterable, Mapping

from msgspec import Struct

from cardgate.model.cards import BadPost, Post
from cardgate.publish.destinations.base import Destination
from cardgate.publish.ledger import Ledger
from cardgate.publish.schedule import Calendar
from cardgate.publish.states import OWED, Delivery, Event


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
            date = str(post.date)
            # The first format of the ledger kept no basis.
            late += [
                e if e.state == "late" and e.basis in (date, "") else e.after("miss", reason, date) for e in missed
            ]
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


def sizes_basis(post: Post, destination: Destination) -> str:
    """While this is unchanged, a post that was skipped need not be rendered to learn its sizes."""
    return json.dumps([post.sizes or post.template or post.source, destination.settings.sizes])


def _is_owed(entry: Delivery, post: Post | BadPost, destination: Destination) -> bool:
    if entry.state == "skipped":
        return isinstance(post, Post) and entry.basis != sizes_basis(post, destination)
    return entry.state in OWED


def _sent_before_its_date(post: Post, entries: list[Delivery]) -> datetime.date | None:
    last = max((entry.at.date() for entry in entries if entry.at and entry.state == "delivered"), default=None)
    # The ledger keeps UTC, which may be a day behind the project.
    return last if last and post.date and (post.date - last).days > 1 else None
