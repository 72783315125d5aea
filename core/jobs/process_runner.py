"""Runs calls one at a time in a local process, which is replaced when it dies or ignores its signals."""

import ctypes
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import cache
from itertools import count
from typing import Any

import psutil

from ..estimate import warm_up
from ..estimate.numerics.runtime import allowing_threads, usable_cores, wanted_threads
from . import worker
from .worker import Call, Cancelled, Crashed, Signals

_SPAWN = multiprocessing.get_context("spawn")  # Forking after torch or threads have started is unsafe.
_GRACE_SECONDS = 3  # For a call to notice at its next tick that it should stop.
_counting = threading.Lock()


@cache
def _calls_under_way() -> ctypes.c_int:
    """How many calls this server's processes have in hand, in memory that they share."""
    return _SPAWN.RawValue(ctypes.c_int)


@contextmanager
def _counted() -> Iterator[None]:
    with _counting:
        _calls_under_way().value += 1
    try:
        yield
    finally:
        with _counting:
            _calls_under_way().value -= 1


class ProcessRunner:
    """A `warm` runner starts its process at once and keeps it. Any other has one only while it is in use."""

    def __init__(self, niceness: int, warm: bool = False) -> None:
        self.signals: Signals = _SPAWN.RawValue(Signals)
        self._calls = _calls_under_way()
        self._niceness = niceness
        self._warm = warm
        self._executor: ProcessPoolExecutor | None = None
        if warm:
            self._started().submit(int)

    def run(self, call: Call[Any], seconds: int) -> Any:
        """The call's result. Raises `Cancelled`, `Crashed`, or what the call raised."""
        try:
            future = self._started().submit(_run_in_process, call, seconds)
        except BrokenExecutor:  # It died while idle, which is not this call's fault.
            self.close()
            future = self._started().submit(_run_in_process, call, seconds)
        try:
            with _counted():
                self._watch(future, seconds)
            return future.result()
        except BrokenExecutor:
            self.close()
            raise (Cancelled if self.signals.quit else Crashed) from None

    def idle(self) -> None:
        """Give back the process's memory, unless it is to stay warm."""
        if not self._warm:
            self.close()

    def close(self) -> None:
        """End the process. The next call starts another."""
        if self._executor:
            self._executor.shutdown(cancel_futures=True)
        self._executor = None
        self.signals.process = 0

    def _started(self) -> ProcessPoolExecutor:
        if self.signals.quit:
            raise Cancelled
        if self._executor is None:
            setup = (self.signals, self._calls, self._niceness, self._warm)
            self._executor = ProcessPoolExecutor(1, _SPAWN, _set_up_process, setup)
        return self._executor

    def _watch(self, future: Future[Any], seconds: int) -> None:
        """Wait for the call, and kill the process if it goes on after it was cancelled or its time is up."""
        cancelled_for = 0
        for waited in count(1):
            if wait([future], 1).done:
                return
            cancelled_for += self.signals.cancel
            if (process := self.signals.process) and max(cancelled_for, waited - seconds) > _GRACE_SECONDS:
                with suppress(psutil.NoSuchProcess):
                    psutil.Process(process).kill()
                self.close()
                raise Cancelled if cancelled_for else worker.timed_out(seconds)


# The rest runs in the worker process.

_signals = Signals()
_calls = ctypes.c_int()
_wanted_threads = 1


def _set_up_process(signals: Signals, calls: ctypes.c_int, niceness: int, warm: bool) -> None:
    global _signals, _calls, _wanted_threads
    _signals = signals
    _calls = calls
    _wanted_threads = wanted_threads()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the server decides.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(niceness)
    worker.use_one_thread()
    if warm:
        warm_up()


def _run_in_process(call: Call[Any], seconds: int) -> Any:
    _signals.process = os.getpid()
    started_at = time.process_time()
    try:
        with allowing_threads(_free_cores):
            return worker.run(call, seconds, _report)
    finally:
        _signals.cpu_seconds = time.process_time() - started_at
        _signals.process = 0


def _free_cores() -> int:
    """This call's own core, and those that the server's other calls leave."""
    return max(usable_cores(_wanted_threads) - max(_calls.value - 1, 0), 1)


def _report(fraction: float) -> None:
    _signals.progress = fraction
    if _signals.cancel:
        raise Cancelled


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    while parent and parent.is_alive() and not _signals.quit:
        parent.join(0.25)
    os._exit(0)
