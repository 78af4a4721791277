"""Text that shrinks to fit did fit, at or above its stated minimum."""

from msgspec.structs import replace

from cardgate.checks.check import Check, Reading
from cardgate.checks.passages import quoted
from cardgate.checks.subject import Subject
from cardgate.model.evidence import Fit
from cardgate.model.results import Box, Finding


def measure(subject: Subject) -> Reading | None:
    fits = subject.survey.fits
    if not fits:
        return None
    # An element with data-fit may have been shrunk a second time, by the `shrink` setting.
    merged: dict[tuple[str, Box], Fit] = {}
    for fit in fits:
        first = merged.setdefault((fit.element, fit.box), fit)
        merged[fit.element, fit.box] = replace(first, end=fit.end)
    return Reading(max(fit.overflow for fit in fits), "at most", 0, "px", list(map(_finding, merged.values())))


def _finding(fit: Fit) -> Finding:
    where = (fit.text, fit.box, fit.field, fit.element)
    if not fit.overflow:
        return Finding("", "P3", f"{quoted(fit.text)} was shrunk from {fit.start:g} to {fit.end:g} px to fit.", *where)
    message = (
        f"{quoted(fit.text)} is {fit.overflow:g} px too large for its box, even at its minimum of {fit.end:g} px. "
        "Give it more room, or a lower minimum."
    )
    return Finding("", "P2", message, *where)


def spoil(subject: Subject) -> Subject:
    return subject.spoiled(fits=[Fit("h1", "CARD", (0, 0, 10, 10), 60, 40, 25)])


CHECK = Check(
    id="fit",
    title="Too long for its box",
    advice_title="Shrunk to fit",
    measure=measure,
    spoil=spoil,
    uncertain="Text that a card's own script shrinks.",
)
