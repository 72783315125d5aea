"""One queue of fits, run one at a time in a worker process that is replaced when it dies."""

import logging
import multiprocessing
import queue
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import dataclass, field

from ..errors import InputError
from ..estimate import Model
from . import worker
from .task import Task

_logger = logging.getLogger("gapsheet")
_SPAWN = multiprocessing.get_context("spawn")  # Forking after torch or threads have started is unsafe.
_TRIES = 2


@dataclass(eq=False)
class Job:
    task: Task
    wanted_by: set[Hashable] = field(default_factory=set)
    done: threading.Event = field(default_factory=threading.Event)
    model: Model | None = None
    error: str = ""
    ended_at: float = 0.0


class Lane:
    def __init__(self, name: str, niceness: int, on_end: Callable[[Job], None]) -> None:
        self._niceness, self._on_end = niceness, on_end
        self._signals = _SPAWN.RawValue(worker.Signals)
        self._waiting: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._running: Job | None = None
        self._lock = threading.Lock()
        self._executor = self._new_executor()
        self._thread = threading.Thread(target=self._serve, name=f"{name} fits", daemon=True)
        self._thread.start()

    def submit(self, job: Job) -> None:
        self._waiting.put(job)

    def progress(self, job: Job) -> float:
        return float(self._signals.progress) if job is self._running else 0.0

    def stop(self, job: Job) -> None:
        """Cut short a job that nobody wants any more. One that is still waiting is skipped."""
        with self._lock:
            if job is self._running:
                self._signals.stop = True

    def close(self) -> None:
        self._signals.quit = True
        self._waiting.put(None)
        self._thread.join()
        self._executor.shutdown(cancel_futures=True)

    def _new_executor(self) -> ProcessPoolExecutor:
        executor = ProcessPoolExecutor(1, _SPAWN, worker.start, (self._signals, self._niceness))
        executor.submit(int)  # The first job starts the process, and with it the warm-up.
        return executor

    def _serve(self) -> None:
        while job := self._waiting.get():
            with self._lock:
                if self._signals.quit or not job.wanted_by:
                    continue
                self._running, self._signals.stop, self._signals.progress = job, False, 0.0
            try:
                job.model = self._fit(job.task)
            except worker.Superseded:
                continue
            except InputError as error:
                job.error = str(error)
            except Exception:
                _logger.exception("A fit failed")
                job.error = "The estimator failed on this table."
            finally:
                self._running = None
            job.ended_at = time.monotonic()
            self._on_end(job)

    def _fit(self, task: Task) -> Model:
        crashes = 0
        while crashes < _TRIES:
            future = None
            try:
                future = self._executor.submit(worker.fit, task.problem, task.settings)
                return future.result()
            except BrokenExecutor:
                if self._signals.quit:
                    raise worker.Superseded from None
                _logger.warning("A fit worker died; starting another")
                crashes += future is not None  # One that died while idle is not this job's fault.
                self._executor.shutdown(wait=False)
                self._executor = self._new_executor()
        raise InputError("The fit crashed twice, perhaps for lack of memory.")
