"""The one pixel comparison. Images are RGB or RGBA, and of one size."""

import io
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated

import numpy as np
from msgspec import Meta
from PIL import Image, ImageOps

from cardgate.measure.color import cie76, lab
from cardgate.measure.masks import patches, runs
from cardgate.measure.pixels import Mask, Pixels, decode, distance
from cardgate.model.results import Box
from cardgate.model.settings import Count, Section, Share

_STRIP = 64  # rows at a time: equal ones are skipped, and the rest stay in the cache
_JUST_NOTICEABLE = 2.3  # CIE76
_COVERAGE_NOISE = 32  # levels by which a thin stroke's darkest pixel changes as it slides across the grid
_CELL, _MOST_CELLS = 16, 80  # changes in touching cells are one region; cells grow so that a side has no more
_CHANGED_COLOR, _MASKED_COLOR = (255, 0, 64), (200, 220, 255)


class ComparisonRule(Section, frozen=True):
    """`[comparison]`."""

    tolerance: Annotated[int, Meta(ge=0, le=254)] = 0
    perceptual: bool = False
    max_pixels: Count | None = None
    max_ratio: Share | None = None
    masks: tuple[Annotated[str, Meta(pattern=r"\S")], ...] = ()

    def __post_init__(self) -> None:
        if self.max_pixels is not None and self.max_ratio is not None:
            raise ValueError("there is one budget, so set `max_pixels` or `max_ratio` but not both")


@dataclass(frozen=True)
class Difference:
    changed: Mask
    count: int
    largest: int  # of any channel, among the changed pixels


@dataclass(frozen=True)
class Region:
    box: Box
    count: int


def decode_with_alpha(data: bytes, name: str) -> Pixels:
    flat = decode(data, name)  # refuses bombs and corrupt files
    file = Image.open(io.BytesIO(data))
    return np.asarray(ImageOps.exif_transpose(file).convert("RGBA")) if file.has_transparency_data else flat


def allowed(rule: ComparisonRule, pixels: int) -> int:
    # As a float, 0.29 of 100 pixels would be 28.
    return math.floor(Fraction(str(rule.max_ratio)) * pixels) if rule.max_ratio else rule.max_pixels or 0


def compare(expected: Pixels, actual: Pixels, rule: ComparisonRule, masks: Sequence[Box] = ()) -> Difference:
    changed, largest = _masked(actual, masks), 0
    for top in range(0, len(actual), _STRIP):
        rows = slice(top, top + _STRIP)
        if np.array_equal(expected[rows], actual[rows]):
            changed[rows] = False
            continue
        alpha_gap = np.abs(_alpha(expected[rows]) - _alpha(actual[rows]))
        gap = np.maximum(distance(expected[rows, :, :3], actual[rows, :, :3]), alpha_gap)
        found = (gap > rule.tolerance) & ~changed[rows]
        if rule.perceptual and found.any():
            found &= _noticeable(expected, actual, rows, found) | (alpha_gap > rule.tolerance)
        changed[rows], largest = found, max(largest, int((gap * found).max()))
    return Difference(changed, int(np.count_nonzero(changed)), largest)


def spoiled(expected: Pixels, rule: ComparisonRule, masks: Sequence[Box]) -> Pixels:
    """The expected image with one pixel more changed than the budget allows, if that can be done."""
    image, hidden = expected.copy(), _masked(expected, masks)
    left = allowed(rule, hidden.size) + 1
    if rule.perceptual:  # it may forgive a lone pixel, but not a patch
        left = 2 * left + 3 * image.shape[1]
    for row, covered in zip(image[..., :3], hidden, strict=True):
        opposite = np.where(row < 128, 255, 0).astype(np.uint8)
        columns = np.flatnonzero((distance(row, opposite) > rule.tolerance) & ~covered)[:left]
        row[columns] = opposite[columns]
        if not (left := left - len(columns)):
            break
    return image


def bounds(changed: Mask) -> Box:
    rows = np.flatnonzero(changed.any(axis=1))
    columns = np.flatnonzero(changed[rows[0] : rows[-1] + 1].any(axis=0))
    return int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1


