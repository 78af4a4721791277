"""What went where and when, in SQLite. A write is on the disk before it returns."""

import datetime
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path

import filelock
import msgspec

from cardgate.config import Project
from cardgate.model.cards import id_key
from cardgate.model.errors import UnverifiedError
from cardgate.publish import destinations
from cardgate.publish.destinations.base import Destination, Searchable
from cardgate.publish.states import Delivery

_APPLICATION_ID = int.from_bytes(b"cgat")
# What takes a ledger from each format to the next, starting from an empty file.
_MIGRATIONS = (
    f"""
CREATE TABLE deliveries (
    post TEXT NOT NULL, destination TEXT NOT NULL, state TEXT NOT NULL, round INTEGER NOT NULL,
    at TEXT NOT NULL, detail TEXT NOT NULL, requested INTEGER NOT NULL,
    PRIMARY KEY (post, destination, round));
CREATE TABLE destinations (name TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, paused_until REAL NOT NULL DEFAULT 0);
PRAGMA application_id = {_APPLICATION_ID};
""",
    """
ALTER TABLE deliveries ADD COLUMN basis TEXT NOT NULL DEFAULT '';
""",
)
FORMAT_VERSION = len(_MIGRATIONS)
_RECORD = f"INSERT OR REPLACE INTO deliveries VALUES ({', '.join(f':{name}' for name in Delivery.__struct_fields__)})"
_RESTORE = "Restore it from a backup; docs/publishing.md says how to go on without one."
_SEEN = b"cardgate has kept a ledger here. While this file exists, it will not start an empty one.\n"


class LedgerError(UnverifiedError):
    """The ledger could not be read or written, so nothing more may be sent."""


class Ledger:
    def __init__(self, path: Path, database: sqlite3.Connection) -> None:
        self.path = path
        self._database = database
        self._load()

    def history(self) -> list[Delivery]:
        """Every round of every delivery, oldest first."""
        with _explained(self.path):
            rows = self._database.execute("SELECT * FROM deliveries ORDER BY at, rowid").fetchall()
            return msgspec.convert([dict(row) for row in rows], list[Delivery], strict=False)

    def get(self, post: str, destination: str) -> Delivery | None:
        return self._latest.get(_identity(post, destination))

    def unknown(self) -> list[Delivery]:
        return [delivery for delivery in self._latest.values() if delivery.state == "unknown"]

    def record(self, *deliveries: Delivery) -> list[Delivery]:
        """Write all of them or none, stamped with the time."""
        now = datetime.datetime.now(datetime.UTC).replace(microsecond=0)
        stamped = [msgspec.structs.replace(delivery, at=now) for delivery in deliveries]
        with _explained(self.path), self._database:
            self._database.executemany(_RECORD, msgspec.to_builtins(stamped))
        self._latest |= {_identity(delivery.post, delivery.destination): delivery for delivery in stamped}
        return stamped

    def follow_renames(self, fingerprints: Mapping[str, str]) -> None:
        """A destination that has only changed its name keeps its history, or all of it would be posted again."""
        with _explained(self.path), self._database as database:
            known = dict(database.execute("SELECT name, fingerprint FROM destinations").fetchall())
            gone = {fingerprint: name for name, fingerprint in known.items() if name not in fingerprints}
            for name, fingerprint in fingerprints.items():
                if name in known:
                    if known[name] != fingerprint:
                        database.execute("UPDATE destinations SET fingerprint = ? WHERE name = ?", (fingerprint, name))
                elif old := gone.pop(fingerprint, None):
                    database.execute("UPDATE destinations SET name = ? WHERE name = ?", (name, old))
                    database.execute("UPDATE deliveries SET destination = ? WHERE destination = ?", (name, old))
                else:
                    database.execute("INSERT INTO destinations VALUES (?, ?, 0)", (name, fingerprint))
        if fingerprints.keys() - known.keys():
            self._load()

    def paused_until(self, destination: str) -> float:
        with _explained(self.path):
            row = self._database.execute("SELECT paused_until FROM destinations WHERE name = ?", (destination,))
            return float(row.fetchone()[0])

    def pause(self, destination: str, until: float) -> None:
        with _explained(self.path), self._database as database:
            database.execute("UPDATE destinations SET paused_until = ? WHERE name = ?", (until, destination))

    def _load(self) -> None:
        by_round = sorted(self.history(), key=lambda delivery: delivery.round)
        self._latest = {_identity(delivery.post, delivery.destination): delivery for delivery in by_round}


