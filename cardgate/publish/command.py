"""A command: no shell, one call per post, JSON on stdin."""

import fcntl
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from msgspec import Struct

from cardgate.cards import file_name
from cardgate.config.publishing import Destination
from cardgate.publish.outcomes import RefusedError, UnknownError
from cardgate.publish.outlet import Outlet, Send
from cardgate.publish.parcel import Parcel
from cardgate.publish.secrets import QUOTED_BYTES, Secrets

_WATCHDOG = Path(__file__).with_name("watchdog.py")


class Ending(Struct, frozen=True):
    status: int  # negative if it was killed
    summary: str
    output: str  # the last of what it printed, without secrets

    def __str__(self) -> str:
        return f"{self.summary}: {self.output}" if self.output else f"{self.summary}."


class Command(Outlet):
    def __init__(self, settings: Destination, root: Path, outbox: Path, secrets: Secrets) -> None:
        self._settings = settings
        self._root = root
        self._outbox = outbox
        self._secrets = secrets

    def prepare(self, parcel: Parcel) -> Send:
        self.tidy()
        copies = _copies(self._outbox, parcel.delivery.post, parcel.delivery.destination)
        copies.mkdir(parents=True)
        for file, data in parcel.contents:
            (copies / file.name).write_bytes(data)
        document = parcel.manifest(lambda file: str(copies / file.name)).encode()
        (copies / "stdin.json").write_bytes(document)
        return lambda: self._call(copies)

    def tidy(self) -> None:
        for copies in self._outbox.glob("*"):
            with suppress(BlockingIOError), _claimed(copies):
                shutil.rmtree(copies)

    def _call(self, copies: Path) -> str:
        settings = self._settings
        # A file, not a pipe: if cardgate dies the command still reads the whole document.
        with _claimed(copies) as claim, (copies / "stdin.json").open("rb") as stdin:
            ending = run(settings.command, stdin, self._root, settings.timeout, self._secrets, keep=(claim,))
        if ending.status == 0:
            return ending.output
        if ending.status in (os.EX_TEMPFAIL, *settings.refusal_codes):
            raise RefusedError(str(ending))
        # A script that fails may have posted first, and nothing in its exit code says so.
        hint = f" A command that has posted nothing can exit {os.EX_TEMPFAIL} to be tried again."
        raise UnknownError(f"{str(ending).removesuffix('.')}.{hint if ending.status > 0 else ''}")


def still_running(outbox: Path, post: str, destination: str) -> bool:
    """Whether a command that a killed run started for this post is still at work."""
    try:
        with suppress(FileNotFoundError), _claimed(_copies(outbox, post, destination)):
            pass
    except BlockingIOError:
        return True
    return False


def run(
    command: Sequence[str], stdin: IO[bytes], folder: Path, timeout: float, secrets: Secrets, keep: Sequence[int] = ()
) -> Ending:
    """Run a command to its end or its timeout. If cardgate is stopped it goes on: half a carousel is the worst case."""
    started = time.monotonic()
    # Not a pipe, which would kill the command at its next print once cardgate was gone.
    with TemporaryFile() as output:
        try:
            watchdog = subprocess.Popen(
                [sys.executable, "-I", "-S", _WATCHDOG, str(timeout), *command],
                stdin=stdin,
                stdout=output,
                stderr=output,
                cwd=folder,
                pass_fds=keep,
                start_new_session=True,
            )
        except OSError as error:
            return Ending(os.EX_TEMPFAIL, f"{command[0]} could not be started", str(error))
        status = watchdog.wait()
        if status < 0:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(watchdog.pid, signal.SIGKILL)
        if output.seek(0, os.SEEK_END) > QUOTED_BYTES:
            output.seek(-QUOTED_BYTES, os.SEEK_END)
            output.readline()  # part of a line could hold part of a secret, which would not be recognised
        else:
            output.seek(0)
        printed = secrets.quote(output.read(QUOTED_BYTES).decode(errors="replace"))
    if status >= 0:
        return Ending(status, f"{command[0]} exited with {status}", printed)
    timed_out = time.monotonic() - started >= timeout
    return Ending(status, f"{command[0]} was " + (f"stopped after {timeout:g} s" if timed_out else "killed"), printed)


def _copies(outbox: Path, post: str, destination: str) -> Path:
    return outbox / f"{file_name(post)}+{file_name(destination)}"


@contextmanager
def _claimed(folder: Path) -> Iterator[int]:
    """A lock on a folder that lasts for as long as any process has the descriptor."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield descriptor
    finally:
        os.close(descriptor)
