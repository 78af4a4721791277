"""No photo is squeezed out of shape, or blown up to a blur."""

from cardgate.checks.check import Check, Reading, counted
from cardgate.checks.subject import Subject
from cardgate.measure.geometry import intersection
from cardgate.measure.pixels import distance
from cardgate.measure.visibility import HALO_DISTANCE
from cardgate.model.evidence import Picture
from cardgate.model.results import Finding, Priority

# Each is advice from the first figure, and a fault from the second.
_SQUEEZE = 1.08, 1.25  # one side's stretch over the other's
_BLOW_UP = 2.5, 5  # CSS pixels to one of the picture's
_DETAILED = 0.02  # of neighbouring pixels differ; a picture with less is a wash of colour, which stretches well
_SMALLEST = 24  # px


def measure(subject: Subject) -> Reading:
    findings = []
    for picture in subject.survey.pictures:
        if not picture.stretch or not min(picture.stretch) or "picture" in picture.allow:
            continue
        least, most = sorted(side / subject.scale for side in picture.stretch)
        faults = (
            (
                most / least,
                _SQUEEZE,
                f"is out of shape, {most / least - 1:.0%} longer one way. Give it object-fit: cover.",
            ),
            (least, _BLOW_UP, f"is blown up {least:.1f} times, to a blur. Use a larger picture."),
        )
        for amount, (mild, severe), fault in faults:
            if amount >= mild and _has_detail(picture, subject):
                message = f"The picture {picture.url} {fault}"
                priority: Priority = "P2" if amount >= severe else "P3"
                findings.append(Finding("", priority, message, picture.url, picture.box, "", picture.element))
    return counted(findings, "pictures spoiled")


def _has_detail(picture: Picture, subject: Subject) -> bool:
    """As it appears on the card, after any scrim, and leaving out the text on it."""
    height, width = subject.image.shape[:2]
    left, top, right, bottom = intersection(picture.box, (0, 0, width, height))
    if min(right - left, bottom - top) < _SMALLEST * subject.scale:
        return False
    step = max(2, round(max(picture.stretch or ())))
    region = slice(top + step // 2, bottom, step), slice(left + step // 2, right, step)
    sample, clear = subject.image[region], subject.stencil[region].min(axis=2) == 255
    steps = (distance(sample[:, 1:], sample[:, :-1]) >= subject.limits[HALO_DISTANCE])[clear[:, 1:] & clear[:, :-1]]
    return bool(steps.size and steps.mean() >= _DETAILED)


def spoil(subject: Subject) -> Subject:
    image = subject.image.copy()
    image[:40, ::4] = 0
    image[:40, 1::4] = 0
    return subject.spoiled(image, pictures=[Picture("img", (0, 0, 80, 40), stretch=(2, 1))])


CHECK = Check(
    id="picture",
    title="Picture spoiled",
    advice_title="Picture stretched",
    measure=measure,
    spoil=spoil,
    uncertain="A picture that was blurred or squeezed before it reached the page.",
    allowable=True,
)
