"""Thresholds, and what one template may change. Lengths are CSS pixels."""

from typing import Annotated

from msgspec import Meta

from cardgate.config.section import Section

_Level = Annotated[int, Meta(ge=0, le=255)]
_Length = Annotated[float, Meta(ge=0)]
_Share = Annotated[float, Meta(ge=0, le=1)]
_Ratio = Annotated[float, Meta(ge=1, le=21)]


# The checks and advice that are about one element, and so can be waived for it.
ALLOWABLE = (
    *("assets", "glyphs", "leftovers", "truncated", "clipped", "off-frame", "margins", "overflow", "hidden", "overlap"),
    *("spill", "covered", "contrast", "order", "footer", "brand", "small-text", "safe-zone"),
)


class Thresholds(Section, frozen=True):
    halo_distance: _Level = 25  # a pixel nearer than this to its background is background
    ink_distance: _Level = 50  # from here on it is content
    rule_thickness: _Length = 1
    band_gap: _Length = 30
    margin: _Length = 6
    max_clipped: _Share = 0.1  # of a glyph's outline
    max_covered: _Share = 0.25
    max_overlap: _Share = 0.008  # of the smaller glyph's em square
    min_contrast: _Ratio = 2
    max_spill: _Length = 2
    max_footer_drift: _Share = 0.1
    min_phone_text: _Length = 6  # font size with the card 390 px wide; advice only


class Allow(Section, frozen=True):
    check: str
    selector: str

    def __post_init__(self) -> None:
        if self.check not in ALLOWABLE:
            raise ValueError(f"`{self.check}` cannot be allowed. Use one of: {', '.join(ALLOWABLE)}")
        if self.selector.strip().lower() in ("", "*", "html", "body", ":root"):
            raise ValueError("an allowance needs a selector for one part of the card, not all of it")


class TemplateSettings(Section, frozen=True):
    selector: str = ""
    allow: tuple[Allow, ...] = ()
    gate: dict[str, float | int] = {}
