"""No text lies beyond the card."""

from cardgate.checks.check import Check, Reading
from cardgate.checks.passages import passages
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
        room = clearances(sight.ink[passage.glyphs], width, height).min(axis=0)
        side, pixels = SIDES[room.argmin()], round(-room.min() / subject.scale)
        cure = passage.shorten("move it in" if side != "bottom" else "make room for it by shortening the text above")
        fault = "lies outside the card, past" if passage.whole else "is cut off by"
        findings.append(passage.finding(f"{passage.quote} {fault} the {side} edge (by {pixels} px). {cure}"))
    return Reading(int(lost.sum()), "at most", 0, "glyphs lost", findings)


def spoil(subject: Subject) -> Subject:
    return specimen(subject.limits, last_at=(80, HEIGHT + 10))


CHECK = Check("off-frame", 1, measure, spoil, "Text parked 990 px or more to the left or above, as for screen readers.")
