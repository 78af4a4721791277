"""Process-wide settings. They suit a command, and would be rude in a library."""

import ctypes
import gc
import io
import os
import signal
import sys
from contextlib import suppress

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # glibc's mallopt


def prepare() -> None:
    # Nothing here multiplies matrices, and starting BLAS threads is a third of NumPy's import time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Keep image-sized blocks for the next card. Faulting in fresh pages is a quarter of the time to measure one.
    with suppress(AttributeError):
        libc = ctypes.CDLL(None)
        libc.mallopt(_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_TRIM_THRESHOLD, 64 << 20)
    gc.set_threshold(50_000)  # imports and results make many objects and few cycles
    if isinstance(sys.stdout, io.TextIOWrapper):  # a finding quotes the card, whatever the terminal can show
        sys.stdout.reconfigure(errors="backslashreplace")
    # Unwind as for Ctrl-C, so that the browser and its profile are cleared away.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) is not signal.SIG_IGN:  # as under nohup
            signal.signal(stop, lambda number, frame: sys.exit(128 + number))
