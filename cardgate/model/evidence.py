"""What a capture yields. Boxes and shapes are in image pixels, other lengths in CSS pixels."""

from typing import Literal

from msgspec import Struct

from cardgate.model.cards import Size, Span
from cardgate.model.results import Allowance, Box

EVIDENCE_VERSION = 2

# The stencil paints each line of text into one of its three channels, this much below white.
STENCIL_DEPTH = 64


class _Observed(Struct, frozen=True, omit_defaults=True):
    pass


class Shape(_Observed, frozen=True):
    """An element's rounded box. `matrix` takes it from its own pixels to the image's, about `centre`."""

    element: str
    centre: tuple[float, float]
    size: tuple[float, float]
    radii: tuple[float, float, float, float] = (0, 0, 0, 0)  # clockwise from the top left
    matrix: tuple[float, float, float, float] = (1, 0, 0, 1)
    truncates: Literal["", "ellipsis", "line clamp"] = ""
    padding: float = 0  # the lesser of its left and right
    lifted: bool = True  # as a clip: the stencil shows what it hides


class Run(_Observed, frozen=True):
    """One text node, or one piece of generated content."""

    glyphs: list[str]  # graphemes, each with the white space that follows it
    boxes: list[int]  # four to a glyph
    lines: list[int]  # one to a glyph: an index into `Survey.channels`
    element: str
    block: int  # runs of one paragraph share it
    font_size: float  # as it appears, after transforms
    family: str = ""
    color: tuple[int, int, int] | None = None  # None unless it is painted in one plain colour
    alpha: float = 1  # of that colour, times every opacity above it
    bold: bool = False
    outlined: bool = False  # a stroke or a shadow helps it stand out
    hollow: bool = False
    joined: bool = False  # several of its words, by no-break spaces
    struck: bool = False
    masked: bool = False  # under a mask or clip-path
    floating: bool = False  # out of the flow
    inert: bool = False  # sunk behind the page, or put out of the pointer's reach
    under: str = ""  # an opaque element that lies over part of it
    animated: bool = False
    heading: int = 0
    code: bool = False
    monospace: bool = False
    cell: bool = False
    language: str = ""  # as stated, without its region
    left_to_right: bool = False
    generated: bool = False
    aria_hidden: bool = False
    footer: bool = False
    slide_number: bool = False
    emoji: list[int] = []  # indexes into `glyphs`
    missing: list[int] = []  # likewise: no font has them
    borrowed: list[int] = []  # likewise: letters that came from another font than the rest
    clips: list[int] = []  # indexes into `Survey.shapes`
    panels: list[int] = []  # likewise: the painted boxes that it flows in
    items: list[int] = []  # indexes into `Survey.items`
    allow: list[str] = []  # ids of the checks that it is excused from
    fields: list[Span] = []  # the glyphs that were printed from the card's data

    @property
    def text(self) -> str:
        return "".join(self.glyphs)


class Item(_Observed, frozen=True):
    """One entry of a declared reading order."""

    group: int
    rank: float
    element: str
    box: Box
    right_to_left: bool = False
    allow: list[str] = []


class LogoShape(_Observed, frozen=True):
    """Where a logo is opaque, on a grid over its box."""

    columns: int
    cells: str  # row by row: "1" for opaque, "0" for clear, "." for between


class Picture(_Observed, frozen=True):
    element: str
    box: Box
    url: str = ""
    background: bool = False
    floating: bool = False
    described: bool = False  # it is content in its own right: it has alt text, or it is drawn
    footer: bool = False
    allow: list[str] = []
    stretch: tuple[float, float] | None = None  # image pixels to one of a photo's, across and down
    kept: float = 1  # the share of it that its box shows
    logo: LogoShape | None = None


class Lettering(_Observed, frozen=True):
    """Words in a form control or on a canvas, of which only the whole is known."""

    text: str
    element: str
    box: Box
    cut: bool = False
    missing: str = ""  # characters that no font has
    allow: list[str] = []


class Contact(_Observed, frozen=True):
    """Text meets other text, or a picture, panel or rule. It would not if the copy were short."""

    run: int
    by_panel: bool = False  # it is the panel around the run that has grown over a picture
    edge: bool = False  # it has been pushed toward the top or the bottom of the card
    other_run: int | None = None
    element: str = ""
    box: Box = (0, 0, 0, 0)


class Unseen(_Observed, frozen=True):
    """Text that is in the card but has no glyphs: not displayed, invisible or scaled to nothing."""

    text: str
    element: str
    title: bool = False
    field: str = ""
    for_screen_readers: bool = False


class FailedAsset(_Observed, frozen=True):
    kind: str
    url: str
    reason: str  # with its cure
    stale: bool = False  # an old copy stood in, because its host could not be asked


class ScriptError(_Observed, frozen=True):
    message: str
    line: int = 0  # in the card's own HTML; 0 elsewhere
    harmless: bool = False  # the card is the same when the script runs to its end


class Fit(_Observed, frozen=True):
    """What shrink-to-fit did to one element."""

    element: str
    text: str
    box: Box
    start: float
    end: float
    overflow: float
    field: str = ""


class Element(_Observed, frozen=True):
    """Surveyed only for brand and baseline checks."""

    selector: str
    box: Box
    styles: dict[str, str] = {}
    paints: dict[str, str] = {}  # property to computed colour, for the colours that really paint


class Survey(_Observed, frozen=True):
    viewport: tuple[int, int]  # as the page saw it
    runs: list[Run] = []
    channels: list[int] = []  # for each line, its stencil channel
    shapes: list[Shape] = []
    items: list[Item] = []
    pictures: list[Picture] = []
    lettering: list[Lettering] = []
    contacts: list[Contact] = []
    fits: list[Fit] = []
    allowances: list[Allowance] = []
    failed: list[FailedAsset] = []
    errors: list[ScriptError] = []
    unavailable_fonts: list[str] = []
    unseen: list[Unseen] = []
    footer: Literal["absent", "declared", "waived"] = "absent"
    stencil_moved: bool = False
    settled: bool = True  # False when a script or an endless animation had to be stopped
    unfinished: bool = False  # its words were still changing then
    undefined_classes: list[str] = []  # if its look depends on them
    console_errors: int = 0
    elements: list[Element] = []
    masks: list[Box] = []


class Environment(Struct, frozen=True):
    platform: str
    architecture: str
    browser: str
    fonts: str  # a digest of the installed fonts
    color_scheme: str
    locale: str
    settings: str  # a digest of the switches that affect pixels


class LoadedAsset(_Observed, frozen=True):
    url: str
    kind: str
    sha256: str  # empty when it could not be had


class StepOutcome(_Observed, frozen=True):
    action: str
    target: str
    done: bool
    observed: str


class Observation(_Observed, frozen=True):
    """All of a capture but its pictures."""

    size: Size  # the page's, or the selected element's
    survey: Survey
    environment: Environment
    source_sha256: str
    matches: int = 1  # of the card selector
    assets: tuple[LoadedAsset, ...] = ()
    steps: tuple[StepOutcome, ...] = ()
    version: int = 1  # of the evidence's format; the first did not write it
    blind: tuple[str, ...] = ()  # the checks that missed their fault on the canary, in this browser


class Evidence(Struct, frozen=True):
    observation: Observation
    image: bytes  # exactly as it would be published
    stencil: bytes
    step_images: tuple[bytes, ...] = ()
