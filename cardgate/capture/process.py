"""Starts and ends the browser process, and its profile folder."""

import fcntl
import os
import shutil
import signal
import socket
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from cardgate.model.errors import UnverifiedError
from cardgate.redact import redact

LOCALE = "en-US"
PIXEL_SWITCHES = (
    "--disable-gpu",
    "--hide-scrollbars",
    "--force-color-profile=srgb",
    "--disable-lcd-text",
    "--font-render-hinting=none",
    "--disable-partial-raster",
    "--disable-checker-imaging",
    "--default-tile-width=2048",  # a tile to a row is less work than a grid of small ones
    "--default-tile-height=256",
    f"--lang={LOCALE}",
)
_SWITCHES = (
    "--headless",
    "--remote-debugging-pipe",
    "--host-resolver-rules=MAP * ~NOTFOUND",  # also stops what request interception misses, such as WebSockets
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--in-process-gpu",  # one process fewer to copy each frame through
    "--no-first-run",
    "--no-startup-window",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-extensions",
    "--disable-breakpad",
    "--password-store=basic",
    "--use-mock-keychain",
    "--mute-audio",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    "--disable-features=RenderDocument,BackForwardCache,PaintHolding,Translate,SpareRendererForSitePerProcess",
    "--js-flags=--max-old-space-size=512",
)
_STEPPED_SWITCHES = ("--enable-begin-frame-control", "--run-all-compositor-stages-before-draw")
_PROFILE_PREFIX = "cardgate-profile-"
_SMALL_SHARED_MEMORY = 512_000_000  # a container's 64 MB freezes captures
_MOST_KILOBYTES = 3_000_000  # for each of the browser's processes
_CLAIM_SECONDS = 5  # between making a profile and locking it


class BrowserProcess:
    """The browser ends by itself when `channel` closes, so even a killed cardgate leaves none behind."""

    def __init__(self, binary: Path, timezone: str, *, stepped: bool = False) -> None:
        """A `stepped` one draws a frame only when it is asked to."""
        self._binary, self._timezone, self.stepped = binary, timezone, stepped
        try:
            self._start()
        except OSError as error:
            raise UnverifiedError(f"{binary} could not be started: {error}.") from None

    def _start(self) -> None:
        self._profile = Path(tempfile.mkdtemp(prefix=_PROFILE_PREFIX))
        self._claim = os.open(self._profile, os.O_RDONLY)
        fcntl.flock(self._claim, fcntl.LOCK_EX)
        self.channel, theirs = socket.socketpair()
        with theirs:
            # The browser wants descriptors 3 and 4, so its end must not be one of those already.
            pipe = fcntl.fcntl(theirs, fcntl.F_DUPFD_CLOEXEC, 10)
        try:
            self.pid = self._spawn(pipe)
        except OSError:
            self._release()
            raise
        finally:
            os.close(pipe)

    def _spawn(self, pipe: int) -> int:
        arguments = [str(self._binary), *_SWITCHES, *PIXEL_SWITCHES, f"--user-data-dir={self._profile}"]
        if self.stepped:
            arguments += _STEPPED_SWITCHES
        if os.geteuid() == 0:
            arguments.append("--no-sandbox")
        if Path("/dev/shm").is_dir() and shutil.disk_usage("/dev/shm").total < _SMALL_SHARED_MEMORY:
            arguments.append("--disable-dev-shm-usage")
        # It runs in its profile, and TMPDIR is relative, since a socket is made there and its path must be short.
        environment = {"PATH": os.defpath, **os.environ, "TMPDIR": "."}
        if self._timezone:
            environment["TZ"] = self._timezone
        if not os.access(environment.get("HOME", ""), os.W_OK):
            environment["HOME"] = str(self._profile)
        actions = [
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDWR, 0),
            (os.POSIX_SPAWN_DUP2, 0, 1),
            (os.POSIX_SPAWN_OPEN, 2, str(self._profile / "stderr"), os.O_WRONLY | os.O_CREAT, 0o600),
            (os.POSIX_SPAWN_DUP2, pipe, 3),
            (os.POSIX_SPAWN_DUP2, pipe, 4),
        ]
        # V8's own limit leaves out array buffers and canvases.
        limit = f"ulimit -d {_MOST_KILOBYTES} 2>/dev/null; " if sys.platform == "linux" else ""
        arguments = ["/bin/sh", "-c", limit + 'cd "$0" && exec "$@"', str(self._profile), *arguments]
        return os.posix_spawn(arguments[0], arguments, environment, file_actions=actions, setpgroup=0)

    def last_words(self) -> str:
        """Why a launch failed is only on stderr."""
        lines = (self._profile / "stderr").read_text(errors="replace").strip().splitlines()
        fatal = [line for line in lines if "FATAL" in line or "sandbox" in line]
        return redact(" ".join(fatal[:1] or lines[-3:]))[:600] or "it printed nothing"

    def end(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        with suppress(ChildProcessError):
            os.waitpid(self.pid, 0)
        self._release()

    def _release(self) -> None:
        self.channel.close()
        shutil.rmtree(self._profile, ignore_errors=True)
        os.close(self._claim)


def sweep_profiles() -> None:
    """Remove the profiles of runs that were killed: those that nobody holds a lock on."""
    for profile in Path(tempfile.gettempdir()).glob(f"{_PROFILE_PREFIX}*"):
        with suppress(OSError):
            claim = os.open(profile, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                status = os.fstat(claim)
                claimed = (profile / "stderr").exists() or time.time() - status.st_mtime > _CLAIM_SECONDS
                if status.st_uid == os.geteuid() and claimed:
                    fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(profile)
            finally:
                os.close(claim)
