"""Every frame value that the template printed can be seen."""

from dataclasses import replace
from itertools import compress

import msgspec

from cardgate.checks.check import Check, Reading, counted
from cardgate.checks.passages import quoted
from cardgate.checks.subject import Subject
from cardgate.measure.wording import letters
from cardgate.results import Finding


def measure(subject: Subject) -> Reading | None:
    printed = {name: text for name, text in subject.card.printed.items() if name.startswith("frame.")}
    if not printed:
        return None
    sight = subject.sight
    visible = letters("".join(compress(sight.glyphs.text, (sight.content & ~subject.lost()).tolist())))
    findings = [
        Finding(
            "", "P2", f"{quoted(text)} is printed but cannot be seen whole. Show it, or shorten it.", text, field=name
        )
        for name, text in printed.items()
        if letters(text) not in visible
    ]
    return counted(findings, "frame values lost")


def spoil(subject: Subject) -> Subject:
    return replace(subject, card=msgspec.structs.replace(subject.card, printed={"frame.badge": "CARS"}))


CHECK = Check("frame-text", 1, measure, spoil, "Frame data that the template never prints.")
