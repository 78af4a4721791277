"""The image's largest lettering is not too faint to read."""

import numpy as np

from cardgate.checks.check import Check, Reading, counted
from cardgate.checks.margins import RULE_THICKNESS
from cardgate.images.marks import Line, Marks, find_marks, on_photograph
from cardgate.images.subject import Bare
from cardgate.measure.geometry import area, clearances, intersection
from cardgate.measure.pixels import brightness, contrast
from cardgate.model.results import Finding

_FAINTEST = 8  # ink distance
_UNREADABLE = 1.5  # contrast
_VIVID = 110  # ink distance that reads at any contrast
_TITLE_SIZES = 0.025, 0.11  # of the shorter side; larger faint words are a backdrop
_FEWEST_LETTERS = 6
_AS_LARGE = 1.35  # a line of small letters is this much lower than one with capitals


def measure(bare: Bare) -> Reading:
    height, width = bare.image.shape[:2]
    marks = find_marks(bare.image, bare.distances[-1] >= _FAINTEST, bare.limits[RULE_THICKNESS])
    smallest, largest = (share * min(height, width) for share in _TITLE_SIZES)
    lines = [line for line in marks.lines if line.sure and not line.vertical and len(line.members) >= _FEWEST_LETTERS]
    faint = [line for line in lines if smallest < line.size < largest and _is_faint(bare, line, marks)]
    readable = [line for line, own in bare.text if faint and not _is_faint(bare, line, own)]
    titles = [
        line for line in faint if _is_title(line, readable, width, height) and not on_photograph(bare.image, line.box)
    ]
    message = "Its largest text can hardly be told from its background. Change its colour, or put a panel behind it."
    return counted([Finding("", "P2", message, box=line.box) for line in titles[:1]], "faint titles")


def _is_title(line: Line, readable: list[Line], width: int, height: int) -> bool:
    """A watermark bleeds, lies behind other words, or comes with a larger title."""
    rivals = (
        other for other in readable if len(other.members) >= _FEWEST_LETTERS and other.size > _AS_LARGE * line.size
    )
    behind = any(2 * area(intersection(other.box, line.box)) > area(other.box) for other in readable)
    return not any(rivals) and not behind and clearances(np.array([line.box]), width, height).min() > line.size / 2


def _is_faint(bare: Bare, line: Line, marks: Marks) -> bool:
    left, top, right, bottom = line.box
    pixels, ink = bare.image[top:bottom, left:right], marks.ink[top:bottom, left:right]
    if ink.all() or np.percentile(bare.distances[-1][top:bottom, left:right][ink], 90) >= _VIVID:
        return False
    behind = brightness(np.median(pixels[~ink], axis=0).astype(np.uint8)[None])
    return bool(np.percentile(contrast(brightness(pixels[ink]), behind), 90) < _UNREADABLE)


def spoil(bare: Bare) -> Bare:
    return bare.spoiled(bare.image // 12 + 200)


CHECK = Check(
    id="contrast",
    title="Title too faint",
    scope="image",
    measure=measure,
    spoil=spoil,
    uncertain="Pixels alone: faint text that is small, on a photo, or in its background's very colour.",
)
