"""No ellipsis or line clamp hides words."""

from msgspec.structs import replace

from cardgate.checks import clipped
from cardgate.checks.check import Check, Reading
from cardgate.checks.passages import passages
from cardgate.checks.subject import Subject
from cardgate.measure.visibility import Fate


def measure(subject: Subject) -> Reading:
    visibility = subject.visibility
    lost = subject.answerable("truncated") & (visibility.fate == Fate.TRUNCATED)
    findings = []
    for passage in passages(subject, lost):
        shape = subject.survey.shapes[visibility.clipper[passage.glyphs[0]]]
        cure = passage.cure("Give it more room.")
        findings.append(
            passage.finding(f"{passage.quote} is cut off by the {shape.truncates} of {shape.element}. {cure}")
        )
    return Reading(int(lost.sum()), "at most", 0, "glyphs lost", findings)


def spoil(subject: Subject) -> Subject:
    cut = clipped.spoil(subject)
    return cut.spoiled(shapes=[replace(shape, truncates="ellipsis") for shape in cut.survey.shapes])


CHECK = Check(
    id="truncated",
    title="Cut short",
    measure=measure,
    spoil=spoil,
    uncertain="Copy that was shortened before it reached the page.",
    allowable=True,
)
