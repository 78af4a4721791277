"""What is worth telling an author, but never holds a card back."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from cardgate.checks.passages import passages
from cardgate.checks.subject import Subject
from cardgate.measure.bands import SIDES, clearances
from cardgate.measure.legibility import WCAG_BODY, phone_sizes, wanted_contrast
from cardgate.results import Finding

IDS = ("contrast", "small-text", "font", "safe-zone")


def advise(subject: Subject) -> Iterator[Finding]:
    """At most one finding of each kind, about the first passage concerned."""
    for check, adviser in zip(IDS, (_weak_contrast, _small_text, _fonts, _safe_zone), strict=True):
        if finding := next(adviser(subject), None):
            yield replace(finding, check=check)


def _weak_contrast(subject: Subject) -> Iterator[Finding]:
    sight = subject.sight
    mine = sight.shown & sight.glyphs.wordy & subject.answerable("contrast")
    if not (mine & (sight.contrast < WCAG_BODY)).any():
        return
    wanted = wanted_contrast(sight.glyphs, subject.scale)
    weak = mine & (sight.contrast < 0.97 * wanted)  # within the measurement's own error is no cause for advice
    runs = len(sight.glyphs.runs)
    mostly = 3 * np.bincount(sight.glyphs.run, weak, runs) > np.bincount(sight.glyphs.run, mine, runs)
    for passage in passages(subject, weak & mostly[sight.glyphs.run]):
        ratio, goal = np.median(sight.contrast[passage.glyphs]), wanted[passage.glyphs[0]]
        yield passage.finding(f"{passage.quote} has a contrast of {ratio:.1f}:1. WCAG asks for {goal:g}:1.", "P3")


def _small_text(subject: Subject) -> Iterator[Finding]:
    sight, least = subject.sight, subject.limits.min_phone_text
    sizes = phone_sizes(sight.glyphs, subject.image.shape[1])
    for passage in passages(subject, sight.shown & subject.answerable("small-text") & (sizes < least)):
        size, em = sizes[passage.glyphs[0]], sight.glyphs.em[passage.glyphs[0]] / subject.scale
        cure = f"Raise it from {em:.0f} px to {np.ceil(em * least / size):.0f} px."
        message = f"{passage.quote} is {size:.1f} px on a phone. {cure}"
        yield passage.finding(message, "P3")


def _fonts(subject: Subject) -> Iterator[Finding]:
    if families := ", ".join(subject.survey.unavailable_fonts):
        yield Finding(
            "", "P3", f"Another font stood in for {families}. Install it, or load it with @font-face.", families
        )


def _safe_zone(subject: Subject) -> Iterator[Finding]:
    sight, target = subject.sight, subject.card.target
    top, right, bottom, left = target.safe_zone
    if not any(target.safe_zone):
        return
    height, width = subject.image.shape[:2]
    inside = clearances(sight.ink, width, height) - (left, top, right, bottom)
    for passage in passages(subject, sight.shown & subject.answerable("safe-zone") & (inside < 0).any(axis=1)):
        room = inside[passage.glyphs].min(axis=0)
        cure = f"Move it {-room.min()} px further from the {SIDES[room.argmin()]}."
        message = f"{passage.quote} is where {target.preset} may crop or cover it. {cure}"
        yield passage.finding(message, "P3")
