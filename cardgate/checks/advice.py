"""What is worth telling an author, but never holds a card back."""

from collections.abc import Iterator

import numpy as np

from cardgate.checks.check import Advice
from cardgate.checks.passages import passages
from cardgate.checks.subject import Subject
from cardgate.measure.geometry import SIDES, clearances
from cardgate.measure.legibility import WCAG_BODY, phone_sizes, wanted_contrast
from cardgate.model.results import Finding
from cardgate.model.settings import Length, Threshold

MIN_PHONE_TEXT = Threshold("min_phone_text", 6, Length)  # font size with the card 390 px wide


def _weak_contrast(subject: Subject) -> Iterator[Finding]:
    visibility = subject.visibility
    mine = visibility.shown & visibility.glyphs.wordy & subject.answerable("contrast")
    if not (mine & (visibility.contrast < WCAG_BODY)).any():
        return
    wanted = wanted_contrast(visibility.glyphs, subject.scale)
    weak = mine & (visibility.contrast < 0.97 * wanted)  # within the measurement's own error is no cause for advice
    runs = len(visibility.glyphs.runs)
    mostly = 3 * np.bincount(visibility.glyphs.run, weak, runs) > np.bincount(visibility.glyphs.run, mine, runs)
    for passage in passages(subject, weak & mostly[visibility.glyphs.run]):
        ratio, goal = np.median(visibility.contrast[passage.glyphs]), wanted[passage.glyphs[0]]
        yield passage.finding(f"{passage.quote} has a contrast of {ratio:.1f}:1. WCAG asks for {goal:g}:1.", "P3")


def _small_text(subject: Subject) -> Iterator[Finding]:
    visibility, least = subject.visibility, subject.limits[MIN_PHONE_TEXT]
    sizes = phone_sizes(visibility.glyphs, subject.image.shape[1])
    for passage in passages(subject, visibility.shown & subject.answerable("small-text") & (sizes < least)):
        size, em = sizes[passage.glyphs[0]], visibility.glyphs.em[passage.glyphs[0]] / subject.scale
        cure = f"Raise it from {em:.0f} px to {np.ceil(em * least / size):.0f} px."
        message = f"{passage.quote} is {size:.1f} px on a phone. {cure}"
        yield passage.finding(message, "P3")


def _fonts(subject: Subject) -> Iterator[Finding]:
    if families := ", ".join(subject.survey.unavailable_fonts):
        yield Finding(
            "", "P3", f"Another font stood in for {families}. Install it, or load it with @font-face.", families
        )


def _safe_zone(subject: Subject) -> Iterator[Finding]:
    visibility, target = subject.visibility, subject.card.target
    top, right, bottom, left = target.safe_zone
    if not any(target.safe_zone):
        return
    height, width = subject.image.shape[:2]
    inside = clearances(visibility.ink, width, height) - (left, top, right, bottom)
    for passage in passages(subject, visibility.shown & subject.answerable("safe-zone") & (inside < 0).any(axis=1)):
        room = inside[passage.glyphs].min(axis=0)
        cure = f"Move it {-room.min()} px further from the {SIDES[room.argmin()]}."
        message = f"{passage.quote} is where {target.preset} may crop or cover it. {cure}"
        yield passage.finding(message, "P3")


ADVICE = (
    Advice("contrast", "Weak contrast", _weak_contrast),
    Advice("small-text", "Small text", _small_text, (MIN_PHONE_TEXT,), allowable=True),
    Advice("font", "Font missing", _fonts),
    Advice("safe-zone", "Safe zone", _safe_zone, allowable=True),
)
