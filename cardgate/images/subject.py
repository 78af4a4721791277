"""An image with no evidence, and a flawless one for the controls."""

import functools
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from cardgate.checks.margins import RULE_THICKNESS
from cardgate.images.marks import Line, Marks, find_marks, ink_distances, on_photograph
from cardgate.measure.pixels import Indexes, Pixels, distance
from cardgate.measure.visibility import INK_DISTANCE
from cardgate.model.settings import Limits

_WINDOWS = (0.035, 0.2)  # one follows pills and badges, the other sees past the stems of a headline
_SIZES = (0, 0.05), (0.025, 1)  # of the letters that each window sees truly
_FLAT, _MOSTLY = 3, 0.3  # levels across two pixels, in that share of a line's box


@dataclass(frozen=True)
class Bare:
    image: Pixels
    limits: Limits
    expected: tuple[int, int] | None = None
    bytes: int = 0
    most_bytes: int | None = None

    def spoiled(self, image: Pixels) -> "Bare":
        return replace(self, image=np.ascontiguousarray(image))

    @functools.cached_property
    def distances(self) -> list[Pixels]:
        return [ink_distances(self.image, window) for window in _WINDOWS]

    @functools.cached_property
    def marks(self) -> list[Marks]:
        """As each window sees them."""
        far, rule = self.limits[INK_DISTANCE], self.limits[RULE_THICKNESS]
        return [find_marks(self.image, each >= far, rule) for each in self.distances]

    @functools.cached_property
    def lines(self) -> list[tuple[Line, Marks]]:
        shorter = min(self.image.shape[:2])
        return [
            (line, marks)
            for marks, (least, most) in zip(self.marks, _SIZES, strict=True)
            for line in marks.lines
            if least < line.size / shorter < most
        ]

    @functools.cached_property
    def text(self) -> list[tuple[Line, Marks]]:
        """The lines that are certainly lettering, and not a photograph's details."""
        return [(line, marks) for line, marks in self.lines if line.sure and self.is_drawn(line)]

    def is_drawn(self, line: Line) -> bool:
        """Between drawn letters the background is flat, or changes slowly."""
        left, top, right, bottom = line.box
        patch = self.image[top:bottom, left:right]
        steps = distance(patch[:, 2:], patch[:, :-2])
        return bool(steps.size and (steps < _FLAT).mean() > _MOSTLY) and not on_photograph(self.image, line.box)

    @property
    def letters(self) -> Indexes:
        """The box of each mark in a line."""
        return np.concatenate(
            [np.empty((0, 4), int), *(self.marks[0].box[line.members] for line in self.marks[0].lines)]
        )


def specimen(limits: Limits) -> Bare:
    """Its line of words has its baseline at y 200, and ends before x 350."""
    image = Image.new("RGB", (400, 400), (20, 40, 90))
    ImageDraw.Draw(image).text((40, 200), "Good card made here", "white", ImageFont.load_default(31), "ls")
    return Bare(np.asarray(image), limits, (400, 400), 1000, 1000)
