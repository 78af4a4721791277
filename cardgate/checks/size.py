"""The capture has the size that was asked for, and the page was laid out at it."""

import shlex
from dataclasses import replace

import numpy as np

from cardgate.checks.check import Check, Reading
from cardgate.checks.subject import Subject
from cardgate.measure.pixels import distance
from cardgate.model.results import Finding

_NUDGE = 2  # pixels
_BODY_MARGIN = 8
_STRIDE = 4
_VISIBLE = 12  # ink distance
_SOLID = 0.85  # of each side of a design is painted; its corners may be round
_SHORT = 0.02  # of the card's side


def wrong_size(actual: tuple[int, int], expected: tuple[int, int], cure: str) -> Reading:
    error = max(abs(actual[0] - expected[0]), abs(actual[1] - expected[1]))
    message = f"It is {actual[0]}x{actual[1]}, not {expected[0]}x{expected[1]}. {cure}"
    return Reading(error, "at most", 0, "px off", [Finding("", "P1", message)] if error else [])


def measure(subject: Subject) -> Reading:
    size = subject.card.size
    height, width = subject.image.shape[:2]
    image = wrong_size((width, height), size.pixels, "Give the card element that size, or state the size it has.")
    layout = wrong_size(subject.survey.viewport, (size.width, size.height), "Use chromium-headless-shell.")
    return (
        image
        if image.measurement
        else layout
        if layout.measurement
        else _framing(subject) or _unfilled(subject) or layout
    )


def _framing(subject: Subject) -> Reading | None:
    """A card that is shown off inside a larger page: beside the frame, or drawn for a higher scale."""
    size, runs = subject.card.size, subject.survey.runs
    width, height = size.pixels
    flowing = [run.panels for run in runs if not run.floating]
    for index in sorted({panels[0] for panels in flowing if panels}):
        shape = subject.survey.shapes[index]
        across, down = (round(side * shape.matrix[0]) for side in shape.size)
        offset = round(max(abs(shape.centre[0] - width / 2), abs(shape.centre[1] - height / 2)))
        cure = f"Select it with `--selector {shlex.quote(shape.element)}`; each match is then a slide."
        if (across, down) == (width, height) and offset > _NUDGE and not shape.matrix[1]:
            message = f"{shape.element} has the card's size, but lies {offset} px from its frame. {cure}"
            return Reading(offset, "at most", 0, "px off", [Finding("", "P1", message, element=shape.element)])
        if (width / max(across, 1), height / max(down, 1)) in ((2, 2), (3, 3)) and all(
            index in run.panels for run in runs
        ):
            return wrong_size((across, down), (width, height), cure)
    return None


def _unfilled(subject: Subject) -> Reading | None:
    """A design that starts in the corner and stops short, leaving bare page to its right or below it."""
    image, start = subject.image, _BODY_MARGIN * subject.scale + 1
    height, width = image.shape[:2]
    bare, middle = image[-1, -1], min(height, width) // 8
    if (
        middle <= start
        or distance(image[middle, start], bare) < _VISIBLE
        or distance(image[start, middle], bare) < _VISIBLE
    ):
        return None
    last_column, last_row = image[::_STRIDE, -_STRIDE * 2], image[-_STRIDE * 2, ::_STRIDE]
    if all((distance(line, bare) >= _VISIBLE).any() for line in (last_column, last_row)):
        return None
    sample = image[::_STRIDE].take(np.arange(0, width, _STRIDE), axis=1)
    painted = distance(sample, np.tile(bare, (sample.shape[1], 1))) >= _VISIBLE  # whole rows are many times faster
    across, down = (int(np.flatnonzero(painted.any(axis)).max(initial=0)) + 1 for axis in (0, 1))
    inset = start // _STRIDE + 1
    design = painted[inset:down, inset:across]
    if (
        min(design.shape) < 4
        or min(side.mean() for side in (design[0], design[-2], design[:, 0], design[:, -2])) < _SOLID
    ):
        return None
    short = [whole - side * _STRIDE > start + _SHORT * whole for whole, side in ((width, across), (height, down))]
    ink = subject.visibility.ink[subject.visibility.shown]
    if not (all(short) or (any(short) and bare.min() == 255)) or not len(ink):
        return None
    cure = "Make the design as large as the card, or state the size that it has."
    return wrong_size((across * _STRIDE, down * _STRIDE), (width, height), f"The rest is bare page. {cure}")


def spoil(subject: Subject) -> Subject:
    return replace(subject, image=subject.image[:-1])


CHECK = Check(
    id="size",
    title="Wrong size",
    measure=measure,
    spoil=spoil,
    uncertain="A small design in the middle of its card, unless it is just a half or a third of it.",
)
