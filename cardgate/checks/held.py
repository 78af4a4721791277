"""A card beside the standards that it is held to: approved looks, a designer's image and a palette."""

from dataclasses import dataclass

from msgspec import Struct

from cardgate.cards import Size
from cardgate.checks.check import Undecided
from cardgate.checks.lineup import Member
from cardgate.config.gate import Thresholds
from cardgate.config.looks import Brand, Comparison
from cardgate.evidence import Element, Environment, Survey
from cardgate.measure.color import Rgb
from cardgate.measure.footer import Footer
from cardgate.measure.pixels import Pixels
from cardgate.results import Box, StoredFile


class Sidecar(Struct, frozen=True):
    """What is known of an approved image."""

    card: str
    image: StoredFile  # beside the sidecar
    viewport: str
    pixel_ratio: int
    environment: Environment
    sizes: tuple[Size, ...]  # all that its post had, so that a changed size can be told from one left unapproved
    masks: list[Box]
    elements: list[Element]


class ApprovedFooter(Struct, frozen=True):
    card: str  # the one that it was taken from
    data: dict[str, str]  # the fields that it shows
    given: list[str]  # every field that the card had
    environment: Environment
    footer: Footer


@dataclass(frozen=True)
class Expected:
    name: str
    data: bytes
    pixels: Pixels
    sidecar: Sidecar | None = None  # a reference has none


@dataclass(frozen=True)
class Held:
    """A standard is None when the card is not held to it, and Undecided when it could not be read."""

    member: Member
    image: Pixels
    survey: Survey
    environment: Environment
    limits: Thresholds
    rule: Comparison
    brand: Brand
    baseline: Expected | Undecided | None
    reference: Expected | Undecided | None
    footers: list[ApprovedFooter] | Undecided | None
    palette: dict[str, Rgb] | Undecided | None

    def masks(self, expected: Expected) -> list[Box]:
        """Where the masked elements are, and where they were."""
        return [*self.survey.masks, *(expected.sidecar.masks if expected.sidecar else ())]


def other_environment(then: Environment, now: Environment) -> dict[str, str]:
    """Each field that differs, in words. A digest is shortened."""
    values = {name: (getattr(then, name), getattr(now, name)) for name in now.__struct_fields__}
    return {name: f"{name} ({old:.40} then, {new:.40} now)" for name, (old, new) in values.items() if old != new}
