"""What the live page should be showing, kept so that a page can ask for only what it has not seen."""

import threading
import time
from collections.abc import Mapping, Sequence

from msgspec import Struct

from cardgate.model.errors import UsageError
from cardgate.model.outlook import Outlook
from cardgate.report.page import PageData, ShownPost, page_data

_LONGEST_WAIT = 20  # seconds


class Status(Struct, frozen=True):
    problem: str = ""  # why the last save could not be used at all
    progress: tuple[int, int] | None = None  # posts done, posts in all
    notes: tuple[str, ...] = ()


class Update(Struct, frozen=True):
    version: int
    status: Status
    order: list[str]
    data: PageData  # of the posts that have changed
    outlooks: list[Outlook] | None  # if they have changed
    zone: str


class PreviewState:
    """Safe in any thread."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        # From the clock, so that a page left open across a restart is told everything again.
        self._version = time.time_ns() // 1000
        self._posts: dict[str, tuple[int, ShownPost]] = {}
        self._status = Status(progress=(0, 0))
        self._outlooks: tuple[int, list[Outlook]] = self._version, []
        self._zone, self._closed = "", False

    def close(self) -> None:
        """Answers the pages that are waiting for news."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def foresee(self, outlooks: list[Outlook], zone: str | None = None) -> None:
        with self._changed:
            self._zone = self._zone if zone is None else zone
            if outlooks != self._outlooks[1]:
                self._version += 1
                self._outlooks = self._version, outlooks
                self._changed.notify_all()

    def show(
        self, status: Status, posts: Mapping[str, ShownPost] | None = None, order: Sequence[str] | None = None
    ) -> None:
        """`posts` join those that are shown. Any that is not in `order` goes."""
        with self._changed:
            self._version += 1
            self._status = status
            for name, post in (posts or {}).items():
                if name not in self._posts or self._posts[name][1] != post:
                    self._posts[name] = self._version, post
            if order is not None:
                self._posts = {name: self._posts[name] for name in order if name in self._posts}
            self._changed.notify_all()

    def since(self, seen: int) -> Update:
        """Waits a while for something to happen."""
        with self._changed:
            self._changed.wait_for(lambda: self._version != seen or self._closed, _LONGEST_WAIT)
            if self._closed:
                raise UsageError("The preview has stopped.")
            changed = [post for version, post in self._posts.values() if version > seen or seen > self._version]
            version, status, order = self._version, self._status, list(self._posts)
            outlooks = self._outlooks[1] if self._outlooks[0] > seen or seen > version else None
        return Update(version, status, order, page_data(changed, status.notes), outlooks, self._zone)
