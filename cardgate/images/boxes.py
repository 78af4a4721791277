"""No box stands where a font lacked a letter."""

import numpy as np

from cardgate.checks.check import Check, Reading, counted
from cardgate.images.marks import Marks
from cardgate.images.subject import Bare
from cardgate.measure.geometry import union
from cardgate.measure.masks import groups, runs
from cardgate.measure.pixels import Mask
from cardgate.model.results import Box, Finding

_SHAPES = 1.2, 3.2  # height over width; a tick box is square
_HEIGHTS = 12, 0.15  # pixels, and a share of the shorter side
_LEAST_ALONE = 18  # pixels; below that, a part of a Korean letter looks the same
_STRIPES = 5
_WHOLE = 0.95  # of each side


def measure(bare: Bare) -> Reading:
    marks = bare.marks[-1]
    width, height = (marks.box[:, 2:] - marks.box[:, :2]).T
    shaped = (height > _SHAPES[0] * width) & (height < _SHAPES[1] * width) & (marks.fill < 0.75)
    sized = (height >= _HEIGHTS[0]) & (height < _HEIGHTS[1] * min(bare.image.shape[:2]))
    boxes = [index for index in np.flatnonzero(shaped & sized).tolist() if _is_frame(_ink_of(marks, index))]
    found = [union(marks.box[[index]]) for index in boxes if _stands_in_text(marks, index, boxes)]
    found += [box for box in _stacks(marks) if _is_striped(bare, box)]
    message = "A box stands for a letter that no font has. Use a font that has it."
    return counted([Finding("", "P2", message, box=box) for box in found[:1]], "boxes")


def _stacks(marks: Marks) -> list[Box]:
    """Solid blocks of one width, all but touching."""
    solid = marks.box[marks.fill >= _WHOLE]
    left, top, right, bottom = solid.T
    gap = top - bottom[:, None]
    flush = (np.abs(left - left[:, None]) <= 1) & (np.abs(right - right[:, None]) <= 1)
    number = groups(len(solid), *np.nonzero(flush & (gap >= 0) & (gap <= 1 + 0.08 * (right - left))))
    return [union(solid[number == each]) for each in np.unique(number)]


def _is_striped(bare: Bare, box: Box) -> bool:
    """Inter's box is a stack of bars."""
    left, top, right, bottom = box
    if bottom - top < _HEIGHTS[0] or not 1.2 < (bottom - top) / (right - left) < 1.6:
        return False
    strength = bare.distances[-1][top:bottom, (left + right) // 2]
    _, starts, ends = runs((strength > 0.8 * strength.max())[None])
    return len(starts) == _STRIPES and int(np.ptp(ends - starts)) <= 2


def _ink_of(marks: Marks, index: int) -> Mask:
    left, top, right, bottom = marks.box[index]
    return marks.ink[top:bottom, left:right]


def _is_frame(ink: Mask) -> bool:
    """Four straight sides, with nothing inside but perhaps a cross."""
    rows, columns = ink.mean(axis=1) >= _WHOLE, ink.mean(axis=0) >= _WHOLE
    if not (rows[:2].any() and rows[-2:].any() and columns[:2].any() and columns[-2:].any()):
        return False
    inside = ink[~rows][:, ~columns]
    bars = (
        np.diff(rows[1:-1], prepend=True, append=True).sum(),
        np.diff(columns[1:-1], prepend=True, append=True).sum(),
    )
    if bars != (2, 2) or 2 * inside.shape[1] < ink.shape[1]:
        return False
    inside = inside[1:-1, 1:-1]
    crossed = inside.size and inside[len(inside) // 2, inside.shape[1] // 2] and inside.mean() < 0.55
    return bool(inside.size and (not inside.any() or crossed))


def _stands_in_text(marks: Marks, index: int, boxes: list[int]) -> bool:
    """As tall as the letters beside it, unlike a part of a Korean or Chinese one. Or one of several alike."""
    left, top, right, bottom = marks.box[index]
    box, size = marks.box, bottom - top
    level = (box[:, 1] < bottom - size / 4) & (box[:, 3] > top + size / 4)
    near = np.flatnonzero(level & (box[:, 0] < right + 1.5 * size) & (box[:, 2] > left - 1.5 * size))
    others = near[near != index]
    if not len(others):
        return False
    reach = box[near, 3].max() - box[near, 1].min()
    twins = [other for other in others.tolist() if other in boxes and abs(box[other, 3] - box[other, 1] - size) <= 1]
    lettered = size >= _LEAST_ALONE and any(np.isin(others, line.members).any() for line in marks.lines)
    tallest = (box[others, 3] - box[others, 1]).max()
    return bool((twins or lettered) and tallest < 1.25 * size and reach < 1.5 * size)


def spoil(bare: Bare) -> Bare:
    image = bare.image.copy()
    image[177:200, 350:364] = 255
    image[179:198, 352:362] = image[0, 0]
    return bare.spoiled(image)


CHECK = Check(
    id="glyphs",
    title="Missing letter",
    scope="image",
    measure=measure,
    spoil=spoil,
    uncertain="Pixels alone: a box by itself, a square one, and a font that draws nothing for a letter that it lacks.",
)
