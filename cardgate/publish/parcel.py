"""A post that passed, as the very bytes that were judged."""

import datetime
from collections.abc import Callable, Collection, Sequence
from pathlib import Path, PurePosixPath

import msgspec
from msgspec import Struct

from cardgate.cards import file_name
from cardgate.errors import UnverifiedError
from cardgate.publish.outcomes import Delivery
from cardgate.results import CardResult, Document, StoredFile
from cardgate.store import files

MANIFEST = "manifest.json"
MANIFEST_VERSION = 1

_MAX_DOCUMENT_BYTES = 500_000_000
_MEDIA_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".webp": "image/webp",
    ".pdf": "application/pdf",
}


class Attachment(Struct, frozen=True, omit_defaults=True):
    name: str
    media_type: str
    size: str
    sha256: str
    slide: int | None = None  # None for a PDF of all the slides


class Manifest(Struct, frozen=True):
    """What every destination is told. `images` and `alts` run in step: size by size, in slide order."""

    schema_version: int
    post: str
    round: int
    key: str
    date: datetime.date | None
    caption: str
    images: list[str]
    alts: list[str]
    documents: list[str]
    files: list[Attachment]
    locations: dict[str, str]  # where the folders and buckets have put this post, by destination

    def encode(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"


class Parcel(Struct, frozen=True):
    delivery: Delivery
    cards: Sequence[CardResult]
    contents: list[tuple[Attachment, bytes]]
    locations: dict[str, str]

    @property
    def caption(self) -> str:
        return self.cards[0].caption

    def manifest(self, locate: Callable[[Attachment], str] = lambda file: file.name) -> Manifest:
        attachments = [file for file, _ in self.contents]
        return Manifest(
            MANIFEST_VERSION,
            self.delivery.post,
            self.delivery.round,
            self.delivery.key,
            self.cards[0].date,
            self.caption,
            images=[locate(file) for file in attachments if file.slide],
            alts=[card.alt for card in self.cards],
            documents=[locate(file) for file in attachments if not file.slide],
            files=attachments,
            locations=self.locations,
        )


class Passed(Struct, frozen=True):
    """A post whose every card passed at every size, and where its files are."""

    out: Path
    cards: Sequence[CardResult]
    documents: Sequence[Document]

    def at(self, sizes: Collection[str]) -> "Passed":
        """The share of a destination that takes only `sizes`. A size with no scale stands for it at any scale."""
        if not sizes:
            return self
        made = {card.viewport for card in self.cards}
        exact = made & set(sizes)
        chosen = exact | {each for each in made if each.partition("@")[0] in set(sizes) - exact}
        cards = [card for card in self.cards if card.viewport in chosen]
        return Passed(self.out, cards, [document for document in self.documents if document.viewport in chosen])

    def pack(self, delivery: Delivery, locations: dict[str, str]) -> Parcel:
        """Read every file into memory, checked against its digest, so that no later render can change it."""
        digits = max(2, len(str(max(card.slide for card in self.cards))))
        contents = []
        for card in self.cards:
            if not card.image or not card.sha256:
                raise UnverifiedError(f"{card.id} has no image.")
            file = StoredFile(card.image, card.sha256, 0)
            stem = f"{card.slide:0{digits}}-{card.viewport}"
            contents.append((_attach(file, stem, card.viewport, card.slide), files.read_verified(self.out, file)))
        for document in self.documents:
            data = files.read_verified(self.out, document.file, _MAX_DOCUMENT_BYTES)
            contents.append((_attach(document.file, f"slides-{document.viewport}", document.viewport, None), data))
        return Parcel(delivery, self.cards, contents, locations)


def _attach(file: StoredFile, stem: str, viewport: str, slide: int | None) -> Attachment:
    suffix = PurePosixPath(file.path).suffix
    return Attachment(stem + suffix, _MEDIA_TYPES[suffix], viewport, file.sha256, slide)


def places(delivery: Delivery) -> list[str]:
    """The names that a post may take in a folder or bucket. A later round never replaces an earlier one."""
    name = file_name(delivery.post)
    return [name, f"{name}.{delivery.round}"] if delivery.round > 1 else [name]


class _Label(Struct):
    schema_version: int
    post: str
    round: int


def is_manifest_of(delivery: Delivery, data: bytes) -> bool:
    try:
        label = msgspec.json.decode(data, type=_Label)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return False
    return label.post == delivery.post and label.round >= delivery.round
