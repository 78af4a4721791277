"""Every character has a glyph in some font."""

import re

import numpy as np

from cardgate.checks.check import Check, Reading
from cardgate.checks.passages import about_lettering, passages
from cardgate.checks.subject import Subject

_BOX_WIDTH = 0.25  # em
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufff9-\ufffc]")


def measure(subject: Subject) -> Reading:
    visibility = subject.visibility
    glyphs = visibility.glyphs
    # A box is a fault even where an ornament was meant.
    pasted = np.array([bool(_CONTROL.match(text)) for text in glyphs.text], bool)
    pasted &= visibility.ink[:, 2] - visibility.ink[:, 0] > _BOX_WIDTH * glyphs.em  # not a neighbour's overhang
    boxes = (
        (glyphs.missing | pasted)
        & visibility.inked
        & glyphs.where(lambda run: run.alpha > 0 and "glyphs" not in run.allow)
    )
    findings = []
    for passage in passages(subject, boxes):
        codes = ", ".join(dict.fromkeys(f"U+{ord(glyphs.text[index][0]):04X}" for index in passage.glyphs[:5]))
        message = (
            f"{passage.quote} shows a box for {codes}, a control character that was pasted with it. Type it again."
            if pasted[passage.glyphs].all()
            else f"No font has {codes}, so {passage.quote} shows a box. "
            "Add a font that has it, or change the character."
        )
        findings.append(passage.finding(message))
    lacking = [each for each in subject.lettering("glyphs") if each.missing]
    findings += [
        about_lettering(each, f"shows a box for U+{ord(each.missing[0]):04X}. Add a font that has it.")
        for each in lacking
    ]
    return Reading(int(boxes.sum()) + len(lacking), "at most", 0, "missing glyphs", findings)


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
