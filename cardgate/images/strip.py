"""The bottom of the image was not lost and filled in with repeated rows."""

import numpy as np

from cardgate.checks.check import Check, Reading
from cardgate.images.subject import Bare
from cardgate.measure.pixels import Indexes, Pixels, distance
from cardgate.measure.visibility import HALO_DISTANCE
from cardgate.model.results import Finding

_THINNEST, _THICKEST = 0.035, 0.3  # of the height: thinner is a colour bar, thicker is part of the layout
_SAME = 3  # levels, to forgive lossy files
_EXACT = 0.2


def lost_rows(image: Pixels, letters: Indexes, step: float) -> tuple[int, str]:
    """How many rows, and "blank" or "stretched". 0 when the bottom looks whole."""
    height = len(image)
    rows = _repeats(image[::-1])
    if not _THINNEST * height <= rows <= _THICKEST * height:
        return 0, ""
    start, last = height - rows, image[-1]
    # Lossy files smear a few rows either side of the join.
    join = distance(image[max(0, start - 8)], last) >= step
    if (distance(last, last[:1]) <= _SAME).all():
        cut = (np.abs(letters[:, 3] - start) <= 1).sum() > 3 and _ends_flat(letters, start)
        # A bare page is white. A band of colour, or one that is matched at the top, is a design.
        bare_page = last.min() >= 255 - _SAME and join.mean() > 0.97 and abs(_repeats(image) - rows) > 2
        return (rows, "blank") if cut or bare_page else (0, "")
    smooth_join = (distance(image[start - 1], last) < step).mean() > 0.9
    # A slow gradient also has rows that are all but the same. A stretched picture changes, then stops dead.
    far, near = image[max(0, start - rows // 2)], image[[start - 1, start - 1 - rows // 8]]
    changing = np.median(distance(near, far[None]), axis=1).min() > 2 * _SAME  # in more than one ruled line
    varied_above = changing and distance(image[start + rows // 4], last).mean() < _EXACT
    streaks = np.diff(np.flatnonzero(np.diff(distance(last, last[:1]) >= 2 * step)))
    smeared_text = len(streaks) > 16 and np.median(streaks) < 0.02 * len(last) and len(set(streaks.tolist())) > 7
    return (rows, "stretched") if smooth_join and (varied_above or smeared_text) else (0, "")


def _repeats(image: Pixels) -> int:
    """How many rows from the first are the same as it."""
    most = int(_THICKEST * len(image)) + 2
    differs = (distance(image[:most, ::2], image[:1, ::2]) > _SAME).mean(axis=1) > 0.002
    return int(differs.argmax()) if differs.any() else most


def _ends_flat(letters: Indexes, row: int) -> bool:
    """Whole letters taper to a few descenders, or end on a baseline with room for them. Cut ones stop dead."""
    last = letters[np.abs(letters[:, 3] - row) <= 1]
    widths, heights = last[:, 2] - last[:, 0], last[:, 3] - last[:, 1]
    return bool(np.median(heights) < 0.8 * np.median(widths))


def measure(bare: Bare) -> Reading:
    height, width = bare.image.shape[:2]
    rows, kind = lost_rows(bare.image, bare.letters, bare.limits[HALO_DISTANCE])
    message = (
        f"The bottom {rows} px are a {kind} strip, where the capture ended early. Set the viewport to the card's size."
    )
    findings = [Finding("", "P2", message, box=(0, height - rows, width, height))] if rows else []
    return Reading(rows, "at most", 0, "rows lost", findings)


def spoil(bare: Bare) -> Bare:
    image = bare.image.copy()
    image[-40:] = 255
    return bare.spoiled(image)


CHECK = Check(
    id="strip",
    title="The bottom is lost",
    scope="image",
    measure=measure,
    spoil=spoil,
    uncertain="A lost strip in the card's own flat colour that cuts no text.",
)
