"""What became of a post at a destination."""

import datetime
import hashlib
import json
from typing import Literal, TypeAlias

from msgspec import Struct

from cardgate.errors import CardgateError
from cardgate.results import Report

State: TypeAlias = Literal[
    "delivered",
    "refused",  # certainly not posted, so it is tried again
    "unknown",  # perhaps posted, so it is held
    "late",
    "skipped",  # the post has none of the sizes that the destination takes
    "queued",  # a person let it go again
    "rejected",  # in a run's report only: the post did not pass
    "ready",  # in a dry run's report only: it would go
]


class RefusedError(CardgateError):
    """Nothing was posted, for certain."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class UnknownError(CardgateError):
    """The destination may have acted."""


class Delivery(Struct, frozen=True):
    post: str
    destination: str
    state: State = "queued"
    round: int = 1  # one more each time that a delivered post is sent again on purpose
    at: datetime.datetime | None = None
    detail: str = ""  # where it is, or what went wrong
    requested: bool = False  # a person asked for it, so the lateness limit does not apply

    @property
    def key(self) -> str:
        """The same for every attempt, whatever the content, even if the ledger is lost."""
        return hashlib.sha256(json.dumps([self.post, self.destination, self.round]).encode()).hexdigest()[:32]


class Event(Struct, frozen=True):
    """Something that needs a person."""

    kind: Literal["rejected", "refused", "unknown", "late", "unreadable", "reused", "empty", "error"]
    message: str
    post: str = ""


class Run(Struct, frozen=True):
    report: Report  # of the posts that were due
    deliveries: tuple[Delivery, ...]  # this run's, and all that are late or still unknown
    events: tuple[Event, ...]
    upcoming: int  # posts whose day has not come
    idle: bool  # there are posts, but none was due, so the report is empty
    dry_run: bool
    warnings: tuple[str, ...] = ()  # a notification or heartbeat that did not get through

    @property
    def undelivered(self) -> bool:
        return any(delivery.state in ("refused", "unknown") for delivery in self.deliveries)
