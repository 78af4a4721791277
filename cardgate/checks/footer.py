"""A declared footer is there, and whole."""

from dataclasses import replace

import msgspec
import numpy as np

from cardgate.checks.check import Check, Reading
from cardgate.checks.passages import passage
from cardgate.checks.subject import Subject
from cardgate.measure.visibility import Fate
from cardgate.model.results import Finding


def measure(subject: Subject) -> Reading | None:
    in_footer = subject.visibility.glyphs.where(lambda run: run.footer)
    if not (in_footer & subject.visibility.content).any():
        if in_footer.any() or subject.survey.footer != "declared":
            return None
        message = 'The footer is hidden. Show it, or opt out with <meta name="card-footer" content="none">.'
        return Reading(1, "at most", 0, "glyphs lost", [Finding("", "P2", message, element="footer")])
    lost = np.flatnonzero(in_footer & subject.answerable("footer") & subject.lost())
    findings = []
    if len(lost):
        part = passage(subject, lost)
        count = f"{len(lost)} of its {in_footer.sum()} characters"
        findings.append(part.finding(f"The footer is not whole: {count} cannot be read, at {part.quote}."))
    return Reading(len(lost), "at most", 0, "glyphs lost", findings)


def spoil(subject: Subject) -> Subject:
    """One character loses its ink, with no allowance to excuse it."""
    visibility = subject.visibility
    fate = visibility.fate.copy()
    fate[np.flatnonzero(visibility.glyphs.where(lambda run: run.footer) & visibility.content)[-1:]] = Fate.HIDDEN
    survey = msgspec.structs.replace(subject.survey, allowances=[])
    card = msgspec.structs.replace(subject.card, allow={})
    return replace(subject, card=card, survey=survey, visibility=replace(visibility, fate=fate))


CHECK = Check(
    id="footer",
    title="Footer not whole",
    measure=measure,
    spoil=spoil,
    uncertain="A footer that is not marked <footer>.",
    allowable=True,
    on_every_card=True,
)
