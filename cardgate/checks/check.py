"""What a check is, and what it may answer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, Literal, TypeAlias, TypeVar

from cardgate.model.results import Bound, Finding
from cardgate.model.settings import Threshold

S = TypeVar("S")


@dataclass(frozen=True)
class Reading:
    """A check measures. Whether that is a pass is for the gate to say."""

    measurement: float
    bound: Bound
    threshold: float
    unit: str
    findings: Sequence[Finding] = ()  # the gate adds the check's id and the card's place
    details: dict[str, float | str] = field(default_factory=dict)


@dataclass(frozen=True)
class Undecided:
    reason: str


Answer: TypeAlias = Reading | Undecided | None  # None: there is nothing here for this check


@dataclass(frozen=True, kw_only=True)
class Check(Generic[S]):
    id: str
    title: str  # of its findings, for an author
    scope: Literal["card", "post", "image"] = "card"  # a card alone, one among its post's slides, or a bare image
    measure: Callable[[S], Answer]
    spoil: Callable[[S], S]
    uncertain: str  # what it cannot see
    version: int = 1
    advice_title: str = ""  # of its findings that hold nothing back
    thresholds: tuple[Threshold, ...] = ()  # the keys that it adds to [gate]
    allowable: bool = False  # it is about one element, so an element can be excused from it
    on_every_card: bool = False  # its control spoils the card itself; otherwise a specimen, once a run


@dataclass(frozen=True)
class Advice(Generic[S]):
    """What is worth telling an author, but never holds a card back. Only its first finding is reported."""

    id: str
    title: str
    advise: Callable[[S], Iterator[Finding]]
    thresholds: tuple[Threshold, ...] = ()
    allowable: bool = False


def counted(findings: Sequence[Finding], unit: str) -> Reading:
    """For faults that are either there or not."""
    return Reading(sum(finding.priority != "P3" for finding in findings), "at most", 0, unit, findings)
