"""A queue of jobs, and the runners that take them from it."""

import logging
import math
import threading
import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from ..errors import InputError
from .worker import Call, Cancelled, Crashed, Signals

_logger = logging.getLogger("gapsheet")
_TRIES = 2
_LEAST_BACKOFF_SECONDS = 60
_OVERFLOW_SECONDS = 0.15  # A shorter wait is not worth another process.
_IDLE_SECONDS = 300


@dataclass(eq=False)
class Job:
    """One call, from the queue to its outcome."""

    key: Hashable
    call: Call[Any] | None  # None once the job is settled, as the arguments may be large.
    sheet_id: int | None = None  # A pool runs one job of a sheet at a time.
    queued_at: float = field(default_factory=time.monotonic)
    signals: Signals | None = None  # Set while it runs.
    settled: threading.Event = field(default_factory=threading.Event)  # It is finished, cancelled or turned away.
    is_finished: bool = False  # It has a result or an error.
    result: Any = None
    error: str = ""
    seconds: float = 0  # Of work. Time lost to a busy machine says nothing of the next job.
    retry_at: float = math.inf  # When a failed job may be tried again.

    @property
    def progress(self) -> float:
        """From 0 to 1 while it runs, and otherwise 0."""
        signals = self.signals
        return 0.0 if signals is None else float(signals.progress)


class Runner(Protocol):
    """Runs one call at a time in a worker, and obeys its signals."""

    signals: Signals

    def run(self, call: Call[Any], seconds: int) -> Any:
        """The call's result. Raises `Cancelled`, `Crashed`, or what the call raised."""

    def idle(self) -> None:
        """Told when it has had no call for some minutes."""

    def close(self) -> None:
        """Let go of the worker."""


class WorkerPool:
    """The first runner takes jobs in order. The others take those that are held up by another sheet's job."""

    def __init__(self, runners: Sequence[Runner], max_seconds: int, on_finish: Callable[[Job], None]) -> None:
        self._runners = runners
        self._max_seconds = max_seconds
        self._on_finish = on_finish
        self._changed = threading.Condition()
        self._waiting: list[Job] = []
        self._running: set[Job] = set()
        self._threads = [threading.Thread(target=self._serve, args=[runner], daemon=True) for runner in runners]
        for thread in self._threads:
            thread.start()

    def calls(self) -> list[Call[Any]]:
        """Those that are waiting or running, and are still wanted."""
        with self._changed:
            return [call for job in (*self._running, *self._waiting) if (call := job.call)]

    def submit(self, job: Job) -> None:
        """Queue the job."""
        with self._changed:
            self._waiting.append(job)
            self._changed.notify_all()

    def cancel(self, job: Job) -> None:
        """Take the job from the queue, or tell its worker to stop."""
        with self._changed:
            job.call = None
            if job in self._waiting:
                self._waiting.remove(job)
            elif job.signals is not None:
                job.signals.cancel = True

    def quit(self) -> None:
        """Tell every runner to stop, without waiting for it."""
        with self._changed:
            for runner in self._runners:
                runner.signals.quit = True
            self._changed.notify_all()

    def join(self) -> None:
        """After `quit`, wait until the workers are gone."""
        for thread in self._threads:
            thread.join()
        for runner in self._runners:
            runner.close()

    def _serve(self, runner: Runner) -> None:
        while not runner.signals.quit:
            if job := self._take(runner):
                self._run(job, runner)
            else:
                runner.idle()
            del job  # Or an idle thread would keep its result in memory.

    def _take(self, runner: Runner) -> Job | None:
        """Wait for a job for this runner. None if there has been none for a while, or the pool is stopping."""
        delay = 0 if runner is self._runners[0] else _OVERFLOW_SECONDS
        idle_at = time.monotonic() + _IDLE_SECONDS
        with self._changed:
            while not runner.signals.quit and time.monotonic() < idle_at:
                busy_sheets = {job.sheet_id for job in self._running} - {None}
                job = next((job for job in self._waiting if job.sheet_id not in busy_sheets), None)
                due_at = job.queued_at + delay if job else idle_at
                if job and due_at <= time.monotonic() and (self._running or not delay):
                    self._waiting.remove(job)
                    self._running.add(job)
                    job.signals = runner.signals
                    job.signals.cancel = False
                    job.signals.progress = 0.0
                    self._changed.notify_all()
                    return job
                self._changed.wait(max(due_at - time.monotonic(), 0.01))
        return None

    def _run(self, job: Job, runner: Runner) -> None:
        started_at = time.monotonic()
        try:
            job.result = self._result_of(job.call, runner)
        except Cancelled:
            return
        except InputError as error:
            job.error = str(error)
        except Exception:
            _logger.exception("A fit failed")
            job.error = "The estimator failed on this table."
        finally:
            with self._changed:
                job.signals = None
                self._running.remove(job)
                self._changed.notify_all()
        elapsed = time.monotonic() - started_at
        job.seconds = runner.signals.cpu_seconds or elapsed
        if job.error:  # An open page must not keep the pool busy with a job that fails slowly.
            job.retry_at = time.monotonic() + max(_LEAST_BACKOFF_SECONDS, 10 * elapsed)
        self._on_finish(job)

    def _result_of(self, call: Call[Any] | None, runner: Runner) -> Any:
        if call is None:
            raise Cancelled
        for _ in range(_TRIES):
            try:
                return runner.run(call, self._max_seconds)
            except Crashed:
                _logger.warning("A fit worker died with a job in hand")
        raise InputError("The fit crashed twice, perhaps for lack of memory.")
