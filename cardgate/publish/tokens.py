"""When each token that expires will do so, and the token that has replaced it, in a file for its owner alone."""

import datetime
import os
import tempfile
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from cardgate.store.files import sha256

TOKENS_VERSION = 1


class Kept(Struct, frozen=True):
    expires: datetime.date
    next_renewal: datetime.date
    renewed: str = ""  # in place of the configured token


class _File(Struct):
    version: int = TOKENS_VERSION
    tokens: dict[str, Kept] = {}  # by a digest of the configured token, so that a new one starts afresh


class Tokens:
    """Never beside the ledger, which some projects commit."""

    def __init__(self, root: Path, network: str) -> None:
        self._path, self._network = root / ".cardgate" / "tokens.json", network

    def get(self, configured: str) -> Kept | None:
        return self._read().tokens.get(self._key(configured))

    def put(self, configured: str, kept: Kept) -> None:
        tokens = self._read().tokens | {self._key(configured): kept}
        self._path.parent.mkdir(exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=self._path.parent, prefix=".tokens-", delete=False) as file:  # mode 600
            file.write(msgspec.json.encode(_File(tokens=tokens)))
            file.flush()
            os.fsync(file.fileno())
        Path(file.name).replace(self._path)

    def _key(self, configured: str) -> str:
        return sha256(f"{self._network} {configured}".encode())

    def _read(self) -> _File:
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode(self._path.read_bytes(), type=_File)
        return _File()
