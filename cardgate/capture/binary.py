"""Finds the browser. cardgate never installs one."""

import os
import shutil
import sys
from pathlib import Path

from cardgate.errors import UnverifiedError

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
