"""Keeps each sheet's estimates up to date, and runs the tabs' analyses of it."""

import math
import threading
import time
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar, get_args

from ..caching import SharedLRU
from ..errors import InputError
from ..estimate import Model, estimate
from ..formats import Line
from ..sheets.fitted.estimates import Estimates
from ..sheets.fitted.provisional import ProvisionalEstimates
from ..sheets.fitted.task import Task
from ..sheets.table import Key, Table
from .deferring import Deferrals
from .pool import Job
from .scheduler import Lease, Scheduler, Size
from .worker import Call

if TYPE_CHECKING:  # Workers load this package, and start sooner without SQLAlchemy.
    from ..storage import FitStore

MAX_SECONDS = 600
PATIENCE_SECONDS = 0.4  # How long a page waits for a fit that should be quick.
_QUICK_SECONDS = 0.1
_DEFERRED_VALUES = 20_000
_REMEMBERED_VALUES = 25_000_000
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
    provisional: ProvisionalEstimates | None = None  # Those earlier estimates, with the edited rows folded in.
    is_slow: bool = False  # Whether the sheet's fits take so long that an edit is answered provisionally.

    @property
    def shown(self) -> Estimates | None:
        """What the page shows. No file may be written from it."""
        return self.provisional or self.estimates

    @property
    def running(self) -> bool:
        """Whether the estimates of the present state are still to come."""
        return self.progress is not None

    @property
    def tag(self) -> str:
        """Differs whenever the page would look different, progress aside."""
        return "running" if self.running else self.estimates.key[:12] if self.estimates else "failed"

    @property
    def _doubting(self) -> Estimates | None:
        """What to ask for suspects. While a fit runs, only provisional estimates know which have been corrected."""
        return self.provisional if self.running else self.estimates

    def suspects(self) -> dict[Key, float]:
        """The values that look like typos, with what the rest implies there."""
        return self._doubting.suspects() if self._doubting else {}

    def doubted_lines(self, table: Table) -> dict[int, tuple[Line, float]]:
        """The same for single lines of the records."""
        return self._doubting.doubted_lines(table) if self._doubting else {}


@dataclass(frozen=True)
class Analysis(Generic[T]):
    """How a call other than a sheet's fit stands."""

    result: T | None = None
    progress: float | None = None  # Set while it waits or runs.
    error: str = ""


class _Fitted(NamedTuple):
    """The table of a sheet's latest fit, by which the rows are found that have been edited since."""

    table: Table
    seconds: tuple[float, ...]  # Of its last two fits, since one alone may have had modules to import.

    @property
    def is_slow(self) -> bool:
        return min(self.seconds) > _QUICK_SECONDS


