"""What a measurement answers."""

from collections.abc import Callable
from typing import Literal, TypeAlias

from msgspec import Struct

from cardgate.checks.passages import Passage
from cardgate.checks.subject import Subject
from cardgate.model.results import Box, Finding


class Measured(Struct, frozen=True):
    value: float
    evidence: str
    element: str = ""
    field: str = ""
    box: Box | None = None

    @classmethod
    def at(cls, where: Passage | Finding, value: float, evidence: str) -> "Measured":
        return cls(value, evidence, where.element, where.field, where.box)


class Absent(Struct, frozen=True):
    reason: str
    status: Literal["not_applicable", "unavailable"] = "not_applicable"


Observed: TypeAlias = Measured | Absent
Measurer: TypeAlias = Callable[[Subject], Observed]


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
