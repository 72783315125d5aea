"""A table with its estimates: as one cell for the page, and as arrays for the writers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .entries import Entry, Number
from .source import Place, Source


class Cell(NamedTuple):
    """`value` is the entered number or the estimate. `reason` says why it is weak, or why there is none."""

    entry: Entry
    value: float | None = None
    low: float | None = None
    high: float | None = None
    reason: str | None = None
    derivation: str | None = None  # What an estimate follows from, if other cells determine it.

    @property
    def estimated(self) -> bool:
        """Whether `value` is an estimate."""
        return self.value is not None and not isinstance(self.entry, Number)


@dataclass(frozen=True, eq=False)
class Filled:
    """A table with its estimates, ready to be written."""

    entered: Source
    estimates: NDArray[np.float64]  # (3, rows, columns): estimate, low, high; NaN where there is none.
    reasons: NDArray[np.object_]  # (rows, columns): why an estimate is weak or missing, or None.
    notes: list[str]
    limits: Mapping[Place, str] = field(default_factory=dict)  # As written: a cell's own, or that of all the gaps.


@dataclass(frozen=True, eq=False)
class Picks:
    """Each row's best gaps, one item a pick, in order."""

    rows: list[str]
    columns: list[str]
    row: NDArray[np.intp]
    column: NDArray[np.intp]
    rank: NDArray[np.intp]
    estimates: NDArray[np.float64]  # (3, picks)
    reasons: NDArray[np.object_]
