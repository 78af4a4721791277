"""Every step of the slide was carried out."""

from dataclasses import replace

from cardgate.checks.check import Check, Reading, counted
from cardgate.checks.subject import Subject
from cardgate.model.evidence import StepOutcome
from cardgate.model.results import Finding


def measure(subject: Subject) -> Reading | None:
    findings = [
        Finding("", "P2", f"Step {number}, {step.action}, failed: {step.observed}", step.target)
        for number, step in enumerate(subject.steps, 1)
        if not step.done
    ]
    return counted(findings, "failed steps") if subject.steps else None


def spoil(subject: Subject) -> Subject:
    return replace(subject, steps=(StepOutcome("expect", "Done", False, ""),))


CHECK = Check(
    id="steps",
    title="A step failed",
    measure=measure,
    spoil=spoil,
    uncertain="What a step changed that no `expect` names.",
)
