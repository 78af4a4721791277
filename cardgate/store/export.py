"""The output folder, which stands alone for `check` and for the page. Several runs may export to it at once.

A run adds each post's files as the post is done, and at its end merges its posts into the manifest.
"""

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import msgspec

from cardgate.model.errors import UnverifiedError, UsageError
from cardgate.model.results import Report, StoredFile
from cardgate.store import files
from cardgate.store.manifest import LISTING_LIMIT, MANIFEST, Manifest, StoredPost, read_manifest

REPORT = "report.json"
PAGE = "index.html"


def is_output(folder: Path) -> bool:
    """Whether cardgate wrote here, even if the manifest has since been lost or damaged."""
    for name, mark in ((MANIFEST, b'{"cardgate_manifest"'), (REPORT, b'"tool":"cardgate ')):
        with suppress(UnverifiedError):
            if mark in files.read(folder, name, LISTING_LIMIT)[:100]:
                return True
    return any(folder.glob("evidence/*/*.stencil.png"))


class Export:
    def __init__(self, out: Path) -> None:
        """Refuses a folder where our files would overwrite someone else's."""
        self.out = out
        self._written: dict[str, list[tuple[int, int] | None]] = {}  # by post: the identity of each of its files
        with self.locked():
            present = [name for name in (MANIFEST, REPORT, PAGE) if os.path.lexists(out / name)]
            if not present:
                files.write(out, MANIFEST, msgspec.json.encode(Manifest()))
            elif not is_output(out):
                raise UsageError(f"{out / present[0]} was not written by cardgate. Move it, or choose another --out.")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Makes the folder, and waits until no other run is writing there."""
        with ExitStack() as stack:
            try:
                self.out.mkdir(parents=True, exist_ok=True)
                stack.enter_context(files.locked(self.out))
            except OSError as error:
                cure = "Choose another with --out."
                raise UsageError(f"{self.out} cannot be the output folder: {error.strerror}. {cure}") from None
            yield

    def add(self, post: StoredPost, contents: Mapping[str, bytes]) -> None:
        with self.locked():
            for name, data in contents.items():
                self._write(name, data)
            self._written[post.id] = self._identities(post)

    def still_has(self, post: StoredPost) -> bool:
        """False if another run has since exported a different version of the post, which is then that run's to list."""
        return self._written[post.id] == self._identities(post) or files.intact(self.out, *post.files())

    def manifest(self) -> Manifest:
        """A damaged one is as good as none, since every run can make its own posts again."""
        try:
            return read_manifest(self.out)
        except UnverifiedError:
            return Manifest()

    def write_report(self, report: Report) -> StoredFile:
        """Card by card, since it is several times the size of the results that it is made from."""
        digest, size = hashlib.sha256(), 0

        def pieces() -> Iterator[bytes]:
            nonlocal size
            for piece in _in_pieces(report):
                digest.update(piece)
                size += len(piece)
                yield piece

        files.write(self.out, REPORT, pieces())
        return StoredFile(REPORT, digest.hexdigest(), size)

    def commit(self, before: Manifest, now: Manifest) -> None:
        """Writes the manifest, then removes what only the one before listed, unless someone has changed it since."""
        self._write(MANIFEST, msgspec.json.encode(now))
        kept = {file.path for post in now.posts for file in post.files()}
        for file in (file for post in before.posts for file in post.files()):
            if file.path not in kept and files.intact(self.out, file):
                with suppress(OSError):
                    (self.out / file.path).unlink()
                    (self.out / file.path).parent.rmdir()

    def _write(self, name: str, data: bytes) -> None:
        if not files.holds(self.out, name, data):
            files.write(self.out, name, data)

    def _identities(self, post: StoredPost) -> list[tuple[int, int] | None]:
        identities: list[tuple[int, int] | None] = []
        for file in post.files():
            try:
                status = os.lstat(f"{self.out}/{file.path}")
                identities.append((status.st_ino, status.st_mtime_ns))
            except OSError:
                identities.append(None)
        return identities


def _in_pieces(report: Report) -> Iterator[bytes]:
    start, opening, end = msgspec.json.encode(msgspec.structs.replace(report, cards=())).partition(b'"cards":[')
    yield start + opening
    for index, card in enumerate(report.cards):
        yield b"," * bool(index) + msgspec.json.encode(card)
    yield end + b"\n"
