"""Atomic writes, confined reads, and locks on folders."""

import fcntl
import hashlib
import os
import secrets
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cardgate.model.errors import UnverifiedError
from cardgate.model.results import StoredFile

MAX_FILE_BYTES = 25_000_000
DRAFT_PREFIX = ".cardgate-"


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def describe(name: str, data: bytes) -> StoredFile:
    return StoredFile(name, sha256(data), len(data))


def inside(folder: Path, name: str) -> str:
    """The path of `name` under `folder`, refused if it is absolute, climbs out, or passes through a link."""
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if not parts or name.startswith("/") or ".." in parts or "\0" in name:
        raise UnverifiedError(f"{name} is not a path inside {folder}.")
    path = os.fspath(folder)  # as text, since a run does this for thousands of files
    for part in parts:
        if os.path.islink(path := f"{path}/{part}"):  # noqa: PTH114
            raise UnverifiedError(f"{path} is a link. Replace it with the real file or folder.")
    return path


def write(folder: Path, name: str, data: bytes | Iterable[bytes]) -> None:
    """Put `data` at `name` by one rename, so a reader sees the old file or the new one."""
    path = Path(inside(folder, name))
    draft = path.with_name(f"{DRAFT_PREFIX}{secrets.token_hex(6)}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.writelines([data] if isinstance(data, bytes) else data)
            draft.replace(path)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
    except OSError as error:
        raise UnverifiedError(f"{path} could not be written: {error.strerror}. Check space and permissions.") from None


def read(folder: Path, name: str, limit: int = MAX_FILE_BYTES) -> bytes:
    """The bytes of a regular, non-empty file inside `folder`."""
    path = inside(folder, name)
    try:
        # Without O_NONBLOCK, opening a named pipe would wait for ever.
        with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb", buffering=0) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise UnverifiedError(f"{path} is not a regular file.")
            if not 0 < status.st_size <= limit:
                raise UnverifiedError(f"{path} is {f'over {limit // 1_000_000} MB' if status.st_size else 'empty'}.")
            return file.read()
    except OSError as error:
        raise UnverifiedError(f"{path} could not be read: {error.strerror}.") from None


def read_verified(folder: Path, file: StoredFile, limit: int = MAX_FILE_BYTES) -> bytes:
    data = read(folder, file.path, limit)
    if sha256(data) != file.sha256:
        raise UnverifiedError(f"{folder / file.path} has changed since it was written. Render the card again.")
    return data


def holds(folder: Path, name: str, data: bytes) -> bool:
    try:
        return os.lstat(f"{folder}/{name}").st_size == len(data) and read(folder, name, len(data)) == data
    except (UnverifiedError, OSError, ValueError):
        return False


def intact(folder: Path, *stored: StoredFile) -> bool:
    try:
        for file in stored:
            read_verified(folder, file, file.bytes)
    except UnverifiedError:
        return False
    return True


@contextmanager
def locked(folder: Path, *, shared: bool = False, wait: bool = True) -> Iterator[int]:
    """A lock that needs no file, and lasts while any process has the descriptor that it gives.

    Without `wait`, a lock that is taken raises BlockingIOError.
    """
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        with suppress(*[OSError] if wait else []):  # some network file systems have no locks
            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))
        yield descriptor
    finally:
        os.close(descriptor)
