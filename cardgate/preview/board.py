"""What the live page should be showing, kept so that a page can ask for only what it has not seen."""

import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from msgspec import Struct

T = TypeVar("T")

_LONGEST_WAIT = 20  # seconds


class Status(Struct, frozen=True):
    problem: str = ""  # why the last save could not be used at all
    progress: tuple[int, int] | None = None  # posts done, posts in all
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class News(Generic[T]):
    version: int
    status: Status
    order: list[str]
    changed: list[T]


class Board(Generic[T]):
    """Safe in any thread."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        # From the clock, so that a page left open across a restart is told everything again.
        self._version = time.time_ns() // 1000
        self._posts: dict[str, tuple[int, T]] = {}
        self.status = Status(progress=(0, 0))

    def show(self, status: Status, posts: Mapping[str, T] | None = None) -> None:
        """`posts` is all of them, in order."""
        with self._changed:
            self._version += 1
            self.status = status
            if posts is not None:
                before = self._posts
                self._posts = {
                    name: before[name] if name in before and before[name][1] == post else (self._version, post)
                    for name, post in posts.items()
                }
            self._changed.notify_all()

    @property
    def posts(self) -> dict[str, T]:
        return {name: post for name, (_, post) in self._posts.items()}

    def news(self, since: int) -> News[T]:
        """Waits a while for something to happen."""
        with self._changed:
            self._changed.wait_for(lambda: self._version != since, _LONGEST_WAIT)
            changed = [post for version, post in self._posts.values() if version > since or since > self._version]
            return News(self._version, self.status, list(self._posts), changed)
