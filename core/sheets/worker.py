"""What runs inside a fit's process."""

import ctypes
import multiprocessing
import os
import signal
import threading
import time
from typing import Any

from threadpoolctl import threadpool_limits

from ..errors import InputError
from ..estimate import warm_up
from .job import Work

MAX_SECONDS = 600


class Signals(ctypes.Structure):
    """Shared with the server: an executor can neither report progress nor stop a running job."""

    _fields_ = [("progress", ctypes.c_double), ("stop", ctypes.c_bool), ("quit", ctypes.c_bool)]


class Superseded(Exception):
    pass


_signals = Signals()


def start(signals: Signals, niceness: int) -> None:
    global _signals
    _signals = signals
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the server decides.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(niceness)
    # More threads on a busy machine make small fits far slower. torch reads the variable when it is imported.
    os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"
    threadpool_limits(1)
    warm_up()


def run(work: Work) -> Any:
    deadline = time.monotonic() + MAX_SECONDS

    def tick(fraction: float) -> None:
        _signals.progress = fraction
        if _signals.stop:
            raise Superseded
        if time.monotonic() > deadline:
            raise InputError(f"The fit took longer than the limit of {MAX_SECONDS // 60} minutes.")

    return work.function(*work.arguments, tick)


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    while parent and parent.is_alive() and not _signals.quit:
        parent.join(0.25)
    os._exit(0)
