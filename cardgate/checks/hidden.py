"""No text that was meant to appear stays transparent."""

from cardgate.checks.check import Check, Reading, counted
from cardgate.checks.passages import passages, quoted
from cardgate.checks.specimen import last_letter_painted
from cardgate.checks.subject import Subject
from cardgate.measure.sight import Fate
from cardgate.results import Finding

_CURE = "Look for an animation with no fill mode, or a class that no script set."


def measure(subject: Subject) -> Reading:
    lost = subject.answerable("hidden") & (subject.sight.fate == Fate.HIDDEN)
    findings = [
        passage.finding(f"{passage.quote} is laid out but not painted (opacity 0). {_CURE}")
        for passage in passages(subject, lost)
    ]
    if not any(run.heading == 1 for run in subject.survey.runs):
        findings += [
            Finding("", "P2", f"The title {quoted(text)} has visibility: hidden. {_CURE}", text)
            for text in subject.survey.hidden_headings
        ]
    return counted(findings, "hidden passages")


def spoil(subject: Subject) -> Subject:
    return subject.with_last_run(last_letter_painted(subject, 255), alpha=0)


CHECK = Check("hidden", 1, measure, spoil, "Text with display: none, which counts as meant to be absent.")
