"""A sparse matrix in coordinate form, with sums by row and by column. A *line* is a row or a column."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from ...caching import cached_property
from .arrays import Flags, Floats, Indices

Side = Literal["rows", "columns"]
SIDES: tuple[Side, Side] = ("rows", "columns")
SAMPLE_SIZE = 30_000  # Cells enough to tell what kind of table this is.
_MANY_LOOKUPS = 10_000


def opposite(side: Side) -> Side:
    """The columns for the rows, and the rows for the columns."""
    return "columns" if side == "rows" else "rows"


def sample_indices(count: int) -> Indices:
    """At most SAMPLE_SIZE of `count` cells, at random: an even stride could fall into one column of a full table."""
    return np.arange(count) if count <= SAMPLE_SIZE else np.random.default_rng(0).integers(count, size=SAMPLE_SIZE)


def expand_runs(starts: Indices, ends: Indices) -> tuple[Indices, Indices]:
    """Every position within some runs: the number of its run, and the position itself."""
    sizes = ends - starts
    which = np.repeat(np.arange(len(sizes)), sizes)
    return which, np.arange(len(which)) + (ends - sizes.cumsum())[which]


@dataclass(frozen=True, eq=False)
class Grouping:
    """Cells grouped by row, or by column. Each summary takes (cells,) and gives (lines,)."""

    index: Indices  # (cells,): the line of each
    length: int  # The number of lines, empty ones included.

    @cached_property
    def count(self) -> Indices:
        """How many cells each line has."""
        return np.bincount(self.index, minlength=self.length)

    @cached_property
    def starts(self) -> Indices:
        """(lines + 1,): where each line begins once the cells are in `order`."""
        return np.append(0, self.count.cumsum())

    @cached_property
    def order(self) -> Indices:
        """The cells line by line. Sorting one packed number is several times quicker than a stable argsort."""
        packed: Indices = np.sort(self.index << 32 | np.arange(len(self.index))) & 0xFFFFFFFF
        return packed

    def sum(self, values: Floats | Flags) -> Floats:
        """Each line's sum."""
        return np.bincount(self.index, values, self.length).astype(float, copy=False)

    def mean(self, values: Floats, shrinkage: float = 0) -> Floats:
        """Each line's mean, with a weight of `shrinkage` on 0. An empty line has 0."""
        return np.asarray(self.sum(values) / np.maximum(self.count + shrinkage, 1))

    def median(self, values: Floats) -> Floats:
        """Each line's median, in single precision, of values that are not negative. An empty line has NaN."""
        if not len(values):
            return np.full(self.length, np.nan)
        # The bits of a float that is not negative sort as the float does.
        packed = np.sort(self.index << 32 | np.abs(values).astype(np.float32).view(np.int32))
        middle = np.minimum(self.starts[:-1] + np.array([self.count - 1, self.count]) // 2, len(values) - 1)
        below, above = packed[middle].astype(np.int32).view(np.float32).astype(float)
        return np.where(self.count > 0, (below + above) / 2, np.nan)


@dataclass(frozen=True, eq=False)
class Triplets:
    """Cell k holds `values[k]` at (`rows.index[k]`, `columns.index[k]`). No cell appears twice."""

    rows: Grouping
    columns: Grouping
    values: Floats

    @classmethod
    def from_dense(cls, table: Floats) -> Self:
        """The cells of (rows, columns) that are not NaN, row by row."""
        known = ~np.isnan(table)
        rows, columns = np.nonzero(known)
        return cls(Grouping(rows, table.shape[0]), Grouping(columns, table.shape[1]), table[known])

    def to_dense(self) -> Floats:
        """(rows, columns), with NaN for gaps."""
        table = np.full(self.shape, np.nan)
        table[self.rows.index, self.columns.index] = self.values
        return table

    def __len__(self) -> int:
        return len(self.values)

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows and of columns."""
        return self.rows.length, self.columns.length

    @property
    def positions(self) -> tuple[Indices, Indices]:
        """The row and the column of each cell."""
        return self.rows.index, self.columns.index

    def by(self, side: Side) -> Grouping:
        """The cells grouped by row, or by column."""
        return self.rows if side == "rows" else self.columns

    def transposed(self) -> "Triplets":
        """Rows and columns swapped. The cells keep their order."""
        return Triplets(self.columns, self.rows, self.values)

    def take(self, kept: Flags | Indices) -> "Triplets":
        """Some of the cells, in a matrix of the same shape."""
        rows = Grouping(self.rows.index[kept], self.rows.length)
        columns = Grouping(self.columns.index[kept], self.columns.length)
        return Triplets(rows, columns, self.values[kept])

    def in_rows(self, rows: Indices) -> "Triplets":
        """The cells of some rows, in time proportional to their number."""
        starts = self.rows.starts[rows]
        counts = self.rows.count[rows]
        return self.take(
            self.rows.order[np.arange(counts.sum()) + np.repeat(starts - counts.cumsum() + counts, counts)]
        )

    def fullest_columns(self, count: int) -> Floats:
        """(rows, at most `count`): the columns with the most values, with NaN for gaps."""
        chosen = np.argsort(-self.columns.count, kind="stable")[:count]
        places = np.full(self.columns.length, -1, np.int8)
        places[chosen] = np.arange(len(chosen))
        inside = np.flatnonzero(places[self.columns.index] >= 0)
        table = np.full((self.rows.length, len(chosen)), np.nan)
        table[self.rows.index[inside], places[self.columns.index[inside]]] = self.values[inside]
        return table

    def without(self, dropped: Indices) -> "Triplets":
        """All the cells but those at `dropped`."""
        return self.take(np.delete(np.arange(len(self)), dropped))

    def with_values(self, values: Floats) -> Self:
        """The same cells, holding other values."""
        return replace(self, values=values)

    def sample(self, lines: Grouping) -> "Triplets":
        """About SAMPLE_SIZE cells or fewer: some of `lines`, whole and evenly spread."""
        if len(self) < SAMPLE_SIZE:
            return self
        chosen = np.zeros(lines.length, bool)
        chosen[np.flatnonzero(lines.count)[:: len(self) // SAMPLE_SIZE + 1]] = True
        return self.take(np.flatnonzero(chosen[lines.index]))


@dataclass(frozen=True, eq=False)
class CellSet:
    """Some positions in a matrix, as sorted keys: row * width + column."""

    keys: NDArray[Any]
    width: int

    @classmethod
    def of(cls, rows: Indices, columns: Indices, shape: tuple[int, int]) -> Self:
        """From positions that are sorted by row, then by column."""
        height, width = shape
        keys = rows * width + columns
        return cls(keys.astype(np.uint32 if height * width < 2**32 else np.int64), width)

    def search(self, keys: Indices) -> Indices:
        """Where `keys` would go. They are cast first, or numpy would convert every stored key on each call."""
        wanted = keys.astype(self.keys.dtype)
        if wanted.ndim != 1 or len(wanted) < _MANY_LOOKUPS:
            return np.searchsorted(self.keys, wanted)
        # Many scattered cells are found twice as fast in order, when each search begins where the cache is warm.
        order = np.argsort(wanted)
        places = np.empty(len(wanted), np.intp)
        places[order] = np.searchsorted(self.keys, wanted[order])
        return places

    def find(self, rows: Indices, columns: Indices) -> tuple[Flags, Indices]:
        """Which of the given cells, which broadcast, are in the set; and where in the set those are."""
        keys = rows * self.width + columns
        if not len(self.keys):
            return np.zeros(keys.shape, bool), np.empty(0, np.intp)
        nearest = np.minimum(self.search(keys), len(self.keys) - 1)
        found = self.keys[nearest] == keys
        return found, nearest[found]

    def in_rows(self, rows: Indices) -> tuple[Indices, Indices]:
        """The set's cells in `rows`: for each, its position in `rows` and its column."""
        which, members = expand_runs(self.search(rows * self.width), self.search((rows + 1) * self.width))
        return which, self.keys[members] - rows[which] * self.width
