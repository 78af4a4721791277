"""What the editor needs of each format, and how a text file is changed in some places and nowhere else."""

import codecs
from collections.abc import Iterable
from typing import Protocol, TypeAlias

from msgspec.structs import replace

from cardgate.decks.source import Source
from cardgate.model.errors import InputError

Keys: TypeAlias = tuple[str, ...]  # ("items", "2") is the second item
Splice: TypeAlias = tuple[int, int, str]  # the start and end of some text, and what takes its place

_BYTE_ORDERS = {codecs.BOM_UTF16_BE: "utf-16-be", codecs.BOM_UTF16_LE: "utf-16-le"}


class Deck(Protocol):
    """One post in its file. Its words are in holders: 0 is the post itself, and the others are its slides."""

    of_rows: bool  # so there is no holder 0, and an empty value is as good as none

    def columns(self) -> Iterable[Keys]:
        """What every slide can have, filled or not."""

    def text(self, holder: int, keys: Keys) -> str | None: ...

    def place(self, holder: int, keys: Keys) -> str: ...

    def written(self, keys: Keys, holders: list[int], text: str) -> Source:
        """The deck with this text in each of the holders, added where they have none."""


class Text:
    """With its own line endings."""

    def __init__(self, source: Source) -> None:
        self._source, self._decoded = source, source.decoded()
        self.text = self._decoded.text

    def spliced(self, splices: Iterable[Splice]) -> Source:
        text, name = self.text, self._source.name
        for start, end, new in sorted(set(splices), reverse=True):
            text = text[:start] + new + text[end:]
        try:
            edited = replace(self._source, body=self._encoded(text))
            # A code page is told by its letters, so other letters could have the whole file read as another.
            if self._encoded(self.text) != self._source.data() or edited.decoded().text != text:
                raise UnicodeError
            return edited
        except UnicodeError:
            raise InputError(
                f"{name} is in {self._decoded.encoding}, which cannot hold that. Save it as UTF-8."
            ) from None

    def _encoded(self, text: str) -> bytes:
        whole, encoding = self._decoded.before + text + self._decoded.after, self._decoded.encoding
        if codecs.lookup(encoding).name == "utf-16" and (order := _BYTE_ORDERS.get(self._source.data()[:2])):
            return f"\ufeff{whole}".encode(order)
        return whole.encode(encoding)
