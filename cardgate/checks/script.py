"""No script stopped before it had drawn."""

from cardgate.checks.check import Check, Reading, Undecided, counted
from cardgate.checks.subject import Subject
from cardgate.model.evidence import ScriptError
from cardgate.model.results import Finding


def measure(subject: Subject) -> Reading | Undecided:
    reading = counted([_finding(error) for error in subject.survey.errors], "script errors")
    if subject.survey.unfinished and not reading.measurement:
        return Undecided("its words never stop changing. Set window.cardReady = true when they are as they should be.")
    return reading


def _finding(error: ScriptError) -> Finding:
    where = f" on line {error.line}" if error.line else ""
    if error.harmless:
        return Finding("", "P3", f"A script failed{where}, which changes nothing on the card: {error.message}.")
    return Finding("", "P2", f"A script stopped{where} before it had finished: {error.message}. Correct the script.")


def spoil(subject: Subject) -> Subject:
    return subject.spoiled(errors=[ScriptError("TypeError")])


CHECK = Check(
    id="script",
    title="Script error",
    measure=measure,
    spoil=spoil,
    uncertain="An error that a script catches and hides.",
)
