"""The image has lettering on it."""

import numpy as np

from cardgate.checks.check import Check, Reading, Undecided
from cardgate.images.marks import on_photograph
from cardgate.images.subject import Bare
from cardgate.measure.pixels import distance
from cardgate.measure.visibility import HALO_DISTANCE
from cardgate.model.results import Finding

_FEWEST_LETTERS = 4
_SAMPLE = 30


def measure(bare: Bare) -> Reading | Undecided:
    marks, image = bare.marks, bare.image
    letters = np.flatnonzero(marks.lettered)
    sample = letters[:: len(letters) // _SAMPLE + 1].tolist()
    if sum(not on_photograph(image, marks, index) for index in sample) >= _FEWEST_LETTERS:
        return Reading(len(letters), "at least", 1, "letter-like marks")
    detailed = (distance(image[4::4, 4::4], image[:-4:4, :-4:4]) >= bare.limits[HALO_DISTANCE] // 2).mean() > 0.02
    if len(marks.box) or detailed:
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
