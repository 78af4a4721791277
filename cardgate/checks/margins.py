"""Every band of text keeps clear of all four sides."""

import numpy as np

from cardgate.checks.check import Check, Reading
from cardgate.checks.passages import passage
from cardgate.checks.specimen import specimen
from cardgate.checks.subject import Subject
from cardgate.measure.geometry import SIDES, clearances, find_bands
from cardgate.model.settings import Length, Limits, Threshold

MARGIN = Threshold("margin", 6, Length)
BAND_GAP = Threshold("band_gap", 30, Length)  # ink less than this far apart is one band
RULE_THICKNESS = Threshold("rule_thickness", 1, Length)  # in a bare image, a line this thick is not lettering


def pushed_margin(limits: Limits) -> float:
    """A design may come close to the top or the bottom. Copy that has been pushed there looks about to fall off."""
    return max(limits[MARGIN], 2 * min(limits[MARGIN], MARGIN.default))


def measure(subject: Subject) -> Reading | None:
    visibility, limits, scale = subject.visibility, subject.limits, subject.scale
    members = np.flatnonzero(visibility.shown & subject.answerable("margins"))
    if not len(members):
        return None
    height, width = subject.image.shape[:2]
    room = clearances(visibility.ink[members], width, height) / scale
    needed = np.full(room.shape, limits[MARGIN], float)
    if pushed := [each.run for each in subject.survey.contacts if each.edge]:
        needed[np.isin(visibility.glyphs.run[members], pushed), 1::2] = pushed_margin(limits)
    findings = []
    bands = find_bands(visibility.ink[members], limits[BAND_GAP] * scale) if (room < needed).any() else []
    for number, band in enumerate(bands, 1):
        for index, side in enumerate(SIDES):
            near = band.members[room[band.members, index] < needed[band.members, index]]
            if not len(near):
                continue
            close, gaps = passage(subject, members[near]), room[near, index]
            fault = f"is {gaps.min():g} px from" if gaps.min() > 1 else "touches"
            cure = close.cure("Give it more room from that edge.")
            message = (
                f"{close.quote} {fault} the {side} edge (band {number} of {len(bands)}, "
                f"y {band.box[1]}-{band.box[3]}); "
                f"it must keep {needed[near, index].max():g} px clear. {cure}"
            )
            findings.append(close.finding(message))
    tightest = (room - needed).argmin()
    return Reading(float(room.flat[tightest]), "at least", float(needed.flat[tightest]), "px", findings)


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
