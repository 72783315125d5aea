"""The known cells of a table as three arrays, and summaries of them by row and by column."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Flags, Floats, Indices

SAMPLE = 30_000  # Cells enough to tell what kind of table this is.


def some_of(count: int) -> Indices:
    """At most SAMPLE of `count` cells. An even stride could fall into one column of a full table."""
    return np.arange(count) if count <= SAMPLE else np.random.default_rng(0).integers(count, size=SAMPLE)


@dataclass(frozen=True, eq=False)
class Lines:
    """The rows, or the columns, as groups of cells. Summaries have one entry a line."""

    index: Indices  # (cells,): the line of each
    length: int

    @cached_property
    def count(self) -> Indices:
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
        return np.bincount(self.index, values, self.length).astype(float, copy=False)

    def mean(self, values: Floats, shrink: float = 0) -> Floats:
        """With a weight of `shrink` on 0, which is also the mean of an empty line."""
        return np.asarray(self.sum(values) / np.maximum(self.count + shrink, 1))

    def median(self, values: Floats) -> Floats:
        """In single precision, of values that are not negative; NaN for an empty line."""
        if not len(values):
            return np.full(self.length, np.nan)
        packed = np.sort(self.index << 32 | np.abs(values).astype(np.float32).view(np.int32))
        middle = np.minimum(self.starts[:-1] + np.array([self.count - 1, self.count]) // 2, len(values) - 1)
        return np.where(self.count > 0, packed[middle].astype(np.int32).view(np.float32).mean(0, float), np.nan)


@dataclass(frozen=True, eq=False)
class Cells:
    """In reading order unless turned, each cell once."""

    rows: Lines
    columns: Lines
    values: Floats

    @classmethod
    def of(cls, keys: Indices, values: Floats, height: int, width: int) -> Self:
        rows = keys // max(width, 1)
        return cls(Lines(rows, height), Lines(keys - rows * width, width), values)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows.length, self.columns.length

    @property
    def turned(self) -> "Cells":
        return Cells(self.columns, self.rows, self.values)

    def sample(self, lines: Lines) -> "Cells":
        """Some of these `lines`, whole and evenly spread."""
        chosen = np.zeros(lines.length, bool)
        chosen[np.flatnonzero(lines.count)[:: len(self) // SAMPLE + 1]] = True
        return self.only(np.flatnonzero(chosen[lines.index]))

    def only(self, kept: Flags | Indices) -> "Cells":
        rows, columns = (Lines(lines.index[kept], lines.length) for lines in (self.rows, self.columns))
        return Cells(rows, columns, self.values[kept])

    def holding(self, values: Floats) -> Self:
        return replace(self, values=values)
