"""The capture has the size that was asked for, and the page was laid out at it."""

import shlex
from dataclasses import replace

from cardgate.checks.check import Check, Reading
from cardgate.checks.subject import Subject
from cardgate.model.results import Finding

_NUDGE = 2  # pixels


def wrong_size(actual: tuple[int, int], expected: tuple[int, int], cure: str) -> Reading:
    error = max(abs(actual[0] - expected[0]), abs(actual[1] - expected[1]))
    message = f"It is {actual[0]}x{actual[1]}, not {expected[0]}x{expected[1]}. {cure}"
    return Reading(error, "at most", 0, "px off", [Finding("", "P1", message)] if error else [])


def measure(subject: Subject) -> Reading:
    size = subject.card.size
    height, width = subject.image.shape[:2]
    image = wrong_size((width, height), size.pixels, "Give the card element that size, or state the size it has.")
    layout = wrong_size(subject.survey.viewport, (size.width, size.height), "Use chromium-headless-shell.")
    return image if image.measurement else layout if layout.measurement else _framing(subject) or layout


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


def spoil(subject: Subject) -> Subject:
    return replace(subject, image=subject.image[:-1])


CHECK = Check(
    id="size",
    title="Wrong size",
    measure=measure,
    spoil=spoil,
    uncertain="A card drawn smaller than its frame, unless by just a half or a third.",
)
