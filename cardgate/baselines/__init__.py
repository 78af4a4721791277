"""Reads what a project compares its cards with: baselines, approved footers, references, the palette and sign-offs."""

import functools
import os
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import TypeVar

from cardgate.baselines import records, tokens
from cardgate.checks.check import Undecided
from cardgate.checks.standards import ApprovedFooter, Expected, Sidecar, Standards
from cardgate.config import BASELINES, Project
from cardgate.measure.color import Rgb
from cardgate.model.cards import Card
from cardgate.model.errors import UnverifiedError
from cardgate.model.results import SignOff, StoredFile
from cardgate.store import files

T = TypeVar("T")


class Baselines:
    """Remembers the folders' listings, so make a new one after an approval."""

    def __init__(self, project: Project) -> None:
        self._root, self._config = project.root, project.config
        self._listing = functools.cache(functools.partial(records.listing, project.root))
        self._owners = functools.cache(lambda kind: frozenset(self._listing(f"{BASELINES}/{kind}")))
        self._palette = functools.cache(functools.partial(tokens.palette, project.config.brand.colors))

    def needs_styles(self, card: Card) -> bool:
        """Whether the card's survey must describe every element."""
        asked = self._config.brand.has_palette or card.baseline or card.reference
        return bool(asked or _tried(self._names, "cards", card))

    def standards_for(self, card: Card) -> Standards:
        read: list[StoredFile] = []
        return Standards(
            self._config.comparison,
            self._config.brand,
            _tried(self._baseline, card, read),
            _tried(self._reference, card, read),
            _tried(self._footers, card, read),
            _tried(self._brand_colors, read),
            _tried(self._sign_off, card),
            tuple(read),
        )

    def _baseline(self, card: Card, read: list[StoredFile]) -> Expected | None:
        if not (kept := self._names("cards", card)):
            return None
        own = records.record_of("cards", card)
        names = [name for name in kept if name.startswith(own.removesuffix(f"{card.size}.json"))]
        sidecars = [name for name in names if name.endswith(".json")]
        if own not in sidecars and any(PurePosixPath(name).stem == PurePosixPath(own).stem for name in names):
            raise UnverifiedError(f"its baseline has no sidecar, {own}. Restore it, or approve the card again.")
        if not sidecars:
            return None
        with records.locked(self._root, own, writing=False):
            found = {name: self._record(name, Sidecar, read) for name in ([own] if own in sidecars else sidecars)}
            name, sidecar = next(iter(found.items()))
            if name != own and any(card.size in each.sizes for each in found.values()):
                return None
            if name == own and sidecar.card != card.id:
                raise UnverifiedError(f"{name} is the sidecar of {sidecar.card}. Approve this card again.")
            home, waiting = records.image_places(name, sidecar.image)
            # An approval that was cut short may have left the image waiting.
            data = self._read(waiting if (self._root / waiting).exists() else home, read)
        if (read[-1].sha256, read[-1].bytes) != (sidecar.image.sha256, sidecar.image.bytes):
            raise UnverifiedError(f"{home} is not the image that its sidecar describes. Restore it, or approve again.")
        return Expected(home, data, sidecar)

    def _reference(self, card: Card, read: list[StoredFile]) -> Expected | None:
        if not (name := card.reference):
            return None
        deck = Path(card.source)
        # A deck outside the project keeps its references in its own folder.
        folder = deck.parent if deck.is_absolute() and name.startswith("../") else self._root
        try:
            data = files.read(folder, os.path.relpath(self._root / name, folder))
        except UnverifiedError as error:
            raise UnverifiedError(f"its reference {error} Name an image file in the project.") from None
        read.append(files.describe(name, data))
        return Expected(name, data)

    def _footers(self, card: Card, read: list[StoredFile]) -> list[ApprovedFooter]:
        names = (name for name in self._names("footers", card) if name.startswith(records.footer_prefix(card)))
        return [self._record(name, ApprovedFooter, read) for name in names if name.endswith(".json")]

    def _brand_colors(self, read: list[StoredFile]) -> dict[str, Rgb] | None:
        brand = self._config.brand
        return (
            self._palette(brand.tokens, self._read(brand.tokens, read) if brand.tokens else None)
            if brand.has_palette
            else None
        )

    def _sign_off(self, card: Card) -> SignOff | None:
        if not (kept := self._names("sign-offs", card)) or (name := records.record_of("sign-offs", card)) not in kept:
            return None
        sign_off = self._record(name, SignOff, [])
        if not sign_off.reason.strip():
            raise UnverifiedError(f"{name} gives no reason.")
        return sign_off

    def _names(self, kind: records.Kind, card: Card) -> list[str]:
        """What is kept for the card's post or template. Costs no system call when there is nothing."""
        owners = self._owners(kind)
        return self._listing(folder) if owners and (folder := records.folder_of(kind, card)) in owners else []

    def _record(self, name: str, kind: type[T], read: list[StoredFile]) -> T:
        return records.decode(self._read(name, read), name, kind)

    def _read(self, name: str, read: list[StoredFile]) -> bytes:
        data = files.read(self._root, name)
        read.append(files.describe(name, data))
        return data


def _tried(read: Callable[..., T], *arguments: object) -> T | Undecided:
    try:
        return read(*arguments)
    except UnverifiedError as error:
        return Undecided(str(error))
