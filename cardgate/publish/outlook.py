"""Each post's state at each destination, for the authors' page. Nothing is decided here."""

import re
from collections.abc import Mapping, Sequence

from cardgate.config import Project
from cardgate.model.cards import BadPost, Post
from cardgate.model.outlook import Outlook, Prospect, Stop
from cardgate.publish import destinations
from cardgate.publish.backlog import Backlog, sent_digest
from cardgate.publish.destinations.base import Destination
from cardgate.publish.ledger import Ledger, LedgerError, open_ledger
from cardgate.publish.schedule import Calendar
from cardgate.publish.states import Delivery


def read_outlooks(project: Project, posts: Sequence[Post | BadPost]) -> list[Outlook]:
    to, calendar = destinations.configured(project), Calendar(project)
    try:
        with open_ledger(project, to, writing=False) as ledger:
            return outlooks(posts, to, ledger, calendar)
    except LedgerError as error:
        stops = tuple(Stop(name, "unknown", str(error)) for name in to)
        return [Outlook(post.id, post.source, post.date, stops=stops) for post in posts]


def outlooks(
    posts: Sequence[Post | BadPost], to: Mapping[str, Destination], ledger: Ledger, calendar: Calendar
) -> list[Outlook]:
    reader = _Reader(posts, to, ledger, calendar)
    return [reader.outlook(post) for post in posts]


class _Reader:
    def __init__(
        self, posts: Sequence[Post | BadPost], to: Mapping[str, Destination], ledger: Ledger, calendar: Calendar
    ) -> None:
        self._to, self._ledger, self._calendar = to, ledger, calendar
        self._backlog = backlog = Backlog(posts, to, ledger, calendar)
        self._unsent = {(each.post, each.destination): each for each in backlog.unsent}
        self._due = {(post.id, each.destination) for post, owed in backlog.due for each in owed}
        self._duplicates = {
            (post.id, each.destination): event.message
            for post, owed in backlog.due
            for each in owed
            if isinstance(post, Post) and (event := backlog.duplicate(post, each))
        }

    def outlook(self, post: Post | BadPost) -> Outlook:
        calendar, entries = self._calendar, self._ledger.entries(post.id)
        names = [
            name for name in self._to if isinstance(post, BadPost) or post.goes_to(name) or self._has_gone(post, name)
        ]
        stops = tuple(self._stop(post, self._ledger.get(post.id, name) or Delivery(post.id, name)) for name in names)
        sent = [entry.at for entry in entries if entry.at and entry.has_gone]
        moment = calendar.due_at(post) if post.date or not sent else min(sent)
        undated_draft = isinstance(post, Post) and post.draft and not post.date and not sent
        time = calendar.time_of(moment) if isinstance(post, Post) and post.time else ""
        duplicate = next(filter(None, (self._duplicates.get((post.id, name)) for name in names)), "")
        hold = self._backlog.holds.get(post.id) or duplicate
        return Outlook(post.id, post.source, None if undated_draft else calendar.day_of(moment), time, hold, stops)

    def _has_gone(self, post: Post, name: str) -> bool:
        return bool((entry := self._ledger.get(post.id, name)) and entry.has_gone)

    def _stop(self, post: Post | BadPost, entry: Delivery) -> Stop:
        state, detail = self._state(post, entry)
        caption = post.captions.get(entry.destination, post.caption) if isinstance(post, Post) else ""
        is_link = entry.state == "delivered" and re.fullmatch(r"https?://\S+", detail)
        return Stop(entry.destination, state, "" if is_link else detail, detail if is_link else "", caption)

    def _state(self, post: Post | BadPost, entry: Delivery) -> tuple[Prospect, str]:
        key, hold = (post.id, entry.destination), self._backlog.holds.get(post.id, "")
        unsent = self._unsent.get(key)
        if isinstance(post, Post) and entry.state == "delivered" and not hold:
            edited = entry.wording not in ("", sent_digest(post, entry.destination))
            return "edited" if edited else "delivered", entry.detail
        if entry.state == "unknown":
            return "unknown", entry.detail
        if entry.state == "delivered" and (isinstance(post, BadPost) or post.draft):
            return "delivered", entry.detail
        if unsent and unsent.state in ("late", "skipped"):
            return "late" if unsent.state == "late" else "skipped", unsent.detail
        if hold:
            return "draft" if isinstance(post, Post) and post.draft else "held", hold
        if isinstance(post, BadPost) or key in self._duplicates:
            return "held", post.message if isinstance(post, BadPost) else self._duplicates[key]
        if key in self._due:
            return ("refused", entry.detail) if entry.state == "refused" else ("due", "")
        return ("skipped", entry.detail) if entry.state == "skipped" else ("scheduled", "")
