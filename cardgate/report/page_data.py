"""What the page's script is given: each card's result, worded for an author and free of repeats."""

import zlib
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from cardgate.cards import Size
from cardgate.config.gate import Thresholds
from cardgate.report.sentences import amount, limit, place_and_sentence, title
from cardgate.report.strays import Stray, strays
from cardgate.results import Box, CardResult, CheckResult, Finding, Number, Verdict

_encode = msgspec.json.Encoder().encode


class ShownPost(Struct, frozen=True):
    cards: tuple[CardResult, ...]
    limits: Thresholds
    base: str = ""  # the folder under out/ that its paths start from, with a closing slash


class _Remark(Struct, frozen=True):
    check: str
    title: str
    advice: bool
    place: str
    sentence: str
    field: str
    box: Box | None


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
    stencil: str | None
    pixels: tuple[int, int] | None
    distances: tuple[int, int]  # where halo starts, and where content does
    remarks: list[_Remark]
    rows: list[int]  # indexes into `PageData.rows`
    strays: list[Stray]


class PageData(Struct, frozen=True):
    cards: list[_Card]
    rows: list[_Row]
    blind_spots: list[str]
    notes: tuple[str, ...]


def page_data(out: Path, posts: Iterable[ShownPost], notes: tuple[str, ...] = ()) -> PageData:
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
            stencil=card.files[1].path if card.files else None,
            pixels=Size.parse(card.viewport).pixels if card.image else None,
            distances=(post.limits.halo_distance, post.limits.ink_distance),
            remarks=[_remark(card, finding) for finding in card.findings],
            rows=[row_of(result) for result in card.results],
            strays=strays(card, out / post.base) if card.findings else [],
        )
        for post in posts
        for card in post.cards
    ]
    return PageData(cards, rows, list(blind_spots), notes)


def _remark(card: CardResult, finding: Finding) -> _Remark:
    place, sentence = place_and_sentence(card, finding)
    advice = finding.priority == "P3"
    return _Remark(finding.check, title(finding), advice, place, sentence, finding.field, finding.box)
