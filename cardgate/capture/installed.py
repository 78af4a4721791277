"""The browsers that a machine has, and how each system gets one. cardgate never installs one itself."""

import os
import platform
import shutil
import sys
from contextlib import suppress
from pathlib import Path

SETTING = "CARDGATE_BROWSER"
OLDEST_VERSION = 126  # the page scripts use URL.parse, and the options of checkVisibility

# In order of preference. The headless shell captures about twice as fast as the others.
_CANDIDATES = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "Chromium.app/Contents/MacOS/Chromium",
    "google-chrome-stable",
    "google-chrome",
    "Google Chrome.app/Contents/MacOS/Google Chrome",
    "microsoft-edge-stable",
    "microsoft-edge",
    "Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    "chromium-browser",  # on Ubuntu, a launcher for the snap
)
# Cron's PATH lacks most of these.
PLACES = (
    "/usr/bin",
    "/usr/local/bin",
    "/opt/homebrew/bin",
    "/snap/bin",
    "/opt/google/chrome",
    "/opt/microsoft/msedge",
    "/Applications",
    "~/Applications",
)
_CHROME = "Install Google Chrome from google.com/chrome"
# By /etc/os-release.
_CURES = {
    "debian": "Run `sudo apt install chromium-headless-shell chromium-sandbox`",
    "ubuntu": f"{_CHROME} (Ubuntu's own Chromium is a snap, which may not start from cron)",
    "fedora": "Run `sudo dnf install chromium`",
    "arch": "Run `sudo pacman -S chromium`",
    "alpine": "Run `sudo apk add chromium`",
    "suse": "Run `sudo zypper install chromium`",
}


def find_browsers(named: str, root: Path) -> tuple[Path, ...]:
    """Best first. Where one is named, no other will do."""
    folders = [*os.get_exec_path(), *(os.path.expanduser(place) for place in PLACES)]  # noqa: PTH111
    found: dict[Path, Path] = {}
    for name in [named] if named else _CANDIDATES:
        for folder in [root] if named and "/" in name else folders:
            if path := shutil.which(Path(folder, os.path.expanduser(name)).absolute()):  # noqa: PTH111
                found.setdefault(Path(path).resolve(), Path(path))
    return tuple(sorted(found.values(), key=lambda path: path.is_relative_to("/snap")))[: 1 if named else None]


def how_to_install() -> str:
    systems = []
    with suppress(OSError):
        release = platform.freedesktop_os_release()
        systems = [release["ID"], *release.get("ID_LIKE", "").split()]
    usual = "Run `brew install --cask google-chrome`" if sys.platform == "darwin" else _CHROME
    cure = next((_CURES[system] for system in systems if system in _CURES), usual)
    return f"{cure}, or give a browser's path as `browser` in cardgate.toml or in {SETTING}."
