"""A table with its estimates: as one cell for the page, and as arrays for the writers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .entries import Entry, Number
from .records import Layer, Records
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
class Listing:
    """Cells of any layer, or a table's lines, as `records`. Each array has one item for each of those."""

    source: Source  # For the labels, facts and settings.
    records: Records
    has_counts: bool
    best: NDArray[np.float64]  # (3, items): estimate, low, high; NaN where there is none.
    reasons: NDArray[np.object_]
    limits: NDArray[np.object_]  # As written, or empty.

    @classmethod
    def unestimated(cls, source: Source, records: Records, has_counts: bool) -> Self:
        """With blank arrays to write into."""
        items = len(records.lines)
        blanks = np.full((3, items), np.nan), np.full(items, None, object), np.full(items, "", object)
        return cls(source, records, has_counts, *blanks)


@dataclass(frozen=True, eq=False)
class Measures:
    """What a table with counts has besides. Arrays are (rows, columns)."""

    measured: Source  # Also the figures for which best estimates stand in.
    counts: NDArray[np.float64]  # 0 in a gap, and NaN for a figure with only a standard error.
    errors: NDArray[np.float64] | None
    best: NDArray[np.float64]  # (3, rows, columns)


@dataclass(frozen=True, eq=False)
class Filled:
    """A table with its estimates, ready to be written."""

    entered: Source
    estimates: NDArray[np.float64]  # (3, rows, columns): estimate, low, high; NaN where there is none.
    reasons: NDArray[np.object_]  # (rows, columns): why an estimate is weak or missing, or None.
    notes: list[str]
    limits: Mapping[Place, str] = field(default_factory=dict)  # As written: a cell's own, or that of all the gaps.
    layers: tuple[Layer, ...] = ()
    layer: Mapping[str, str] = field(
        default_factory=dict
    )  # The label that is shown, for each layer that is not pooled.
    measures: Measures | None = None
    list_cells: Callable[[int], Listing] | None = (
        None  # Every layer, with gaps up to so many cells. Not if it is plain.
    )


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