def regions(changed: Mask, most: int) -> list[Region]:
    """The clusters with the most changed pixels, worst first."""
    cell = max(_CELL, math.ceil(max(changed.shape) / _MOST_CELLS))
    left, top, right, bottom = bounds(changed)
    part = np.pad(changed[top:bottom, left:right], ((0, (top - bottom) % cell), (0, (left - right) % cell)))
    cells = part.reshape(len(part) // cell, cell, -1, cell)
    counts = cells.sum(axis=1, dtype=np.int32).sum(axis=2)
    row, start, end = runs(counts > 0)
    cluster = np.full(counts.shape, -1)
    cluster[counts > 0] = np.repeat(patches(row, start, end), end - start)
    totals = np.bincount(cluster[counts > 0], counts[counts > 0]).astype(int)
    found = []
    for number in np.argsort(-totals, kind="stable")[:most].tolist():
        own, count = cluster == number, int(totals[number])
        a, b, c, d = bounds((cells & own[:, None, :, None]).reshape(part.shape))
        found.append(Region((left + a, top + b, left + c, top + d), count))
    return found


def picture(expected: Pixels, actual: Pixels, rule: ComparisonRule, masks: Sequence[Box]) -> bytes:
    """A PNG of the card, faded, with its changed pixels in red. What the expected image lacks counts as changed."""
    height, width = np.minimum(expected.shape[:2], actual.shape[:2])
    # A palette image is a third of the work to compress: 32 pale greys, then the two marks.
    shades = actual[..., 1] >> 3
    shades[_masked(actual, masks)] = 32
    shades[height:], shades[:, width:] = 33, 33
    shades[:height, :width][compare(expected[:height, :width], actual[:height, :width], rule, masks).changed] = 33
    image, file = Image.fromarray(shades), io.BytesIO()
    image.putpalette([*np.repeat(np.arange(193, 256, 2), 3).tolist(), *_MASKED_COLOR, *_CHANGED_COLOR])
    image.save(file, "png", compress_level=1)
    return file.getvalue()


def _alpha(image: Pixels) -> np.typing.NDArray[np.int16]:
    return image[..., 3].astype(np.int16) if image.shape[2] == 4 else np.array(255, np.int16)


def _masked(image: Pixels, masks: Sequence[Box]) -> Mask:
    hidden = np.zeros(image.shape[:2], bool)
    for box in masks:
        left, top, right, bottom = (max(0, edge) for edge in box)
        hidden[top:bottom, left:right] = True
    return hidden


def _noticeable(expected: Pixels, actual: Pixels, rows: slice, candidates: Mask) -> Mask:
    """Anti-aliasing is a pixel on a soft edge, whose colour each image also has within one pixel of it."""
    (a, a_low, a_high), (b, b_low, b_high) = (_with_range(image, rows, candidates) for image in (expected, actual))
    nearby = np.ones(len(a), bool)
    for own, low, high in ((a, b_low, b_high), (b, a_low, a_high)):
        slack = np.minimum((high - low) // 4, _COVERAGE_NOISE)
        nearby &= ((own >= low - slack) & (own <= high + slack)).all(axis=1)
    soft = ((a > a_low) & (a < a_high) | (b > b_low) & (b < b_high)).any(axis=1)
    seen = ~(nearby & soft)
    seen[seen] = cie76(lab(a[seen]), lab(b[seen])) > _JUST_NOTICEABLE
    noticeable = np.zeros_like(candidates)
    noticeable[candidates] = seen
    return noticeable


def _with_range(image: Pixels, rows: slice, chosen: Mask) -> Iterator[np.typing.NDArray[np.int16]]:
    """The chosen pixels of a strip, then the lowest and the highest levels in the 3x3 around each."""
    around = image[np.arange(rows.start - 1, rows.start + len(chosen) + 1).clip(0, len(image) - 1), :, :3]
    around = np.pad(around, ((0, 0), (1, 1), (0, 0)), "edge")
    indexes = np.flatnonzero(chosen)
    planes = [around[1:-1, 1:-1]]
    for extreme in (np.minimum, np.maximum):
        down = extreme(extreme(around[:-2], around[1:-1]), around[2:])
        planes.append(extreme(extreme(down[:, :-2], down[:, 1:-1]), down[:, 2:]))
    return (plane.reshape(-1, 3).take(indexes, axis=0).astype(np.int16) for plane in planes)
