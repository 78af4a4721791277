"""What a check is, and what it may answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeAlias, TypeVar

from cardgate.results import Bound, Finding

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


@dataclass(frozen=True)
class Check(Generic[S]):
    id: str
    version: int
    measure: Callable[[S], Answer]
    spoil: Callable[[S], S]
    uncertain: str  # what it cannot see
    on_every_card: bool = False  # its control spoils the card itself; otherwise a specimen, once a run


def counted(findings: Sequence[Finding], unit: str) -> Reading:
    """For faults that are either there or not."""
    return Reading(sum(finding.priority != "P3" for finding in findings), "at most", 0, unit, findings)
