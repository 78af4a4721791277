"""The bottom of the image was not lost and filled in."""

from cardgate.checks.bare.subject import Bare
from cardgate.checks.check import Check, Reading
from cardgate.measure.strip import lost_rows
from cardgate.results import Finding


def measure(bare: Bare) -> Reading:
    height, width = bare.image.shape[:2]
    rows, kind = lost_rows(bare.image, bare.marks, bare.limits.halo_distance)
    message = (
        f"The bottom {rows} px are a {kind} strip, where the capture ended early. Set the viewport to the card's size."
    )
    findings = [Finding("", "P2", message, box=(0, height - rows, width, height))] if rows else []
    return Reading(rows, "at most", 0, "rows lost", findings)


def spoil(bare: Bare) -> Bare:
    image = bare.image.copy()
    image[-40:] = 255
    return bare.spoiled(image)


CHECK = Check("strip", 1, measure, spoil, "A lost strip in the card's own flat colour that cuts no text.")
