"""A folder: the post is built under a hidden name, and appears whole by one rename."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from cardgate.model.errors import RefusedError, UnknownError
from cardgate.publish.destinations.base import DestinationSettings, Searchable, Send, Surroundings
from cardgate.publish.payload import MANIFEST, Payload, is_manifest_of, places
from cardgate.publish.states import Delivery

_DRAFT = ".cardgate-draft-"


class Settings(DestinationSettings, frozen=True):
    folder: str

    def __post_init__(self) -> None:
        if "\0" in self.folder:
            raise ValueError("`folder` holds a NUL character")


class Folder(Searchable):
    settings: Settings

    def __init__(self, settings: Settings, surroundings: Surroundings) -> None:
        self.settings, self._path = settings, surroundings.project.located(settings.folder)

    @property
    def identity(self) -> dict[str, object]:
        return {"folder": self.settings.folder}

    @property
    def place(self) -> object:
        return self._path

    def find(self, delivery: Delivery) -> str | None:
        for name in places(delivery):
            manifest = self._path / name / MANIFEST
            if manifest.is_file() and is_manifest_of(delivery, manifest.read_bytes()):
                return str(manifest.parent)
        return None

    def never_arrived(self, delivery: Delivery) -> bool:
        # The draft is whole before the intent is recorded. If it is gone too, something may have collected the post.
        return self._draft(delivery).is_dir()

    def prepare(self, payload: Payload) -> Send:
        choices = [self._path / name for name in places(payload.delivery)]
        place = next((choice for choice in choices if not os.path.lexists(choice)), None)
        if place is None:
            raise RefusedError(f"{choices[-1]} already exists, and is not this post. Move it, or rename the post.")
        draft = self._draft(payload.delivery)
        self._path.mkdir(parents=True, exist_ok=True)
        _discard(draft)
        draft.mkdir()
        for file, data in payload.contents:
            _write(draft / file.name, data)
        _write(draft / "caption.txt", payload.caption.encode())
        _write(draft / MANIFEST, payload.manifest().encode())
        for folder in (draft, self._path):
            _sync(folder)
        return lambda: self._reveal(draft, place)

    def tidy(self, *, in_doubt: bool) -> None:
        # A draft is the proof that an unknown never arrived, so it stays until that is settled.
        for draft in () if in_doubt else self._path.glob(f"{_DRAFT}*"):
            _discard(draft)

    def _draft(self, delivery: Delivery) -> Path:
        return self._path / f"{_DRAFT}{delivery.key}"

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
    # Renamed first, so that another project that shares the folder can never reveal a half-deleted draft.
    with suppress(FileNotFoundError):
        shutil.rmtree(draft.rename(draft.with_name(f"{_DRAFT}{secrets.token_hex(6)}")))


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
