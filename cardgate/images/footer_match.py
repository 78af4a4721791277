"""An image's footer is the one that most of its siblings have."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cardgate.checks.check import Check, Reading
from cardgate.checks.margins import BAND_GAP
from cardgate.images.subject import Bare
from cardgate.measure.geometry import find_bands
from cardgate.measure.masks import grown
from cardgate.measure.pixels import Mask, Pixels
from cardgate.model.results import Finding

_FOOT = 0.2  # of the height
_TONE_STEP = 8  # levels
_MOST_COMPARED = 15
_SPECK = 5  # pixels; one changed digit is more


@dataclass(frozen=True)
class Foot:
    """The bottom of an image, as little as can be kept of it."""

    top: int
    bits: Pixels
    rows: tuple[int, int] | None  # of its last band of lettering
    tone: tuple[int, ...]  # its background, coarsely; footers are compared only on the same one

    @classmethod
    def of(cls, bare: Bare) -> "Foot":
        top = int(len(bare.image) * (1 - _FOOT))
        boxes = bare.letters[bare.letters[:, 1] > top]
        last = [(band.box[1] - top, band.box[3] - top) for band in find_bands(boxes, bare.limits[BAND_GAP])][-1:]
        strip = bare.image[top + last[0][0] : top + last[0][1]] if last else bare.image[top:]
        tone = tuple((np.median(strip[::2, ::4], axis=(0, 1)) // _TONE_STEP).astype(int).tolist())
        return cls(top, np.packbits(bare.marks[0].ink[top:], axis=1), last[0] if last else None, tone)

    def ink(self, rows: tuple[int, int]) -> Mask:
        return np.unpackbits(self.bits[rows[0] : rows[1]], axis=1).view(bool)


@dataclass(frozen=True)
class Usual:
    """The footer that more than half of the siblings share, and the columns where they all agree to differ."""

    rows: tuple[int, int]
    ink: Mask
    steady: Mask


@dataclass(frozen=True)
class Compared:
    foot: Foot
    usual: Usual


def usual_footer(feet: Sequence[Foot]) -> Usual | None:
    """`feet` are of one size and tone, from one folder. It takes three for one to be the odd one out."""
    found = [foot.rows for foot in feet if foot.rows]
    if len(feet) < 3 or not found:
        return None
    rows = Counter(found).most_common(1)[0][0]
    sample = feet[:: len(feet) // _MOST_COMPARED + 1]
    inks = [foot.ink(rows) for foot in sample]
    ink = 2 * np.sum(inks, axis=0) > len(inks)
    # A slide number differs in most images, near the same place.
    changes = [grown(_difference(each, ink).max(axis=0)[None], 0, rows[1] - rows[0])[0] for each in inks]
    steady = 2 * np.sum(changes, axis=0) <= len(inks)
    if (ink & steady).sum() < 0.5 * np.median([each.sum() for each in inks]) or not ink.any():
        return None
    return Usual(rows, ink, steady)


def measure(compared: Compared) -> Reading | None:
    foot, usual = compared.foot, compared.usual
    ink = foot.ink(usual.rows)
    changed = _difference(ink, usual.ink) & usual.steady
    count, whole = int(changed.sum()), int((usual.ink & usual.steady).sum())
    missing = 10 * (ink & usual.steady).sum() < whole
    if 2 * (ink & usual.ink & usual.steady).sum() < whole and not missing:
        return None  # another design altogether
    findings = []
    if count > _SPECK:
        columns = np.flatnonzero(changed.any(axis=0))
        box = (int(columns[0]), foot.top + usual.rows[0], int(columns[-1]) + 1, foot.top + usual.rows[1])
        fault = "It lacks the footer that its siblings have" if missing else "Its footer differs from its siblings'"
        findings.append(
            Finding("", "P2", f"{fault} (x {box[0]}-{box[2]}, {count} px). Make it from the same data.", box=box)
        )
    return Reading(count, "at most", _SPECK, "px changed", findings)


def _difference(a: Mask, b: Mask) -> Mask:
    """Ink of either that is more than a pixel from the other's, which forgives anti-aliasing and compression."""
    difference: Mask = (a & ~grown(b, 1, 1)) | (b & ~grown(a, 1, 1))
    return difference


def spoil(compared: Compared) -> Compared:
    """A third of the footer's ink is wiped."""
    usual, bits = compared.usual, compared.foot.bits.copy()
    columns = np.nonzero((usual.ink & usual.steady).T)[0]
    bits[:, : columns[len(columns) // 3] // 8] = 0
    return replace(compared, foot=replace(compared.foot, bits=bits))


CHECK = Check(
    id="footer-match",
    title="Footers differ",
    scope="image",
    measure=measure,
    spoil=spoil,
    uncertain="Footers of fewer than three images, or that all differ.",
    on_every_card=True,
)
