"""A tiny flawless card, drawn in arrays, for the controls that run once a run."""

import numpy as np

from cardgate.checks.subject import Subject
from cardgate.measure.pixels import Pixels
from cardgate.model.cards import Card, Size
from cardgate.model.evidence import STENCIL_DEPTH, Run, Shape, Survey
from cardgate.model.settings import Limits

WIDTH, HEIGHT = 240, 200
_EM, _ADVANCE = 30, 20
_PAPER, _INK = 255, 0


def specimen(limits: Limits, *, last_at: tuple[int, int] = (80, 110)) -> Subject:
    """Two words of block letters, "GOOD" and "CARD". `last_at` places the second."""
    image = np.full((HEIGHT, WIDTH, 3), _PAPER, np.uint8)
    stencil = image.copy()
    runs = []
    for line, (word, (left, top)) in enumerate([("GOOD", (80, 60)), ("CARD", last_at)]):
        boxes = []
        for x in range(left, left + len(word) * _ADVANCE, _ADVANCE):
            image[top : top + _EM, x : x + 14] = _INK
            stencil[top : top + _EM, x : x + 14, line] -= STENCIL_DEPTH
            boxes += [x, top, x + _ADVANCE, top + _EM]
        runs.append(Run(list(word), boxes, [line] * len(word), "p", line, _EM, color=(_INK,) * 3, heading=1))
    card = Card("specimen", "specimen", Size(WIDTH, HEIGHT))
    return Subject.measured(card, limits, image, stencil, Survey((WIDTH, HEIGHT), runs, [0, 1]))


def last_letter_painted(subject: Subject, level: int, *, margin: int = 0) -> Pixels:
    """The image with its last letter in another grey. With a margin, a patch lies over it."""
    left, top, right, bottom = subject.visibility.ink[-1]
    image = subject.image.copy()
    image[top - margin : bottom + margin, left - margin : right + margin] = level
    return image


def box_short_of_last_letter(subject: Subject) -> Shape:
    right = int(subject.visibility.ink[-1, 0]) - 3
    return Shape("div", (right / 2, HEIGHT / 2), (right, HEIGHT))
