"""Every band of lettering keeps clear of all four sides."""

import numpy as np

from cardgate.checks.check import Check, Reading, Undecided
from cardgate.checks.margins import BAND_GAP, MARGIN
from cardgate.images.marks import on_photograph
from cardgate.images.subject import Bare
from cardgate.measure.geometry import SIDES, clearances, find_bands, union
from cardgate.model.results import Finding

_SPECK = 6  # pixels
_LETTER_SIZED = 0.12  # of the shorter side: a lone mark larger than this is a shape that bleeds


def measure(bare: Bare) -> Reading | Undecided | None:
    marks, limits = bare.marks, bare.limits
    height, width = bare.image.shape[:2]
    room = clearances(marks.box, width, height)
    close = room.min(axis=1, initial=width) < limits[MARGIN]
    photographed = np.zeros(len(close), bool)
    for index in np.flatnonzero(close).tolist():
        photographed[index] = on_photograph(bare.image, marks, index)
    letters = np.flatnonzero(marks.lettered & ~photographed)
    bands, findings = find_bands(marks.box[letters], limits[BAND_GAP]), []
    for number, band in enumerate(bands, 1):
        members = letters[band.members]
        for index, side in enumerate(SIDES):
            if len(near := members[room[members, index] < limits[MARGIN]]):
                message = (
                    f"Text in band {number} of {len(bands)} (y {band.box[1]}-{band.box[3]}) is "
                    f"{room[near, index].min()} px "
                    f"from the {side} edge; it must keep {limits[MARGIN]:g} px clear. Shorten it, or move it in."
                )
                findings.append(Finding("", "P2", message, box=union(marks.box[near])))
    extent = (marks.box[:, 2:] - marks.box[:, :2]).max(axis=1, initial=0)
    small = (extent > _SPECK) & (extent < _LETTER_SIZED * min(width, height))
    doubtful = close & (marks.lettered | (small & ~marks.plain))
    if doubtful.any() and not findings:
        side = SIDES[room[doubtful][0].argmin()]
        return Undecided(
            f"ink at the {side} edge cannot be told from a photo or drawing. Render its HTML with `cardgate render`."
        )
    return Reading(int(room[letters].min()), "at least", limits[MARGIN], "px", findings) if len(letters) else None


def spoil(bare: Bare) -> Bare:
    return bare.spoiled(bare.image[:, 110:])


CHECK = Check(
    id="margins",
    title="Too near the edge",
    scope="image",
    measure=measure,
    spoil=spoil,
    uncertain="Pixels alone: text that is wholly outside the image leaves no trace.",
)
