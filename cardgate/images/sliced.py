"""No line of lettering is sliced through, as by a box that is too short for it."""

import numpy as np

from cardgate.checks.check import Check, Reading, counted
from cardgate.images.marks import Line, Marks
from cardgate.images.subject import Bare
from cardgate.measure.masks import runs
from cardgate.measure.pixels import distance
from cardgate.model.results import Finding

_FEWEST_STROKES = 10
_NOISE = 0.15  # of the ink's strength, to forgive lossy files
_OVERSHOOT = 0.005  # of the last row's ink; round letters leave more than this below their baseline
_OPEN = 0.95  # strokes in the last row, to those in the rows above; bowls and feet join some in whole letters
_SQUAT = 4.2  # strokes high; whole letters are taller
_FOOT = 2.2  # strokes wide, as under an E or an L
_PLENTY, _TAPER = 18, 0.3  # with that many strokes, a last row that differs so little from the one above is enough


def measure(bare: Bare) -> Reading:
    cut = {
        line.box[3]: line
        for line, marks in bare.lines
        if not line.vertical and _ends_dead(bare, line, marks) and bare.is_drawn(line)
    }
    cure = "Make its box taller, or shorten the text."
    return counted(
        [
            Finding("", "P2", f"The line of text at y {y} is sliced through. {cure}", box=line.box)
            for y, line in cut.items()
        ],
        "lines",
    )


def _ends_dead(bare: Bare, line: Line, marks: Marks) -> bool:
    """Whole letters close at the bottom, and round ones dip below the rest. Sliced ones all stop in mid-stroke."""
    left, top, right, bottom = line.box
    clear = ~marks.ink[bottom - 1, left:right]
    flush = (marks.box[line.members, 3] == bottom).mean() >= 0.8
    if bottom - top < 6 or bottom + 2 > len(bare.image) or not flush or not clear.any():
        return False
    rows = bare.image[top : bottom + 2, left:right]
    strength = distance(rows[:-2], np.median(rows[-3][clear], axis=0).astype(np.uint8)).astype(float)
    under = distance(rows[-2], rows[-1]).astype(float)
    full = strength.max()
    above, last, below = (np.where(each > _NOISE * full, each, 0) for each in (*strength[-2:], under))
    row, starts, ends = runs(strength > full / 2)
    strokes = np.bincount(row, minlength=bottom - top)
    if strokes[-1] < max(_FEWEST_STROKES, _OPEN * np.percentile(strokes, 75)) or below.sum() > _OVERSHOOT * last.sum():
        return False
    lengths, stroke = (ends - starts)[row == row.max()], np.median(ends - starts)
    on_feet = lengths[lengths > _FOOT * stroke].sum() > lengths.sum() / 3
    abrupt = strokes[-1] >= _PLENTY and not on_feet and np.abs(above - last).sum() < _TAPER * last.sum()
    return bool(abrupt or bottom - top < _SQUAT * stroke)


def spoil(bare: Bare) -> Bare:
    image = bare.image.copy()
    image[194:210] = image[0]
    return bare.spoiled(image)


CHECK = Check(
    id="clipped",
    title="Text sliced through",
    scope="image",
    measure=measure,
    spoil=spoil,
    uncertain="Pixels alone: a cut between two lines, a short line, and a cut at the side of a box.",
)
