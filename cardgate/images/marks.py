"""Ink in an image that came with no evidence: which marks are letters, which are shapes, and which cannot be told."""

from dataclasses import dataclass

import cv2
import numpy as np

from cardgate.checks.margins import RULE_THICKNESS
from cardgate.measure.pixels import Indexes, Mask, Numbers, Pixels, distance
from cardgate.measure.visibility import INK_DISTANCE
from cardgate.model.settings import Limits

_COARSE = 4  # the background is estimated at this fraction of the size
_WINDOWS = (0.035, 0.12)  # of the shorter side: one follows pills and badges, the other sees past headline stems
_LARGEST_GLYPH = 0.45  # of the shorter side
_SMALLEST_AREA = 8
_BAR = 14  # times longer than thick
_SOLID = 0.88  # of its box
_SAME_INK = 60
_MOST_MARKS = 4000
_GRAIN, _GRAINY = 3, 0.3  # a photograph has steps of this many levels in this share of its pixels


@dataclass(frozen=True)
class Marks:
    """One row for each patch of ink that is neither a rule nor a bar."""

    ink: Mask  # the image's size
    box: Indexes
    lettered: Mask  # it stands in a row of varied marks of its own size and colour
    plain: Mask  # a filled block, dot or corner
    color: Numbers


def find_marks(image: Pixels, limits: Limits) -> Marks:
    fine, broad = (_ink(image, window, int(limits[INK_DISTANCE])) for window in _WINDOWS)
    parts = [_marks(image, ink, limits[RULE_THICKNESS]) for ink in (fine, broad)]
    box, lettered, plain, color = (np.concatenate(column) for column in zip(*parts, strict=True))
    return Marks(fine, box, lettered, plain, color)


def on_photograph(image: Pixels, marks: Marks, index: int) -> bool:
    """Drawn backgrounds are flat or change slowly. Around a photograph's own details there is grain."""
    left, top, right, bottom = marks.box[index].tolist()
    patch = image[max(0, top - 24) : bottom + 24, max(0, left - 24) : right + 24]
    steps = distance(patch[2:, 2:], patch[:-2, :-2])
    calm = cv2.dilate((steps >= 25).astype(np.uint8), np.ones((9, 9), np.uint8)) == 0
    return bool(calm.mean() < 0.1 or (steps[calm] >= _GRAIN).mean() > _GRAINY)


def _ink(image: Pixels, window: float, far: int) -> Mask:
    """A median follows gradients, and the edges of bars and panels, but not strokes."""
    height, width = image.shape[:2]
    small = (
        np.ascontiguousarray(image[_COARSE // 2 :: _COARSE, _COARSE // 2 :: _COARSE])
        if min(height, width) > 8
        else image
    )
    background = cv2.medianBlur(small, min(255, max(3, int(window * min(height, width) / _COARSE) | 1)))
    near = np.ones((3, 3), np.uint8)
    low, high = (
        cv2.resize(bound(background, near), (width, height), interpolation=cv2.INTER_NEAREST)
        for bound in (cv2.erode, cv2.dilate)
    )
    outside = cv2.max(cv2.subtract(low, image), cv2.subtract(image, high))
    ink: Mask = cv2.inRange(outside, (0, 0, 0), (far - 1,) * 3) == 0
    return ink


def _marks(image: Pixels, ink: Mask, rule: float) -> tuple[Indexes, Mask, Mask, Numbers]:
    shorter = min(ink.shape)
    solid = ink.astype(np.uint8)
    # Rules are taken out first, so that letters which touch one stay separate.
    length, thick = max(3, shorter // 4), int(2 * rule) + 1
    for long, across in (((1, length), (thick, 1)), ((length, 1), (1, thick))):
        lines = cv2.morphologyEx(solid, cv2.MORPH_OPEN, np.ones(long, np.uint8))
        if lines.any():
            solid[lines > cv2.morphologyEx(solid, cv2.MORPH_OPEN, np.ones(across, np.uint8))] = 0
    count, labels, stats, _ = cv2.connectedComponentsWithStats(solid, connectivity=8)
    left, top, width, height, area = stats.T
    long_side, short_side = np.maximum(width, height), np.minimum(width, height)
    kept = (area >= _SMALLEST_AREA) & (short_side < _LARGEST_GLYPH * shorter) & (long_side < _BAR * short_side + 20)
    kept &= (short_side > rule) & (np.arange(count) > 0)
    members = np.flatnonzero(kept)[np.argsort(-area[kept], kind="stable")[:_MOST_MARKS]]

    at = np.flatnonzero(solid.view(bool))
    owner, colors = np.asarray(labels, np.intp).reshape(-1)[at], image.reshape(-1, 3)[at]
    color = (
        np.column_stack([np.bincount(owner, colors[:, channel], count) for channel in range(3)])
        / np.maximum(area, 1)[:, None]
    )
    box = np.column_stack([left, top, left + width, top + height])[members]
    fill = (area / np.maximum(width * height, 1))[members]
    return box, _lettered(box, area[members], fill, color[members]), fill > _SOLID, color[members]


def _lettered(box: Indexes, area: Indexes, fill: Numbers, color: Numbers) -> Mask:
    lettered = np.zeros(len(box), bool)
    for along, across in ((0, 1), (1, 0)):  # rows, then vertical text
        size = box[:, across + 2] - box[:, across]
        for index in np.flatnonzero(~lettered).tolist():
            own = box[index]
            level = np.minimum(box[:, across + 2], own[across + 2]) - np.maximum(box[:, across], own[across])
            row = np.flatnonzero(
                (level > 0.5 * np.minimum(size, size[index])) & (size < 2.5 * size[index]) & (size > 0.4 * size[index])
            )
            gap = np.maximum(box[row, along] - own[along + 2], own[along] - box[row, along + 2])
            alike = np.abs(color[row] - color[index]).max(axis=1) < _SAME_INK
            near = row[alike & (gap < 3 * max(size[index], 10))]
            touching = (alike & (gap < 0.6 * max(size[index], 10))).sum() > 1
            # A pattern repeats one mark, and a chart's bars are solid. Letters are neither.
            if (
                touching
                and len(near) > 2
                and area[near].std() > 0.08 * area[near].mean()
                and np.median(fill[near]) < 0.8
            ):
                lettered[index] = True
    letters, inks = box[lettered], color[lettered]
    heights = letters[:, 3] - letters[:, 1]
    for index in np.flatnonzero(~lettered).tolist():  # a hyphen or a stop belongs to the letter beside it
        left, top, right, bottom = box[index]
        beside = np.maximum(letters[:, 0] - right, left - letters[:, 2]) < 0.5 * heights
        within = (top >= letters[:, 1] - 1) & (bottom <= letters[:, 3] + 1) & (right - left < 1.5 * heights)
        lettered[index] = (beside & within & (np.abs(inks - color[index]).max(axis=1) < _SAME_INK)).any()
    return lettered
