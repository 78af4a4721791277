"""Rows of ink that lie close together, and their distance from the card's sides."""

from dataclasses import dataclass

import numpy as np

from cardgate.measure.pixels import Indexes
from cardgate.measure.shapes import union
from cardgate.results import Box

SIDES = ("left", "top", "right", "bottom")


@dataclass(frozen=True)
class Band:
    box: Box
    members: Indexes  # rows of the boxes that it was made from


def find_bands(boxes: Indexes, gap: float) -> list[Band]:
    """Top to bottom. Ink less than `gap` apart is one band."""
    if not len(boxes):
        return []
    order = np.argsort(boxes[:, 1], kind="stable")
    lowest = np.maximum.accumulate(boxes[order, 3])
    breaks = np.flatnonzero(boxes[order[1:], 1] - lowest[:-1] >= gap) + 1
    return [Band(union(boxes[members]), np.sort(members)) for members in np.split(order, breaks)]


def clearances(boxes: Indexes, width: int, height: int) -> Indexes:
    """For each box, the pixels between it and each of `SIDES`."""
    return np.hstack([boxes[:, :2], (width, height) - boxes[:, 2:]])
