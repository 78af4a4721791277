"""Reads the stencil: points along the edge of every glyph, and where two lines of text share ink."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from cardgate.measure.geometry import find_bands
from cardgate.measure.glyphs import Glyphs
from cardgate.measure.pixels import Indexes, Mask, Numbers, Pixels
from cardgate.model.evidence import STENCIL_DEPTH

# Low enough for hairline type, even where another line's ink has thinned it.
_INKED = 255 - int(0.35 * STENCIL_DEPTH)
_SOLID = 255 - int(0.55 * STENCIL_DEPTH)
_NEAR_ROWS = 8
_COMMA = 0.25  # of an em square: in a number, so small a mark cannot spare as much ink as a letter
_HALF_A_LETTER = 0.45  # em
_OVERHANG = 0.4  # em: how far accents and italics may reach out of a glyph's box


@dataclass(frozen=True)
class Outline:
    """One row for each point. `at` and `step` index the image's pixels laid end to end."""

    glyph: Indexes
    x: Indexes
    y: Indexes
    at: Indexes  # the last inked pixel
    step: Indexes  # from there, outwards
    channel: Indexes


@dataclass(frozen=True)
class Collision:
    first: int
    second: int
    share: float  # of the smaller glyph's em square


class Stencil:
    def __init__(self, pixels: Pixels, glyphs: Glyphs) -> None:
        self._pixels, self._glyphs = pixels, glyphs
        self._height, self._width = pixels.shape[:2]
        reach = (_OVERHANG * glyphs.em).astype(np.int32)[:, None] * (-1, -1, 1, 1)
        self._owners = _owners(glyphs, reach, self._width, self._height)
        self._reach = glyphs.box + reach

    def coverage(self, at: Indexes, channel: Indexes) -> Numbers:
        depth = 255 - self._pixels.reshape(-1).take(at * 3 + channel, mode="clip")
        return np.minimum(depth, STENCIL_DEPTH) * np.float32(1 / STENCIL_DEPTH)

    def outline(self) -> Outline:
        """Where every second row and column enters or leaves ink. That is a few percent of the pixels."""
        width, row = self._width, self._width * 3
        nothing = np.empty(0, np.intp)
        across, down = [nothing], [nothing]
        for top, bottom in self._rows_of(self._reach):
            inked = self._pixels[top:bottom].reshape(-1, row) < _INKED
            rows, flat = np.ascontiguousarray(inked[::2]).reshape(-1), inked.reshape(-1)
            changes = (rows[3:] != rows[:-3]).nonzero()[0]
            across.append(changes + (changes // row + top) * row)
            down.append((flat[row:] != flat[:-row]).nonzero()[0] + top * row)
        sideways, upright = (np.concatenate(each).astype(np.int32) for each in (across, down))
        sideways = sideways[sideways % row < row - 3]
        upright = upright[upright % row // 3 & 1 == 0]

        before = np.concatenate([sideways, upright])
        stride = np.repeat(np.array([1, width], np.int32), [len(sideways), len(upright)])
        leaving = self._pixels.reshape(-1).take(before) < _INKED
        pixel, channel = np.divmod(before, 3)
        at = pixel + stride * ~leaving
        y, x = np.divmod(at, width)
        glyph = self._owner(channel, x, y)
        owned = np.flatnonzero(glyph >= 0)
        step = np.where(leaving, stride, -stride)
        return Outline(*(each.take(owned) for each in (glyph, x, y, at, step, channel)))

    def on_emoji(self, outline: Outline) -> Mask:
        """A colour emoji inks every channel, so its edges can be taken for those of a letter above or below it."""
        glyphs, on = self._glyphs, np.zeros(len(outline.at), bool)
        for index in np.flatnonzero(glyphs.emoji) if glyphs.channel.any() else ():
            left, top, right, bottom = glyphs.box[index]
            inside = (outline.x >= left) & (outline.x < right) & (outline.y >= top) & (outline.y < bottom)
            points = np.flatnonzero(inside & (outline.channel != glyphs.channel[index]))
            letter = outline.glyph[points]
            off_centre = np.abs(outline.y[points] - glyphs.box[letter][:, 1::2].mean(axis=1))
            points = points[off_centre > _HALF_A_LETTER * glyphs.em[letter]]  # or it really lies on the letter
            on[points] |= (self._pixels.reshape(-1, 3)[outline.at[points]] < 252).sum(axis=1) > 1
        return on

    def crowded(self, outline: Outline) -> Mask:
        """The points where another line has ink too."""
        pixels = self._pixels.reshape(-1, 3)
        near = np.minimum(pixels.take(outline.at, 0), pixels.take(outline.at + 2 * outline.step, 0, mode="clip"))
        inked = near < _INKED
        inked[np.arange(len(inked)), outline.channel] = False
        crowded: Mask = inked[:, 0] | inked[:, 1] | inked[:, 2]
        return crowded

    def collisions(self, among: Mask) -> list[Collision]:
        """Glyphs of different lines whose ink shares pixels."""
        glyphs, found = self._glyphs, []
        used = np.unique(glyphs.channel[among]).tolist()
        if len(used) < 2:
            return []
        spans = self._rows_of(glyphs.box[among & (glyphs.channel > used[0])])
        solids = [(top * self._width * 3, (self._pixels[top:bottom] < _SOLID).reshape(-1)) for top, bottom in spans]
        for low, high in combinations(used, 2) if solids else ():
            both = np.concatenate([(ink[: low - high] & ink[high - low :]).nonzero()[0] + at for at, ink in solids])
            if not len(both):
                continue
            y, x = np.divmod(both[both % 3 == low] // 3, self._width)
            first, second = self._owner(low, x, y), self._owner(high, x, y)
            real = (first >= 0) & (second >= 0) & among[first] & among[second]
            pairs, counts = np.unique(first[real] * glyphs.count + second[real], return_counts=True)
            for pair, pixels in zip(pairs.tolist(), counts.tolist(), strict=True):
                a, b = sorted(divmod(pair, glyphs.count))
                square = float(min(glyphs.em[a], glyphs.em[b])) ** 2 * (_COMMA if glyphs.in_number[[a, b]].any() else 1)
                found.append(Collision(a, b, round(pixels / square, 4)))
        return found

    def _rows_of(self, boxes: Indexes) -> list[tuple[int, int]]:
        """The spans of rows that hold these boxes. Each starts on an even row."""
        spans = [(max(0, band.box[1]) & ~1, min(self._height, band.box[3])) for band in find_bands(boxes, _NEAR_ROWS)]
        return [(top, bottom) for top, bottom in spans if top < bottom]

    def _owner(self, channel: Indexes | int, x: Indexes, y: Indexes) -> Indexes:
        _, rows, columns = self._owners.shape
        owner: Indexes = self._owners.reshape(-1).take((channel * rows + (y >> 1)) * columns + (x >> 1))
        return owner.astype(np.intp) - 1


def _owners(glyphs: Glyphs, reach: Indexes, width: int, height: int) -> Indexes:
    """By channel, at half size: 1 + the glyph that a pixel belongs to. Smaller text and exact boxes win."""
    owners = np.zeros((3, (height + 1) // 2, (width + 1) // 2), np.uint16 if glyphs.count < 65535 else np.uint32)
    order = np.argsort(-glyphs.em, kind="stable")
    planes = [owners[channel] for channel in glyphs.channel[order].tolist()]
    numbers = (order + 1).tolist()
    for boxes in (glyphs.box + reach, glyphs.box):
        halves = np.maximum((boxes[order] + 1) >> 1, 0).tolist()
        for plane, number, (left, top, right, bottom) in zip(planes, numbers, halves, strict=True):
            plane[top:bottom, left:right] = number
    return owners
