"""Something is painted: readable text, or a picture that is the slide."""

import numpy as np

from cardgate.checks.check import Check, Reading
from cardgate.checks.subject import Subject
from cardgate.measure.geometry import area, intersection
from cardgate.measure.pixels import distance
from cardgate.measure.visibility import HALO_DISTANCE, Fate
from cardgate.model.evidence import Picture
from cardgate.model.results import Finding

_PALE = 1.05  # to 1
_WHOLE_SLIDE = 0.2  # of the card's area; a logo alone is not a card


def measure(subject: Subject) -> Reading:
    visibility = subject.visibility
    words = visibility.content & ~visibility.glyphs.emoji
    pale = (visibility.fate == Fate.CONTRAST) & (visibility.contrast > _PALE)  # the contrast check's to report
    painted = int((words & (visibility.shown | pale)).sum()) + len(subject.survey.lettering)
    if not words.any():
        painted += sum(_is_the_slide(picture, subject) for picture in subject.survey.pictures)
    cause = "none of its text can be seen" if words.any() else "it has no text, and no large picture with alt text"
    message = f"Nothing is painted: {cause}. Look for a cover, an entrance animation or a script that never finished."
    if not words.any() and visibility.glyphs.emoji.any():
        message = "Nothing is painted but an emoji. Look for a field that is empty."
    return Reading(painted, "at least", 1, "glyphs or pictures", [] if painted else [Finding("", "P1", message)])


def _is_the_slide(picture: Picture, subject: Subject) -> bool:
    height, width = subject.image.shape[:2]
    left, top, right, bottom = box = intersection(picture.box, (0, 0, width, height))
    if not picture.described or area(box) < _WHOLE_SLIDE * width * height:
        return False
    sample = subject.image[top + 2 : bottom - 2 : 4, left + 2 : right - 2 : 4]
    return bool((distance(sample[1:, 1:], sample[:-1, :-1]) >= subject.limits[HALO_DISTANCE]).any())


def spoil(subject: Subject) -> Subject:
    return subject.spoiled(np.full_like(subject.image, 255))


CHECK = Check(
    id="blank",
    title="Blank card",
    measure=measure,
    spoil=spoil,
    uncertain="What a picture or a canvas shows.",
)
