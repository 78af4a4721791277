"""Reads a card's standards, holds it to them, and keeps the pictures of what differs."""

import dataclasses
import functools
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from cardgate.cards import EXTENSIONS
from cardgate.checks.check import Undecided
from cardgate.checks.held import ApprovedFooter, Expected, Held, Sidecar
from cardgate.checks.subject import Subject
from cardgate.config import Config
from cardgate.errors import UnverifiedError
from cardgate.evidence import Evidence
from cardgate.gate.judge import Judged
from cardgate.gate.looks import judge_looks
from cardgate.measure.color import Rgb
from cardgate.measure.difference import decode_with_alpha, picture
from cardgate.measure.pixels import Pixels
from cardgate.results import Comparison, StoredFile
from cardgate.store import baselines, files
from cardgate.store.out import stem
from cardgate.store.shelf import Shelf

T = TypeVar("T")


def hold(
    judged: Judged, subject: Subject, evidence: Evidence, config: Config, shelf: Shelf, out: Path, *, writing: bool
) -> Judged:
    reader = _Reader(shelf, subject, evidence.image, config)
    held = Held(
        judged.member,
        subject.image,
        subject.survey,
        evidence.observation.environment,
        subject.limits,
        config.comparison,
        config.brand,
        _tried(reader.baseline),
        _tried(reader.reference),
        _tried(reader.footers),
        _tried(reader.palette),
    )
    judged = judge_looks(judged, held)
    comparisons, written = [], []
    for result in judged.result.results:
        expected = {"baseline": held.baseline, "reference": held.reference}.get(result.check)
        if result.measurement and isinstance(expected, Expected):
            comparison = _comparison(result.check, judged, held, expected)
            if writing:
                difference = picture(expected.pixels, held.image, held.rule, held.masks(expected))
                written.append(files.write(out, comparison.expected, expected.data))
                written.append(files.write(out, comparison.difference, difference))
            if (out / comparison.expected).is_file() and (out / comparison.difference).is_file():
                comparisons.append(comparison)
    card = replace(judged.result, comparisons=tuple(comparisons), standards=tuple(reader.files))
    return dataclasses.replace(judged, result=card, by_products=tuple(written))


def _comparison(check: str, judged: Judged, held: Held, expected: Expected) -> Comparison:
    """Named after all that goes into it, so that pictures from two runs never make up one set."""
    inputs = (judged.result.sha256, files.sha256(expected.data), held.rule, held.masks(expected))
    name = f"comparisons/{stem(held.member.card)}.{check}.{files.sha256(msgspec.json.encode(inputs))[:10]}"
    # By its content: the name of a reference is an author's text, and may end in anything.
    suffix = EXTENSIONS[{b"\xff\xd8": "jpeg", b"RI": "webp"}.get(expected.data[:2], "png")]
    return Comparison(check, f"{name}.expected.{suffix}", judged.result.image or "", f"{name}.difference.png")


def _tried(read: Callable[[], T]) -> T | Undecided:
    try:
        return read()
    except UnverifiedError as error:
        return Undecided(str(error))


class _Reader:
    def __init__(self, shelf: Shelf, subject: Subject, image: bytes, config: Config) -> None:
        self._shelf, self._card, self._brand = shelf, subject.card, config.brand
        self._image, self._pixels = image, subject.image
        self.files: list[StoredFile] = []

    def baseline(self) -> Expected | None:
        card, own = self._card, baselines.record_of("cards", self._card)
        slide = own.removesuffix(f"{card.size}.json")
        names = [name for name in self._shelf.names("cards", card) if name.startswith(slide)]
        records = [name for name in names if name.endswith(".json")]
        if own not in records and any(PurePosixPath(name).stem == PurePosixPath(own).stem for name in names):
            raise UnverifiedError(f"its baseline has no sidecar, {own}. Restore it, or approve the card again.")
        if not records:
            return None
        with baselines.locked(self._shelf.root, own, writing=False):
            sidecars = {name: self._record(name, Sidecar) for name in ([own] if own in records else records)}
            name, sidecar = next(iter(sidecars.items()))
            if name != own and any(card.size in each.sizes for each in sidecars.values()):
                return None
            if name == own and sidecar.card != card.id:
                raise UnverifiedError(f"{name} is the sidecar of {sidecar.card}. Approve this card again.")
            data, home = self._approved_image(name, sidecar)
        return Expected(home, data, self._decoded(data, home), sidecar)

    def reference(self) -> Expected | None:
        if not (name := self._card.reference):
            return None
        try:
            data, file = self._shelf.reference(self._card)
        except UnverifiedError as error:
            raise UnverifiedError(f"its reference {error} Name an image file in the project.") from None
        self.files.append(file)
        return Expected(name, data, self._decoded(data, f"its reference {name}"))

    def footers(self) -> list[ApprovedFooter]:
        prefix = baselines.footer_prefix(self._card)
        names = self._shelf.names("footers", self._card)
        return [
            self._record(name, ApprovedFooter) for name in names if name.startswith(prefix) and name[-5:] == ".json"
        ]

    def palette(self) -> dict[str, Rgb] | None:
        colors, name = self._brand.colors, self._brand.tokens
        if not self._brand.is_set:
            return None
        return _palette(tuple(colors.items()), name, self._read(name) if name else None)

    def _approved_image(self, name: str, sidecar: Sidecar) -> tuple[bytes, str]:
        home, waiting = baselines.image_places(name, sidecar.image)
        # An approval that was cut short may have left the image waiting.
        data, file = self._shelf.read(waiting if (self._shelf.root / waiting).exists() else home)
        if (file.sha256, file.bytes) != (sidecar.image.sha256, sidecar.image.bytes):
            raise UnverifiedError(f"{home} is not the image that its sidecar describes. Restore it, or approve again.")
        self.files.append(file)
        return data, home

    def _decoded(self, data: bytes, name: str) -> Pixels:
        return self._pixels if data == self._image else decode_with_alpha(data, name)

    def _record(self, name: str, kind: type[T]) -> T:
        return baselines.decode(self._read(name), name, kind)

    def _read(self, name: str) -> bytes:
        data, file = self._shelf.read(name)
        self.files.append(file)
        return data


@functools.lru_cache(4)
def _palette(colors: tuple[tuple[str, str], ...], name: str, tokens: bytes | None) -> dict[str, Rgb]:
    from cardgate.store.tokens import palette

    return palette(dict(colors), name, tokens)
