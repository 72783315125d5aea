"""Runs each distinct call once, in the pool for its kind and size, for as long as someone holds a lease on it."""

import pickle
import threading
import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from ..caching import SharedLRU
from ..errors import InputError
from .pool import Job, Runner, WorkerPool
from .process_runner import ProcessRunner
from .worker import Call

Size = Literal["small", "medium", "large"]
PoolName = tuple[Literal["fit", "analysis"], Size]

_CACHED_NUMBERS = 8_000_000  # In each pool's finished jobs. The small pools get a quarter of it.
_MOST_QUEUED_CELLS = 30_000_000  # In each pool.
_DASK_JOBS_AT_ONCE = 16  # In each pool.


@dataclass(frozen=True)
class Lease:
    """A caller's claim on a job. A job is cancelled when its last lease ends."""

    holder: Hashable  # A holder has one lease at a time.
    seconds: float  # It ends unless it is taken again within this time.
    max_queue: int  # A new job joins no longer a queue than this.
    sheet_id: int | None = None
    on_result: Callable[[Job], object] | None = None


@dataclass(frozen=True)
class _Claim:
    job: Job
    pool: WorkerPool
    ends_at: float
    on_result: Callable[[Job], object] | None


class Scheduler:
    """Tables of different sizes never share a queue or a process, so a small one never waits for a large one."""

    def __init__(self, max_seconds: int, dask: str) -> None:
        self._lock = threading.Lock()
        self._unfinished: dict[Hashable, Job] = {}
        self._claims: dict[Hashable, _Claim] = {}
        self._finished: dict[PoolName, SharedLRU[Hashable, tuple[Job, int]]] = {}
        self._pools: dict[PoolName, WorkerPool] = {}
        for name, runners in _runners(dask).items():
            self._finished[name] = SharedLRU(_CACHED_NUMBERS // (4 if name[1] == "small" else 1), lambda item: item[1])
            self._pools[name] = WorkerPool(runners, max_seconds, partial(self._finish, name))
        self._closed = threading.Event()
        threading.Thread(target=self._expire_leases, name="expiring leases", daemon=True).start()

    def request(self, pool_name: PoolName, call: Call[Any], lease: Lease) -> Job:
        """The job for this call: a finished one, the one under way, or a new one.

        If the pool's queue is full, the job comes back settled and unfinished: ask again later.
        """
        pool = self._pools[pool_name]
        with self._lock:
            job = self._unfinished.get(call.key)
            if job is None and (finished := self._finished[pool_name].get(call.key)):
                job = finished[0]
            if lease.holder in self._claims and self._claims[lease.holder].job is not job:
                self._release(lease.holder)
            if job is None or time.monotonic() > job.retry_at:
                job = self._start(pool, call, lease)
            if not job.settled.is_set():
                self._claims[lease.holder] = _Claim(job, pool, time.monotonic() + lease.seconds, lease.on_result)
            return job

    def release(self, holder: Hashable) -> None:
        """End the holder's lease, if it has one."""
        with self._lock:
            self._release(holder)

    def close(self) -> None:
        """Cancel all jobs, which wakes whoever waits for them, and end the workers."""
        self._closed.set()
        for pool in self._pools.values():
            pool.quit()
        with self._lock:
            for holder in list(self._claims):
                self._release(holder)
        for pool in self._pools.values():
            pool.join()

    def _start(self, pool: WorkerPool, call: Call[Any], lease: Lease) -> Job:
        ahead = [queued.cells for queued in pool.calls()]
        if self._closed.is_set() or len(ahead) >= lease.max_queue or sum(ahead) >= _MOST_QUEUED_CELLS:
            job = Job(call.key, None)
            job.settled.set()
        else:
            job = self._unfinished[call.key] = Job(call.key, call, lease.sheet_id)
            pool.submit(job)
        return job

    def _holders(self, job: Job) -> list[Hashable]:
        return [holder for holder, claim in self._claims.items() if claim.job is job]

    def _release(self, holder: Hashable) -> None:
        claim = self._claims.pop(holder, None)
        if claim and not self._holders(claim.job):
            del self._unfinished[claim.job.key]
            claim.pool.cancel(claim.job)
            claim.job.settled.set()

    def _expire_leases(self) -> None:
        while not self._closed.wait(1):
            with self._lock:
                for holder in [holder for holder, claim in self._claims.items() if claim.ends_at < time.monotonic()]:
                    self._release(holder)

    def _finish(self, pool_name: PoolName, job: Job) -> None:
        size = _numbers_in(job.result)
        with self._lock:
            if self._unfinished.get(job.key) is job:
                del self._unfinished[job.key]
            job.call = None
            job.is_finished = True
            self._finished[pool_name][job.key] = job, size
            claims = [self._claims.pop(holder) for holder in self._holders(job)]
            job.settled.set()
        for claim in claims:
            if claim.on_result and not job.error:
                claim.on_result(job)


def _runners(dask: str) -> dict[PoolName, Sequence[Runner]]:
    """The larger the table, the lower its priority. Large jobs run one at a time, to bound their memory."""
    runners: dict[PoolName, Sequence[Runner]] = {}
    if dask:
        runners["fit", "medium"], runners["fit", "large"] = _dask_runners(dask)
    else:
        runners["fit", "medium"] = [ProcessRunner(niceness=10, warm=True), ProcessRunner(niceness=10)]
        runners["fit", "large"] = [ProcessRunner(niceness=15)]
    runners["fit", "small"] = [ProcessRunner(niceness=0, warm=True), ProcessRunner(niceness=0)]
    runners["analysis", "small"] = [ProcessRunner(niceness=3, warm=True), ProcessRunner(niceness=3)]
    runners["analysis", "medium"] = [ProcessRunner(niceness=10), ProcessRunner(niceness=10)]
    runners["analysis", "large"] = [ProcessRunner(niceness=15)]
    return runners


def _dask_runners(address: str) -> list[Sequence[Runner]]:
    """Two pools' runners, on one connection."""
    try:
        from .dask_runner import Cluster, DaskRunner
    except ImportError as error:
        raise InputError('--dask needs the dask extra. In a checkout: pip install ".[dask]"') from error
    cluster = Cluster(address)
    return [[DaskRunner(cluster) for _ in range(_DASK_JOBS_AT_ONCE)] for _ in range(2)]


def _numbers_in(result: object) -> int:
    """Its size in units of eight bytes, found without copying its arrays."""
    arrays: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(result, 5, buffer_callback=arrays.append)
    return (len(rest) + sum(array.raw().nbytes for array in arrays)) // 8
