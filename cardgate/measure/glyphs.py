"""The survey's glyphs as one table."""

from collections.abc import Callable
from itertools import chain

import numpy as np

from cardgate.evidence import Run, Survey
from cardgate.measure.pixels import Indexes, Mask, Numbers

_TWIN_OFFSET = 0.25  # em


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
        self.emoji = self._listed(lambda run: run.emoji)
        self.missing = self._listed(lambda run: run.missing)

    def where(self, test: Callable[[Run], object]) -> Mask:
        return np.array([bool(test(run)) for run in self.runs], bool)[self.run]

    def numbers(self, value: Callable[[Run], float]) -> Numbers:
        return np.array([value(run) for run in self.runs], np.float32)[self.run]

    def of_run(self, index: int) -> slice:
        return slice(self.starts[index], self.starts[index + 1])

    def twins(self, index: int) -> list[int]:
        """Glyphs of other runs that are the same character in nearly the same place: a shadow, or a glitch."""
        offsets = np.abs(self.box - self.box[index]).reshape(-1, 2, 2).sum(axis=1).max(axis=1) / 2
        near = np.flatnonzero((offsets < _TWIN_OFFSET * self.em[index]) & (self.run != self.run[index]))
        return [other for other in near.tolist() if self.text[other][0] == self.text[index][0]]

    def _listed(self, indexes: Callable[[Run], list[int]]) -> Mask:
        listed = np.zeros(self.count, bool)
        for start, run in zip(self.starts, self.runs, strict=False):
            for index in indexes(run):
                listed[start + index] = True
        return listed
