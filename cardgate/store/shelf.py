"""One run's view of the files that cards are held to."""

import functools
import os
from contextlib import suppress
from pathlib import Path

from cardgate.cards import Card
from cardgate.config.looks import BASELINES
from cardgate.errors import UnverifiedError
from cardgate.results import StoredFile
from cardgate.store import baselines, files


class Shelf:
    """Remembers what it first saw of each file, so that a verdict is never filed under a later state of it."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._listing = functools.cache(functools.partial(baselines.listing, root))
        self._owners = functools.cache(lambda kind: frozenset(self._listing(f"{BASELINES}/{kind}")))
        self._seen: dict[str, str] = {}

    def names(self, kind: baselines.Kind, card: Card) -> list[str]:
        """What is kept for the card's post or template. Costs no system call when there is nothing."""
        folder = baselines.folder_of(kind, card)
        return self._listing(folder) if folder in self._owners(kind) else []

    def read(self, name: str, within: Path | None = None) -> tuple[bytes, StoredFile]:
        """`name` is relative to the project, and must lie in it or `within` another folder."""
        folder = within or self.root
        try:
            data = files.read(folder, os.path.relpath(self.root / name, folder) if within else name)
        except UnverifiedError as error:
            self._seen.setdefault(name, str(error))
            raise
        file = StoredFile(name, files.sha256(data), len(data))
        self._seen.setdefault(name, file.sha256)
        return data, file

    def reference(self, card: Card) -> tuple[bytes, StoredFile]:
        """A deck outside the project keeps its references in its own folder."""
        deck = Path(card.source)
        return self.read(card.reference, deck.parent if deck.is_absolute() and card.reference[:3] == "../" else None)

    def state(self, name: str) -> str:
        """Its digest, or why it cannot be read."""
        if name not in self._seen:
            with suppress(UnverifiedError):
                self.read(name)
        return self._seen.get(name, "")

    def reference_state(self, card: Card) -> str:
        if card.reference not in self._seen:
            with suppress(UnverifiedError):
                self.reference(card)
        return self._seen[card.reference]
