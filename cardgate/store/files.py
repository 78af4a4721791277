"""Atomic writes and confined reads."""

import hashlib
import os
import secrets
import stat
from pathlib import Path, PurePosixPath

from cardgate.errors import UnverifiedError
from cardgate.results import StoredFile

MAX_FILE_BYTES = 25_000_000


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def inside(folder: Path, name: str) -> Path:
    """The path of `name` under `folder`, refused if it is absolute, climbs out, or passes through a link."""
    relative = PurePosixPath(name)
    if not relative.parts or relative.is_absolute() or ".." in relative.parts or "\0" in name:
        raise UnverifiedError(f"{name} is not a path inside {folder}.")
    path = folder
    for part in relative.parts:
        path = path / part
        if path.is_symlink():
            raise UnverifiedError(f"{path} is a link. Replace it with the real file or folder.")
    return path


def write(folder: Path, name: str, data: bytes) -> StoredFile:
    """Put `data` at `name` by one rename, so a reader sees the old file or the new one."""
    path = inside(folder, name)
    draft = path.with_name(f".cardgate-{secrets.token_hex(6)}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(data)
            draft.replace(path)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
    except OSError as error:
        raise UnverifiedError(f"{path} could not be written: {error.strerror}. Check space and permissions.") from None
    return StoredFile(name, sha256(data), len(data))


def read(folder: Path, name: str, limit: int = MAX_FILE_BYTES) -> bytes:
    """The bytes of a regular, non-empty file inside `folder`."""
    path = inside(folder, name)
    try:
        # Without O_NONBLOCK, opening a named pipe would wait for ever.
        with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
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
