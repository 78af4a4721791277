"""What can become of a post at a destination, and how one state leads to another."""

import datetime
import hashlib
import json
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from cardgate.model.results import Report, Verdict

State: TypeAlias = Literal[
    "queued",  # not tried yet, or let go again by a person
    "delivered",
    "refused",  # certainly not posted, so it is tried again
    "unknown",  # perhaps posted, so it is held
    "late",
    "skipped",  # the destination is not for this post, as when it takes none of its sizes
    "rejected",  # in a run's report only: the post did not pass
    "held",  # in a run's report only: it is a draft, a duplicate, or a new post under an old id
    "ready",  # in a dry run's report only: it would go
]
Move: TypeAlias = Literal[
    "intend", "arrive", "refuse", "doubt", "miss", "skip", "reject", "hold", "rehearse", "clear", "resend"
]

OWED: frozenset[State] = frozenset({"queued", "refused", "late", "skipped"})  # certainly not posted

# Each move, with the states that it may start from and the state that it leads to.
TRANSITIONS: dict[Move, tuple[frozenset[State], State]] = {
    "intend": (OWED, "unknown"),  # recorded before anything is sent
    "arrive": (OWED | {"unknown"}, "delivered"),  # the destination said so, or it was found there, or a person saw it
    "refuse": (OWED | {"unknown"}, "refused"),
    "doubt": (OWED | {"unknown"}, "unknown"),
    "miss": (OWED, "late"),
    "skip": (OWED, "skipped"),
    "reject": (OWED, "rejected"),
    "hold": (OWED, "held"),
    "rehearse": (OWED, "ready"),
    "clear": (frozenset({"unknown"}), "queued"),  # a person looked, and it is not there
    "resend": (OWED | {"delivered"}, "queued"),
}

ADDED_LATER = "added later"  # the basis of a skip that no change to the post undoes


class Delivery(Struct, frozen=True):
    post: str
    destination: str
    state: State = "queued"
    round: int = 1  # one more each time that a delivered post is sent again on purpose
    at: datetime.datetime | None = None  # None until the ledger has it
    detail: str = ""  # for people: where it is, or what went wrong
    requested: bool = False  # a person asked for it, so the lateness limit does not apply
    basis: str = ""  # what made it late or skipped; while that is unchanged, so is the state
    content: str = ""  # a digest of what was last sent
    edition: int = 0  # one more each time that other content is sent after a refusal
    receipt: str = ""  # saved with the intent: what a network needs to be asked whether it has the post
    wording: str = ""  # a digest of the words that were sent

    @property
    def key(self) -> str:
        """The same for every attempt, even if the ledger is lost, until a refused post is edited."""
        parts = [self.post, self.destination, self.round, *filter(None, [self.edition])]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]

    def carrying(self, content: str) -> "Delivery":
        """A receiver may answer a key that it has refused with that same refusal, whatever comes with it."""
        return replace(
            self, content=content, edition=self.edition + (self.state == "refused" and content != self.content)
        )

    @property
    def has_gone(self) -> bool:
        """Whether the post is, may be or once was at the destination."""
        return self.state in ("delivered", "unknown") or self.round > 1

    def can(self, move: Move) -> bool:
        return self.state in TRANSITIONS[move][0]

    def after(self, move: Move, detail: str = "", basis: str = "") -> "Delivery":
        if not self.can(move):
            raise ValueError(f"{self.post} is {self.state} at {self.destination}, so it cannot {move}")
        number = self.round + (self.state == "delivered")
        receipt = self.receipt if number == self.round else ""
        return replace(
            self, state=TRANSITIONS[move][1], round=number, at=None, detail=detail, basis=basis, receipt=receipt
        )


class Event(Struct, frozen=True):
    """Something that needs a person."""

    kind: Literal[
        "rejected",
        "refused",
        "unknown",
        "late",
        "unreadable",
        "draft",
        "duplicate",
        "reused",
        "limit",
        "token",
        "empty",
        "error",
    ]
    message: str
    post: str = ""
    destination: str = ""


class PublishReport(Struct, frozen=True):
    report: Report  # of the posts that were due
    deliveries: tuple[Delivery, ...]  # this run's, and all that are late or still unknown
    events: tuple[Event, ...]
    upcoming: int  # posts whose day has not come
    idle: bool  # there are posts, but none was due, so the report is empty
    dry_run: bool
    stuck: bool  # a post that should have gone is held or cannot be read, and no verdict says so
    notes: tuple[str, ...]  # what opening the ledger did
    warnings: tuple[str, ...] = ()  # a notification or heartbeat that did not get through

    @property
    def outcome(self) -> Verdict | Literal["undelivered"]:
        if any(delivery.state in ("refused", "unknown") for delivery in self.deliveries):
            return "undelivered"
        return "fail" if self.stuck else "pass" if self.idle else self.report.verdict
