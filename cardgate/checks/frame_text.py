"""Every frame value that the template printed can be seen."""

from dataclasses import replace

import msgspec

from cardgate.checks.check import Check, Reading, counted
from cardgate.checks.passages import quoted
from cardgate.checks.specimen import last_letter_painted
from cardgate.checks.subject import Subject
from cardgate.model.results import Finding


def measure(subject: Subject) -> Reading | None:
    visibility = subject.visibility
    # A value that is on another slide of the page, or that a script took over, is not this card's to show.
    on_the_card = {*visibility.glyphs.field, *(each.field for each in subject.survey.unseen)}
    printed = {name: text for name, text in subject.card.printed.items() if name.startswith("frame.")}
    if not printed:
        return None
    findings = [
        Finding("", "P2", f"{quoted(text)} is printed but cannot be seen whole. Show all of it.", text, field=name)
        for name, text in printed.items()
        if name in on_the_card and not subject.shows(name, visibility.content & ~subject.lost())
    ]
    return counted(findings, "frame values lost")


def spoil(subject: Subject) -> Subject:
    """The last word is a frame value, and loses a letter."""
    cut = subject.with_last_run(last_letter_painted(subject, 255), fields=[("frame.badge", 0, 4)])
    return replace(cut, card=msgspec.structs.replace(subject.card, printed={"frame.badge": "CARD"}))


CHECK = Check(
    id="frame-text",
    title="Frame text missing",
    measure=measure,
    spoil=spoil,
    uncertain="Frame data that the template never prints.",
)
