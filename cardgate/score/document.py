"""What `cardgate score` prints. It is never part of the gate's report."""

import functools
from typing import Annotated, Any, Literal, TypeAlias, TypeVar

import msgspec
from msgspec import Meta, Struct

from cardgate.config.score import Scoring
from cardgate.model.errors import UnverifiedError
from cardgate.model.results import Box, Verdict
from cardgate.redact import redact

SCHEMA_VERSION = 1
BEST = 4
MOST_ISSUES = 10
FIX_HASH = "^[0-9a-f]{12}$"

Status: TypeAlias = Literal["scored", "not_applicable", "unavailable"]
Stop: TypeAlias = Literal["iteration_cap", "nothing_to_fix", "no_progress"]
_Level: TypeAlias = Annotated[int, Meta(ge=0, le=BEST)]
_Percent: TypeAlias = Annotated[float, Meta(ge=0, le=100)]


class IssueLocation(Struct, frozen=True):
    card: str
    source: str
    template: str = ""
    element: str = ""
    field: str = ""
    box: Box | None = None


class Mark(Struct, frozen=True):
    """One criterion on one card."""

    criterion: str
    dimension: str
    status: Status
    evidence: str  # what was measured, or why nothing was
    measurement: float | None = None
    score: _Level | None = None
    severity: _Level | None = None

    def __post_init__(self) -> None:
        if (self.status == "scored") != (self.score is not None):
            raise ValueError(f"{self.criterion} is {self.status}, with a score of {self.score}")


class Dimension(Struct, frozen=True):
    name: str
    weight: _Percent
    score: _Percent | None  # None when none of its criteria was scored


class Issue(Struct, frozen=True):
    criterion: str
    dimension: str
    severity: _Level
    priority: float  # weight times severity
    blocker: bool
    evidence: str
    location: IssueLocation  # on the worst card
    fix: str
    fix_hash: Annotated[str, Meta(pattern=FIX_HASH)]
    cards: int = 1  # that share it


class Opinion(Struct, frozen=True):
    """A description by the user's own command. It has no bearing on any verdict or score."""

    words: str = ""
    error: str = ""


class _Standing(Struct, frozen=True, kw_only=True):
    composite: _Percent | None
    coverage: Annotated[float, Meta(ge=0, le=1)]  # the share of the weight that the composite rests on
    ship_ready: bool
    gate: Verdict
    blockers: tuple[str, ...]
    dimensions: tuple[Dimension, ...]
    top_issues: Annotated[tuple[Issue, ...], Meta(max_length=MOST_ISSUES)]

    def __post_init__(self) -> None:
        if self.ship_ready and (self.blockers or self.gate != "pass" or self.composite is None):
            raise ValueError("ship_ready needs a composite, no blocker and a pass from the gate")


class CardScore(_Standing, frozen=True):
    id: str
    gate_findings: tuple[str, ...]
    criteria: tuple[Mark, ...]
    opinion: Opinion | None = None


class Loop(Struct, frozen=True):
    iteration: int
    max_iterations: int
    previous: _Percent | None
    delta: float | None
    no_progress: bool
    attempted: tuple[str, ...]
    stop: Stop | None  # None while another round is worth it


class Tool(Struct, frozen=True):
    name: str
    version: str
    pinned: str | None
    drift: bool


class Score(_Standing, frozen=True):
    schema_version: int
    rubric_version: int
    loop: Loop
    cards: tuple[CardScore, ...]
    tools: tuple[Tool, ...]
    config: Scoring  # with every criterion in force


_Document = TypeVar("_Document", Score, CardScore)


def sealed(document: _Document) -> _Document:
    """Redacted, and validated against the types above."""
    clean = functools.cache(redact)

    def redacted(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: redacted(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [redacted(each) for each in value]
        return clean(value) if isinstance(value, str) else value

    try:
        return msgspec.convert(redacted(msgspec.to_builtins(document)), type(document))
    except msgspec.ValidationError as error:
        raise UnverifiedError(f"The score is not valid ({error}), so it is not shown. Render again.") from None
