"""The image has lettering on it."""

import numpy as np

from cardgate.checks.check import Check, Reading, Undecided
from cardgate.images.subject import Bare
from cardgate.measure.pixels import distance
from cardgate.measure.visibility import HALO_DISTANCE
from cardgate.model.results import Finding

_LONG = 11  # marks


def measure(bare: Bare) -> Reading | Undecided:
    image = bare.image
    # On a photograph it takes a long line to be sure of lettering.
    if letters := sum(
        len(line.members)
        for line, _ in bare.text or [each for each in bare.lines if each[0].sure and len(each[0].members) > _LONG]
    ):
        return Reading(letters, "at least", 1, "letter-like marks")
    detailed = (
        distance(image[4::4, 4::4], image[:-4:4, :-4:4]) >= bare.limits[HALO_DISTANCE] // 2
    ).sum() > 0.02 * image.size / 48
    if detailed or any(len(marks.box) for marks in bare.marks):
        return Undecided("its ink cannot be told from a photo or drawing. Render its HTML with `cardgate render`.")
    message = "Nothing is painted but the background. Capture it after the page has drawn."
    return Reading(0, "at least", 1, "letter-like marks", [Finding("", "P1", message)])


def spoil(bare: Bare) -> Bare:
    return bare.spoiled(np.broadcast_to(bare.image[:1], bare.image.shape))


CHECK = Check(
    id="blank",
    title="Blank card",
    scope="image",
    measure=measure,
    spoil=spoil,
    uncertain="Pixels alone: text that is missing, covered or wrong leaves no trace.",
)
