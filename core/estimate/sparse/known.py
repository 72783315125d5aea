"""The entered values that a model gives back unchanged, packed small."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..arrays import Flags, Floats, Indices

FEW_LEVELS = 256


@dataclass(frozen=True, eq=False)
class CellSet:
    """Some cells of a table, as sorted keys: row * width + column."""

    keys: NDArray[Any]
    height: int
    width: int

    @classmethod
    def of(cls, keys: Indices, height: int, width: int) -> Self:
        return cls(keys.astype(np.uint32 if height * width < 2**32 else np.int64), height, width)

    def search(self, keys: Indices) -> Indices:
        """In the stored type: otherwise numpy would convert every stored key on each call."""
        return np.searchsorted(self.keys, keys.astype(self.keys.dtype))

    def find(self, rows: Indices, columns: Indices) -> tuple[Flags, Indices]:
        """Which of the given cells are in the set, and where in it those are."""
        keys = rows * self.width + columns
        if not len(self.keys):
            return np.zeros(keys.shape, bool), np.empty(0, np.intp)
        at = np.minimum(self.search(keys), len(self.keys) - 1)
        found = self.keys[at] == keys
        return found, at[found]

    def within(self, rows: Indices) -> tuple[Indices, Indices]:
        """The cells in `rows`: for each, which of those rows it is in, and its column."""
        start = self.search(rows * self.width)
        count = self.search((rows + 1) * self.width) - start
        which = np.repeat(np.arange(len(rows)), count)
        at = np.arange(len(which)) + (start - count.cumsum() + count)[which]
        return which, self.keys[at] - rows[which] * self.width


@dataclass(frozen=True, eq=False)
class Known:
    """Ratings take few distinct values, so each is then stored as a byte."""

    cells: CellSet
    levels: Floats
    codes: NDArray[np.uint8] | None  # Indices into `levels`; without them, `levels` has one entry a cell.

    @classmethod
    def of(cls, cells: CellSet, values: Floats) -> Self:
        levels = np.unique(values)
        if len(levels) > FEW_LEVELS:
            return cls(cells, values.copy(), None)
        return cls(cells, levels, np.searchsorted(levels, values).astype(np.uint8))

    def values(self, at: Indices) -> Floats:
        return self.levels[at if self.codes is None else self.codes[at]]
