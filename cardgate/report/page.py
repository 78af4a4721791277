"""The authors' page as one self-contained file, and its data: each card's result, worded and free of repeats."""

import base64
import hashlib
import zlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from cardgate.config import Config
from cardgate.config.sizes import sizes_taken
from cardgate.measure.visibility import HALO_DISTANCE, INK_DISTANCE
from cardgate.model.cards import Size
from cardgate.model.outlook import Outlook
from cardgate.model.results import Box, CardResult, CheckResult, Finding, Number, Verdict
from cardgate.report.ink_layers import layer_paths
from cardgate.report.offscreen_lines import OffscreenLine, offscreen_lines
from cardgate.report.sentences import amount, limit, place_of, title
from cardgate.store.manifest import StoredPost

_PARTS = Path(__file__).with_name("assets")
_STYLES = ("base", "gallery", "calendar", "viewer")
_SCRIPTS = (
    "dom",
    "address",
    "cards",
    "states",
    "figure",
    "gallery",
    "calendar",
    "compare",
    "notes",
    "viewer",
    "feed",
    "page",
)
_encode = msgspec.json.Encoder().encode


class _Extras(Struct, frozen=True):
    """What the page needs of a card besides its result."""

    words: str = ""
    layers: dict[str, str] = {}  # the paths of the ink layers that were drawn
    offscreen: list[OffscreenLine] = []
    destinations: list[str] = []  # that take it at this size


class ShownPost(Struct, frozen=True):
    cards: tuple[CardResult, ...]
    distances: tuple[float, float]  # where halo starts, and where content does
    extras: dict[str, _Extras]  # by card
    limits: dict[str, str]
    base: str = ""  # what the addresses of its files start with

    @classmethod
    def of(
        cls, post: StoredPost, cards: Sequence[CardResult], config: Config, read: Callable[[str], bytes], base: str = ""
    ) -> "ShownPost":
        """`read` gives one of the post's files, by its path."""
        limits = config.limits(post.entries[0].card.template if post.entries else "")
        made, drawn = [entry.card for entry in post.entries], {file.path for file in post.by_products}
        sizes = {name: sizes_taken(config, name, made) for name in config.destination_tables}
        extras = {}
        for entry, result in zip(post.entries, cards, strict=False):
            rejected = result.verdict == "fail"
            extras[result.id] = _Extras(
                (entry.capture and entry.capture.words) or " ".join(entry.card.printed.values()),
                {name: path for name, path in layer_paths(entry.card).items() if path in drawn} if rejected else {},
                offscreen_lines(result, read) if rejected else [],
                [name for name, taken in sizes.items() if result.viewport in taken],
            )
        return cls(tuple(cards), (limits[HALO_DISTANCE], limits[INK_DISTANCE]), extras, post.limits, base)


class _Remark(Struct, frozen=True):
    check: str
    title: str
    advice: bool
    place: str
    sentence: str
    field: str
    box: Box | None
    consequences: list[str]
    victims: list[Box]  # where those are


class _Row(Struct, frozen=True):
    check: str
    outcome: Verdict
    measured: str
    limit: str
    control: Verdict | None
    blind_spot: int  # an index into `PageData.blind_spots`
    details: dict[str, Number | str]


class _Card(Struct, frozen=True):
    result: CardResult  # without what the fields below hold in a shorter form
    stamp: int  # changes when anything about the card does
    base: str
    limits: dict[str, str]
    pixels: tuple[int, int] | None
    distances: tuple[float, float]
    remarks: list[_Remark]
    rows: list[int]  # indexes into `PageData.rows`
    extras: _Extras


class PageData(Struct, frozen=True):
    cards: list[_Card]
    rows: list[_Row]
    blind_spots: list[str]
    notes: tuple[str, ...]


def saved_page(posts: Iterable[ShownPost], notes: tuple[str, ...], outlooks: Sequence[Outlook], zone: str) -> bytes:
    data = {"data": page_data(posts, notes), "outlooks": outlooks, "zone": zone}
    # With no "<" in it, card text cannot close the element that holds it.
    return _page(("saved",), "'none'", _encode(data).replace(b"<", rb"\u003c"))


def live_page() -> bytes:
    return _page(("trial", "editor", "score", "live"), "'self'", b"null")


def page_data(posts: Iterable[ShownPost], notes: tuple[str, ...] = ()) -> PageData:
    rows: list[_Row] = []
    known: dict[bytes, int] = {}
    blind_spots: dict[str, int] = {}

    def row_of(result: CheckResult) -> int:
        index = known.setdefault(_encode(result), len(rows))
        if index == len(rows):
            measured = amount(result.measurement, result.unit) or result.reason
            blind = blind_spots.setdefault(result.uncertain, len(blind_spots))
            rows.append(
                _Row(result.check, result.outcome, measured, limit(result), result.control, blind, result.details)
            )
        return index

    cards = [
        _Card(
            result=replace(card, findings=(), results=(), files=(), sha256=None, source_sha256=None),
            stamp=zlib.crc32(_encode(card)),
            base=post.base,
            limits=post.limits,
            pixels=Size.parse(card.viewport).pixels if card.image else None,
            distances=post.distances,
            remarks=[_remark(card, finding) for finding in card.findings],
            rows=[row_of(result) for result in card.results],
            extras=post.extras.get(card.id, _Extras()),
        )
        for post in posts
        for card in post.cards
    ]
    return PageData(cards, rows, list(blind_spots), notes)


def _remark(card: CardResult, finding: Finding) -> _Remark:
    place, sentence = place_of(card, finding), finding.sentence or finding.message
    consequences = [each.sentence or each.message for each in finding.consequences]
    victims = [each.box for each in finding.consequences if each.box]
    advice = finding.priority == "P3"
    return _Remark(
        finding.check, title(finding), advice, place, sentence, finding.field, finding.box, consequences, victims
    )


def _page(last_scripts: tuple[str, ...], connect: str, data: bytes) -> bytes:
    style = "".join(_read(f"{name}.css") for name in _STYLES)
    script = "".join(_read(f"{name}.js") for name in (*_SCRIPTS, *last_scripts))
    policy = (
        f"default-src 'none'; img-src 'self' file: data:; connect-src {connect}; base-uri 'none'; form-action 'none'; "
        f"style-src {_source_hash(style)}; script-src {_source_hash(script)}"
    )
    parts = _read("index.html").split("{data}")
    return data.join(part.format(policy=policy, style=style, script=script).encode() for part in parts)


def _read(name: str) -> str:
    return (_PARTS / name).read_text(encoding="utf-8")


def _source_hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
