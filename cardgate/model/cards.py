"""What authors write (posts and slides) and what gets captured (cards)."""

import datetime
import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Literal, TypeAlias, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from cardgate.model.captions import TextLimits
from cardgate.model.errors import InputError

T = TypeVar("T")

MAX_PIXELS = 16_000_000
MAX_SIDE = 16_000
MAX_CHARACTERS = 20_000
MAX_STEPS = 8

# Copy is text as typed: a deck never yields a number, a date or a boolean.
Value: TypeAlias = "str | list[Value] | dict[str, Value]"
Span: TypeAlias = tuple[str, int, int]  # a field, and where its text starts and ends
ImageFormat: TypeAlias = Literal["png", "jpeg", "webp"]

EXTENSIONS: dict[str, str] = {"png": "png", "jpeg": "jpg", "webp": "webp"}

_SIZE = re.compile(r"(\d{1,6})\s*(?:px)?\s*[x×*]\s*(\d{1,6})\s*(?:px)?(?:\s*@\s*(\d)x?)?", re.IGNORECASE)


class Size(Struct, frozen=True, omit_defaults=True):
    """A viewport in CSS pixels. The image has `scale` times as many each way."""

    width: int
    height: int
    scale: int = 1

    @classmethod
    def parse(cls, text: str) -> "Size":
        match = _SIZE.fullmatch(text.strip())
        if not match:
            raise InputError(f'"{text}" is not a size. Write it like 1080x1350 or 540x540@2x.')
        return cls(int(match[1]), int(match[2]), int(match[3] or 1)).within_limits()

    def within_limits(self) -> "Size":
        width, height = self.pixels
        if not 1 <= self.scale <= 3:
            raise InputError(f"{self} has a scale of {self.scale}. Use 1, 2 or 3.")
        if not 0 < width * height <= MAX_PIXELS or max(width, height) > MAX_SIDE:
            raise InputError(f"{self} is out of range. A card has up to 16 megapixels, and {MAX_SIDE:,} a side.")
        return self

    @property
    def pixels(self) -> tuple[int, int]:
        return self.width * self.scale, self.height * self.scale

    def __str__(self) -> str:
        return f"{self.width}x{self.height}" + (f"@{self.scale}x" if self.scale > 1 else "")


class Target(Struct, frozen=True, omit_defaults=True):
    """What a card is made for: the file format, and the platform's limits when a preset named one."""

    preset: str = ""
    format: ImageFormat = "png"
    pdf: bool = False  # the post's slides at this size are also bound into one PDF
    max_bytes: int | None = None
    min_ratio: float | None = None  # width / height
    max_ratio: float | None = None
    max_slides: int | None = None
    max_caption: int | None = None  # only in manifests of format 1, which had no `texts`
    safe_zone: tuple[int, int, int, int] = (0, 0, 0, 0)  # image pixels to keep clear: top, right, bottom, left
    texts: tuple[TextLimits, ...] = ()
    networks: tuple[str, ...] = ()  # the destinations for which this is the best of the post's sizes


class Step(Struct, frozen=True, omit_defaults=True):
    """`target` is a path for `navigate`, else an accessible name. `text` is what `type` types."""

    action: Literal["navigate", "click", "type", "expect"]
    target: str
    text: str = ""


class Place(Struct, frozen=True, omit_defaults=True):
    """Where an author would look for some words."""

    file: str
    sheet: str = ""  # in a workbook that has several
    row: int | None = None
    column: str = ""  # as the spreadsheet letters it
    line: int | None = None
    slide: int | None = None  # in a post that has several

    def __str__(self) -> str:
        file = f'{self.file} sheet "{self.sheet}"' if self.sheet else self.file
        return f"{file} row {self.row}" if self.row else f"{file} slide {self.slide}" if self.slide else file


class Slide(Struct, frozen=True):
    fields: dict[str, Value] = {}
    frame: dict[str, str] = {}  # the config's defaults, then the post's, then the slide's own
    alt: str = ""
    row: int | None = None  # in a sheet
    steps: tuple[Step, ...] = ()
    reference: str = ""  # a designer's image, relative to the deck
    sheet: str = ""
    places: dict[str, Place] = {}  # where each value was typed, by field: "title", "items[2]", "frame.footer"
    template: str = ""  # in place of the post's
    allow: dict[str, tuple[str, ...]] = {}  # by field, the checks that its words are excused from


class Post(Struct, frozen=True):
    id: str
    source: str  # the deck or HTML file, as shown to the user
    path: Path  # the same file, absolute
    root: Path  # the project, or the folder named on the command line when the file is outside it
    slides: tuple[Slide, ...]
    template: str = ""
    html: str | None = None  # a ready page, in place of a template
    sizes: tuple[str, ...] = ()  # pixels or preset names, as typed
    date: datetime.date | None = None
    caption: str = ""
    baseline: bool = False
    time: datetime.time | None = None  # on its date; in the project's zone unless it has one of its own
    draft: str = ""  # why it must not go out yet, and how to release it
    now: bool = False  # its date says "now", where others have none at all
    understood: tuple[str, ...] = ()  # fields that say when or whether to publish, and are not for the template
    captions: dict[str, str] = {}  # by destination, in place of `caption`
    destinations: tuple[str, ...] = ()  # empty: all
    date_text: str = ""  # as its deck shows it

    def template_of(self, number: int) -> str:
        return self.slides[number - 1].template or self.template

    def goes_to(self, destination: str) -> bool:
        return not self.destinations or destination in self.destinations


