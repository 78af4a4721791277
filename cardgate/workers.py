"""How many cores this process may really use, and how to spread measuring over them."""

import math
import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_WORTH_A_FORK = 24  # items
_CHUNK = 6

_inherited: Callable[[Any], Any]


def available_cores(cgroups: Path = Path("/sys/fs/cgroup")) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # A container sees all of its host's cores, and is held to a quota: cgroup v2, then v1.
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join((cgroups / name).read_text() for name in names).split())
            if quota > 0:
                return min(cores, math.ceil(quota / period))
    return cores


def spread(work: Callable[[T], R], items: Sequence[T], jobs: int | None) -> Iterator[R]:
    """Like `map`. Threads share one interpreter, so a large job forks instead, where forking is safe."""
    cores = jobs or available_cores()
    if cores < 2 or len(items) < _WORTH_A_FORK or sys.platform != "linux" or threading.active_count() > 1:
        with ThreadPoolExecutor(cores) as threads:
            yield from threads.map(work, items)
        return
    yield work(items[0])  # imports and once-a-run controls are then done for every child
    fork = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(cores, fork, _inherit, (lambda index: work(items[index]),)) as processes:
        yield from processes.map(_call, range(1, len(items)), chunksize=_CHUNK)


def _inherit(work: Callable[[Any], Any]) -> None:
    global _inherited
    _inherited = work
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(index: int) -> Any:
    return _inherited(index)
