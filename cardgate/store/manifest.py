"""What an output folder holds. Nothing that is not listed in its manifest is checked or deleted."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct

from cardgate.model.cards import BadPost, Card
from cardgate.model.errors import UnverifiedError
from cardgate.model.evidence import LoadedAsset
from cardgate.model.outlook import Outlook
from cardgate.model.results import Document, StoredFile
from cardgate.model.trials import Remedy
from cardgate.store import files

MANIFEST = "manifest.json"
MANIFEST_VERSION = 2
LISTING_LIMIT = 1_000_000_000  # the manifest and the report grow with the number of cards


class Capture(Struct, frozen=True, omit_defaults=True):
    image: StoredFile
    stencil: StoredFile
    survey: StoredFile
    steps: tuple[StoredFile, ...] = ()
    assets: tuple[LoadedAsset, ...] = ()
    words: str = ""  # all that the card says, for searching

    @property
    def files(self) -> tuple[StoredFile, ...]:
        return self.image, self.stencil, self.survey, *self.steps


class StoredCard(Struct, frozen=True, omit_defaults=True):
    card: Card
    capture: Capture | None = None
    failure: str = ""  # why there is no capture
    remedy: Remedy | None = None


class StoredPost(Struct, frozen=True, omit_defaults=True):
    id: str
    entries: tuple[StoredCard, ...] = ()
    bad: BadPost | None = None
    documents: tuple[Document, ...] = ()
    by_products: tuple[StoredFile, ...] = ()  # the pictures of its comparisons and ink layers
    from_deck: bool = True  # else from a call to the API, so no file can say that it has ceased to exist
    limits: dict[str, str] = {}  # why it cannot go to each destination whose limits it breaks

    @property
    def source(self) -> str:
        return self.bad.source if self.bad else self.entries[0].card.source

    def files(self) -> Iterator[StoredFile]:
        yield from (file for entry in self.entries if entry.capture for file in entry.capture.files)
        yield from (document.file for document in self.documents)
        yield from self.by_products


class Manifest(Struct, frozen=True):
    cardgate_manifest: int = MANIFEST_VERSION
    posts: tuple[StoredPost, ...] = ()
    report: StoredFile | None = None
    views: tuple[StoredFile, ...] = ()
    shard: tuple[int, int] | None = None  # which, counted from 1, of how many
    outlooks: tuple[Outlook, ...] = ()  # of every post, rendered or not


class _Version(Struct):
    cardgate_manifest: int


def read_manifest(out: Path) -> Manifest:
    """Each format has only added keys to the one before, so one type reads them all."""
    data = files.read(out, MANIFEST, LISTING_LIMIT)
    try:
        if (version := msgspec.json.decode(data, type=_Version).cardgate_manifest) > MANIFEST_VERSION:
            raise UnverifiedError(f"{out / MANIFEST} has format {version}, from a later cardgate. Upgrade cardgate.")
        manifest = msgspec.json.decode(data, type=Manifest)
    except msgspec.DecodeError as error:
        raise UnverifiedError(f"{out / MANIFEST} is corrupt or not cardgate's ({error}). Render again.") from None
    if empty := next((post for post in manifest.posts if not post.entries and not post.bad), None):
        raise UnverifiedError(f"{out / MANIFEST} is corrupt: {empty.id} has no cards. Render again.")
    return manifest


def in_shard(post_id: str, shard: tuple[int, int]) -> bool:
    return int(files.sha256(post_id.encode()), 16) % shard[1] == shard[0] - 1
