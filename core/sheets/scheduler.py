"""Runs each distinct task once, in the lane that suits it, for as long as someone wants it."""

import threading
import time
from collections.abc import Callable, Hashable

from .lane import Job, Lane
from .recent import Recent
from .task import Task

_QUICK_CELLS = 5_000
_QUICK_STEPS = 1_000
_CACHED_CELLS = 4_000_000
_RETRY_FAILED_AFTER_SECONDS = 60


def is_quick(task: Task) -> bool:
    return task.cells <= _QUICK_CELLS and (task.settings.steps or 0) <= _QUICK_STEPS


class Scheduler:
    def __init__(self, on_end: Callable[[Job], None]) -> None:
        self._on_end = on_end
        self._lock = threading.Lock()
        self._unfinished: dict[str, Job] = {}
        self._finished: Recent[str, Job] = Recent(_CACHED_CELLS)
        self._wishes: dict[Hashable, Job] = {}
        self._quick, self._long = Lane("quick", 0, self._finish), Lane("long", 10, self._finish)

    def want(self, who: Hashable, task: Task) -> Job:
        """The job for this task. It takes the place of whatever `who` wanted before."""
        with self._lock:
            job = self._unfinished.get(task.key) or self._finished.get(task.key)
            if job is None or (job.error and time.monotonic() > job.ended_at + _RETRY_FAILED_AFTER_SECONDS):
                job = self._unfinished[task.key] = Job(task, {who})
                self._lane(job).submit(job)
            if self._wishes.get(who) is not job:
                self._forget(who)
            if not job.done.is_set():
                job.wanted_by.add(who)
                self._wishes[who] = job
            return job

    def forget(self, who: Hashable) -> None:
        with self._lock:
            self._forget(who)

    def progress(self, job: Job) -> float:
        return self._lane(job).progress(job)

    def close(self) -> None:
        self._quick.close()
        self._long.close()

    def _lane(self, job: Job) -> Lane:
        return self._quick if is_quick(job.task) else self._long

    def _forget(self, who: Hashable) -> None:
        if job := self._wishes.pop(who, None):
            job.wanted_by.discard(who)
            if not job.wanted_by:
                del self._unfinished[job.task.key]
                self._lane(job).stop(job)
                job.done.set()

    def _finish(self, job: Job) -> None:
        with self._lock:
            if self._unfinished.get(job.task.key) is job:
                del self._unfinished[job.task.key]
            self._finished.put(job.task.key, job, job.task.cells)
            for who in job.wanted_by:
                del self._wishes[who]
            job.done.set()
        self._on_end(job)
