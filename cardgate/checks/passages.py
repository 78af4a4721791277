"""Turns faulty glyphs into the words, box and field that a finding names."""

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


@dataclass(frozen=True)
class Passage:
    """The faulty glyphs of one paragraph."""

    glyphs: Indexes
    text: str  # widened to whole words
    box: Box
    element: str
    field: str
    whole: bool  # all of its paragraph is affected
    joined: bool  # by no-break spaces

    @property
    def quote(self) -> str:
        return quoted(self.text)

    def finding(self, message: str, priority: Priority = "P2") -> Finding:
        return Finding("", priority, message, self.text, self.box, self.field, self.element)

    def cure(self, otherwise: str) -> str:
        """For when no cut has been proved to help."""
        return "No-break spaces join its words. Use ordinary spaces, so that it can wrap." if self.joined else otherwise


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
    own = np.flatnonzero(paragraph)
    words = "…" * bool(start > own[0] and not text[start - 1].endswith(" ")) + words
    field = field_of(subject, members)
    box = union(subject.visibility.ink[members])
    return Passage(members, words, box, run.element, field, len(members) >= len(own), run.joined)


def field_of(subject: Subject, members: Indexes) -> str:
    """The field that most of these glyphs were printed from, if any was."""
    fields = Counter(filter(None, subject.visibility.glyphs.field[members]))
    return max(fields, key=fields.__getitem__, default="")
