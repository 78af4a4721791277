"""What the gate concludes. `Report` is `report.json`."""

import datetime
from typing import Literal, TypeAlias

from msgspec import Struct, json

from cardgate.model.cards import Place

SCHEMA_VERSION = 1
NOT_VERIFIED = "Not verified: "

Verdict: TypeAlias = Literal["pass", "fail", "unverified"]
Priority: TypeAlias = Literal["P1", "P2", "P3"]
Bound: TypeAlias = Literal["at most", "at least"]
Box: TypeAlias = tuple[int, int, int, int]  # left, top, right, bottom, in image pixels
Number: TypeAlias = int | float  # not `float` alone, which would read 1 back as 1.0 and change the report's bytes


class _Part(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Cure(_Part, frozen=True):
    """Known to work: with every cure on its card applied, the card passed at each of its sizes."""

    field: str  # in a ready page, the element
    max_characters: int


class Finding(_Part, frozen=True):
    check: str
    priority: Priority
    message: str  # whole: place, words, measured value and cure
    text: str = ""  # the words affected
    box: Box | None = None
    field: str = ""  # the data field that the words came from
    element: str = ""  # a CSS selector
    place: Place | None = None  # where the words were typed
    sentence: str = ""  # the message without its place, when it has one
    cure: Cure | None = None
    consequences: tuple["Finding", ...] = ()  # what else follows from the same cause


class StoredFile(_Part, frozen=True):
    path: str  # relative to the output folder
    sha256: str
    bytes: int


class CheckResult(_Part, frozen=True, omit_defaults=True):
    """Pass and fail follow from measurement, bound and threshold. Unverified has a reason instead."""

    check: str
    version: int
    outcome: Verdict
    measurement: Number | None = None
    bound: Bound | None = None
    threshold: Number | None = None
    unit: str = ""
    control: Verdict | None = None  # the same check's answer on spoiled evidence; it must be "fail"
    reason: str = ""
    uncertain: str = ""
    details: dict[str, Number | str] = {}


class Allowance(_Part, frozen=True):
    check: str
    selector: str  # or the field, for one that a post declares
    declared: Literal["markup", "config", "post"]


class SignOff(_Part, frozen=True):
    """A person's word that an unverified image may publish."""

    sha256: str
    reason: str
    by: str


class Comparison(_Part, frozen=True):
    """A card that differs from its baseline or reference, as three images. Paths are relative to the output folder."""

    check: str
    expected: str
    actual: str
    difference: str


class StepResult(_Part, frozen=True):
    action: str
    target: str
    done: bool
    observed: str
    image: str


class Layout(_Part, frozen=True, omit_defaults=True):
    """Where the gate found things, for drawing over the image."""

    margin: Number  # in image pixels
    bands: tuple[Box, ...] = ()
    orders: tuple[tuple[Box, ...], ...] = ()  # each in its declared order
    footer: Box | None = None
    safe_zone: Box | None = None


class CardResult(_Part, frozen=True, dict=True):
    id: str
    source: str
    image: str | None  # relative to the output folder
    verdict: Verdict
    findings: tuple[Finding, ...]
    results: tuple[CheckResult, ...]
    post: str
    slide: int = 1
    viewport: str = ""
    row: int | None = None
    date: datetime.date | None = None
    caption: str = ""
    alt: str = ""
    sha256: str | None = None  # of the image, which is the very file that is delivered
    source_sha256: str | None = None  # of the HTML that was captured
    tool: str = ""  # the browser that captured it
    files: tuple[StoredFile, ...] = ()  # the evidence that was read: image, stencil and survey come first
    allowances: tuple[Allowance, ...] = ()
    steps: tuple[StepResult, ...] = ()
    sign_off: SignOff | None = None
    layout: Layout | None = None
    comparisons: tuple[Comparison, ...] = ()
    standards: tuple[StoredFile, ...] = ()  # the baselines, references and tokens read, relative to the project

    @property
    def symptoms(self) -> list[Finding]:
        """Every finding, with those that are folded under another."""
        return [each for finding in self.findings for each in (finding, *finding.consequences)]

    @property
    def image_bytes(self) -> bytes | None:
        """The image itself, on a card from `render_html` or `render_post`. It is no part of the report's JSON."""
        image: bytes | None = self.__dict__.get("image_bytes")
        return image

    def keep_image(self, image: bytes | None) -> None:
        self.__dict__["image_bytes"] = image


class Document(_Part, frozen=True):
    """The PDF that binds a post's slides at one size. It exists only when they all passed."""

    post: str
    viewport: str
    file: StoredFile


class Summary(_Part, frozen=True):
    passed: int
    failed: int
    unverified: int


class Report(_Part, frozen=True):
    schema_version: int
    tool: str
    verdict: Verdict
    summary: Summary
    cards: tuple[CardResult, ...]  # a post's cards stand together: size by size, in slide order
    documents: tuple[Document, ...] = ()
    notes: tuple[str, ...] = ()

    def to_json(self) -> str:
        """What `--format json` prints."""
        return json.encode(self).decode()
