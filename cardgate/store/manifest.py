"""What one run wrote into its output folder. Nothing that is not listed here is checked, published or deleted."""

from collections.abc import Iterator

from msgspec import Struct

from cardgate.cards import BadPost, Card
from cardgate.evidence import LoadedAsset
from cardgate.results import Document, StoredFile

MANIFEST_VERSION = 1  # covers the survey files that it lists, too


class Capture(Struct, frozen=True, omit_defaults=True):
    key: str
    image: StoredFile
    stencil: StoredFile
    survey: StoredFile
    steps: tuple[StoredFile, ...] = ()
    assets: tuple[LoadedAsset, ...] = ()

    @property
    def files(self) -> tuple[StoredFile, ...]:
        return self.image, self.stencil, self.survey, *self.steps


class Entry(Struct, frozen=True, omit_defaults=True):
    card: Card
    capture: Capture | None = None
    failure: str = ""  # why there is no capture


class StoredPost(Struct, frozen=True, omit_defaults=True):
    id: str
    entries: tuple[Entry, ...] = ()
    bad: BadPost | None = None
    documents: tuple[Document, ...] = ()
    by_products: tuple[StoredFile, ...] = ()  # written while judging
    judged: str = ""  # a digest of all that its verdicts depend on

    @property
    def extras(self) -> tuple[StoredFile, ...]:
        return *(document.file for document in self.documents), *self.by_products


class Manifest(Struct, frozen=True):
    cardgate_manifest: int = MANIFEST_VERSION
    posts: tuple[StoredPost, ...] = ()
    report: StoredFile | None = None
    views: tuple[StoredFile, ...] = ()
    shard: tuple[int, int] | None = None

    def files(self) -> Iterator[StoredFile]:
        for post in self.posts:
            yield from (file for entry in post.entries if entry.capture for file in entry.capture.files)
            yield from post.extras
        yield from self.views
