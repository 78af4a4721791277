"""Runs one of the user's own programs: no shell, its input on stdin, and a timeout that outlives cardgate."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from msgspec import Struct

from cardgate.redact import QUOTED_BYTES, Secrets

_WATCHDOG = Path(__file__).with_name("watchdog.py")


class Ending(Struct, frozen=True):
    status: int  # negative if it was killed
    summary: str
    output: str  # the last of all that it printed, on one line and without secrets
    answer: str = ""  # what it printed on stdout, without secrets

    def __str__(self) -> str:
        return f"{self.summary}: {self.output}" if self.output else f"{self.summary}."


def run(
    command: Sequence[str], stdin: bytes, folder: Path, timeout: float, secrets: Secrets, keep: Sequence[int] = ()
) -> Ending:
    """If cardgate is stopped the program goes on, with the descriptors in `keep`: half a carousel is the worst case."""
    started = time.monotonic()
    # Files, not pipes, which would cut its input short or kill it at its next print once cardgate was gone.
    with TemporaryFile() as given, TemporaryFile() as stdout, TemporaryFile() as stderr:
        try:
            given.write(stdin)
            given.seek(0)
            watchdog = subprocess.Popen(
                [sys.executable, "-I", "-S", _WATCHDOG, str(timeout), *command],
                stdin=given,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                pass_fds=keep,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            return Ending(os.EX_TEMPFAIL, f"{command[0]} could not be started", str(error))
        status = watchdog.wait()
        if status < 0:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(watchdog.pid, signal.SIGKILL)
        answer = _last_lines(stdout)
        printed = secrets.quote(f"{answer}\n{_last_lines(stderr)}")
    if status >= 0:
        return Ending(status, f"{command[0]} exited with {status}", printed, secrets.hide(answer).strip())
    timed_out = time.monotonic() - started >= timeout
    return Ending(status, f"{command[0]} was " + (f"stopped after {timeout:g} s" if timed_out else "killed"), printed)


def _last_lines(output: IO[bytes]) -> str:
    if output.seek(0, os.SEEK_END) > QUOTED_BYTES:
        output.seek(-QUOTED_BYTES, os.SEEK_END)
        output.readline()  # part of a line could hold part of a secret, which would not be recognised
    else:
        output.seek(0)
    return output.read(QUOTED_BYTES).decode(errors="replace")
