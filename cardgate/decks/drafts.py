"""A post as typed, in the one shape that every format is read into."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from cardgate.model.cards import Place, Value

SETTINGS = ("post", "template", "size", "date", "caption", "baseline")
SLIDE_KEYS = ("alt", "frame", "steps", "reference")


class Typed(str):
    """A value that knows where it was typed. Being text, it passes through the readers like any other."""

    __slots__ = ("place",)
    place: Place

    @classmethod
    def at(cls, text: str, place: Place) -> "Typed":
        typed = cls(text)
        typed.place = place
        return typed


class DraftSlide(Struct, frozen=True):
    values: dict[str, Value]
    place: str
    row: int | None = None
    sheet: str = ""


class Draft(Struct, frozen=True):
    place: str
    settings: dict[str, Value] = {}
    slides: tuple[DraftSlide, ...] = ()
    frame: Value = ""
    frame_columns: tuple[str, ...] = ()  # empty, rather than missing, where nothing gives them a value
    places: dict[str, str] = {}  # of each setting, where the format can be more exact than `place`
    fault: str = ""  # a whole message; the settings still give the failed post its id and date
    html: str | None = None
    embeds: tuple[Path, ...] = ()

    def where(self, setting: str) -> str:
        return self.places.get(setting, self.place)

    @property
    def typed_date(self) -> str:
        date = self.settings.get("date", "")
        return date if isinstance(date, str) else ""


def column_name(header: str) -> str:
    """`Frame. Top Badge ` is `frame.top_badge`."""
    visible = header.replace("\ufeff", "").replace("\u200b", "").lower()
    return ".".join("_".join(part.split()) for part in visible.split("."))


def quoted(value: Value) -> str:
    """A value for a message: on one line, and short."""
    text = " ".join(str(value)[:200].split())
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


def listed(places: Sequence[str]) -> str:
    return "; ".join(places[:3]) + ("; ..." if len(places) > 3 else "")
