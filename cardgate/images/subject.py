"""An image with no evidence, and a flawless one for the controls."""

from dataclasses import dataclass

import cv2
import numpy as np

from cardgate.images.marks import Marks, find_marks
from cardgate.measure.pixels import Pixels
from cardgate.model.settings import Limits


@dataclass(frozen=True)
class Bare:
    image: Pixels
    limits: Limits
    expected: tuple[int, int] | None
    marks: Marks

    @classmethod
    def measured(cls, image: Pixels, limits: Limits, expected: tuple[int, int] | None) -> "Bare":
        return cls(image, limits, expected, find_marks(image, limits))

    def spoiled(self, image: Pixels) -> "Bare":
        return self.measured(np.ascontiguousarray(image), self.limits, self.expected)


def specimen(limits: Limits) -> Bare:
    image = np.full((400, 400, 3), (20, 40, 90), np.uint8)
    cv2.putText(image, "Good card here", (60, 200), cv2.FONT_HERSHEY_SIMPLEX, 1, (255, 255, 255), 2)
    return Bare.measured(image, limits, (400, 400))