class BadPost(Struct, frozen=True):
    """A post, or a whole file, that could not be read or rendered."""

    id: str
    source: str
    message: str  # a line for each mistake, whole with its file, place and cure
    date: datetime.date | None = None
    whole_file: bool = False  # so nothing is known of the posts in it
    unreachable: bool = False  # it is at an address that gave no deck, so nobody can say that it is wrong


class Card(Struct, frozen=True, omit_defaults=True):
    """One slide at one size: all that the gate needs to know besides the evidence."""

    post: str
    source: str
    size: Size
    number: int = 1
    count: int = 1
    row: int | None = None
    template: str = ""  # the name under [templates] in the config; a ready page goes by its post id
    target: Target = Target()
    date: datetime.date | None = None
    caption: str = ""
    alt: str = ""
    printed: dict[str, str] = {}  # the data that the template printed as text: "title", "items[2]", "frame.footer"
    frame: dict[str, str] = {}  # all of the slide's frame data, printed or not
    baseline: bool = False
    reference: str = ""  # relative to the project
    notes: tuple[str, ...] = ()  # advice from reading and rendering, such as a column that nothing uses
    sheet: str = ""
    places: dict[str, Place] = {}  # the slide's
    captions: dict[str, str] = {}  # the post's, by destination
    allow: dict[str, tuple[str, ...]] = {}  # the slide's
    addresses: dict[str, str] = {}  # the data that the template printed as an address, or as part of one

    @property
    def id(self) -> str:
        return f"{self.post}/{self.number}@{self.size}"

    @property
    def stem(self) -> str:
        """The start of the name of each file that is kept for this card."""
        return f"{file_name(self.post)}/{self.number:02}-{self.size}"

    def allows(self, field: str, check: str) -> bool:
        """What is allowed for a list or a mapping is allowed for all that is in it."""
        return any(check in checks and is_within(field, name) for name, checks in self.allow.items())

    def place(self, field: str = "") -> Place:
        """Where a field's words were typed, or else the slide."""
        own = Place(self.source, self.sheet, self.row)
        # A list that the template made of one text has that text's place.
        place = self.places.get(field) or self.places.get(field.partition("[")[0], own)
        return replace(place, slide=self.number) if self.count > 1 and place.file == self.source else place


class Page(Struct, frozen=True):
    """A card as HTML, ready for the browser."""

    card: Card
    html: str
    folders: tuple[Path, ...]  # where a relative URL is looked for, in order; the page lives in the first
    roots: tuple[Path, ...]  # nothing outside these can be loaded; a URL that starts with / is looked for in each
    selector: str = ""  # each match is a slide
    sized: bool = True  # False: `card.size` is only the viewport, and the selected element gives the size
    steps: tuple[Step, ...] = ()
    spans: tuple[Span, ...] = ()  # where the card's data stands in `html`, in order
    slides: tuple[Slide, ...] = ()  # all of the post's, if this one page prints them all


def is_within(field: str, name: str) -> bool:
    """`items[2].title` is within `items`, `items.2` and `items.title`."""
    spellings = field, re.sub(r"\[(\d+)\]", r".\1", field), re.sub(r"\[\d+\]", "", field)
    return any(f"{spelling}.".startswith((f"{name}.", f"{name}[")) for spelling in spellings)


class Numbered(list[T]):
    """A list from columns such as `items.1` and `items.3`. Each item goes by its column's number."""

    def __init__(self, items: Mapping[int, T]) -> None:
        super().__init__(items.values())
        self.numbers = tuple(items)


def numbered(items: list[T]) -> Iterable[tuple[int, T]]:
    return zip(items.numbers, items, strict=True) if isinstance(items, Numbered) else enumerate(items, 1)


def rewritten(value: Value, path: str, text_for: Callable[[str, str], str]) -> Value:
    """The value with each of its texts passed through `text_for`, along with its field: "title", "items[2]"."""
    if isinstance(value, str):
        return text_for(path, value)
    if isinstance(value, list):
        return Numbered({number: rewritten(item, f"{path}[{number}]", text_for) for number, item in numbered(value)})
    return {key: rewritten(item, f"{path}.{key}", text_for) for key, item in value.items()}


def id_key(post_id: str) -> str:
    """Ids are the same if they differ only as keyboards change them unasked: by case, width or a full stop."""
    return unicodedata.normalize("NFKC", post_id).casefold().strip().rstrip(".")


def file_name(text: str) -> str:
    """A name that is safe on any file system, and distinct for distinct texts even where case is ignored."""
    plain = re.sub(r"[^a-z0-9_-]+", "-", text.lower()).strip("-")[:60]
    return text if plain == text and text else f"{plain}.{hashlib.sha256(text.encode()).hexdigest()[:10]}".lstrip(".")
