"""No text lies beyond the card."""

from cardgate.checks.check import Check, Reading
from cardgate.checks.passages import passages
from cardgate.checks.room import make_room
from cardgate.checks.specimen import HEIGHT, specimen
from cardgate.checks.subject import Subject
from cardgate.measure.bands import SIDES, clearances
from cardgate.measure.sight import Fate


def measure(subject: Subject) -> Reading:
    sight = subject.sight
    height, width = subject.image.shape[:2]
    lost = subject.answerable("off-frame") & (sight.fate == Fate.OFF_FRAME)
    findings = []
    for passage in passages(subject, lost):
        room = clearances(sight.glyphs.box[passage.glyphs], width, height).min(axis=0)
        side, pixels = SIDES[room.argmin()], round(-room.min() / subject.scale)
        cure = make_room(subject) if side == "bottom" else passage.shorten("move it in")
        fault = "is cut off by" if sight.inked[passage.glyphs].any() or not passage.whole else "lies wholly beyond"
        where = f"y {passage.box[1]}-{passage.box[3]}, {pixels} px over"
        findings.append(passage.finding(f"{passage.quote} {fault} the {side} edge ({where}). {cure}"))
    return Reading(int(lost.sum()), "at most", 0, "glyphs lost", findings)


def spoil(subject: Subject) -> Subject:
    return specimen(subject.limits, last_at=(80, HEIGHT + 10))


CHECK = Check("off-frame", 1, measure, spoil, "Text parked 990 px or more to the left or above, as for screen readers.")
