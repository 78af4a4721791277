"""The capture has the size that was asked for, and the page was laid out at it."""

from dataclasses import replace

from cardgate.checks.check import Check, Reading
from cardgate.checks.subject import Subject
from cardgate.results import Finding


def wrong_size(actual: tuple[int, int], expected: tuple[int, int], cure: str) -> Reading:
    error = max(abs(actual[0] - expected[0]), abs(actual[1] - expected[1]))
    message = f"It is {actual[0]}x{actual[1]}, not {expected[0]}x{expected[1]}. {cure}"
    return Reading(error, "at most", 0, "px off", [Finding("", "P1", message)] if error else [])


def measure(subject: Subject) -> Reading:
    size = subject.card.size
    height, width = subject.image.shape[:2]
    image = wrong_size((width, height), size.pixels, "Give the card element that size, or state the size it has.")
    layout = wrong_size(subject.survey.viewport, (size.width, size.height), "Use chromium-headless-shell.")
    return image if image.measurement else layout


def spoil(subject: Subject) -> Subject:
    return replace(subject, image=subject.image[:-1])


CHECK = Check("size", 1, measure, spoil, "A card that is drawn smaller than its frame.")
