"""Keeps each sheet's estimates up to date, and runs the tabs' analyses of it."""

import threading
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Generic, TypeVar, get_args

from ..errors import InputError
from ..estimate import Model, estimate
from ..formats import Line
from ..sheets.fitted.estimates import Estimates
from ..sheets.fitted.task import Task
from ..sheets.table import Key, Table
from .pool import Job
from .scheduler import Lease, Scheduler, Size
from .worker import Call

if TYPE_CHECKING:  # Workers load this package, and start sooner without SQLAlchemy.
    from ..storage import FitStore

MAX_SECONDS = 600
_SMALL_CELLS = 5_000
_SMALL_STEPS = 1_000
_LARGE_CELLS = 200_000
_MOST_WAITING = 32  # Threads that wait for a job, for each size.
_SHEET_LEASE_SECONDS = 900
_SHEET_QUEUE = 200
# Work whose result is not stored with a sheet is given up sooner, and leaves most of the queue to the sheets.
_LEASE_SECONDS = 30
_QUEUE = 32
T = TypeVar("T")


class Busy(Exception):
    """The estimates were not ready in the time that the caller had."""


@dataclass(frozen=True)
class Fit:
    """How a sheet's fit stands. While it runs, `estimates` are those of an earlier state, if there are any."""

    estimates: Estimates | None = None
    progress: float | None = None  # Set while it waits or runs.
    error: str = ""

    @property
    def running(self) -> bool:
        """Whether the estimates of the present state are still to come."""
        return self.progress is not None

    @property
    def tag(self) -> str:
        """Differs whenever the page would look different, progress aside."""
        return "running" if self.running else self.estimates.key[:12] if self.estimates else "failed"

    def suspects(self) -> dict[Key, float]:
        """Empty while a fit runs: the doubted value may have been corrected already."""
        return self.estimates.suspects() if self.estimates and not self.running else {}

    def doubted_lines(self, table: Table) -> dict[int, tuple[Line, float]]:
        """The same for single lines of the records."""
        return self.estimates.doubted_lines(table) if self.estimates else {}


@dataclass(frozen=True)
class Analysis(Generic[T]):
    """How a call other than a sheet's fit stands."""

    result: T | None = None
    progress: float | None = None  # Set while it waits or runs.
    error: str = ""


class Fits:
    """A server's fits and analyses. With the address of a Dask scheduler, all but small fits run there."""

    def __init__(self, store: "FitStore", max_seconds: int = MAX_SECONDS, dask: str = "") -> None:
        self._store = store
        self._scheduler = Scheduler(max_seconds, dask)
        self._waiting_places = {size: threading.BoundedSemaphore(_MOST_WAITING) for size in get_args(Size)}

    def follow(
        self, sheet_id: int, table: Table, wait: float = 0, pinned: Hashable = None, allow_stale: bool = False
    ) -> Fit:
        """Start fitting the sheet's table, and say how the fit stands. Only a small fit is waited for.

        `pinned` tells the table from the sheet's latest, if it is another. With `allow_stale`, an earlier state's fit
        stands in meanwhile. It tells of values and labels that are gone, so it is only for those who may see the past.
        """
        task = Task.of(table)
        size = _fit_size(task)

        def store(model: Model) -> None:
            self._store.put(sheet_id, Estimates.of(task, model))

        if pinned is None:
            latest = self._store.latest(sheet_id, None if size == "small" else task.key)
            if latest and latest.key == task.key:
                self._scheduler.release(sheet_id)
                return Fit(Estimates.shown_in(table, latest.model))
            lease = Lease(sheet_id, _SHEET_LEASE_SECONDS, _SHEET_QUEUE, sheet_id, store)
        else:
            latest = None
            lease = Lease((sheet_id, pinned), wait + _LEASE_SECONDS, _QUEUE, sheet_id)
        job = self._scheduler.request(("fit", size), _fit_call(task), lease)
        self._wait(job, size, wait if size == "small" else 0)
        if job.result:
            if pinned is None:
                store(job.result)
            return Fit(Estimates.shown_in(table, job.result))
        if job.error:
            return Fit(error=job.error)
        return Fit(latest.viewed(table) if latest and allow_stale else None, job.progress)

    def current(self, table: Table, wait: float) -> Estimates:
        """Wait for the estimates of exactly this table, even if its sheet moves on meanwhile."""
        task = Task.of(table)
        size = _fit_size(task)
        job = self._scheduler.request(("fit", size), _fit_call(task), Lease(object(), wait + _LEASE_SECONDS, _QUEUE))
        self._wait(job, size, wait)
        if job.error:
            raise InputError(job.error)
        if not job.result:
            raise Busy  # The job runs on for a while, so that a retry finds it done.
        return Estimates.shown_in(table, job.result)

    def analyse(self, sheet_id: int, name: Hashable, call: Call[T], wait: float = 0) -> Analysis[T]:
        """Start the call, in place of the sheet's last one of this name. Ask again until it is done."""
        size = _size(call.cells)
        lease = Lease(("analysis", sheet_id, name), wait + _LEASE_SECONDS, _QUEUE, sheet_id)
        job = self._scheduler.request(("analysis", size), replace(call, key=("analysis", call.key)), lease)
        self._wait(job, size, wait)
        return Analysis(job.result, None, job.error) if job.is_finished else Analysis(progress=job.progress)

    def close(self) -> None:
        """Cancel all jobs, and finish storing the fits that are done."""
        self._scheduler.close()
        self._store.close()

    def _wait(self, job: Job, size: Size, seconds: float) -> None:
        """Waiting holds a server thread, so only so many may."""
        places = self._waiting_places[size]
        if seconds and places.acquire(blocking=False):
            job.settled.wait(seconds)
            places.release()


def _fit_call(task: Task) -> Call[Model]:
    return Call(task.key, estimate, (task.observations, task.settings), task.cells)


def _size(cells: int) -> Size:
    return "small" if cells <= _SMALL_CELLS else "medium" if cells < _LARGE_CELLS else "large"


def _fit_size(task: Task) -> Size:
    size = _size(task.cells)
    return "medium" if size == "small" and (task.settings.steps or 0) > _SMALL_STEPS else size
