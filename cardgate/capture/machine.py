"""What, besides a card's own files, decides its pixels: the browser and the fonts. cardgate never installs either."""

import functools
import os
import re
import shutil
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cardgate.capture.installed import PLACES, SETTING, find_browsers, how_to_install
from cardgate.config import Project
from cardgate.store.files import sha256

_FONT_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "/etc/fonts",
    "~/.fonts",
    "~/.local/share/fonts",
    "~/.config/fontconfig",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
)
_FONTCONFIG = (("fc-list", "--format", "%{file}\\n"), ("fc-conflist",))  # the fonts that it sees, and its rules
_FRESH_SECONDS = 3


@dataclass(frozen=True, eq=False)
class Machine:
    browsers: tuple[Path, ...]  # each is tried if those before it will not start
    problem: str  # why there are none
    fonts: str  # the same on machines with the same fonts; baselines keep it
    timezone: str  # that a card's scripts see; empty for the machine's own
    state: str  # changes whenever a font, a rule for choosing fonts, the time zone or a browser does


def find_machine(project: Project) -> Machine:
    """Looks again only every few seconds, since a warm engine may be asked many times in each."""
    return _machine(
        os.environ.get(SETTING) or project.config.browser,
        project.root,
        str(project.zone or ""),
        time.monotonic() // _FRESH_SECONDS,
    )


@functools.lru_cache(8)
def _machine(configured: str, root: Path, timezone: str, _period: float) -> Machine:
    if not (browsers := find_browsers(configured, root)):
        problem = f"The browser {configured} was not found" if configured else "No Chromium, Chrome or Edge was found"
        return Machine((), f"{problem}. {how_to_install()}", "", "", "")
    search = os.pathsep.join([*os.get_exec_path(), *PLACES])
    asking = [
        subprocess.Popen([tool, *arguments], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        for name, *arguments in _FONTCONFIG
        if (tool := shutil.which(name, path=search))
    ]
    installed = [path for folder in _FONT_FOLDERS for path in _files(os.path.expanduser(folder))]  # noqa: PTH111
    fonts = sorted((path.rpartition("/")[2], os.lstat(path).st_size) for path in installed)
    answers = os.fsdecode(b"".join(tool.communicate()[0] for tool in asking))
    seen = re.findall(r"^(?:\+ )?(/.*?)(?:: .*)?$", answers, re.MULTILINE)
    # A snap or a macOS bundle updates behind a launcher that may not change.
    launchers = [str(path) for browser in browsers for path in (browser, browser.parent.parent)]
    paths = sorted({*installed, *seen, *launchers, "/snap/chromium", "/etc/localtime"})
    state = timezone or os.environ.get("TZ"), list(map(_identity, paths))
    return Machine(browsers, "", sha256(repr(fonts).encode()), timezone, sha256(repr(state).encode()))


def _files(folder: str) -> list[str]:
    return [f"{parent}/{name}" for parent, _, names in os.walk(folder) for name in names if not name.startswith(".")]


def _identity(path: str) -> tuple[object, ...]:
    with suppress(OSError):
        status = os.stat(path)  # noqa: PTH116 (there are thousands)
        return path, status.st_size, status.st_ctime_ns
    return ()
