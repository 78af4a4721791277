"""One card's evidence, decoded and measured once for all the checks."""

from dataclasses import dataclass, replace
from typing import Any

import msgspec

from cardgate.cards import Card
from cardgate.config.gate import Thresholds
from cardgate.evidence import StepOutcome, Survey
from cardgate.measure.pixels import Mask, Pixels
from cardgate.measure.sight import Fate, Sight, see


@dataclass(frozen=True)
class Subject:
    card: Card
    limits: Thresholds
    image: Pixels
    stencil: Pixels
    survey: Survey
    sight: Sight
    steps: tuple[StepOutcome, ...]

    @classmethod
    def measured(
        cls,
        card: Card,
        limits: Thresholds,
        image: Pixels,
        stencil: Pixels,
        survey: Survey,
        steps: tuple[StepOutcome, ...] = (),
    ) -> "Subject":
        sight = see(image, stencil, survey, card.size.scale, limits, list(card.printed.values()))
        return cls(card, limits, image, stencil, survey, sight, steps)

    def spoiled(self, image: Pixels | None = None, **survey: Any) -> "Subject":
        """Other pixels or another survey, measured afresh."""
        image = self.image if image is None else image
        again = self.measured(
            self.card, self.limits, image, self.stencil, msgspec.structs.replace(self.survey, **survey)
        )
        return replace(self, image=image, survey=again.survey, sight=again.sight)

    def with_last_run(self, image: Pixels | None = None, **changes: Any) -> "Subject":
        *others, last = self.survey.runs
        return self.spoiled(image, runs=[*others, msgspec.structs.replace(last, **changes)])

    @property
    def scale(self) -> int:
        return self.card.size.scale

    def answerable(self, check: str) -> Mask:
        """The glyphs that are content, and not excused from this check."""
        if not self.survey.allowances:
            return self.sight.content
        return self.sight.content & ~self.sight.glyphs.where(lambda run: check in run.allow)

    def unless_lost_before(self, fate: Fate) -> Mask:
        """The glyphs that this fate's check answers for. One loss is reported once, by its first cause."""
        fates = self.sight.fate
        mine: Mask = self.answerable(fate.check) & ((fates == Fate.SHOWN) | (fates >= fate))
        return mine

    def lost(self) -> Mask:
        """The glyphs that are not shown, and not excused for it."""
        lost: Mask = self.sight.content & (self.sight.fate != Fate.SHOWN)
        for fate in list(Fate)[1:] if self.survey.allowances else ():
            lost &= self.answerable(fate.check) | (self.sight.fate != fate)
        return lost
