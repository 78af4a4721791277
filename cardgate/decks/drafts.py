"""A post as typed, in the one shape that every format is read into."""

import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from cardgate.model.cards import Place, Value

SETTINGS = ("post", "template", "size", "date", "caption", "baseline")
SLIDE_KEYS = ("alt", "frame", "steps", "reference")


class Typed(str):
    """A value that knows where it was typed. Being text, it passes through the readers like any other."""

    __slots__ = ("place", "shown")
    place: Place
    shown: str  # of a workbook's date, which is read from its number

    @classmethod
    def at(cls, text: str, place: Place, shown: str = "") -> "Typed":
        typed = cls(text)
        typed.place, typed.shown = place, shown
        return typed


class DraftSlide(Struct, frozen=True):
    values: dict[str, Value]
    place: str
    row: int | None = None
    sheet: str = ""
    template: Value = ""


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


def key_of(header: str, columns: Mapping[str, str]) -> str:
    """The name that a column goes by, after `[columns]`. What is said there of `Itens` holds for `Itens.1`."""
    name = column_name(header)
    for typed, key in columns.items():
        own, mapped = (unicodedata.normalize("NFC", each) for each in (name, column_name(typed)))
        if f"{own}.".startswith(f"{mapped}."):
            return key + own[len(mapped) :]
    return name


def quoted(value: Value) -> str:
    """A value for a message: on one line, and short."""
    text = " ".join(str(value)[:200].split())
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


def listed(places: Sequence[str]) -> str:
    return "; ".join(places[:3]) + ("; ..." if len(places) > 3 else "")
