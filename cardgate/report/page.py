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
from cardgate.measure.visibility import HALO_DISTANCE, INK_DISTANCE
from cardgate.model.cards import Size
from cardgate.model.results import Box, CardResult, CheckResult, Finding, Number, Verdict
from cardgate.report.offscreen_lines import OffscreenLine, offscreen_lines
from cardgate.report.sentences import amount, limit, place_of, title
from cardgate.store.manifest import StoredPost

_PARTS = Path(__file__).with_name("assets")
_STYLES = ("base", "gallery", "viewer")
_SCRIPTS = ("dom", "cards", "ink", "figure", "gallery", "compare", "notes", "viewer")
_encode = msgspec.json.Encoder().encode


class ShownPost(Struct, frozen=True):
    cards: tuple[CardResult, ...]
    distances: tuple[float, float]  # where halo starts, and where content does
    offscreen: dict[str, list[OffscreenLine]]  # by card
    base: str = ""  # what the addresses of its files start with
    hold: str = ""

    @classmethod
    def of(
        cls, post: StoredPost, cards: Sequence[CardResult], config: Config, read: Callable[[str], bytes], base: str = ""
    ) -> "ShownPost":
        """`read` gives one of the post's files, by its path."""
        limits = config.limits(post.entries[0].card.template if post.entries else "")
        offscreen = {card.id: offscreen_lines(card, read) for card in cards if card.verdict == "fail"}
        return cls(
            tuple(cards),
            (limits[HALO_DISTANCE], limits[INK_DISTANCE]),
            offscreen,
            base,
            " ".join(filter(None, (post.hold, *post.limits.values()))),
        )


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
    hold: str
    stencil: str | None
    pixels: tuple[int, int] | None
    distances: tuple[float, float]
    remarks: list[_Remark]
    rows: list[int]  # indexes into `PageData.rows`
    offscreen: list[OffscreenLine]


class PageData(Struct, frozen=True):
    cards: list[_Card]
    rows: list[_Row]
    blind_spots: list[str]
    notes: tuple[str, ...]


def saved_page(posts: Iterable[ShownPost], notes: tuple[str, ...]) -> bytes:
    # With no "<" in it, card text cannot close the element that holds it.
    return _page(("saved",), "'none'", _encode(page_data(posts, notes)).replace(b"<", rb"\u003c"))


def live_page() -> bytes:
    return _page(("trial", "score", "live"), "'self'", b"null")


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
            hold=post.hold,
            stencil=card.files[1].path if card.files else None,
            pixels=Size.parse(card.viewport).pixels if card.image else None,
            distances=post.distances,
            remarks=[_remark(card, finding) for finding in card.findings],
            rows=[row_of(result) for result in card.results],
            offscreen=post.offscreen.get(card.id, []),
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
    return _read("index.html").format(policy=policy, style=style, script=script, data=data.decode()).encode()


def _read(name: str) -> str:
    return (_PARTS / name).read_text(encoding="utf-8")


def _source_hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
