"""Tells text that is there to be looked at from text that is there to be read."""

import re
from dataclasses import dataclass

import numpy as np

from cardgate.measure.geometry import clearances, union
from cardgate.measure.glyphs import Glyphs
from cardgate.measure.pixels import Indexes, Mask, Numbers
from cardgate.model.text import letters

_GIANT = 0.075  # font size, as a share of the card's shorter side
_WASHED_OUT = 0.4  # alpha at or under which text was made faint on purpose
_WATERMARK = 0.2  # alpha at or under which nobody was meant to read it
_SOFT_ALLOWANCE = 1.5  # such text is still a ghost at this many times the failing contrast
_INVISIBLE = 1.03  # a contrast that nobody would choose
_BLEED = 8  # pixels from a side within which text is running off it
_ORDINAL = re.compile(r"(?:#|№|no\.?\s*)?(?:\d{1,2}|[ivx]{1,4})\.?", re.IGNORECASE)


@dataclass(frozen=True)
class Appearance:
    """How each glyph turned out."""

    glyphs: Glyphs
    ink: Indexes
    contrast: Numbers  # away from other text
    shown: Mask
    cropped: Mask
    copies: dict[int, set[int]]
    frame: tuple[int, int]


def find_decoration(seen: Appearance, min_contrast: float) -> Mask:
    glyphs = seen.glyphs
    runs = glyphs.runs
    decoration = np.array([run.aria_hidden for run in runs], bool)
    bleeding = seen.cropped | (clearances(seen.ink, *seen.frame).min(axis=1) < _BLEED)
    troubled = np.bincount(glyphs.run, ~seen.shown | bleeding, len(runs)) > 0
    for index in np.flatnonzero(~decoration).tolist():
        run = runs[index]
        if troubled[index] or run.floating or run.generated or run.hollow or run.alpha <= _WASHED_OUT:
            decoration[index] = _Candidate(index, seen, bleeding, min_contrast).is_decoration()
    return _without_data(glyphs, decoration[glyphs.run])


def _without_data(glyphs: Glyphs, decoration: Mask) -> Mask:
    """A field is decoration only as an echo of itself in plain view, or as a numeral that is marked or styled so."""
    meant = glyphs.where(lambda run: run.aria_hidden or (run.floating and 0.01 < run.alpha <= _WATERMARK))
    numeral = meant & glyphs.where(lambda run: _ORDINAL.fullmatch(run.text.strip()))
    for field in set(glyphs.field[decoration & glyphs.wordy & ~numeral]) - {""}:
        own = glyphs.field == field
        if (own & ~decoration).sum() < np.bincount(glyphs.run[own]).max():
            decoration &= ~own
    return decoration


