"""Tells text that is there to be looked at from text that is there to be read."""

import re

import numpy as np

from cardgate.config.gate import Thresholds
from cardgate.evidence import Run
from cardgate.measure.glyphs import Glyphs
from cardgate.measure.pixels import Indexes, Mask, Numbers
from cardgate.measure.shapes import union
from cardgate.measure.wording import letters

_GIANT = 0.075  # font size, as a share of the card's shorter side
_WASHED_OUT = 0.4  # alpha at or under which text was made faint on purpose
_GHOST_CONTRAST = 1.5  # times the failing contrast
_INVISIBLE = 1.03  # a contrast that nobody would choose
_ORDINAL = re.compile(r"(?:#|№|no\.?\s*)?(?:\d{1,2}|[ivx]{1,4})\.?", re.IGNORECASE)
_FIGURE = re.compile(r"\d\s*[%x×+kKmM]|[$€£¥₹]|\d[\d\s().,-]{5,}")


def find_decoration(
    glyphs: Glyphs,
    ink: Indexes,
    contrast: Numbers,
    shown: Mask,
    frame: tuple[int, int],
    limits: Thresholds,
    data: list[str],
) -> Mask:
    runs = glyphs.runs
    count = len(runs)
    decoration = np.array([run.aria_hidden for run in runs], bool)
    troubled = np.bincount(glyphs.run, ~shown | _near_edge(ink, frame), count) > 0
    for index in np.flatnonzero(~decoration).tolist():
        run, own = runs[index], glyphs.of_run(index)
        if troubled[index] or run.floating or run.generated or run.hollow or run.alpha <= _WASHED_OUT:
            decoration[index] = _Candidate(index, glyphs, ink, contrast[own], shown, frame, limits).is_decoration()
    if decoration.any() and data:
        _reclaim_data(runs, decoration, data)
    return decoration[glyphs.run]


def _near_edge(ink: Indexes, frame: tuple[int, int]) -> Mask:
    near: Mask = (ink[:, :2] < 8).any(axis=1) | (ink[:, 2:] > np.subtract(frame, 8)).any(axis=1)
    return near


def _reclaim_data(runs: list[Run], decoration: Mask, data: list[str]) -> None:
    """Copy from the card's data is decoration only as an echo of the same words in plain view."""
    plain = letters("".join(run.text for run, ornament in zip(runs, decoration, strict=True) if not ornament))
    unseen = [value for value in map(letters, data) if value not in plain]
    for index in np.flatnonzero(decoration):
        words = letters(runs[index].text)
        if words and any(value in words or (len(words) > 2 and words in value) for value in unseen):
            decoration[index] = False


