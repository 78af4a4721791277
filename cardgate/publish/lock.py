"""Keeps overlapping runs apart. The kernel lets go when a run dies, so there is never a stale lock."""

import errno
import fcntl
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from cardgate.errors import UnverifiedError


@contextmanager
def exclusive(path: Path, timeout: float, on_wait: Callable[[str], None]) -> Iterator[BinaryIO]:
    """The lock file, open for appending, once no other process holds it."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("ab", buffering=0)
    except OSError as error:
        raise UnverifiedError(f"{path} could not be written: {error.strerror}. Check space and permissions.") from None
    with file:
        if not _take(file):
            on_wait("Waiting for another cardgate run to finish.")
            deadline = time.monotonic() + timeout
            while not _take(file):
                if time.monotonic() > deadline:
                    raise UnverifiedError(
                        f"Another cardgate run still holds {path} after {timeout:g} s. "
                        "Nothing was done; try again when it has ended."
                    )
                time.sleep(0.05)
        yield file


def _take(file: BinaryIO) -> bool:
    try:
        # Unlike flock, lockf is not inherited: a forked worker that outlives its run cannot block the next.
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EAGAIN):
            return False
        raise UnverifiedError(f"{file.name} cannot be locked: {error.strerror}. Keep it on a local disk.") from None
    return True
