"""What, besides a card's own files, decides its pixels: the browser and the fonts. cardgate never installs either."""

import functools
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cardgate.config import Project
from cardgate.model.errors import UnverifiedError
from cardgate.store.files import sha256

SETTING = "CARDGATE_BROWSER"

# In order of preference. The headless shell captures about twice as fast as the others.
_CANDIDATES = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "Chromium.app/Contents/MacOS/Chromium",
    "google-chrome-stable",
    "google-chrome",
    "Google Chrome.app/Contents/MacOS/Google Chrome",
    "microsoft-edge-stable",
    "microsoft-edge",
    "Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
)
# Cron's PATH lacks most of these.
_PLACES = (
    "/usr/bin",
    "/usr/local/bin",
    "/opt/homebrew/bin",
    "/snap/bin",
    "/opt/google/chrome",
    "/opt/microsoft/msedge",
    "/Applications",
    "~/Applications",
)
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
    browser: Path | None
    problem: str  # why there is no browser
    fonts: str  # the same on machines with the same fonts; baselines keep it
    timezone: str  # that a card's scripts see; empty for the machine's own
    state: str  # changes whenever a font, a rule for choosing fonts, the time zone or the browser does


def find_machine(project: Project) -> Machine:
    """Looks again only every few seconds, since a warm engine may be asked many times in each."""
    return _machine(
        os.environ.get(SETTING) or project.config.browser,
        project.root,
        str(project.zone or ""),
        time.monotonic() // _FRESH_SECONDS,
    )


def find_browser(configured: str, root: Path) -> Path:
    folders = [*os.get_exec_path(), *(os.path.expanduser(place) for place in _PLACES)]  # noqa: PTH111
    named = os.environ.get(SETTING) or configured
    for name in [named] if named else _CANDIDATES:
        for folder in [root] if named and "/" in name else folders:
            if found := shutil.which(Path(folder, os.path.expanduser(name)).absolute()):  # noqa: PTH111
                return Path(found)
    install = "brew install --cask google-chrome" if sys.platform == "darwin" else "apt install chromium-headless-shell"
    problem = f"The browser {named} was not found" if named else "No Chromium, Chrome or Edge was found"
    raise UnverifiedError(
        f"{problem}. Run `{install}`, or give its path as `browser` in cardgate.toml or in {SETTING}."
    )


@functools.lru_cache(8)
def _machine(configured: str, root: Path, timezone: str, _period: float) -> Machine:
    try:
        browser = find_browser(configured, root)
    except UnverifiedError as error:
        return Machine(None, str(error), "", "", "")
    search = os.pathsep.join([*os.get_exec_path(), *_PLACES])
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
    paths = sorted({*installed, *seen, str(browser), str(browser.parent.parent), "/snap/chromium", "/etc/localtime"})
    state = timezone or os.environ.get("TZ"), list(map(_identity, paths))
    return Machine(browser, "", sha256(repr(fonts).encode()), timezone, sha256(repr(state).encode()))


def _files(folder: str) -> list[str]:
    return [f"{parent}/{name}" for parent, _, names in os.walk(folder) for name in names if not name.startswith(".")]


def _identity(path: str) -> tuple[object, ...]:
    with suppress(OSError):
        status = os.stat(path)  # noqa: PTH116 (there are thousands)
        return path, status.st_size, status.st_ctime_ns
    return ()
