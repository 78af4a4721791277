"""No line of text is printed over another, and no copy has run onto a picture, a panel or a rule."""

from collections import defaultdict

import numpy as np

from cardgate.checks.check import Check, Reading
from cardgate.checks.passages import passage
from cardgate.checks.specimen import specimen
from cardgate.checks.subject import Subject
from cardgate.measure.contacts import meetings
from cardgate.measure.outline import Collision
from cardgate.measure.visibility import MAX_OVERLAP, Fate
from cardgate.model.results import Finding

_MOST_FINDINGS = 8


def measure(subject: Subject) -> Reading:
    glyphs, most = subject.visibility.glyphs, subject.limits[MAX_OVERLAP]
    mine = subject.answerable("overlap")
    by_paragraphs: dict[tuple[int, ...], list[Collision]] = defaultdict(list)
    for each in subject.visibility.collisions:
        if mine[each.first] and mine[each.second]:
            by_paragraphs[tuple(glyphs.runs[glyphs.run[index]].block for index in (each.first, each.second))].append(
                each
            )
    findings: list[Finding] = []
    worst = 0.0
    for (upper, lower), collisions in by_paragraphs.items():
        share = max(each.share for each in collisions)
        worst = max(worst, share)
        if share > most and len(findings) < _MOST_FINDINGS:
            first = passage(subject, np.unique([each.first for each in collisions]))
            second = passage(subject, np.unique([each.second for each in collisions]))
            cure = "Increase the line height." if upper == lower else first.cure("Move them apart.")
            message = f"{first.quote} overlaps {second.quote}: they share ink over {share:.1%} of an em square. {cure}"
            findings.append(first.finding(message))
    excused = glyphs.where(lambda run: "overlap" in run.allow)
    for meeting in meetings(subject.survey.contacts, subject.visibility, ~excused, subject.image, subject.stencil):
        # These need share no ink, so each counts as the whole of an em square.
        if len(findings) < _MOST_FINDINGS and not (subject.visibility.fate[meeting.glyphs] == Fate.OVERLAP).any():
            first, worst = passage(subject, meeting.glyphs), 1
            met = passage(subject, meeting.others).quote if len(meeting.others) else meeting.element
            findings.append(first.finding(f"{first.quote} runs into {met}. {first.cure('Move them apart.')}"))
    return Reading(worst, "at most", most, "of an em square", findings)


def spoil(subject: Subject) -> Subject:
    return specimen(subject.limits, last_at=(86, 75))


CHECK = Check(
    id="overlap",
    title="Words overlap",
    thresholds=(MAX_OVERLAP,),
    measure=measure,
    spoil=spoil,
    uncertain="Letters of one line that touch, and text that the design itself lays on a picture.",
    allowable=True,
)
