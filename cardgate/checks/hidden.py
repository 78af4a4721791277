"""No text that was meant to appear stays invisible."""

from cardgate.checks.check import Check, Reading, counted
from cardgate.checks.passages import passages, quoted
from cardgate.checks.specimen import last_letter_painted
from cardgate.checks.subject import Subject
from cardgate.measure.visibility import Fate
from cardgate.model.results import Finding

_CURE = "Look for an animation with no fill mode, or a class that no script set."
_UNSEEN_CURE = 'Show it or, if that is meant, give its element data-allow="hidden".'


def measure(subject: Subject) -> Reading:
    lost = subject.answerable("hidden") & (subject.visibility.fate == Fate.HIDDEN)
    findings = [each.finding(f"{each.quote} is laid out but not painted. {_CURE}") for each in passages(subject, lost)]
    has_title = any(run.heading == 1 for run in subject.survey.runs)
    told = set()
    for each in subject.survey.unseen:
        if subject.card.allows(each.field, "hidden"):
            continue
        lost_data = (
            each.field and not each.for_screen_readers and not subject.shows(each.field, subject.visibility.content)
        )
        if (lost_data or (each.title and not each.field and not has_title)) and (each.field or each.text) not in told:
            told.add(each.field or each.text)
            message = (
                f"{quoted(each.text)} is in the page, but is not displayed or is scaled to nothing. {_UNSEEN_CURE}"
            )
            findings.append(Finding("", "P2", message, each.text, None, each.field, each.element))
    return counted(findings, "hidden passages")


def spoil(subject: Subject) -> Subject:
    return subject.with_last_run(last_letter_painted(subject, 255), alpha=0)


CHECK = Check(
    id="hidden",
    title="Invisible text",
    measure=measure,
    spoil=spoil,
    uncertain="Text with display: none that was not printed from data, which counts as meant to be absent.",
    allowable=True,
)
