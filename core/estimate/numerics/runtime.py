"""How a fit runs: it reports progress, shares its work among threads, and says so if it needs PyTorch and has none."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache, partial
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from ...errors import InputError

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")
# Called with the share of the work that is done, from 0 to 1. It may raise to cancel the work.
Progress = Callable[[float], None]

_MOST_THREADS = 8  # Each holds a chunk's arrays, and all wait for one interpreter lock.
_allowance: ContextVar[Callable[[], int]] = ContextVar("allowance")


def no_progress(fraction: float) -> None:
    """The progress callback for work that nobody watches."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """A callback for one stage of the work, which runs from `start` to `end` of the whole."""
    return lambda fraction: progress(start + (end - start) * fraction)


def batches(count: int, size: int) -> list[slice]:
    """`count` things in slices of `size`."""
    return [slice(start, start + size) for start in range(0, count, size)]


def in_parallel(
    function: Callable[[Chunk], Result], chunks: Sequence[Chunk], progress: Progress = no_progress
) -> list[Result]:
    """`function` of each chunk, in order, on as many threads as are allowed. With one, it runs in the caller's.

    The results are the same on any number of threads, provided that the chunks depend on the table alone, share no
    random generator, and write nothing that another reads. A chunk should take a millisecond or more.
    """

    def alone(chunk: Chunk) -> Result:
        with allowing_threads(lambda: 1), one_blas_thread():  # Some BLAS libraries keep a limit for each thread.
            return function(chunk)

    def collected(results: Iterator[Result]) -> list[Result]:
        done = []
        for result in results:
            done.append(result)
            progress(len(done) / len(chunks))
        return done

    if len(chunks) <= 1 and _allowance.get(None) is not None:  # In a small fit, limiting BLAS again would show.
        return collected(map(function, chunks))
    with one_blas_thread():
        threads = min(len(chunks), _allowance.get()(), _MOST_THREADS) if len(chunks) > 1 else 1
        if threads <= 1:
            return collected(map(function, chunks))
        pool = ThreadPoolExecutor(threads, "fitting")
        try:  # The context carries numpy's error state.
            futures = [pool.submit(copy_context().run, alone, chunk) for chunk in chunks]
            return collected(future.result() for future in futures)
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def allowing_threads(count: Callable[[], int]) -> Iterator[None]:
    """Let `in_parallel` use `count()` threads. It asks on each call, so the answer may change as a fit runs."""
    token = _allowance.set(count)
    try:
        yield
    finally:
        _allowance.reset(token)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS to one thread. More slow small products down, and make the last digits depend on the machine.

    The threads that BLAS was allowed go to `in_parallel`.
    """
    allowance = _allowance.get(None) or partial(usable_cores, wanted_threads())
    with allowing_threads(allowance), _blas().limit(limits=1):
        yield


def wanted_threads() -> int:
    """The most threads that the user wants, by OMP_NUM_THREADS or by any limit on BLAS, such as threadpoolctl's."""
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    limits = [library.num_threads for library in _blas().lib_controllers]
    return min(filter(None, [*limits, asked.isdecimal() and int(asked)]), default=os.cpu_count() or 1)


def usable_cores(wanted: int) -> int:
    """`wanted`, or fewer if the process's affinity or its container's quota allows fewer."""
    if wanted == 1:
        return 1
    from loky import cpu_count  # It takes 30 ms to import, and small fits never ask.

    return min(wanted, int(cpu_count()))


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def may_need_torch(method: str) -> Iterator[None]:
    """Turn a failed `import torch` into a refusal that names the method and the remedy.

    PyTorch has no build for some Pythons and machines, so Gapsheet runs without it.
    """
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name != "torch":
            raise
        raise InputError(
            f"The method {method} needs PyTorch for this table, and it is not installed. "
            "Choose another method, or run Gapsheet on a Python for which `pip install torch` works."
        ) from error