class _Candidate:
    def __init__(self, index: int, seen: Appearance, bleeding: Mask, min_contrast: float) -> None:
        self.index, self.seen, self.glyphs = index, seen, seen.glyphs
        self.run, self.own = self.glyphs.runs[index], self.glyphs.of_run(index)
        self.text = self.run.text.strip()
        self.em = float(self.glyphs.em[self.own.start])
        self.giant = self.em >= _GIANT * min(seen.frame)
        self.bleeds = bool(bleeding[self.own].any())
        measured = sorted(ratio for ratio in seen.contrast[self.own].tolist() if ratio < 21)
        self.contrast = measured[len(measured) // 2] if measured else 21
        self.limit = min_contrast
        self.faint = self.contrast < self.limit

    def is_decoration(self) -> bool:
        if self.run.alpha < 0.01:
            return self._is_put_away()
        if not self.glyphs.wordy[self.own].any():
            return self._is_ornament()
        return self._is_ghost() or self._is_ticker() or self._is_echo()

    def _is_put_away(self) -> bool:
        """Fully transparent: a tooltip or the other half of a cross-fade, unless it was meant to appear."""
        stuck = self.run.animated or self.run.heading or self.run.footer
        return self._meets_other_text() or (self.run.floating and not stuck)

    def _is_ornament(self) -> bool:
        """Quote marks, separators, stars and emoji that stand alone, rather than end a word."""
        return self.faint or ((self.run.floating or self.giant) and not (self._joins(-1) or self._joins(1)))

    def _joins(self, side: int) -> bool:
        runs, other = self.glyphs.runs, self.index + side
        if not 0 <= other < len(runs) or runs[other].block != self.run.block or self.run.generated:
            return False
        return not runs[min(other, self.index)].text[-1].isspace() and runs[other].text[min(side, 0)].isalnum()

    def _is_ghost(self) -> bool:
        """Faint, and with some sign that it was meant to be. A key figure in white on white shows none."""
        run = self.run
        if (run.heading == 1 and not run.hollow and not run.generated) or (run.footer and not self.giant):
            return False
        softened = run.alpha <= _WASHED_OUT or run.hollow
        ordinal = bool(_ORDINAL.fullmatch(self.text))
        if self.contrast >= self.limit * (_SOFT_ALLOWANCE if softened else 1):
            return (
                (run.hollow or (ordinal and run.inert))
                and run.floating
                and not run.heading
                and self.giant
                and self._is_backdrop()
            )
        if self.giant and (run.floating or softened or ordinal) and self._is_backdrop():
            return True
        if self.contrast <= _INVISIBLE and not softened:
            return False
        placed = run.inert or run.generated or self._repeats() or (softened and (self.giant or self._is_backdrop()))
        large = self.giant or run.floating or self.em > 1.3 * float(np.median(self.glyphs.em))
        numbering = ordinal and large and (softened or self.text.startswith("0") or (self.giant and self._twins() > 1))
        return numbering or (run.floating and placed)

    def _is_ticker(self) -> bool:
        """A phrase that repeats off the edge of the card loses nothing there."""
        run = self.run
        if not self.bleeds or run.heading or run.footer or len(set(run.lines)) > 1:
            return False
        if not (
            run.floating or run.animated or any(not each.isalnum() and each not in " ,." for each in self._paragraph())
        ):
            return False
        _, top, _, bottom = union(self.glyphs.box[self.own])
        return bottom > 0 and top < self.seen.frame[1] and self._repeats()

    def _is_echo(self) -> bool:
        """A copy of the same words just behind them, as a shadow or a glitch."""
        others = self.seen.copies.get(self.index, ())
        return any(self._prominence(other) > self._prominence(self.index) for other in others)

    def _prominence(self, index: int) -> tuple[bool, float, bool, int]:
        run = self.glyphs.runs[index]
        shown = float(self.seen.shown[self.glyphs.of_run(index)].mean())
        return not run.aria_hidden, shown, not run.generated, index

    def _is_backdrop(self) -> bool:
        return self.bleeds or self._meets_other_text()

    def _twins(self) -> int:
        """In the same style: a row of ghost numerals, where a key figure stands alone."""
        style = (self.run.element, self.run.font_size, self.run.color)
        return sum((run.element, run.font_size, run.color) == style for run in self.glyphs.runs)

    def _meets_other_text(self) -> bool:
        left, top, right, bottom = union(self.seen.ink[self.own])
        ink = self.seen.ink[self.seen.shown & (self.glyphs.run != self.index) & self.glyphs.wordy]
        return bool(((ink[:, 0] < right) & (ink[:, 2] > left) & (ink[:, 1] < bottom) & (ink[:, 3] > top)).any())

    def _paragraph(self) -> str:
        return "".join(run.text for run in self.glyphs.runs if run.block == self.run.block)

    def _repeats(self) -> bool:
        words = letters(self._paragraph())
        twins = sum(run.text == self.run.text and run.element == self.run.element for run in self.glyphs.runs)
        period = words.find(words[: len(words) // 2], 1)
        return twins >= 3 or (period >= 2 and words[period:] == words[:-period] and not words.isdigit())
