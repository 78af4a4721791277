"""Every band of text keeps clear of all four sides."""

import numpy as np

from cardgate.checks.check import Check, Reading
from cardgate.checks.passages import passage
from cardgate.checks.room import make_room
from cardgate.checks.specimen import specimen
from cardgate.checks.subject import Subject
from cardgate.measure.bands import SIDES, clearances, find_bands


def measure(subject: Subject) -> Reading | None:
    sight, limits, scale = subject.sight, subject.limits, subject.scale
    members = np.flatnonzero(sight.shown & subject.answerable("margins"))
    if not len(members):
        return None
    height, width = subject.image.shape[:2]
    room = clearances(sight.ink[members], width, height) / scale
    findings = []
    bands = find_bands(sight.ink[members], limits.band_gap * scale) if room.min() < limits.margin else []
    for number, band in enumerate(bands, 1):
        for index, side in enumerate(SIDES):
            gaps = room[band.members, index]
            if gaps.min() >= limits.margin:
                continue
            close = passage(subject, members[band.members[gaps < limits.margin]])
            fault = f"is {gaps.min():g} px from" if gaps.min() > 1 else "touches"
            cure = make_room(subject) if side == "bottom" else close.shorten("move it in")
            cure = "Move it down." if side == "top" else cure
            message = (
                f"{close.quote} {fault} the {side} edge (band {number} of {len(bands)}, "
                f"y {band.box[1]}-{band.box[3]}); "
                f"it must keep {limits.margin:g} px clear. {cure}"
            )
            findings.append(close.finding(message))
    return Reading(float(room.min()), "at least", limits.margin, "px", findings)


def spoil(subject: Subject) -> Subject:
    return specimen(subject.limits, last_at=(0, 110))


CHECK = Check("margins", 1, measure, spoil, "Pictures and shapes, which may bleed.")
