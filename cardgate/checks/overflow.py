"""The page does not push a picture off the card."""

from cardgate.checks.check import Check, Reading, counted
from cardgate.checks.specimen import HEIGHT
from cardgate.checks.subject import Subject
from cardgate.measure.geometry import area, intersection
from cardgate.model.evidence import Picture
from cardgate.model.results import Finding

_SMALL = 0.1  # of the card's area: a logo, an avatar or a QR code, which must be whole
_ICON = 16
_SMALL_LOSS, _LARGE_LOSS = 0.1, 0.6


def measure(subject: Subject) -> Reading:
    height, width = subject.image.shape[:2]
    findings = []
    for picture in subject.survey.pictures:
        whole = area(picture.box)
        if picture.background or picture.floating or "overflow" in picture.allow:
            continue
        left, top, right, bottom = picture.box
        squashed = picture.url and not whole and max(right - left, bottom - top) > _ICON
        if whole < _ICON and not squashed:
            continue
        lost = 1 - area(intersection(picture.box, (0, 0, width, height))) / max(whole, 1)
        if lost > (_SMALL_LOSS if whole < _SMALL * width * height else _LARGE_LOSS):
            message = f"The page overflows, and {lost:.0%} of {picture.element} is lost. Make room for it."
            findings.append(Finding("", "P2", message, picture.url, picture.box, "", picture.element))
    return counted(findings, "pictures lost")


def spoil(subject: Subject) -> Subject:
    return subject.spoiled(pictures=[Picture("img", (10, HEIGHT, 50, HEIGHT + 40))])


CHECK = Check(
    id="overflow",
    title="Picture off the card",
    measure=measure,
    spoil=spoil,
    uncertain="Backgrounds, and pictures that are positioned by hand.",
    allowable=True,
)
