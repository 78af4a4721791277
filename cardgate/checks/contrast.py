"""Every glyph stands out from what is really behind it."""

import numpy as np

from cardgate.checks.check import Check, Reading
from cardgate.checks.passages import passages
from cardgate.checks.specimen import last_letter_painted
from cardgate.checks.subject import Subject
from cardgate.measure.sight import Fate

_NEARLY_WHITE = 240


def measure(subject: Subject) -> Reading:
    sight, least = subject.sight, subject.limits.min_contrast
    mine = subject.unless_lost_before(Fate.CONTRAST)
    findings = [
        passage.finding(
            f"{passage.quote} has a contrast of {np.median(sight.contrast[passage.glyphs]):.2f}:1 against "
            f"what is behind it, and needs {least:g}:1. Change its colour, or put a panel or scrim behind it."
        )
        for passage in passages(subject, mine & (sight.fate == Fate.CONTRAST))
    ]
    return Reading(float(sight.contrast[mine].min(initial=21)), "at least", least, "to 1", findings)


def spoil(subject: Subject) -> Subject:
    return subject.with_last_run(last_letter_painted(subject, _NEARLY_WHITE), color=None)


CHECK = Check(
    "contrast", 1, measure, spoil, "Colours that differ only in hue count as low contrast. Emoji are not measured."
)
