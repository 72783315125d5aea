"""Numbers as the fields of a text file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..display import digits, show_number
from ..entries import UNITS, Number

Strings = NDArray[np.object_]
_LINES_AT_ONCE = 20_000
_FORMATS = np.array([f"z.{count}g" for count in range(18)], object)
LONG_HEADER = ["row", "column", "value", "estimated", "low", "high", "weak"]
LIMIT_COLUMN = "limit"  # It follows those, in a table that has limits.


def floats(estimates: NDArray[np.float64], parts: slice = slice(3)) -> Strings:
    """Estimates, lows and highs with ten digits, or as many more as it takes to tell the three apart.

    Only the chosen `parts` of the three are written.
    """
    value, low, high = estimates
    with np.errstate(all="ignore"):
        size = np.log10(np.abs(value))
        needed = np.fmax(size - np.log10(np.fmin(high - low, 1e3)) + 5, size + 1)
    significant = np.where(np.isfinite(needed), needed, 15).clip(10, 15 + 2 * (high > low)).astype(int)
    estimates = estimates[parts]
    fields = np.full(estimates.shape, "", object)
    given = ~np.isnan(estimates)
    formats = _FORMATS[np.broadcast_to(significant, given.shape)[given]]
    fields[given] = list(map(format, estimates[given].tolist(), formats.tolist()))
    return fields


def written(numbers: NDArray[Any], with_units: bool) -> list[str]:
    """Entered numbers, with their own digits."""

    @cache
    def write(value: float, decimals: int, unit: int) -> str:
        number = Number(value, decimals, UNITS[unit])
        return show_number(number, grouping="", exact=True) if with_units and unit else digits(number)

    return list(map(write, *(numbers[name].tolist() for name in ("value", "decimals", "unit"))))


def in_batches(count: int, lines: Callable[[slice], Iterable[Sequence[object]]]) -> Iterator[Sequence[object]]:
    """As Python's strings, a million lines would take ten times the memory of their file."""
    for start in range(0, count, _LINES_AT_ONCE):
        yield from lines(slice(start, min(start + _LINES_AT_ONCE, count)))
