"""Reads the stencil: points along the edge of every glyph, and where two lines of text share ink."""

from dataclasses import dataclass

import numpy as np

from cardgate.evidence import STENCIL_DEPTH
from cardgate.measure.glyphs import Glyphs
from cardgate.measure.pixels import Indexes, Mask, Numbers, Pixels

# Low enough for hairline type, even where another line's ink has thinned it.
_INKED = 255 - int(0.35 * STENCIL_DEPTH)
_SOLID = 255 - int(0.55 * STENCIL_DEPTH)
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
        self._owners = _owners(glyphs, self._width, self._height)
        reach = (_OVERHANG * glyphs.em).astype(np.int32)
        self._top = max(0, int((glyphs.box[:, 1] - reach).min(initial=self._height))) & ~1
        self._bottom = max(self._top, int((glyphs.box[:, 3] + reach).max(initial=0)))

    def coverage(self, at: Indexes, channel: Indexes) -> Numbers:
        depth = 255 - self._pixels.reshape(-1).take(at * 3 + channel, mode="clip")
        return np.minimum(depth, STENCIL_DEPTH) * np.float32(1 / STENCIL_DEPTH)

    def outline(self) -> Outline:
        """Where every second row and column enters or leaves ink. That is a few percent of the pixels."""
        width, row = self._width, self._width * 3
        inked = (self._pixels[self._top : self._bottom] < _INKED).reshape(-1, row)
        rows = np.ascontiguousarray(inked[::2]).reshape(-1)
        flat = inked.reshape(-1)
        across = np.flatnonzero(rows[3:] != rows[:-3])
        across = across[across % row < row - 3]
        across += across // row * row
        down = np.flatnonzero(flat[row:] != flat[:-row])
        down = down[down % row // 3 & 1 == 0]

        before = np.concatenate([across, down]).astype(np.int32)
        stride = np.repeat(np.array([1, width], np.int32), [len(across), len(down)])
        leaving = flat.take(before)
        pixel, channel = np.divmod(before, 3)
        at = pixel + stride * ~leaving + self._top * width
        y, x = np.divmod(at, width)
        glyph = self._owner(channel, x, y)
        owned = np.flatnonzero(glyph >= 0)
        step = np.where(leaving, stride, -stride)
        return Outline(*(each.take(owned) for each in (glyph, x, y, at, step, channel)))

    def collisions(self, among: Mask) -> list[Collision]:
        """Glyphs of different lines whose ink shares pixels."""
        glyphs, found = self._glyphs, []
        used = np.unique(glyphs.channel[among]).tolist()
        if len(used) < 2:
            return []
        boxes = glyphs.box[among & (glyphs.channel > used[0])]
        top, bottom = max(0, int(boxes[:, 1].min())), max(0, int(boxes[:, 3].max()))
        solid = (self._pixels[top:bottom] < _SOLID).reshape(-1)
        for low, high in [(a, b) for a in used for b in used if a < b]:
            both = np.flatnonzero(solid[: low - high or None] & solid[high - low :])
            y, x = np.divmod(both[both % 3 == low] // 3, self._width)
            first, second = self._owner(low, x, y + top), self._owner(high, x, y + top)
            real = (first >= 0) & (second >= 0) & among[first] & among[second]
            pairs, counts = np.unique(first[real] * glyphs.count + second[real], return_counts=True)
            for pair, pixels in zip(pairs.tolist(), counts.tolist(), strict=True):
                a, b = sorted(divmod(pair, glyphs.count))
                found.append(Collision(a, b, round(pixels / float(min(glyphs.em[a], glyphs.em[b])) ** 2, 4)))
        return found

    def _owner(self, channel: Indexes | int, x: Indexes, y: Indexes) -> Indexes:
        _, rows, columns = self._owners.shape
        owner: Indexes = self._owners.reshape(-1).take((channel * rows + (y >> 1)) * columns + (x >> 1))
        return owner.astype(np.intp) - 1


def _owners(glyphs: Glyphs, width: int, height: int) -> Indexes:
    """For each channel, at half size, 1 + the glyph that a pixel belongs to. Smaller text wins, and so do exact boxes."""
    owners = np.zeros((3, (height + 1) // 2, (width + 1) // 2), np.uint16 if glyphs.count < 65535 else np.uint32)
    order = np.argsort(-glyphs.em, kind="stable")
    reach = (_OVERHANG * glyphs.em).astype(np.int32)[:, None] * (-1, -1, 1, 1)
    planes = [owners[channel] for channel in glyphs.channel[order].tolist()]
    numbers = (order + 1).tolist()
    for boxes in (glyphs.box + reach, glyphs.box):
        halves = np.maximum((boxes[order] + 1) >> 1, 0).tolist()
        for plane, number, (left, top, right, bottom) in zip(planes, numbers, halves, strict=True):
            plane[top:bottom, left:right] = number
    return owners
