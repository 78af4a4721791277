"""What a part of cardgate uses to declare its own settings."""

from typing import Annotated, Any

from msgspec import Meta, Struct

Length = Annotated[float, Meta(ge=0)]  # CSS pixels
Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=0)]
Seconds = Annotated[float, Meta(gt=0, le=86_400)]


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """A table of `cardgate.toml`. An unknown key is an error."""


class Threshold(Struct, frozen=True):
    """A key of `[gate]`."""

    name: str
    default: float
    kind: Any  # the annotated type that a configured value must have


class Limits(Struct, frozen=True):
    """The thresholds in force for one card: `limits[MARGIN]`."""

    configured: tuple[tuple[str, float], ...] = ()

    def __getitem__(self, threshold: Threshold) -> float:
        return dict(self.configured).get(threshold.name, threshold.default)
