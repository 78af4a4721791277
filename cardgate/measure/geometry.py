"""Boxes: rounded and transformed ones, the bands that they form, and their distance from the card's sides."""

from dataclasses import dataclass

import numpy as np

from cardgate.measure.pixels import Indexes, Numbers
from cardgate.model.evidence import Shape
from cardgate.model.results import Box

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


def beyond(shape: Shape, x: Indexes | Numbers, y: Indexes | Numbers) -> Numbers:
    """How many image pixels each point lies outside the shape. Negative inside it."""
    a, b, c, d = shape.matrix
    determinant = a * d - b * c
    dx, dy = x + 0.5 - shape.centre[0], y + 0.5 - shape.centre[1]
    across, down = (d * dx - c * dy) / determinant, (a * dy - b * dx) / determinant
    top_left, top_right, bottom_right, bottom_left = shape.radii
    radius: Numbers | float = top_left
    if len(set(shape.radii)) > 1:
        right = across > 0
        radius = np.where(down > 0, np.where(right, bottom_right, bottom_left), np.where(right, top_right, top_left))
    over_x, over_y = np.abs(across) - shape.size[0] / 2 + radius, np.abs(down) - shape.size[1] / 2 + radius
    outside = np.hypot(np.maximum(over_x, 0), np.maximum(over_y, 0)) + np.minimum(np.maximum(over_x, over_y), 0)
    pixels: Numbers = (outside - radius) * abs(determinant) ** 0.5
    return pixels


def corners_beyond(shape: Shape, boxes: Indexes) -> Numbers:
    """For each box, how far its furthest corner lies outside the shape."""
    furthest: Numbers = beyond(shape, boxes[:, [0, 2, 2, 0]], boxes[:, [1, 1, 3, 3]]).max(axis=1)
    return furthest


def union(boxes: Indexes) -> Box:
    (left, top), (right, bottom) = boxes[:, :2].min(axis=0).tolist(), boxes[:, 2:].max(axis=0).tolist()
    return left, top, right, bottom


def area(box: Box) -> int:
    return max(0, box[2] - box[0]) * max(0, box[3] - box[1])


def intersection(a: Box, b: Box) -> Box:
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


def bounds_by(owner: Indexes, x: Indexes, y: Indexes, count: int) -> Indexes:
    """The bounding box of each owner's points. An owner with none gets an inside-out box."""
    far = np.iinfo(np.int32).max // 2
    bounds = np.full((4, count), far, x.dtype)
    bounds[2:] = -far
    np.minimum.at(bounds[0], owner, x)
    np.minimum.at(bounds[1], owner, y)
    np.maximum.at(bounds[2], owner, x)
    np.maximum.at(bounds[3], owner, y)
    bounds[2:] += 1
    return bounds.T
