"""Ink in an image that came with no evidence: its separate marks, and the lines of lettering that they form."""

from dataclasses import dataclass

import numpy as np

from cardgate.measure.geometry import bounds_by, union
from cardgate.measure.masks import groups, grown, median, patches, runs
from cardgate.measure.pixels import Indexes, Mask, Numbers, Pixels, distance
from cardgate.model.results import Box

_COARSE = 4  # the background is estimated at this fraction of the size
_LARGEST_GLYPH = 0.45  # of the shorter side
_SMALLEST_AREA = 8
_BAR = 14  # times longer than thick
SAME_INK = 60
_MOST_MARKS = 1200
_GRAIN, _GRAINY = 3, 0.3  # a photograph has steps of this many levels in this share of its pixels
_LETTER_FILL = 0.17, 0.8  # of its box; an arc has less, and a chart's bar more


@dataclass(frozen=True)
class Line:
    members: Indexes  # marks
    box: Box
    size: float  # the height of its taller marks; in vertical text, their width
    vertical: bool
    sure: bool  # it is long, and stands on a baseline or is as dense as script


@dataclass(frozen=True)
class Marks:
    """Arrays have one row for each patch of ink that is neither a rule nor a bar."""

    ink: Mask  # the image's size
    box: Indexes
    fill: Numbers  # of its box
    color: Pixels
    lines: list[Line]


def ink_distances(image: Pixels, window: float) -> Pixels:
    """From a median of its surroundings, which follows gradients, bars and panels but not strokes.

    `window` is a share of the image's shorter side.
    """
    height, width = image.shape[:2]
    background = median(
        np.ascontiguousarray(image[::_COARSE, ::_COARSE]), max(3, int(window * min(height, width) / _COARSE))
    )
    # Within a few pixels of a panel's edge, either side is background.
    low, high = (
        bound.repeat(_COARSE, 1)[:, :width].repeat(_COARSE, 0)[:height]
        for bound in (~grown(~background, 1, 1), grown(background, 1, 1))
    )
    return distance(image, np.minimum(np.maximum(image, low), high))


def find_marks(image: Pixels, ink: Mask, rule: float) -> Marks:
    shorter = min(ink.shape)
    row, start, end = runs(_without_rules(ink, int(rule)))
    owner = patches(row, start, end)
    count = int(owner.max(initial=-1)) + 1
    box = bounds_by(np.tile(owner, 2), np.concatenate([start, end - 1]), np.tile(row, 2), count)
    area = np.bincount(owner, end - start, count)
    middles = image[row, (start + end) // 2]
    color = np.column_stack([np.bincount(owner, levels * (end - start), count) / area for levels in middles.T])
    sides = box[:, 2:] - box[:, :2]
    long_side, short_side = sides.max(axis=1, initial=0), sides.min(axis=1, initial=shorter)
    kept = (area >= _SMALLEST_AREA) & (short_side < _LARGEST_GLYPH * shorter) & (long_side < _BAR * short_side + 20)
    members = np.flatnonzero(kept & (short_side > rule))
    members = members[np.argsort(-area[members], kind="stable")[:_MOST_MARKS]]
    box, area, inks = box[members], area[members], color[members].astype(np.uint8)
    fill = area / sides[members].prod(axis=1)
    lines = _lines(box, area, fill, inks, np.arange(len(box)), vertical=False)
    free = np.setdiff1d(np.arange(len(box)), np.concatenate([np.empty(0, int), *(line.members for line in lines)]))
    return Marks(ink, box, fill, inks, lines + _lines(box, area, fill, inks, free, vertical=True))


def on_photograph(image: Pixels, box: Box) -> bool:
    """Drawn backgrounds are flat or change slowly. Around a photograph's own details there is grain."""
    left, top, right, bottom = box
    patch = image[max(0, top - 24) : bottom + 24, max(0, left - 24) : right + 24]
    steps = distance(patch[2:, 2:], patch[:-2, :-2])
    calm = ~grown(steps >= 25, 4, 4)
    return bool(not calm.size or calm.mean() < 0.1 or (steps[calm] >= _GRAIN).mean() > _GRAINY)


def _without_rules(ink: Mask, rule: int) -> Mask:
    """So that the letters which touch one stay separate."""
    solid, length = ink.copy(), max(3, min(ink.shape) // 4)
    for own, view in ((ink, solid), (ink.T, solid.T)):
        for row in np.flatnonzero(own.sum(axis=1, dtype=np.int32) >= length).tolist():
            _, starts, ends = runs(own[row : row + 1])
            for start, end in zip(starts[ends - starts >= length], ends[ends - starts >= length], strict=True):
                beside = own[[max(row - rule - 1, 0), min(row + rule + 1, len(own) - 1)], start:end]
                view[row, start:end] = beside.any(axis=0)
    return solid


def _lines(box: Indexes, area: Indexes, fill: Numbers, color: Pixels, among: Indexes, *, vertical: bool) -> list[Line]:
    """A line is a chain of marks of like size and colour."""
    left, top, right, bottom = (box[among][:, [1, 0, 3, 2]] if vertical else box[among]).T.astype(np.int16)
    size = bottom - top
    one, other = np.nonzero(
        (left[:, None] <= left)
        & (left - right[:, None] < np.maximum(size, 8)[:, None])
        & (top[:, None] < bottom)
        & (top < bottom[:, None])
    )
    smaller, larger = np.minimum(size[one], size[other]), np.maximum(size[one], size[other])
    level = np.minimum(bottom[one], bottom[other]) - np.maximum(top[one], top[other]) > 0.5 * smaller
    linked = level & (larger < 2.5 * smaller) & (distance(color[among[one]], color[among[other]]) < SAME_INK)
    number = groups(len(among), one[linked], other[linked])
    lines = []
    for chain in np.flatnonzero(np.bincount(number) > 2).tolist():
        own = np.flatnonzero(number == chain)
        members, tall = among[own], float(np.sort(size[own])[4 * len(own) // 5])
        length, thickness = right[own].max() - left[own].min(), bottom[own].max() - top[own].min()
        # A pattern repeats one mark. Letters vary.
        alike = (np.abs(area[members] / np.median(area[members]) - 1) < 0.04).mean()
        if alike < 0.7 and _LETTER_FILL[0] < np.median(fill[members]) < _LETTER_FILL[1]:
            on_baseline = (np.abs(bottom[own] - np.median(bottom[own])) <= max(1, 0.06 * tall)).mean()
            dense = area[members].sum() / (int(length) * int(thickness))
            sure = (
                len(own) > 3
                and length > 2 * thickness
                and tall >= 7
                and (on_baseline > 0.55 or (len(own) > 5 and dense > 0.16))
            )
            lines.append(Line(members, union(box[members]), tall, vertical, bool(sure)))
    return lines
