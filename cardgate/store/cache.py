"""Work that need not be done again, filed under a digest of all that went into it.

An entry is one file that appears by one rename, so any number of processes can share the folder with no lock. Nothing
depends on an entry: one that is missing, damaged or cannot be written only costs the work again.
"""

import functools
import os
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from cardgate.model.errors import UnverifiedError
from cardgate.store import files

T = TypeVar("T")

_CHECKSUM_BYTES = 4
_TOUCH_AFTER = 600  # seconds; an entry's date says when it was last used, this roughly
_SLACK = 0.1  # of the bound: what may be added between two trims


class Cache:
    def __init__(self, folder: Path, megabytes: float, *, read_only: bool = False) -> None:
        self._folder, self._bound = folder, 1_000_000 * megabytes
        self._read_only = read_only or not megabytes
        self._added = 0

    @staticmethod
    def key(*inputs: object) -> str:
        """Covers cardgate's own code too, so an entry is only ever read by the code that wrote it."""
        return files.sha256(msgspec.msgpack.encode((_code_digest(), inputs), enc_hook=str, order="deterministic"))

    def get(self, key: str, kind: type[T]) -> T | None:
        with suppress(OSError, msgspec.DecodeError), (self._folder / key).open("rb", buffering=0) as file:
            checksum, data = file.read(_CHECKSUM_BYTES), file.read()
            if checksum == _checksum(data):
                if not self._read_only and time.time() - os.fstat(file.fileno()).st_mtime > _TOUCH_AFTER:
                    with suppress(OSError):
                        os.utime(file.fileno())
                return msgspec.msgpack.decode(data, type=kind)
        return None

    def put(self, key: str, value: object) -> None:
        if self._read_only:
            return
        data = msgspec.msgpack.encode(value)
        with suppress(UnverifiedError):
            files.write(self._folder, key, _checksum(data) + data)
            self._added += len(data)
        if self._added > _SLACK * self._bound:
            self.trim()

    def trim(self) -> None:
        """Removes the entries that were used longest ago, until the rest are within the bound."""
        if not self._added:
            return
        self._added, entries = 0, []
        with suppress(OSError):
            for entry in os.scandir(self._folder):
                with suppress(OSError):  # another process got there first
                    if _is_ours(entry.name):
                        entries.append((entry.stat().st_mtime, entry.stat().st_size, entry.name))
        total = 0
        for _, size, name in sorted(entries, reverse=True):
            if (total := total + size) > self._bound:
                with suppress(OSError):
                    (self._folder / name).unlink()


def _is_ours(name: str) -> bool:
    """The folder is a setting, so it may hold other files."""
    return name.startswith(files.DRAFT_PREFIX) or (len(name) == 64 and not name.strip("0123456789abcdef"))


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES)


@functools.cache
def _code_digest() -> str:
    package = Path(__file__).parents[1]
    sources = sorted(
        f"{folder}/{name}" for folder, _, names in os.walk(package) for name in names if name.endswith((".py", ".js"))
    )
    return files.sha256(b"".join(Path(source).read_bytes() for source in sources))