class Fits:
    """A server's fits and analyses. With the address of a Dask scheduler, all but small fits run there."""

    def __init__(self, store: "FitStore", max_seconds: int = MAX_SECONDS, dask: str = "") -> None:
        self._store = store
        self._scheduler = Scheduler(max_seconds, dask)
        self._waiting_places = {size: threading.BoundedSemaphore(_MOST_WAITING) for size in get_args(Size)}
        self._fitted: SharedLRU[int, _Fitted] = SharedLRU(_REMEMBERED_VALUES, lambda fitted: fitted.table.size)
        self._deferrals = Deferrals()

    def follow(
        self, sheet_id: int, table: Table, wait: float = 0, pinned: Hashable = None, allow_stale: bool = False
    ) -> Fit:
        """Start fitting the sheet's table, and say how the fit stands. Only a quick fit is waited for.

        `pinned` tells the table from the sheet's latest, if it is another. With `allow_stale`, an earlier state's fit
        stands in meanwhile. It tells of values and labels that are gone, so it is only for those who may see the past.
        """
        fitted = self._fitted.get(sheet_id) if allow_stale and pinned is None else None
        if fitted and fitted.is_slow and self._is_deferred(sheet_id, table.whole, fitted.table):
            return self._meanwhile(sheet_id, table, self._store.latest(sheet_id), 0.0, is_slow=True)
        task = Task.of(table)
        size = _fit_size(task)
        if pinned is None:
            latest = self._store.latest(sheet_id, None if size == "small" else task.key)
            if latest and latest.key == task.key:
                self._scheduler.release(sheet_id)
                return Fit(Estimates.shown_in(table, latest.model), is_slow=self._remember(sheet_id, table).is_slow)
            lease = Lease(sheet_id, _SHEET_LEASE_SECONDS, _SHEET_QUEUE, sheet_id, partial(self._keep, sheet_id, table))
        else:
            latest = None
            lease = Lease((sheet_id, pinned), wait + _LEASE_SECONDS, _QUEUE, sheet_id)
        job = self._scheduler.request(("fit", size), _fit_call(task), lease)
        is_slow = fitted.is_slow if fitted else size != "small"
        self._wait(job, size, 0 if is_slow else wait)
        if job.is_finished and job.result:
            is_slow = pinned is None and self._keep(sheet_id, table, job).is_slow
            return Fit(Estimates.shown_in(table, job.result), is_slow=is_slow)
        if job.error:
            return Fit(error=job.error)
        is_slow |= time.monotonic() > job.queued_at + PATIENCE_SECONDS
        return self._meanwhile(sheet_id, table, latest if allow_stale else None, job.progress, is_slow)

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

    def _is_deferred(self, sheet_id: int, table: Table, fitted: Table) -> bool:
        if table.size < _DEFERRED_VALUES or _have_same_values(table, fitted):
            return False
        return self._deferrals.is_deferred(sheet_id, table, partial(self.follow, sheet_id, table))

    def _meanwhile(self, sheet_id: int, table: Table, earlier: Estimates | None, progress: float, is_slow: bool) -> Fit:
        """A fit that is still to come. Provisional estimates would only flicker before a quick one."""
        if earlier is None:
            return Fit(None, progress)
        fitted = self._fitted.get(sheet_id)
        provisional = None
        if is_slow and fitted and Task.of(fitted.table).key == earlier.key:
            provisional = ProvisionalEstimates.between(fitted.table, earlier.model, table)
        return Fit(earlier.viewed(table), progress, provisional=provisional, is_slow=is_slow)

    def _keep(self, sheet_id: int, table: Table, job: Job) -> _Fitted:
        """Make the job's model the sheet's latest."""
        self._store.put(sheet_id, Estimates.of(Task.of(table), job.result))
        return self._remember(sheet_id, table, job.seconds)

    def _remember(self, sheet_id: int, table: Table, seconds: float | None = None) -> _Fitted:
        """Note that the sheet's latest fit is of this table, and how long it took if that is known."""
        task = Task.of(table)
        last = self._fitted.get(sheet_id)
        times = last.seconds if last else (0 if _fit_size(task) == "small" else math.inf,)
        if seconds is not None and not (last and Task.of(last.table).key == task.key):
            times = times[-1], seconds
        fitted = self._fitted[sheet_id] = _Fitted(table.whole, times)
        return fitted

    def _wait(self, job: Job, size: Size, seconds: float) -> None:
        """Waiting holds a server thread, so only so many may."""
        places = self._waiting_places[size]
        if seconds and places.acquire(blocking=False):
            job.settled.wait(seconds)
            places.release()


def _have_same_values(table: Table, other: Table) -> bool:
    """As is known at no cost after a sort, or a new title."""
    return table.records is other.records if table.records else table.numbers is other.numbers


def _fit_call(task: Task) -> Call[Model]:
    return Call(task.key, estimate, (task.observations, task.settings), task.cells)


def _size(cells: int) -> Size:
    return "small" if cells <= _SMALL_CELLS else "medium" if cells < _LARGE_CELLS else "large"


def _fit_size(task: Task) -> Size:
    size = _size(task.cells)
    return "medium" if size == "small" and (task.settings.steps or 0) > _SMALL_STEPS else size
