"""When the saved page was last confirmed, and why the last run failed if it did. Either is changed in place."""

import datetime
import html
import re
from contextlib import suppress
from pathlib import Path

from cardgate.model.errors import UnverifiedError
from cardgate.redact import redact
from cardgate.store import files
from cardgate.store.export import PAGE
from cardgate.store.manifest import LISTING_LIMIT

_STAMP = re.compile(rb"""<meta id="run" name="cardgate-run" content="([^"]*)" data-problem="[^"]*">""")


def read_page(out: Path) -> bytes:
    """Without its stamp. Empty if there is none."""
    try:
        return _stamped(files.read(out, PAGE, LISTING_LIMIT), "", "")
    except UnverifiedError:
        return b""


def write_page(out: Path, page: bytes) -> None:
    files.write(out, PAGE, _stamped(page, datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"), ""))


def restamp(out: Path, problem: str = "") -> None:
    """A page keeps its time when there is a problem, since that is when its cards were last known to be right."""
    with suppress(UnverifiedError, OSError), files.locked(out):
        page = files.read(out, PAGE, LISTING_LIMIT)
        if (found := _STAMP.search(page)) and problem:
            files.write(out, PAGE, _stamped(page, found[1].decode(), redact(problem)))
        elif found:
            write_page(out, page)


def _stamped(page: bytes, time: str, problem: str) -> bytes:
    stamp = f'<meta id="run" name="cardgate-run" content="{time}" data-problem="{html.escape(problem)}">'
    return _STAMP.sub(lambda _: stamp.encode(errors="replace"), page, 1)
