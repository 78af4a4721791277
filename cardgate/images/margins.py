"""Every line of lettering keeps clear of all four sides."""

import numpy as np

from cardgate.checks.check import Check, Reading, Undecided
from cardgate.checks.margins import MARGIN
from cardgate.images.marks import SAME_INK, Line, Marks, on_photograph
from cardgate.images.subject import Bare
from cardgate.measure.geometry import SIDES, clearances, union
from cardgate.measure.pixels import distance
from cardgate.model.results import Box, Finding

_LARGEST_COPY = 0.13  # of the shorter side: taller letters may bleed on purpose


def measure(bare: Bare) -> Reading | Undecided | None:
    least, (height, width) = bare.limits[MARGIN], bare.image.shape[:2]
    if not bare.lines:
        return None
    findings, doubt, rooms = {}, "", [max(width, height)]
    certain = {id(line) for line, _ in bare.text}
    for line, marks in bare.lines:
        room = clearances(np.array([_with_cut_letter(line, marks)]), width, height)[0]
        side = SIDES[room.argmin()]
        # A ticker runs off both ends.
        meant = line.size > _LARGEST_COPY * min(width, height) or (room[line.vertical :: 2] < line.size).all()
        if id(line) in certain and not meant and not line.vertical:
            rooms.append(int(room.min()))
            if room.min() < least:
                message = (
                    f"Text at y {line.box[1]}-{line.box[3]} is {room.min()} px from the {side} edge; "
                    f"it must keep {least:g} px clear. Shorten it, or move it in."
                )
                findings[side] = Finding("", "P2", message, box=line.box)
        elif room.min() < least and (
            id(line) in certain or (len(line.members) > 3 and not on_photograph(bare.image, line.box))
        ):
            doubt = side
    if doubt and not findings:
        return Undecided(
            f"ink at the {doubt} edge may be cut text, or an ornament. Render its HTML with `cardgate render`."
        )
    return Reading(min(rooms), "at least", least, "px", list(findings.values()))


def _with_cut_letter(line: Line, marks: Marks) -> Box:
    """What the edge leaves of a letter may be too small to have joined its line."""
    left, top, right, bottom = line.box
    box = marks.box
    level = (box[:, 1] >= top - 1) & (box[:, 3] <= bottom + 1)
    beside = (box[:, 2] > left - 0.4 * line.size) & (box[:, 0] < right + 0.4 * line.size)
    alike = (distance(marks.color, marks.color[line.members[:1]]) < SAME_INK) & (box[:, 2] - box[:, 0] < line.size)
    return union(np.concatenate([box[line.members], box[level & beside & alike]]))


def spoil(bare: Bare) -> Bare:
    return bare.spoiled(bare.image[:, 90:])


CHECK = Check(
    id="margins",
    title="Too near the edge",
    scope="image",
    measure=measure,
    spoil=spoil,
    uncertain="Pixels alone: text that is wholly outside the image leaves no trace.",
)
