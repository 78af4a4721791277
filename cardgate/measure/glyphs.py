"""The survey's glyphs as one table."""

import re
from collections.abc import Callable
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from cardgate.measure.pixels import Indexes, Mask, Numbers
from cardgate.model.evidence import Run, Survey

_SEPARATOR = re.compile(r" [·•|] ")  # the gap around it does its work too
_IN_NUMBER = re.compile(r"\d,\d")  # without its tail it is a decimal point


class Glyphs:
    """Every array has one row for each glyph, in document order."""

    def __init__(self, survey: Survey, scale: int) -> None:
        self.runs = runs = survey.runs
        self.text = list(chain.from_iterable(run.glyphs for run in runs))
        self.count = len(self.text)
        lengths = [len(run.glyphs) for run in runs]
        self.starts = np.cumsum([0, *lengths])
        self.run: Indexes = np.repeat(np.arange(len(runs)), lengths)
        self.box: Indexes = np.fromiter(chain.from_iterable(run.boxes for run in runs), np.int32).reshape(-1, 4)
        self.line: Indexes = np.fromiter(chain.from_iterable(run.lines for run in runs), np.int32)
        self.channel: Indexes = np.array(survey.channels, np.int32)[self.line]
        self.em: Numbers = self.numbers(lambda run: run.font_size * scale)
        self.wordy: Mask = np.array([glyph[0].isalnum() for glyph in self.text], bool)
        self.separator = self._marks(_SEPARATOR)
        self.in_number = self._marks(_IN_NUMBER)
        self.field = self._fields()
        self.emoji = self._listed(lambda run: run.emoji)
        self.missing = self._listed(lambda run: run.missing)
        self.borrowed = self._listed(lambda run: run.borrowed)

    def where(self, test: Callable[[Run], object]) -> Mask:
        return np.array([bool(test(run)) for run in self.runs], bool)[self.run]

    def numbers(self, value: Callable[[Run], float]) -> Numbers:
        return np.array([value(run) for run in self.runs], np.float32)[self.run]

    def of_run(self, index: int) -> slice:
        return slice(self.starts[index], self.starts[index + 1])

    def _fields(self) -> NDArray[np.object_]:
        """The field that each glyph was printed from, or ""."""
        fields = np.full(self.count, "", object)
        for start, run in zip(self.starts, self.runs, strict=False):
            for field, first, end in run.fields:
                fields[start + first : start + end] = field
        return fields

    def _marks(self, pattern: re.Pattern[str]) -> Mask:
        """The punctuation that matches, taken with the characters on either side of it."""
        marks = np.zeros(self.count, bool)
        for index in np.flatnonzero(~self.wordy[1:-1]).tolist():
            before, mark, after = self.text[index : index + 3]
            marks[index + 1] = bool(pattern.match(before[-1] + mark + after))
        return marks

    def _listed(self, indexes: Callable[[Run], list[int]]) -> Mask:
        listed = np.zeros(self.count, bool)
        for start, run in zip(self.starts, self.runs, strict=False):
            for index in indexes(run):
                listed[start + index] = True
        return listed
