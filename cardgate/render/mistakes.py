"""What is wrong with one card's data or template. The template runs on, so that its author hears of it all at once."""

import sys
from collections.abc import Collection
from contextvars import ContextVar
from types import FrameType

from msgspec import Struct

from cardgate.model.cards import is_within


class Absence(Struct, frozen=True):
    field: str
    blank: bool  # it is there, but empty
    where: str


class Mistakes:
    def __init__(self, optional: Collection[str]) -> None:
        self._optional = optional
        self.absences: dict[str, Absence] = {}
        self.others: list[str] = []

    def note_absent(self, field: str, *, blank: bool) -> None:
        if field not in self.absences and not any(is_within(field, name) for name in self._optional):
            self.absences[field] = Absence(field, blank, _where())

    def note(self, problem: str, where: str = "") -> None:
        self.others.append(f"{problem} ({where or _where()})")


MISTAKES: ContextVar[Mistakes] = ContextVar("mistakes")


def _where() -> str:
    """The line of the template that is running."""
    frame: FrameType | None = sys._getframe()
    while frame:
        if template := frame.f_globals.get("__jinja_template__"):
            return f"{template.name} line {template.get_corresponding_lineno(frame.f_lineno)}"
        frame = frame.f_back
    return "the template"
