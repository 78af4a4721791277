"""No text lies beyond the card."""

import numpy as np

from cardgate.checks.check import Check, Reading
from cardgate.checks.passages import about_lettering, passages
from cardgate.checks.specimen import HEIGHT, specimen
from cardgate.checks.subject import Subject
from cardgate.measure.geometry import SIDES, clearances
from cardgate.measure.visibility import Fate

_PADDING = 16  # px of a control's box that may be lost before its words are


def measure(subject: Subject) -> Reading:
    visibility = subject.visibility
    height, width = subject.image.shape[:2]
    lost = subject.answerable("off-frame") & (visibility.fate == Fate.OFF_FRAME)
    findings = []
    for passage in passages(subject, lost):
        room = clearances(visibility.glyphs.box[passage.glyphs], width, height).min(axis=0)
        side, pixels = SIDES[room.argmin()], round(-room.min() / subject.scale)
        cure = passage.cure("Make room for it on the card.")
        fault = "is cut off by" if visibility.inked[passage.glyphs].any() or not passage.whole else "lies wholly beyond"
        where = f"y {passage.box[1]}-{passage.box[3]}, {pixels} px over"
        findings.append(passage.finding(f"{passage.quote} {fault} the {side} edge ({where}). {cure}"))
    beyond = [
        each
        for each in subject.lettering("off-frame")
        if clearances(np.array([each.box]), width, height).min() < -_PADDING * subject.scale
    ]
    findings += [about_lettering(each, "is cut off by the edge of the card. Move it in.") for each in beyond]
    return Reading(int(lost.sum()) + len(beyond), "at most", 0, "glyphs lost", findings)


def spoil(subject: Subject) -> Subject:
    return specimen(subject.limits, last_at=(80, HEIGHT + 10))


CHECK = Check(
    id="off-frame",
    title="Off the card",
    measure=measure,
    spoil=spoil,
    uncertain="Text parked 990 px or more to the left or above, as for screen readers.",
    allowable=True,
)