class _Candidate:
    def __init__(
        self,
        index: int,
        glyphs: Glyphs,
        ink: Indexes,
        contrast: Numbers,
        shown: Mask,
        frame: tuple[int, int],
        limits: Thresholds,
    ) -> None:
        self.index, self.glyphs, self.ink, self.shown, self.frame = index, glyphs, ink, shown, frame
        self.run = glyphs.runs[index]
        self.own = glyphs.of_run(index)
        self.text = self.run.text.strip()
        self.box = union(ink[self.own])
        self.em = float(glyphs.em[self.own.start])
        measured = contrast[contrast < 21]
        self.contrast = float(np.median(measured)) if len(measured) else 21
        self.limit = limits.min_contrast
        self.faint = self.contrast < self.limit

    def is_decoration(self) -> bool:
        if self.run.alpha < 0.01:
            return self._is_put_away()
        if not self.glyphs.wordy[self.own].any():
            return self._is_ornament()
        return self._is_echo() or self._is_ghost() or self._is_ticker()

    def _is_put_away(self) -> bool:
        """Fully transparent: a tooltip or the other half of a cross-fade, unless it was meant to appear."""
        stuck = self.run.animated or self.run.heading or self.run.footer
        return self._meets_other_text() or (self.run.floating and not stuck)

    def _is_ornament(self) -> bool:
        """Quote marks, separators, stars and emoji that stand alone, rather than the end of a sentence."""
        attached = any(self._joined(self.index + side, side) for side in (-1, 1))
        return not attached and (self.faint or self.run.floating or self.em >= _GIANT * min(self.frame))

    def _joined(self, other: int, side: int) -> bool:
        runs = self.glyphs.runs
        if not 0 <= other < len(runs) or runs[other].block != self.run.block or self.run.generated:
            return False
        gap = runs[min(other, self.index)].text[-1].isspace()
        return not gap and runs[other].text[0 if side > 0 else -1].isalnum() and not self.faint

    def _is_echo(self) -> bool:
        """A copy of the same words just behind them, as a shadow or a glitch."""
        own = self.glyphs.box[self.own]
        for other, run in enumerate(self.glyphs.runs):
            if other == self.index or run.aria_hidden or len(run.glyphs) != len(own):
                continue
            part = self.glyphs.of_run(other)
            near = np.abs(np.subtract(union(self.glyphs.box[part]), union(own))).max() < 0.2 * self.em
            if near and letters(run.text) == letters(self.text) and self._prominence(self.index) < self._prominence(other):
                return True
        return False

    def _prominence(self, index: int) -> tuple[int, bool, int]:
        return int(self.shown[self.glyphs.of_run(index)].sum()), not self.glyphs.runs[index].generated, index

    def _is_ghost(self) -> bool:
        """Faint, and with some sign that it was meant to be. A key figure in white on white shows none."""
        run = self.run
        if (run.heading == 1 and not run.hollow and not run.generated) or run.footer and not self._is_giant():
            return False
        softened = run.alpha <= _WASHED_OUT or run.hollow
        if self.contrast >= self.limit * (_GHOST_CONTRAST if softened else 1):
            return run.hollow and run.floating and not run.heading and self._is_giant() and self._is_backdrop()
        tinted = self.contrast > _INVISIBLE or softened
        ordinal = bool(_ORDINAL.fullmatch(self.text))
        if not self._is_giant():
            numbering = ordinal and self.text.startswith("0") and self.em > 1.3 * self._body_size()
            texture = run.floating and (run.inert or self._repeats() or (softened and self._is_backdrop()))
            return tinted and (numbering or texture or (ordinal and softened and run.floating))
        if self._is_backdrop() and (run.floating or softened or ordinal):
            return True
        if run.floating and (softened or (tinted and (run.inert or run.generated or self._has_twins()))):
            return True
        if not tinted or run.heading or _FIGURE.search(self.text):
            return False
        if ordinal:
            return softened or self.text.startswith("0") or self._has_twins() or (run.floating and len(self.text) == 1)
        return self._repeats() or ((softened or run.floating) and self._said_elsewhere())

    def _has_twins(self) -> bool:
        """Others in the same style: a row of ghost numerals, where a key figure stands alone."""
        style = (self.run.element, self.run.font_size, self.run.color)
        return sum((run.element, run.font_size, run.color) == style for run in self.glyphs.runs) > 1

    def _is_ticker(self) -> bool:
        """A phrase that repeats off the edge of the card loses nothing there."""
        return self._bleeds() and self._repeats()

    def _is_giant(self) -> bool:
        return self.em >= _GIANT * min(self.frame)

    def _is_backdrop(self) -> bool:
        return self._bleeds() or self._meets_other_text()

    def _bleeds(self) -> bool:
        return bool(_near_edge(np.array([self.box]), self.frame)[0])

    def _body_size(self) -> float:
        return float(np.median(self.glyphs.em))

    def _meets_other_text(self) -> bool:
        others = self.shown & (self.glyphs.run != self.index) & self.glyphs.wordy
        left, top, right, bottom = self.box
        ink = self.ink[others]
        return bool(((ink[:, 0] < right) & (ink[:, 2] > left) & (ink[:, 1] < bottom) & (ink[:, 3] > top)).any())

    def _said_elsewhere(self) -> bool:
        return letters(self.text) in letters(
            "".join(np.array(self.glyphs.text)[self.shown & (self.glyphs.run != self.index)])
        )

    def _repeats(self) -> bool:
        words = letters("".join(run.text for run in self.glyphs.runs if run.block == self.run.block))
        twins = sum(run.text == self.run.text and run.element == self.run.element for run in self.glyphs.runs)
        period = words.find(words[: len(words) // 2], 1)
        return twins >= 3 or (period >= 2 and words[period:] == words[:-period] and not words.isdigit())
