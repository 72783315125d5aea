"""What a sparse estimator is given, and the factor model that it gives back.

In standard scores, cell (i, j) has
    mean     = effect_i + effect_j + vector_i . vector_j
    variance = noise_i * noise_j + parameter_variance_i + parameter_variance_j
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Floats, Indices, Singles
from ..numerics.runtime import Progress, batches
from ..numerics.triplets import Triplets
from ..settings import Settings

_PAIRS_AT_ONCE = 8192


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The cells to fit, in row order and in standard scores."""

    cells: Triplets
    holdout: Indices  # The cells that ranges are tested on.
    is_rating: bool  # Whether the values keep to a scale, so that their noise has no heavy tails.
    censored_at: float  # A cell at this score stands for some value at or below it; -inf if none does.
    zero: float  # The score of the value 0; or 0 where each column has a unit of its own.
    confirmed: Indices  # The cells that keep their full weight, however far off they are.


@dataclass(frozen=True, eq=False)
class LineFactors:
    """The parameters of the rows, or of the columns. Every array has one entry a line."""

    effect: Floats
    vectors: Singles  # (lines, rank)
    noise: Floats
    parameter_variance: Floats  # What the uncertainty of this line's own parameters adds to a cell's variance.


@dataclass(frozen=True, eq=False)
class FactorModel:
    """A mean and a standard deviation for any cell. Index arrays broadcast."""

    rows: LineFactors
    columns: LineFactors

    def mean(self, rows: Indices, columns: Indices) -> Floats:
        """The cells' means."""
        means = self._products(rows, columns)
        means += self.rows.effect[rows]
        means += self.columns.effect[columns]
        return means

    def sd(self, rows: Indices, columns: Indices) -> Floats:
        """The cells' standard deviations, up to a factor that the holdout sets."""
        noise = self.rows.noise[rows] * self.columns.noise[columns]
        return np.sqrt(noise + self.rows.parameter_variance[rows] + self.columns.parameter_variance[columns])

    def _products(self, rows: Indices, columns: Indices) -> Floats:
        """In double precision, so that a cell's estimate does not depend on which others are asked for with it."""
        left = self.rows.vectors
        right = self.columns.vectors
        shape = np.broadcast_shapes(rows.shape, columns.shape)
        if rows.size == 1:  # Waking BLAS's threads on a busy machine would take longer than the sums.
            in_row = np.einsum("k,jk->j", left[rows.ravel()[0]], right[columns.ravel()], dtype=float)
            return np.asarray(in_row.reshape(shape))
        if np.prod(shape) == rows.size * columns.size:  # Every row goes with every column.
            outer: Floats = left[rows.ravel()].astype(float) @ right[columns.ravel()].astype(float).T
            if shape == outer.shape and rows.shape == (len(outer), 1):
                return outer
            row_places = np.arange(rows.size).reshape(rows.shape)
            column_places = np.arange(columns.size).reshape(columns.shape)
            return np.array(outer[row_places, column_places])
        rows = np.broadcast_to(rows, shape).ravel()
        columns = np.broadcast_to(columns, shape).ravel()
        products = np.empty(len(rows))
        for batch in batches(len(rows), _PAIRS_AT_ONCE):
            products[batch] = np.einsum("ij,ij->i", left[rows[batch]], right[columns[batch]], dtype=float)
        return products.reshape(shape)


class FactorFits(NamedTuple):
    """One model that has not seen the holdout, and one that has seen every cell."""

    validation: FactorModel
    final: FactorModel


SparseEstimator = Callable[[TrainingSet, Settings, Progress], FactorFits]
