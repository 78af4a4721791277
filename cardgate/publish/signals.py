"""Lets the delivery in hand finish when cardgate is asked to stop, so a restart rarely leaves an unknown."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

GRACE_SECONDS = 5


@contextmanager
def defer_signals() -> Iterator[None]:
    """Put off a signal to stop until the block ends, the grace runs out, or a second signal comes."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    pending: list[int] = []

    def restore() -> None:
        if pending:
            signal.alarm(0)
        for number, handler in previous.items():
            signal.signal(number, handler)
        if pending:
            signal.raise_signal(pending.pop())

    def put_off(number: int, _frame: object) -> None:
        if pending:
            restore()
        else:
            pending.append(number)
            previous[signal.SIGALRM] = signal.signal(signal.SIGALRM, put_off)
            signal.alarm(GRACE_SECONDS)

    previous = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)}
    for number in list(previous):
        signal.signal(number, put_off)
    try:
        yield
    finally:
        restore()
