"""What a method learns: a mean and a spread for any cell, in standard units."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices, Singles

PAIRS_AT_ONCE = 8192


@dataclass(frozen=True, eq=False)
class Side:
    """The rows, or the columns. Every array has one entry a line."""

    effect: Floats
    vectors: Singles  # (lines, rank)
    noise: Floats  # A cell's variance is the product of its row's and its column's, plus both doubts.
    doubt: Floats


@dataclass(frozen=True, eq=False)
class Surface:
    """A cell is its row's effect, plus its column's, plus the product of their vectors. Indices broadcast."""

    rows: Side
    columns: Side

    def mean(self, rows: Indices, columns: Indices) -> Floats:
        found = self._products(rows, columns)
        found += self.rows.effect[rows]
        found += self.columns.effect[columns]
        return found

    def spread(self, rows: Indices, columns: Indices) -> Floats:
        down, across = self.rows, self.columns
        return np.sqrt(down.noise[rows] * across.noise[columns] + down.doubt[rows] + across.doubt[columns])

    def _products(self, rows: Indices, columns: Indices) -> Floats:
        """In double precision, so that a cell's estimate does not depend on which others are asked for with it."""
        left, right = self.rows.vectors, self.columns.vectors
        shape = np.broadcast_shapes(rows.shape, columns.shape)
        if rows.size == 1:  # Waking BLAS's threads on a busy machine would take longer than the sums.
            return np.asarray(
                np.einsum("k,jk->j", left[rows.ravel()[0]], right[columns.ravel()], dtype=float).reshape(shape)
            )
        if np.prod(shape) == rows.size * columns.size:  # Every row goes with every column.
            grid: Floats = left[rows.ravel()].astype(float) @ right[columns.ravel()].astype(float).T
            if shape == grid.shape and rows.shape == (len(grid), 1):
                return grid
            return np.array(
                grid[np.arange(rows.size).reshape(rows.shape), np.arange(columns.size).reshape(columns.shape)]
            )
        rows, columns = (np.broadcast_to(index, shape).ravel() for index in (rows, columns))
        found = np.empty(len(rows))
        for start in range(0, len(rows), PAIRS_AT_ONCE):
            some = slice(start, start + PAIRS_AT_ONCE)
            found[some] = np.einsum("ij,ij->i", left[rows[some]], right[columns[some]], dtype=float)
        return found.reshape(shape)
