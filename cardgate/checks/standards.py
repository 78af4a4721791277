"""What a project compares a card with: its baseline, approved footers, a designer's image and a palette."""

import functools
from dataclasses import dataclass
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from cardgate.checks.check import Undecided
from cardgate.measure.color import Rgb
from cardgate.measure.difference import ComparisonRule, decode_with_alpha
from cardgate.measure.footer import Footer
from cardgate.measure.pixels import Pixels
from cardgate.model.cards import Size
from cardgate.model.evidence import Element, Environment, Survey
from cardgate.model.results import Box, SignOff, StoredFile
from cardgate.model.settings import Count, Section, Share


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


class Brand(Section, frozen=True):
    """`[brand]`."""

    name: str = ""
    logo: str = ""  # a file
    logo_dark: str = ""  # for dark backgrounds
    font: str = ""  # a file, or an installed family
    heading_font: str = ""
    colors: dict[str, str] = msgspec.field(default_factory=dict)
    tokens: str = ""  # a JSON file in the project
    max_distance: Annotated[float, Meta(ge=0)] = 3  # CIE76; about 2.3 can just be seen
    max_strays: Count = 0
    max_unevaluated: Share = 0.5
    shades: bool | None = None  # unset: allowed unless the palette has a light and a dark neutral of its own

    @property
    def has_palette(self) -> bool:
        return bool(self.colors or self.tokens)


@dataclass(frozen=True)
class Expected:
    name: str
    data: bytes
    sidecar: Sidecar | None = None  # a reference has none

    @functools.cached_property
    def pixels(self) -> Pixels:
        return decode_with_alpha(self.data, self.name)

    def masks(self, survey: Survey) -> list[Box]:
        """Where the masked elements are, and where they were."""
        return [*survey.masks, *(self.sidecar.masks if self.sidecar else ())]


class Standards(Struct, frozen=True):
    """Each is None when the card is not held to it, and Undecided when it could not be read."""

    comparison: ComparisonRule = ComparisonRule()
    brand: Brand = Brand()
    baseline: Expected | Undecided | None = None
    reference: Expected | Undecided | None = None
    footers: list[ApprovedFooter] | Undecided | None = None
    palette: dict[str, Rgb] | Undecided | None = None
    sign_off: SignOff | Undecided | None = None
    files: tuple[StoredFile, ...] = ()  # those that were read for the checks


NO_STANDARDS = Standards()


def other_environment(then: Environment, now: Environment) -> dict[str, str]:
    """Each field that differs, in words. A digest is shortened."""
    values = {name: (getattr(then, name), getattr(now, name)) for name in now.__struct_fields__}
    return {name: f"{name} ({old:.40} then, {new:.40} now)" for name, (old, new) in values.items() if old != new}
