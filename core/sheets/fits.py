"""Keeps each sheet's estimates up to date, and its latest fit on disk."""

import logging
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

import sqlalchemy as sql

from ..errors import InputError
from ..estimate import VERSION, estimate
from .estimates import Estimates
from .job import Job, Work
from .recent import Recent
from .scheduler import Scheduler
from .schema import fits
from .table import Key, Table
from .task import Task

_logger = logging.getLogger("gapsheet")
_CACHED_CELLS = 4_000_000
_QUICK_CELLS = 5_000
_QUICK_STEPS = 1_000
_PATIENCE_SECONDS = 30  # Work that is not kept with a sheet is dropped when nobody has asked for it for this long.
T = TypeVar("T")


class Busy(Exception):
    """The estimates were not ready in the time that the caller had."""


@dataclass(frozen=True)
class Fit:
    """While `progress` is set, `estimates` are those of an earlier state, if there are any."""

    estimates: Estimates | None = None
    progress: float | None = None
    error: str = ""

    @property
    def running(self) -> bool:
        return self.progress is not None

    def suspects(self) -> dict[Key, float]:
        """Empty while a fit runs: the doubted value may have been corrected already."""
        return self.estimates.suspects() if self.estimates and not self.running else {}

    @property
    def tag(self) -> str:
        """Differs whenever the page would look different, progress aside."""
        return "running" if self.running else self.estimates.key[:12] if self.estimates else "failed"


@dataclass(frozen=True)
class Aside(Generic[T]):
    """Work other than a sheet's fit. `progress` is set while it waits or runs."""

    result: T | None = None
    progress: float | None = None
    error: str = ""


def _fitting(task: Task) -> Work:
    is_quick = task.cells <= _QUICK_CELLS and (task.settings.steps or 0) <= _QUICK_STEPS
    return Work(task.key, "quick" if is_quick else "long", estimate, (task.problem, task.settings))


class Fits:
    def __init__(self, engine: sql.Engine, max_waiting: int) -> None:
        self._engine = engine
        self._scheduler = Scheduler()
        self._waiting_room = threading.BoundedSemaphore(max_waiting)
        self._tasks: WeakKeyDictionary[Table, Task] = WeakKeyDictionary()
        self._latest: Recent[int, Estimates] = Recent(_CACHED_CELLS)
        self._saver = ThreadPoolExecutor(1, "saving fits")
        self._unsaved: dict[int, Estimates] = {}

    def follow(self, sheet_id: int, table: Table, wait: float = 0, pinned: int | None = None) -> Fit:
        """Start fitting the sheet as it now is, and say how things stand. Only a quick fit is waited for."""
        task = self._task(table)
        latest = self._load(sheet_id) if pinned is None else None
        who = sheet_id if pinned is None else (sheet_id, pinned)
        if latest and latest.key == task.key:
            self._scheduler.forget(who)
            return Fit(Estimates.of(task, latest.model))
        if pinned is None:
            job = self._scheduler.want(
                who, _fitting(task), on_result=lambda model: self._keep(sheet_id, Estimates.of(task, model))
            )
        else:
            job = self._scheduler.want(who, _fitting(task), wait + _PATIENCE_SECONDS)
        self._wait(job, wait * (job.lane == "quick"))
        if job.result:
            estimates = Estimates.of(task, job.result)
            if pinned is None:
                self._keep(sheet_id, estimates)
            return Fit(estimates)
        return Fit(error=job.error) if job.error else Fit(latest, self._scheduler.progress(job))

    def current(self, table: Table, wait: float) -> Estimates:
        """Wait for the estimates of exactly this table, even if its sheet moves on meanwhile."""
        task = self._task(table)
        job = self._scheduler.want(object(), _fitting(task), wait + _PATIENCE_SECONDS)
        self._wait(job, wait)
        if job.error:
            raise InputError(job.error)
        if not job.result:
            raise Busy  # The job runs on, so that a retry finds it done.
        return Estimates.of(task, job.result)

    def aside(
        self, who: Hashable, key: Hashable, function: Callable[..., T], *arguments: Any, wait: float = 0.0
    ) -> Aside[T]:
        """Run `function(*arguments, tick)` in a lane of its own, in place of what `who` asked for before.

        The function is a top-level one of core, and its result is cached by `key`. Ask again until it is done.
        """
        work = Work(("aside", key), "aside", function, arguments)
        job = self._scheduler.want(("aside", who), work, wait + _PATIENCE_SECONDS)
        self._wait(job, wait)
        return Aside(job.result, None, job.error) if job.ended_at else Aside(progress=self._scheduler.progress(job))

    def close(self) -> None:
        self._scheduler.close()
        self._saver.shutdown()

    def _task(self, table: Table) -> Task:
        if (task := self._tasks.get(table)) is None:
            task = self._tasks[table] = Task.of(table)
        return task

    def _wait(self, job: Job, seconds: float) -> None:
        """Waiting holds a server thread, so only so many may."""
        if seconds and self._waiting_room.acquire(blocking=False):
            job.done.wait(seconds)
            self._waiting_room.release()

    def _load(self, sheet_id: int) -> Estimates | None:
        if (estimates := self._latest.get(sheet_id)) is None:
            with self._engine.connect() as connection:
                query = sql.select(fits.c.data).where(fits.c.sheet_id == sheet_id, fits.c.version == VERSION)
                data = connection.scalar(query)
            if data:
                estimates = Estimates.from_bytes(data)
                self._latest.put(sheet_id, estimates, estimates.cells)
        return estimates

    def _keep(self, sheet_id: int, estimates: Estimates) -> None:
        if (latest := self._latest.get(sheet_id)) is None or latest.key != estimates.key:
            self._latest.put(sheet_id, estimates, estimates.cells)
            self._unsaved[sheet_id] = estimates
            self._saver.submit(self._save, sheet_id)

    def _save(self, sheet_id: int) -> None:
        if estimates := self._unsaved.pop(sheet_id, None):
            row = {"sheet_id": sheet_id, "version": VERSION, "data": estimates.to_bytes()}
            try:
                with self._engine.begin() as connection:
                    connection.execute(fits.delete().where(fits.c.sheet_id == sheet_id))
                    connection.execute(fits.insert(), row)
            except sql.exc.DBAPIError as error:
                _logger.warning("A fit was not stored, and will be redone after a restart: %s", error.orig)
