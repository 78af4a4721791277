"""Every band of text keeps clear of all four sides."""

import numpy as np

from cardgate.checks.check import Check, Reading
from cardgate.checks.passages import passage
from cardgate.checks.specimen import specimen
from cardgate.checks.subject import Subject
from cardgate.measure.geometry import SIDES, clearances, find_bands
from cardgate.model.settings import Length, Threshold

MARGIN = Threshold("margin", 6, Length)
BAND_GAP = Threshold("band_gap", 30, Length)  # ink less than this far apart is one band
RULE_THICKNESS = Threshold("rule_thickness", 1, Length)  # in a bare image, a line this thick is not lettering


def measure(subject: Subject) -> Reading | None:
    visibility, limits, scale = subject.visibility, subject.limits, subject.scale
    members = np.flatnonzero(visibility.shown & subject.answerable("margins"))
    if not len(members):
        return None
    height, width = subject.image.shape[:2]
    room = clearances(visibility.ink[members], width, height) / scale
    findings = []
    bands = find_bands(visibility.ink[members], limits[BAND_GAP] * scale) if room.min() < limits[MARGIN] else []
    for number, band in enumerate(bands, 1):
        for index, side in enumerate(SIDES):
            gaps = room[band.members, index]
            if gaps.min() >= limits[MARGIN]:
                continue
            close = passage(subject, members[band.members[gaps < limits[MARGIN]]])
            fault = f"is {gaps.min():g} px from" if gaps.min() > 1 else "touches"
            cure = close.cure("Give it more room from that edge.")
            message = (
                f"{close.quote} {fault} the {side} edge (band {number} of {len(bands)}, "
                f"y {band.box[1]}-{band.box[3]}); "
                f"it must keep {limits[MARGIN]:g} px clear. {cure}"
            )
            findings.append(close.finding(message))
    return Reading(float(room.min()), "at least", limits[MARGIN], "px", findings)


def spoil(subject: Subject) -> Subject:
    return specimen(subject.limits, last_at=(0, 110))


CHECK = Check(
    id="margins",
    title="Too near the edge",
    thresholds=(MARGIN, BAND_GAP, RULE_THICKNESS),
    measure=measure,
    spoil=spoil,
    uncertain="Pictures and shapes, which may bleed.",
    allowable=True,
)
