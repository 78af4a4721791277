"""What to cut when a card's text runs past its bottom."""

import math

import numpy as np

from cardgate.checks.passages import passage, quoted
from cardgate.checks.subject import Subject

_OPENING_WORDS = 4


def make_room(subject: Subject) -> str:
    """Whole lines must go from the tallest paragraph, enough to bring the last line of the card back in."""
    sight = subject.sight
    glyphs = sight.glyphs
    flowing = sight.content & glyphs.where(lambda run: not run.floating)
    needed = sight.ink[sight.content, 3].max() + subject.limits.margin * subject.scale - len(subject.image)
    blocks, tops = glyphs.numbers(lambda run: run.block), glyphs.box[:, 1]
    paragraphs = [np.flatnonzero(flowing & (blocks == block)) for block in np.unique(blocks[flowing])]
    tallest = max(paragraphs, key=lambda members: np.ptp(tops[members]), default=np.empty(0, np.intp))
    lines = np.unique(tops[tallest])
    if len(lines) > 1 and (spare := math.ceil(needed / np.diff(lines).max())) < len(lines):
        cut = passage(subject, tallest[tops[tallest] >= lines[-max(1, spare)]])
        opening = " ".join(passage(subject, tallest).text.split()[:_OPENING_WORDS])
        return f"Shorten {cut.field or quoted(f'{opening}…')} by about {cut.characters} characters."
    return f"The card needs {math.ceil(needed / subject.scale)} px more: move it up, or cut text above it."
