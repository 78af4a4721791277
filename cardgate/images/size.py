"""The image has the size that was asked for with --size."""

from cardgate.checks.check import Check, Reading
from cardgate.checks.size import wrong_size
from cardgate.images.subject import Bare


def measure(bare: Bare) -> Reading | None:
    height, width = bare.image.shape[:2]
    return wrong_size((width, height), bare.expected, "Capture it at that size.") if bare.expected else None


CHECK: Check[Bare] = Check(
    id="size",
    title="Wrong size",
    scope="image",
    measure=measure,
    spoil=lambda bare: bare.spoiled(bare.image[:-1]),
    uncertain="Whether it was scaled to that size.",
)
