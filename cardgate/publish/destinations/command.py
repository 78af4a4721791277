"""A command: no shell, one call per post, JSON on stdin."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from cardgate import programs
from cardgate.model.cards import file_name
from cardgate.model.errors import RefusedError, UnknownError
from cardgate.publish.destinations.base import Destination, DestinationSettings, Send, Surroundings
from cardgate.publish.payload import Payload
from cardgate.publish.states import Delivery
from cardgate.store import files


class Settings(DestinationSettings, frozen=True):
    command: tuple[str, ...]
    refusal_codes: tuple[Annotated[int, Meta(ge=1, le=255)], ...] = ()  # besides 75

    def __post_init__(self) -> None:
        if "\0" in "".join(self.command):
            raise ValueError("`command` holds a NUL character")


class Command(Destination):
    settings: Settings

    def __init__(self, settings: Settings, surroundings: Surroundings) -> None:
        self.settings, self._root = settings, surroundings.project.root
        self._outbox, self._secrets = surroundings.outbox, surroundings.secrets

    @property
    def identity(self) -> dict[str, object]:
        return {"command": self.settings.command}

    def prepare(self, payload: Payload) -> Send:
        self.tidy(in_doubt=False)
        copies = self._copies(payload.delivery)
        copies.mkdir(parents=True)
        for file, data in payload.contents:
            (copies / file.name).write_bytes(data)
        manifest = payload.manifest(lambda file: str(copies / file.name)).encode()
        return Send(lambda: self._call(copies, manifest))

    def tidy(self, *, in_doubt: bool) -> None:
        for copies in self._outbox.glob("*"):
            with suppress(BlockingIOError), files.locked(copies, wait=False):
                shutil.rmtree(copies)

    def is_sending(self, delivery: Delivery) -> bool:
        try:
            with suppress(FileNotFoundError), files.locked(self._copies(delivery), wait=False):
                pass
        except BlockingIOError:
            return True
        return False

    def _copies(self, delivery: Delivery) -> Path:
        return self._outbox / f"{file_name(delivery.post)}+{file_name(delivery.destination)}"

    def _call(self, copies: Path, manifest: bytes) -> str:
        settings = self.settings
        with files.locked(copies, wait=False) as claim:
            ending = programs.run(
                settings.command, manifest, self._root, settings.timeout, self._secrets, keep=(claim,)
            )
        if ending.status == 0:
            return ending.output
        if ending.status in (os.EX_TEMPFAIL, *settings.refusal_codes):
            raise RefusedError(str(ending))
        # A script that fails may have posted first, and nothing in its exit code says so.
        hint = f" A command that has posted nothing can exit {os.EX_TEMPFAIL} to be tried again."
        raise UnknownError(f"{str(ending).removesuffix('.')}.{hint if ending.status > 0 else ''}")
