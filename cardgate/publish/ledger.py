"""What went where and when, in SQLite. A write is on the disk before it returns."""

import datetime
import shlex
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import filelock
import msgspec
from msgspec import Struct

from cardgate.config import Project
from cardgate.model.cards import id_key
from cardgate.model.errors import UnverifiedError
from cardgate.publish.destinations.base import Destination, Searchable
from cardgate.publish.renames import Identity, identity_of, renames
from cardgate.publish.spare_copy import SpareCopy, Statement, one_journal, path_digest
from cardgate.publish.states import ADDED_LATER, Delivery

T = TypeVar("T")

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
ALTER TABLE deliveries ADD COLUMN content TEXT NOT NULL DEFAULT '';
ALTER TABLE deliveries ADD COLUMN edition INTEGER NOT NULL DEFAULT 0;
ALTER TABLE deliveries ADD COLUMN receipt TEXT NOT NULL DEFAULT '';
ALTER TABLE deliveries ADD COLUMN wording TEXT NOT NULL DEFAULT '';
ALTER TABLE destinations ADD COLUMN sizes TEXT;
ALTER TABLE destinations ADD COLUMN present INTEGER NOT NULL DEFAULT 1;
CREATE TABLE wordings (post TEXT NOT NULL, digest TEXT NOT NULL, date TEXT, PRIMARY KEY (post, digest, date));
CREATE TABLE project (id TEXT NOT NULL);
""",
)
FORMAT_VERSION = len(_MIGRATIONS)
_RECORD = f"INSERT OR REPLACE INTO deliveries VALUES ({', '.join(f':{name}' for name in Delivery.__struct_fields__)})"
_PRESENT = """INSERT INTO destinations (name, fingerprint, sizes) VALUES (?, ?, ?)
ON CONFLICT (name) DO UPDATE SET fingerprint = excluded.fingerprint, sizes = excluded.sizes, present = 1"""
_RESTORE = "Restore it from a backup, or delete it and run `cardgate publish --dry-run` to see how to go on."
_SEEN = b"cardgate has kept a ledger here. While this file exists, it will not start an empty one.\n"


class LedgerError(UnverifiedError):
    """The ledger could not be read or written, so nothing more may be sent."""


class Wording(Struct, frozen=True):
    """A post's copy and date at some time. A post that has gone out keeps every one that it has had."""

    post: str
    digest: str
    date: datetime.date | None


class Ledger:
    def __init__(self, path: Path, database: sqlite3.Connection, spare: SpareCopy | None = None) -> None:
        self.path, self._database, self._spare = path, database, spare
        self.notes: list[str] = []  # what opening it did that a person should know
        # From the path, so that a project whose ledger is lost still knows its own posts in a folder.
        self._write(("INSERT INTO project SELECT ? WHERE NOT EXISTS (SELECT 1 FROM project)", [(path_digest(path),)]))
        self.project_id: str = self._read("SELECT id FROM project")[0]["id"]
        self._load()

    def history(self) -> list[Delivery]:
        """Every round of every delivery, oldest first."""
        return self._read_as("SELECT * FROM deliveries ORDER BY at, rowid", Delivery)

    def get(self, post: str, destination: str) -> Delivery | None:
        return self._latest.get(id_key(post), {}).get(destination)

    def entries(self, post: str) -> list[Delivery]:
        return list(self._latest.get(id_key(post), {}).values())

    def unknown(self) -> list[Delivery]:
        return [each for entries in self._latest.values() for each in entries.values() if each.state == "unknown"]

    def record(self, *deliveries: Delivery) -> list[Delivery]:
        """Write all of them or none, stamped with the time."""
        stamped = _stamped(deliveries)
        self._write((_RECORD, msgspec.to_builtins(stamped)))
        for delivery in stamped:
            self._remember(delivery)
        return stamped

    def wordings(self) -> list[Wording]:
        return self._read_as("SELECT * FROM wordings", Wording)

    def record_wordings(self, wordings: Sequence[Wording]) -> None:
        unsent = [(each.post,) for each in wordings if not any(entry.has_gone for entry in self.entries(each.post))]
        self._write(
            ("DELETE FROM wordings WHERE post = ?", unsent),
            ("INSERT OR IGNORE INTO wordings VALUES (:post, :digest, :date)", msgspec.to_builtins(wordings)),
        )

    def follow_destinations(self, now: Mapping[str, Identity]) -> None:
        """One that has only changed its name keeps its history. A new one is spared the posts that have gone out."""
        rows = self._read("SELECT * FROM destinations")
        known = {row["name"]: Identity(row["fingerprint"], row["sizes"]) for row in rows}
        present = {row["name"] for row in rows if row["present"]}
        if present == now.keys() and all(known[name] == each for name, each in now.items()):
            return
        moves = renames(known, now)
        # In two steps, since two destinations may have swapped their names.
        steps = [(f"\n{new}", old) for old, new in moves.items()] + [(new, f"\n{new}") for new in moves.values()]
        added = now.keys() - {moves.get(name, name) for name in present}
        skipped = []
        for entries in self._latest.values():
            has = {moves.get(name, name) for name in entries}
            if gone := next((each for each in entries.values() if each.has_gone), None):
                reason = "It had gone out before this destination was added."
                skipped += [Delivery(gone.post, name).after("skip", reason, ADDED_LATER) for name in added - has]
        self._write(
            ("UPDATE destinations SET name = ? WHERE name = ?", steps),
            ("UPDATE deliveries SET destination = ? WHERE destination = ?", steps),
            ("UPDATE destinations SET present = 0", [()]),
            (_PRESENT, [(name, each.fingerprint, each.sizes) for name, each in now.items()]),
            (_RECORD, msgspec.to_builtins(_stamped(skipped))),
        )
        self._load()
        for name, count in Counter(each.destination for each in skipped).items():
            cure = shlex.join(["cardgate", "ledger", "resend", "POST", "--to", name])
            self.notes.append(
                f"{name} is new, so it does not get the {count} post(s) that had gone out. To send one: {cure}"
            )

    def paused_until(self, destination: str) -> float:
        return float(self._read("SELECT paused_until FROM destinations WHERE name = ?", destination)[0][0])

    def pause(self, destination: str, until: float) -> None:
        self._write(("UPDATE destinations SET paused_until = ? WHERE name = ?", [(until, destination)]))

    def _load(self) -> None:
        self._latest: dict[str, dict[str, Delivery]] = {}
        for delivery in sorted(self.history(), key=lambda delivery: delivery.round):
            self._remember(delivery)

    def _remember(self, delivery: Delivery) -> None:
        self._latest.setdefault(id_key(delivery.post), {})[delivery.destination] = delivery

    def _read(self, query: str, *values: object) -> list[sqlite3.Row]:
        with _explained(self.path):
            return self._database.execute(query, values).fetchall()

    def _read_as(self, query: str, kind: type[T]) -> list[T]:
        with _explained(self.path):
            return [msgspec.convert(dict(row), kind, strict=False) for row in self._read(query)]

    def _write(self, *statements: Statement) -> None:
        with _explained(self.path), self._database:
            for sql, rows in statements:
                self._database.executemany(sql, rows)
        if self._spare:
            self._spare.repeat(statements)


