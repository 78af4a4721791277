"""No text that was meant to appear stays invisible."""

from cardgate.checks.check import Check, Reading, counted
from cardgate.checks.passages import field_of, passages, quoted
from cardgate.checks.specimen import last_letter_painted
from cardgate.checks.subject import Subject
from cardgate.measure.sight import Fate
from cardgate.measure.wording import letters
from cardgate.results import Finding

_CURE = "Look for an animation with no fill mode, or a class that no script set."


def measure(subject: Subject) -> Reading:
    lost = subject.answerable("hidden") & (subject.sight.fate == Fate.HIDDEN)
    findings = [each.finding(f"{each.quote} is laid out but not painted. {_CURE}") for each in passages(subject, lost)]
    survey = subject.survey
    has_title = any(run.heading == 1 for run in survey.runs)
    shown = letters("".join(run.text for run in survey.runs)) if survey.unseen else ""
    for each in survey.unseen:
        field = field_of(subject, each.text) if letters(each.text) not in shown else ""
        if field or (each.title and not has_title):
            message = f"{quoted(each.text)} is invisible, or scaled to nothing. {_CURE}"
            findings.append(Finding("", "P2", message, each.text, None, field, each.element))
    return counted(findings, "hidden passages")


def spoil(subject: Subject) -> Subject:
    return subject.with_last_run(last_letter_painted(subject, 255), alpha=0)


CHECK = Check("hidden", 1, measure, spoil, "Text with display: none, which counts as meant to be absent.")
