"""One queue of jobs, run one at a time in a worker process that is replaced when it dies."""

import logging
import multiprocessing
import queue
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import Any

from ..errors import InputError
from . import worker
from .job import Job, Work

_logger = logging.getLogger("gapsheet")
_SPAWN = multiprocessing.get_context("spawn")  # Forking after torch or threads have started is unsafe.
_TRIES = 2


class Lane:
    def __init__(self, name: str, niceness: int, on_end: Callable[[Job], None]) -> None:
        self._niceness, self._on_end = niceness, on_end
        self._signals = _SPAWN.RawValue(worker.Signals)
        self._waiting: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._running: Job | None = None
        self._lock = threading.Lock()
        self._executor = self._new_executor()
        self._thread = threading.Thread(target=self._serve, name=f"{name} lane", daemon=True)
        self._thread.start()

    def warm_up(self) -> None:
        """Start the process now, which otherwise waits for the first job."""
        self._executor.submit(int)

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
        return ProcessPoolExecutor(1, _SPAWN, worker.start, (self._signals, self._niceness))

    def _serve(self) -> None:
        while job := self._waiting.get():
            self._carry_out(job)

    def _carry_out(self, job: Job) -> None:
        with self._lock:
            if self._signals.quit or not (work := job.work):
                return
            self._running, self._signals.stop, self._signals.progress = job, False, 0.0
        try:
            job.result = self._run(work)
        except worker.Superseded:
            return
        except InputError as error:
            job.error = str(error)
        except Exception:
            _logger.exception("A fit failed")
            job.error = "The estimator failed on this table."
        finally:
            self._running = None
        self._on_end(job)

    def _run(self, work: Work) -> Any:
        crashes = 0
        while crashes < _TRIES:
            future = None
            try:
                future = self._executor.submit(worker.run, work)
                return future.result()
            except BrokenExecutor:
                if self._signals.quit:
                    raise worker.Superseded from None
                _logger.warning("A fit worker died; starting another")
                crashes += future is not None  # One that died while idle is not this job's fault.
                self._executor.shutdown(wait=False)
                self._executor = self._new_executor()
        raise InputError("The fit crashed twice, perhaps for lack of memory.")
