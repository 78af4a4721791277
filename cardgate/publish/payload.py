"""A post that passed, as the very bytes that were judged."""

import datetime
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import PurePosixPath

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from cardgate.model.cards import file_name
from cardgate.model.errors import UnverifiedError
from cardgate.model.results import CardResult, Document, StoredFile
from cardgate.publish.states import Delivery
from cardgate.store.files import sha256

MANIFEST = "manifest.json"
MANIFEST_VERSION = 1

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


class PostManifest(Struct, frozen=True):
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
    project: str  # tells this project's post from another's of the same id

    def encode(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"


class Payload(Struct, frozen=True):
    delivery: Delivery
    cards: Sequence[CardResult]
    contents: list[tuple[Attachment, bytes]]
    locations: dict[str, str]
    project: str

    @property
    def caption(self) -> str:
        return self.cards[0].caption

    @property
    def images(self) -> list[tuple[Attachment, bytes, str]]:
        """Each with its alt text."""
        return [(file, data, card.alt) for (file, data), card in zip(self.contents, self.cards, strict=False)]

    def manifest(self, locate: Callable[[Attachment], str] = lambda file: file.name) -> PostManifest:
        attachments = [file for file, _ in self.contents]
        return PostManifest(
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
            project=self.project,
        )


class PassedPost(Struct, frozen=True):
    """A post whose every card passed at every size, with its files in memory, where no other run can change them."""

    cards: Sequence[CardResult]
    documents: Sequence[Document]
    contents: Mapping[str, bytes]  # by path

    def at(self, sizes: Collection[str]) -> "PassedPost":
        cards = [card for card in self.cards if card.viewport in sizes]
        return PassedPost(cards, [each for each in self.documents if each.viewport in sizes], self.contents)

    def captioned(self, caption: str) -> "PassedPost":
        return replace(self, cards=[replace(card, caption=caption) for card in self.cards])

    @property
    def digest(self) -> str:
        return sha256(
            msgspec.json.encode([(card.files[0].sha256, card.caption, card.alt, card.date) for card in self.cards])
        )[:32]

    def pack(self, delivery: Delivery, locations: dict[str, str], project: str) -> Payload:
        digits = max(2, len(str(max(card.slide for card in self.cards))))
        images = [
            self._attach(card.files[0], f"{card.slide:0{digits}}", card.viewport, card.slide) for card in self.cards
        ]
        documents = [self._attach(each.file, "slides", each.viewport, None) for each in self.documents]
        return Payload(delivery, self.cards, images + documents, locations, project)

    def _attach(self, file: StoredFile, stem: str, viewport: str, slide: int | None) -> tuple[Attachment, bytes]:
        suffix, data = PurePosixPath(file.path).suffix, self.contents[file.path]
        if sha256(data) != file.sha256:
            raise UnverifiedError(f"{file.path} is not the file that passed.")
        return Attachment(f"{stem}-{viewport}{suffix}", _MEDIA_TYPES[suffix], viewport, file.sha256, slide), data


def places(delivery: Delivery) -> list[str]:
    """The names that a post may take in a folder or bucket. A later round never replaces an earlier one."""
    name = file_name(delivery.post)
    return [name, f"{name}.{delivery.round}"] if delivery.round > 1 else [name]


class Label(Struct):
    """What a manifest that was published says of its post."""

    schema_version: int
    post: str
    round: int
    caption: str = ""
    date: datetime.date | None = None
    project: str = ""  # the first release wrote none


def read_label(data: bytes) -> Label | None:
    try:
        return msgspec.json.decode(data, type=Label)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
