"""The logo can be seen against what is behind it, in all of its parts."""

from collections.abc import Iterator

import numpy as np

from cardgate.checks.check import Check, Reading
from cardgate.checks.subject import Subject
from cardgate.measure.pixels import Mask, Pixels, brightness, contrast, distance
from cardgate.model.evidence import LogoShape, Picture
from cardgate.model.results import Finding

_MOST_LOST = 0.25  # of the area of its parts
_LEAST_CONTRAST = 1.5
_OTHER_HUE = 110  # ink distance that is plain to see at any contrast
_ENOUGH = 0.03  # of a part's pixels: the letters on a plate that is the colour of the card
_AROUND = 3  # cells of background on each side of a part


def measure(subject: Subject) -> Reading | None:
    logos = [each for each in subject.survey.pictures if each.logo and "logo" not in each.allow]
    failed = {each.url for each in subject.survey.failed}
    shares = [(_lost(subject.image, each), each) for each in logos if each.url not in failed]
    if not shares:
        return None
    cure = "Give [brand] a `logo` for light backgrounds and a `logo_dark` for dark ones, or change the background."
    findings = [
        Finding(
            "",
            "P2",
            f"{lost:.0%} of the logo cannot be seen against its background. {cure}",
            "",
            each.box,
            "",
            each.element,
        )
        for lost, each in shares
        if lost > _MOST_LOST
    ]
    return Reading(round(max(lost for lost, _ in shares), 2), "at most", _MOST_LOST, "share lost", findings)


def _lost(image: Pixels, picture: Picture) -> float:
    assert picture.logo
    left, top, right, bottom = picture.box
    if "1" in picture.logo.cells:
        cells = np.frombuffer(picture.logo.cells.encode(), "S1").reshape(-1, picture.logo.columns)
    else:
        cells = np.full((min(max(bottom - top, 1), 200), min(max(right - left, 1), 200)), b"1")
    x, y = (
        np.clip(
            (start + (np.arange(-_AROUND, count + _AROUND) + 0.5) * (end - start) / count).astype(int), 0, extent - 1
        )
        for start, end, count, extent in (
            (left, right, cells.shape[1], image.shape[1]),
            (top, bottom, cells.shape[0], image.shape[0]),
        )
    )
    pixels, cells = image[y[:, None], x], np.pad(cells, _AROUND, constant_values=b"0")
    lost = whole = 0
    for rows, columns in _parts(cells == b"1", 0, 0):
        near = slice(rows.start - _AROUND, rows.stop + _AROUND), slice(columns.start - _AROUND, columns.stop + _AROUND)
        ink, paper = pixels[rows, columns][cells[rows, columns] == b"1"], pixels[near][cells[near] == b"0"]
        if len(paper):
            behind = np.median(paper, axis=0).astype(np.uint8)[None]
            seen = (contrast(brightness(ink), brightness(behind)) >= _LEAST_CONTRAST) | (
                distance(ink, behind) >= _OTHER_HUE
            )
            whole += (area := cells[rows, columns].size)
            lost += area * bool(seen.mean() < _ENOUGH)
    return lost / max(whole, 1)


def _parts(opaque: Mask, top: int, left: int) -> Iterator[tuple[slice, slice]]:
    """The boxes that clear rows and columns cut it into: a symbol, and each letter of a name."""
    rows, columns = (
        np.flatnonzero(np.diff(opaque.any(axis=axis), prepend=False, append=False)).reshape(-1, 2).tolist()
        for axis in (1, 0)
    )
    for first, last in rows:
        for start, end in columns:
            if len(rows) == len(columns) == 1:
                yield slice(top + first, top + last), slice(left + start, left + end)
            else:
                yield from _parts(opaque[first:last, start:end], top + first, left + start)


def spoil(subject: Subject) -> Subject:
    """A logo where the card is bare."""
    return subject.spoiled(pictures=[Picture("img", (10, 10, 14, 12), logo=LogoShape(4, "11011101"))])


CHECK = Check(
    id="logo",
    title="Logo cannot be seen",
    measure=measure,
    spoil=spoil,
    uncertain="A logo that is neither the one under [brand] nor marked data-logo.",
    allowable=True,
)
