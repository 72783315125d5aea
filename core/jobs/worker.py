"""What a worker is given, and how it runs it. A worker is a local process, or one of Dask's."""

import ctypes
import os
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from threadpoolctl import threadpool_limits

from ..errors import InputError
from ..formats import counted

T = TypeVar("T", covariant=True)


@dataclass(frozen=True, eq=False)
class Call(Generic[T]):
    """`function(*arguments, tick)`, for a top-level function of core. Equal keys promise equal results."""

    key: Hashable
    function: Callable[..., T]
    arguments: tuple[Any, ...] = ()
    cells: int = 0  # The size of the table that it works on.


class Signals(ctypes.Structure):
    """What the server and a running call tell each other. For a local process it lies in shared memory."""

    _fields_ = [
        ("progress", ctypes.c_double),
        ("cancel", ctypes.c_bool),  # Nobody wants this call any more.
        ("quit", ctypes.c_bool),  # The server is stopping.
        ("process", ctypes.c_int64),  # The worker's process id, once it has begun the call.
        ("cpu_seconds", ctypes.c_double),  # Of the last call, if the worker is a local process.
    ]


class Cancelled(Exception):
    """The call was stopped because nobody wants it any more."""


class Crashed(Exception):
    """The worker died during the call."""


def run(call: Call[T], seconds: int, report: Callable[[float], None]) -> T:
    """Make the call within a time limit. `report` is told the progress, and may raise `Cancelled`."""
    deadline = time.monotonic() + seconds

    def tick(fraction: float) -> None:
        report(fraction)
        if time.monotonic() > deadline:
            raise timed_out(seconds)

    return call.function(*call.arguments, tick)


def timed_out(seconds: int) -> InputError:
    """The error for a call that passed its time limit."""
    return InputError(f"The fit took longer than the limit of {duration(seconds)}.")


def duration(seconds: int) -> str:
    """In words: "90 seconds", "10 minutes"."""
    return counted(seconds, "second") if seconds % 60 else counted(seconds // 60, "minute")


def use_one_thread() -> None:
    """More threads on a busy machine make small fits far slower. torch reads the variable when it is imported."""
    os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"
    threadpool_limits(1)
