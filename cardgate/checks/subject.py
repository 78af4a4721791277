"""One card's evidence, decoded and measured once for all the checks."""

import functools
from dataclasses import dataclass
from itertools import compress
from typing import Any

import msgspec

from cardgate.checks.post_context import SlideSummary
from cardgate.checks.standards import NO_STANDARDS, Standards
from cardgate.measure.footer import fingerprint, footer_fields
from cardgate.measure.pixels import Mask, Pixels
from cardgate.measure.visibility import Fate, GlyphVisibility, measure_glyphs
from cardgate.model.cards import Card
from cardgate.model.evidence import Environment, Lettering, StepOutcome, Survey
from cardgate.model.settings import Limits
from cardgate.model.text import letters

UNKNOWN_ENVIRONMENT = Environment("", "", "", "", "", "", "")


@dataclass(frozen=True)
class Subject:
    card: Card
    limits: Limits
    image: Pixels
    stencil: Pixels
    survey: Survey
    visibility: GlyphVisibility
    steps: tuple[StepOutcome, ...] = ()
    standards: Standards = NO_STANDARDS
    environment: Environment = UNKNOWN_ENVIRONMENT
    blind: tuple[str, ...] = ()

    @classmethod
    def measured(cls, card: Card, limits: Limits, image: Pixels, stencil: Pixels, survey: Survey) -> "Subject":
        return cls(
            card, limits, image, stencil, survey, measure_glyphs(image, stencil, survey, card.size.scale, limits)
        )

    def spoiled(self, image: Pixels | None = None, **survey: Any) -> "Subject":
        """Other pixels or another survey, measured afresh."""
        image = self.image if image is None else image
        return self.measured(
            self.card, self.limits, image, self.stencil, msgspec.structs.replace(self.survey, **survey)
        )

    def with_last_run(self, image: Pixels | None = None, **changes: Any) -> "Subject":
        *others, last = self.survey.runs
        return self.spoiled(image, runs=[*others, msgspec.structs.replace(last, **changes)])

    @property
    def scale(self) -> int:
        return self.card.size.scale

    @functools.cached_property
    def summary(self) -> SlideSummary:
        footer = fingerprint(self.visibility, self.scale, self.card.number, self.card.count)
        return SlideSummary(self.card, footer, footer_fields(self.visibility), self.survey.footer == "waived")

    def shows(self, field: str, among: Mask) -> bool:
        """Whether these glyphs hold the whole of a field, and not merely its initial or a part."""
        glyphs = self.visibility.glyphs
        own = "".join(compress(glyphs.text, (among & (glyphs.field == field)).tolist()))
        return bool(own) and len(letters(own)) >= len(letters(self.card.printed.get(field, "")))

    def answerable(self, check: str) -> Mask:
        """The glyphs that are content, and not excused from this check."""
        glyphs, answerable = self.visibility.glyphs, self.visibility.content
        if self.survey.allowances:
            answerable = answerable & ~glyphs.where(lambda run: check in run.allow)
        for field in self.card.printed if self.card.allow else ():
            if self.card.allows(field, check):
                answerable = answerable & (glyphs.field != field)
        return answerable

    def lettering(self, check: str) -> list[Lettering]:
        return [each for each in self.survey.lettering if check not in each.allow]

    def unless_lost_before(self, fate: Fate) -> Mask:
        """The glyphs that this fate's check answers for. One loss is reported once, by its first cause."""
        fates = self.visibility.fate
        mine: Mask = self.answerable(fate.check) & ((fates == Fate.SHOWN) | (fates >= fate))
        return mine

    def lost(self) -> Mask:
        """The glyphs that are not shown, and not excused for it."""
        lost: Mask = self.visibility.content & (self.visibility.fate != Fate.SHOWN)
        for fate in list(Fate)[1:] if self.survey.allowances or self.card.allow else ():
            lost &= self.answerable(fate.check) | (self.visibility.fate != fate)
        return lost