@contextmanager
def open_ledger(
    project: Project, to: Mapping[str, Destination], *, writing: bool, log: Callable[[str], None] = lambda _: None
) -> Iterator[Ledger]:
    """For writing, it is this caller's alone. Otherwise it is a copy in memory, and waits for no run."""
    path = project.located(project.config.publish.ledger)
    with ExitStack() as stack:
        with _explained(path):
            if writing:
                stack.enter_context(_exclusive(_lock_file(path), project.config.publish.lock_timeout, log))
            if not all(isinstance(each, Searchable) for each in to.values()):
                _refuse_if_lost(path)
            database = stack.enter_context(closing(sqlite3.connect(path if writing else ":memory:")))
            if not writing and _has_content(path):
                _copy(path, database)
            _prepare(path, database)
            if writing and not _has_content(_lock_file(path)):
                _lock_file(path).write_bytes(_SEEN)
        ledger = Ledger(path, database)
        ledger.follow_renames({name: destinations.fingerprint(each) for name, each in to.items()})
        yield ledger


def _exclusive(path: Path, timeout: float, log: Callable[[str], None]) -> AbstractContextManager[object]:
    """The kernel lets go when a run dies, so there is never a stale lock."""
    lock = filelock.FileLock(path, fallback_to_soft=False, preserve_lock_file=True)
    with suppress(filelock.Timeout):
        return lock.acquire(blocking=False)
    log("Waiting for another cardgate run to finish.")
    try:
        return lock.acquire(timeout)
    except filelock.Timeout:
        raise UnverifiedError(
            f"Another cardgate run still holds {path} after {timeout:g} s. "
            "Nothing was done; try again when it has ended."
        ) from None


def _copy(path: Path, to: sqlite3.Connection) -> None:
    with closing(sqlite3.connect(path)) as original:
        original.execute("BEGIN")
        original.execute("PRAGMA user_version")  # takes the read lock, or times out; backup would spin
        original.backup(to)


def _identity(post: str, destination: str) -> tuple[str, str]:
    """An id is the same in any case, and however a file system spells its accents."""
    return id_key(post), destination


def _prepare(path: Path, database: sqlite3.Connection) -> None:
    database.row_factory = sqlite3.Row
    # EXTRA also syncs the folder once the journal is gone; without that a power cut could undo an intent.
    database.executescript("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON;")
    empty = not database.execute("SELECT 1 FROM sqlite_master").fetchone()
    if not empty and database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise LedgerError(f"{path} is another program's database. Set `ledger` under [publish] to a file of its own.")
    if (version := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
        raise LedgerError(f"{path} has format {version}, and this cardgate reads {FORMAT_VERSION}. Upgrade cardgate.")
    if database.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
        raise LedgerError(f"The ledger {path} is damaged. {_RESTORE}")
    if steps := "".join(_MIGRATIONS[version:]):
        database.executescript(f"BEGIN; {steps} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;")


def _lock_file(path: Path) -> Path:
    return path.with_name(path.name + ".lock")


def _has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _refuse_if_lost(path: Path) -> None:
    if _has_content(_lock_file(path)) and not _has_content(path):
        raise LedgerError(
            f"The ledger {path} is missing or empty, so posts that have gone out could go again. "
            f"Restore it, or delete {_lock_file(path)} to start from nothing."
        )


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.OperationalError, OSError) as error:
        raise LedgerError(f"The ledger {path} could not be used: {error}. Check space and permissions.") from None
    except (sqlite3.DatabaseError, msgspec.ValidationError) as error:
        raise LedgerError(f"The ledger {path} is damaged: {error}. {_RESTORE}") from None
