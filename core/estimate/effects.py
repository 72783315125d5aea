"""The simplest member, which the others start from: a level for each row and each column."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Flags, Floats
from .grid import Opinion

ROUNDS = 12


@dataclass(frozen=True, eq=False)
class Effects:
    """A table in standard units, z = row + column + noise, with 0 in its gaps."""

    z: Floats  # (rows, columns)
    known: Floats  # 1 or 0
    row: Floats  # (rows, 1)
    column: Floats  # (columns,)
    noise: float  # a variance

    @cached_property
    def spread(self) -> Floats:
        """(columns,): each column's standard deviation, shrunk toward the others' by empirical Bayes on its log."""
        count = self.known.sum(0)
        seen, of_rows = (
            (self.known * (a - (self.known * a).sum(0) / count) ** 2).sum(0) / np.maximum(count - 1, 1)
            for a in (self.z, self.row)
        )
        # Allow for which rows a column happens to know.
        variance = seen * (self.row.var() + self.noise) / (of_rows + self.noise)
        varies = seen > 1e-12
        if not varies.any():
            return np.ones(len(count))
        logs, doubt = np.log(variance[varies]), 4 / (count[varies] - 1)
        usual = np.average(logs, weights=1 / (doubt + 0.2))
        real = max(np.mean((logs - usual) ** 2 - doubt), 0.02)
        shrunk = np.full(len(count), usual)
        shrunk[varies] += (logs - usual) * real / (real + doubt)
        spread: Floats = np.exp(shrunk / 2)
        return spread

    @cached_property
    def opinion(self) -> Opinion:
        """Leaving a cell out divides its residual by (1 - 1 / in row) (1 - 1 / in column), exactly so if full."""
        in_row, in_column = self.known.sum(1, keepdims=True), self.known.sum(0)
        row = np.where(in_row > self.known, self.row, 0)
        column = np.where(in_column > self.known, self.column, 0)
        kept = np.where(in_row > 1, 1 - 1 / in_row, 1) * np.where(in_column > 1, 1 - 1 / in_column, 1)
        mean = np.where(self.known > 0, self.z - (self.z - row - column) / kept, row + column)
        variance = self.noise + sum(
            np.where(others > 0, self.noise / np.maximum(others, 1), np.mean(effect**2))
            for others, effect in ((in_row - self.known, self.row), (in_column - self.known, self.column))
        )
        return Opinion(mean, np.sqrt(variance))


def fit_effects(z: Floats, known: Flags) -> Effects:
    """Least squares by turns. `z` is (rows, columns), about 0 +- 1, and anything in its gaps."""
    z, mask = np.where(known, z, 0), 1.0 * known
    in_row, in_column, row_sum, column_sum = mask.sum(1), mask.sum(0), z.sum(1), z.sum(0)
    row = np.zeros(len(z))
    for _ in range(ROUNDS):
        column = (column_sum - row @ mask) / in_column
        row = (row_sum - mask @ column) / in_row
    row, column = row - row.mean(), column + row.mean()
    spare = max(in_row.sum() - sum(z.shape) + 1, 0)
    squares = (mask * (z - row[:, None] - column) ** 2).sum()
    # With no values to spare, a perfect fit says nothing about the noise.
    noise = (squares + 0.1 * max(2 - spare, 0)) / max(spare, 1) + 1e-10
    return Effects(z, mask, row[:, None], column, float(noise))
