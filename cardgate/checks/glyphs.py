"""Every character has a glyph in some font."""

from cardgate.checks.check import Check, Reading
from cardgate.checks.passages import passages
from cardgate.checks.subject import Subject


def measure(subject: Subject) -> Reading:
    visibility = subject.visibility
    glyphs = visibility.glyphs
    # A box is a fault even where an ornament was meant.
    boxes = glyphs.missing & visibility.inked & glyphs.where(lambda run: run.alpha > 0 and "glyphs" not in run.allow)
    findings = []
    for passage in passages(subject, boxes):
        codes = ", ".join(dict.fromkeys(f"U+{ord(glyphs.text[index][0]):04X}" for index in passage.glyphs[:5]))
        message = (
            f"No font has {codes}, so {passage.quote} shows a box. Add a font that has it, or change the character."
        )
        findings.append(passage.finding(message))
    return Reading(int(boxes.sum()), "at most", 0, "missing glyphs", findings)


def spoil(subject: Subject) -> Subject:
    return subject.with_last_run(missing=[0])


CHECK = Check(
    id="glyphs",
    title="Character missing",
    measure=measure,
    spoil=spoil,
    uncertain="A font that draws the wrong shape for a character.",
    allowable=True,
)