@contextmanager
def open_ledger(
    project: Project, to: Mapping[str, Destination], *, writing: bool, log: Callable[[str], None] = lambda _: None
) -> Iterator[Ledger]:
    """For writing, it is this caller's alone. Otherwise it is a copy in memory, and waits for no run."""
    path = project.located(project.config.publish.ledger)
    spare = SpareCopy(path)
    with ExitStack() as stack:
        with _explained(path):
            if writing:
                stack.enter_context(_exclusive(_lock_file(path), project.config.publish.lock_timeout, log))
            if not all(isinstance(each, Searchable) for each in to.values()):
                _refuse_if_lost(path, spare)
            restored = None if _has_content(path) else spare.existing
            database = stack.enter_context(closing(sqlite3.connect(path if writing else ":memory:")))
            if original := restored or (not writing and _has_content(path) and path):
                _copy(original, database)
            _prepare(path, database)
            if writing:
                stack.enter_context(one_journal(database))
                stack.enter_context(spare.following(database))
                if not _has_content(_lock_file(path)):
                    _lock_file(path).write_bytes(_SEEN)
        ledger = Ledger(path, database, spare)
        if restored:
            ledger.notes.append(
                f"The ledger {path} was missing, so its spare copy {restored} is used. "
                "To start from nothing, delete both."
            )
        ledger.follow_destinations({name: identity_of(each) for name, each in to.items()})
        yield ledger


def _stamped(deliveries: Iterable[Delivery]) -> list[Delivery]:
    now = datetime.datetime.now(datetime.UTC).replace(microsecond=0)
    return [msgspec.structs.replace(delivery, at=now) for delivery in deliveries]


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


def _prepare(path: Path, database: sqlite3.Connection) -> None:
    database.row_factory = sqlite3.Row
    # EXTRA waits until a journal is blanked or deleted on the disk too; without that a power cut could undo an intent.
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


def _refuse_if_lost(path: Path, spare: SpareCopy) -> None:
    if _has_content(_lock_file(path)) and not _has_content(path):
        raise LedgerError(
            f"The ledger {path} is missing or empty, so posts that have gone out could go again. "
            f"Restore it, or delete {_lock_file(path)} to go on from {spare.existing or 'nothing'}."
        )


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.OperationalError, OSError) as error:
        raise LedgerError(f"The ledger {path} could not be used: {error}. Check space and permissions.") from None
    except (sqlite3.DatabaseError, msgspec.ValidationError) as error:
        raise LedgerError(f"The ledger {path} is damaged: {error}. {_RESTORE}") from None
