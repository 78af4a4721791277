"""Every glyph stands out from what is really behind it."""

import numpy as np

from cardgate.checks.check import Check, Reading
from cardgate.checks.passages import passages
from cardgate.checks.specimen import last_letter_painted
from cardgate.checks.subject import Subject
from cardgate.measure.visibility import MIN_CONTRAST, Fate

_NEARLY_WHITE = 240


def measure(subject: Subject) -> Reading:
    """The measurement is of the glyph that is nearest to failing, against what that glyph needs."""
    visibility = subject.visibility
    mine = subject.unless_lost_before(Fate.CONTRAST)
    findings = [
        passage.finding(
            f"{passage.quote} has a contrast of {np.median(visibility.contrast[passage.glyphs]):.2f}:1 against "
            f"what is behind it, and needs {visibility.needed_contrast[passage.glyphs].max():g}:1. "
            "Change its colour, or put a panel or scrim behind it."
        )
        for passage in passages(subject, mine & (visibility.fate == Fate.CONTRAST))
    ]
    ratios, needs = (
        np.append(visibility.contrast[mine], 21),
        np.append(visibility.needed_contrast[mine], subject.limits[MIN_CONTRAST]),
    )
    weakest = (ratios / needs).argmin()
    return Reading(float(ratios[weakest]), "at least", float(needs[weakest]), "to 1", findings)


def spoil(subject: Subject) -> Subject:
    return subject.with_last_run(last_letter_painted(subject, _NEARLY_WHITE), color=None)


CHECK = Check(
    id="contrast",
    title="Hard to read",
    thresholds=(MIN_CONTRAST,),
    measure=measure,
    spoil=spoil,
    uncertain="Emoji, and words in a form control or on a canvas.",
    allowable=True,
)
