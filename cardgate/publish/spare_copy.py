"""A second ledger where cleaning or replacing the project's folder does not reach: in `.git`, or under the home."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeAlias

from cardgate.store.files import sha256

Statement: TypeAlias = tuple[str, Sequence[Any]]  # SQL, and the rows to run it with


class SpareCopy:
    """It guards against deletion, not against a power cut, so it is never synced. Publishing goes on without one."""

    def __init__(self, ledger: Path) -> None:
        self._path = _place_for(ledger)
        self._database: sqlite3.Connection | None = None

    @property
    def existing(self) -> Path | None:
        return self._path if self._path and os.path.isfile(self._path) else None  # noqa: PTH113 (it never raises)

    @contextmanager
    def following(self, ledger: sqlite3.Connection) -> Iterator[None]:
        """Makes it the same as the ledger, and lets `repeat` keep it so."""
        with ExitStack() as stack:
            if self._path:
                with self._or_discarded():
                    self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                    self._database = stack.enter_context(closing(sqlite3.connect(self._path)))
                    self._database.execute("PRAGMA synchronous = OFF")
                    ledger.backup(self._database)
                    stack.enter_context(one_journal(self._database))
            yield

    def repeat(self, statements: Sequence[Statement]) -> None:
        if database := self._database:
            with self._or_discarded(), database:
                for sql, rows in statements:
                    database.executemany(sql, rows)

    def discard(self) -> None:
        self._database = None
        if self._path:
            with suppress(OSError):
                self._path.unlink()

    @contextmanager
    def _or_discarded(self) -> Iterator[None]:
        """One that has fallen behind would be trusted all the same."""
        try:
            yield
        except (OSError, sqlite3.Error):
            self.discard()


@contextmanager
def one_journal(database: sqlite3.Connection) -> Iterator[None]:
    """Each commit blanks the journal, which is as safe as deleting it and quicker. It is deleted at the end."""
    database.execute("PRAGMA journal_mode = PERSIST")
    try:
        yield
    finally:
        with suppress(sqlite3.Error):
            database.execute("PRAGMA journal_mode = DELETE")


def path_digest(path: Path) -> str:
    return sha256(os.fsencode(path))[:16]


def _place_for(ledger: Path) -> Path | None:
    for folder in ledger.parents:
        if (git := _git_folder(folder / ".git")) and os.access(git, os.W_OK):
            return git / "cardgate" / f"{path_digest(ledger.relative_to(folder))}.sqlite"
    home = os.environ.get("HOME")
    state = os.environ.get("XDG_STATE_HOME") or (home and f"{home}/.local/state")
    return Path(state, "cardgate", f"{path_digest(ledger)}.sqlite") if state else None


def _git_folder(path: Path) -> Path | None:
    """In a worktree or a submodule, `.git` is a file that names the folder."""
    with suppress(OSError, ValueError):
        return path if path.is_dir() else path.parent / path.read_text().removeprefix("gitdir:").strip()
    return None
