"""Brand colours, and how a card is compared with an approved look."""

from typing import Annotated

from msgspec import Meta, field

from cardgate.config.section import Section

BASELINES = "baselines"  # in the project

_Count = Annotated[int, Meta(ge=0)]
_Share = Annotated[float, Meta(ge=0, le=1)]


class Brand(Section, frozen=True):
    colors: dict[str, str] = field(default_factory=dict)
    tokens: str = ""  # a JSON file in the project
    max_distance: Annotated[float, Meta(ge=0)] = 3  # CIE76; about 2.3 can just be seen
    max_strays: _Count = 0
    max_unevaluated: _Share = 0.5
    shades: bool | None = None  # unset: allowed unless the palette has a light and a dark neutral of its own

    @property
    def is_set(self) -> bool:
        return bool(self.colors or self.tokens)


class Comparison(Section, frozen=True):
    tolerance: Annotated[int, Meta(ge=0, le=254)] = 0
    perceptual: bool = False
    max_pixels: _Count | None = None
    max_ratio: _Share | None = None
    masks: tuple[Annotated[str, Meta(pattern=r"\S")], ...] = ()

    def __post_init__(self) -> None:
        if self.max_pixels is not None and self.max_ratio is not None:
            raise ValueError("there is one budget, so set `max_pixels` or `max_ratio` but not both")
