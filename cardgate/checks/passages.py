"""Turns faulty glyphs into the words, box and field that a finding names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cardgate.checks.subject import Subject
from cardgate.measure.pixels import Indexes, Mask
from cardgate.measure.shapes import union
from cardgate.measure.wording import letters
from cardgate.results import Box, Finding, Priority

_LONGEST_QUOTE = 70
_LONGEST_WORD = 24
_MOST_PASSAGES = 12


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


def passages(subject: Subject, faulty: Mask) -> Iterator[Passage]:
    if not faulty.any():
        return
    blocks = subject.sight.glyphs.numbers(lambda run: run.block)
    for block in list(dict.fromkeys(blocks[faulty].tolist()))[:_MOST_PASSAGES]:
        yield passage(subject, np.flatnonzero(faulty & (blocks == block)))


def passage(subject: Subject, members: Indexes) -> Passage:
    glyphs = subject.sight.glyphs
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
    field = field_of(subject, run.text)
    return Passage(members, words, union(subject.sight.ink[members]), run.element, field, characters, whole, shortens)


def field_of(subject: Subject, text: str) -> str:
    """The data field whose value is closest in length among those that hold, or are held by, the text."""
    words = letters(text)
    values = {name: letters(value) for name, value in subject.card.printed.items()}
    near = [name for name, value in values.items() if value and words and (words in value or value in words)]
    return min(near, key=lambda name: abs(len(values[name]) - len(words)), default="")
