"""The contrast that each glyph needs, by the part that it plays."""

import re

import numpy as np

from cardgate.measure.color import lab
from cardgate.measure.edges import Edges
from cardgate.measure.glyphs import Glyphs
from cardgate.measure.pixels import Indexes, Mask, Numbers

_STRAY = 1.75  # to 1: a few letters, on a bright patch of a photo, among many that are clear
_FEW = 0.1
_EASED = 1.55  # labels, and any text that its hue sets off
_FADED = 1.3  # labels that were made see-through
_COUNTER = 1.15  # "2 / 6", which nobody needs

_LABEL_SIZE = 0.62  # of the largest text on the card
_LONGEST_LABEL = 48  # glyphs
_SEE_THROUGH = 0.5
_VIVID = 40  # CIELAB, lightness aside, between ink and background
_COUNTS = re.compile(r"(?:\d\d? ?)?/ ?\d\d? ?")


def needed_contrast(glyphs: Glyphs, owner: Indexes, edges: Edges, weak: Mask, main: float) -> Numbers:
    """`main` is what main copy needs, and `weak` the glyphs that have less."""
    stray = (np.bincount(glyphs.run, weak) < _FEW * np.bincount(glyphs.run))[glyphs.run]
    label = _is_label(glyphs, ~weak)
    faded = label & glyphs.where(lambda run: run.alpha <= _SEE_THROUGH)
    counter = label & glyphs.where(lambda run: _COUNTS.fullmatch(run.text))
    eased = label | _is_vivid(glyphs, owner, edges, weak)
    return np.select([counter & faded, faded, eased, stray], [_COUNTER, _FADED, _EASED, _STRAY], main).clip(max=main)


def _is_label(glyphs: Glyphs, legible: Mask) -> Mask:
    """Counters, handles and marks: a short line, well under the size of the main copy."""
    block = glyphs.numbers(lambda run: run.block).astype(int) + 1
    small = glyphs.em <= _LABEL_SIZE * glyphs.em[legible & glyphs.wordy].max(initial=0)
    trim = glyphs.where(lambda run: run.footer or run.slide_number or not any(map(str.isalnum, run.text)))
    minor = (small & (np.bincount(block)[block] <= _LONGEST_LABEL)) | trim
    label: Mask = minor & ~glyphs.where(lambda run: run.heading in (1, 2))
    return label


def _is_vivid(glyphs: Glyphs, owner: Indexes, edges: Edges, among: Mask) -> Mask:
    points = np.flatnonzero(among.take(owner) & edges.usable)
    apart = np.linalg.norm((lab(edges.ink[points]) - lab(edges.background[points]))[:, 1:], axis=1)
    return np.bincount(owner[points], np.where(apart >= _VIVID, 1, -1), glyphs.count) > 0
