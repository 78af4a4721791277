"""Turns faulty glyphs into the words, box and field that a finding names."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cardgate.checks.subject import Subject
from cardgate.measure.geometry import union
from cardgate.measure.pixels import Indexes, Mask
from cardgate.model.evidence import Lettering
from cardgate.model.results import Box, Finding, Priority

_LONGEST_QUOTE = 70
_LONGEST_WORD = 24
_MOST_PASSAGES = 12
_OPENING_WORDS = 4


@dataclass(frozen=True)
class Passage:
    """The faulty glyphs of one paragraph."""

    glyphs: Indexes
    text: str  # widened to whole words
    box: Box
    element: str
    field: str
    characters: int
    whole: bool  # all of its paragraph is affected
    shortens: bool  # losing those characters is the cure

    @property
    def quote(self) -> str:
        return quoted(self.text)

    def finding(self, message: str, priority: Priority = "P2") -> Finding:
        return Finding("", priority, message, self.text, self.box, self.field, self.element)

    def shorten(self, otherwise: str) -> str:
        if not self.shortens:
            return f"{otherwise[0].upper()}{otherwise[1:]}."
        return f"Shorten it by about {self.characters} character{'s' * (self.characters != 1)}, or {otherwise}."


def quoted(text: str) -> str:
    if len(text) <= _LONGEST_QUOTE:
        return f'"{text}"'
    # Cut between words, unless the word is as long as an address.
    start = re.sub(r" \S{0,12}$", "", text[: _LONGEST_QUOTE // 2])
    end = re.sub(r"^\S{0,12} ", "", text[-_LONGEST_QUOTE // 2 :])
    return f'"{start} … {end}"'


def about_lettering(lettering: Lettering, fault: str) -> Finding:
    message = f"{quoted(lettering.text)} in {lettering.element} {fault}"
    return Finding("", "P2", message, lettering.text, lettering.box, "", lettering.element)


def passages(subject: Subject, faulty: Mask) -> Iterator[Passage]:
    if not faulty.any():
        return
    blocks = subject.visibility.glyphs.numbers(lambda run: run.block)
    for block in list(dict.fromkeys(blocks[faulty].tolist()))[:_MOST_PASSAGES]:
        yield passage(subject, np.flatnonzero(faulty & (blocks == block)))


def passage(subject: Subject, members: Indexes) -> Passage:
    glyphs = subject.visibility.glyphs
    text, first, last = glyphs.text, int(members[0]), int(members[-1])
    run = glyphs.runs[glyphs.run[first]]
    paragraph = glyphs.where(lambda other: other.block == run.block)
    start, end = first, last + 1
    while start > max(0, first - _LONGEST_WORD) and paragraph[start - 1] and not text[start - 1].endswith(" "):
        start -= 1
    while end < min(glyphs.count, last + _LONGEST_WORD) and paragraph[end] and not text[end - 1].endswith(" "):
        end += 1
    words = "".join(text[index] for index in range(start, end) if paragraph[index]).strip()
    characters = sum(1 + text[index].endswith(" ") for index in members)
    own = np.flatnonzero(paragraph)
    whole, only_its_start = len(members) >= len(own), first == own[0] and last < own[-1]
    # Where shrink-to-fit gave up, its own finding has the figure.
    shortens = not (whole or only_its_start or any(fit.overflow for fit in subject.survey.fits))
    words = "…" * bool(start > own[0] and not text[start - 1].endswith(" ")) + words
    field = field_of(subject, members)
    return Passage(
        members, words, union(subject.visibility.ink[members]), run.element, field, characters, whole, shortens
    )


def field_of(subject: Subject, members: Indexes) -> str:
    """The field that most of these glyphs were printed from, if any was."""
    fields = Counter(filter(None, subject.visibility.glyphs.field[members]))
    return max(fields, key=fields.__getitem__, default="")


def overflow_advice(subject: Subject, margin: float) -> str:
    """Whole lines must go from the tallest paragraph, enough to bring the last line of the card back in."""
    visibility = subject.visibility
    glyphs = visibility.glyphs
    flowing = visibility.content & glyphs.where(lambda run: not run.floating)
    needed = visibility.ink[visibility.content, 3].max() + margin * subject.scale - len(subject.image)
    blocks, tops = glyphs.numbers(lambda run: run.block), glyphs.box[:, 1]
    paragraphs = [np.flatnonzero(flowing & (blocks == block)) for block in np.unique(blocks[flowing])]
    tallest = max(paragraphs, key=lambda members: np.ptp(tops[members]), default=np.empty(0, np.intp))
    lines = np.unique(tops[tallest])
    if len(lines) > 1 and (spare := math.ceil(needed / np.diff(lines).max())) < len(lines):
        cut = passage(subject, tallest[tops[tallest] >= lines[-max(1, spare)]])
        opening = " ".join(passage(subject, tallest).text.split()[:_OPENING_WORDS])
        return f"Shorten {cut.field or quoted(f'{opening}…')} by about {cut.characters} characters."
    return f"The card needs {math.ceil(needed / subject.scale)} px more: move it up, or cut text above it."
