"""What, besides a card's own files, decides its pixels."""

import os
from pathlib import Path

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


class Fingerprint:
    """`fonts` is the same on machines with the same fonts. `machine` changes whenever a font or the browser does."""

    def __init__(self, browser: Path) -> None:
        fonts = sorted(font for folder in _FONT_FOLDERS for font in _files(os.path.expanduser(folder)))  # noqa: PTH111
        self.fonts = sha256(repr([(name, size) for name, size, _ in fonts]).encode())
        binary = browser.stat()
        # A snap or a macOS bundle updates behind a launcher that may not change.
        updates = [path.stat().st_mtime_ns for path in (Path("/snap/chromium"), browser.parent.parent) if path.exists()]
        self.machine = sha256(repr((fonts, str(browser), binary.st_size, binary.st_ctime_ns, updates)).encode())


def _files(folder: str) -> list[tuple[str, int, int]]:
    found = []
    for parent, _, names in os.walk(folder):
        for name in names:
            if not name.startswith("."):
                status = os.lstat(f"{parent}/{name}")
                found.append((name, status.st_size, status.st_mtime_ns))
    return found
