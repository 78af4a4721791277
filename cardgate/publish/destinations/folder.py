"""A folder: the post is built under a hidden name, and appears whole by one rename."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from cardgate.model.errors import RefusedError, UnknownError
from cardgate.publish.destinations.base import DestinationSettings, Searchable, Send, Surroundings
from cardgate.publish.payload import MANIFEST, Payload, places
from cardgate.publish.spare_copy import path_digest
from cardgate.publish.states import Delivery

_DRAFT = ".cardgate-draft-"


class Settings(DestinationSettings, frozen=True):
    folder: str

    def __post_init__(self) -> None:
        if "\0" in self.folder:
            raise ValueError("`folder` holds a NUL character")


class Folder(Searchable):
    settings: Settings
    is_public = False

    def __init__(self, settings: Settings, surroundings: Surroundings) -> None:
        self.settings, self._path = settings, surroundings.project.located(settings.folder)
        # Projects may share a folder, and must leave one another's drafts alone.
        self._drafts = f"{_DRAFT}{path_digest(surroundings.outbox)}-"

    @property
    def identity(self) -> dict[str, object]:
        return {"folder": self.settings.folder}

    @property
    def place(self) -> object:
        return self._path

    def manifests(self, delivery: Delivery) -> Iterator[tuple[str, bytes]]:
        paths = (self._path / name / MANIFEST for name in places(delivery))
        return ((str(path.parent), path.read_bytes()) for path in paths if path.is_file())

    def never_arrived(self, delivery: Delivery) -> bool:
        # The draft is whole before the intent is recorded. If it is gone too, something may have collected the post.
        return any((self._path / f"{start}{delivery.key}").is_dir() for start in (self._drafts, _DRAFT))

    def prepare(self, payload: Payload) -> Send:
        choices = [self._path / name for name in places(payload.delivery)]
        place = next((choice for choice in choices if not os.path.lexists(choice)), None)
        if place is None:
            raise RefusedError(
                f"{choices[-1]} already exists, and is not this post. If another project shares the folder, "
                "give each its own. Otherwise move it, or rename the post."
            )
        draft = self._path / f"{self._drafts}{payload.delivery.key}"
        self._path.mkdir(parents=True, exist_ok=True)
        _discard(draft)
        draft.mkdir()
        for file, data in payload.contents:
            _write(draft / file.name, data)
        _write(draft / "caption.txt", payload.caption.encode())
        _write(draft / MANIFEST, payload.manifest().encode())
        for folder in (draft, self._path):
            _sync(folder)
        return Send(lambda: self._reveal(draft, place))

    def tidy(self, *, in_doubt: bool) -> None:
        # A draft is the proof that an unknown never arrived, so it stays until that is settled.
        for draft in () if in_doubt else self._path.glob(f"{_DRAFT}*"):
            if draft.name.startswith(self._drafts) or "-" not in draft.name.removeprefix(_DRAFT):  # or no project's
                _discard(draft)

    def _reveal(self, draft: Path, place: Path) -> str:
        try:
            draft.rename(place)
        except OSError as error:
            raise RefusedError(f"{place} could not be made: {error.strerror}.") from None
        try:
            _sync(self._path)
        except OSError as error:
            raise UnknownError(f"{place} may not have reached the disk: {error.strerror}.") from None
        return str(place)


def _discard(draft: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(draft)


def _write(path: Path, data: bytes) -> None:
    with path.open("xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
