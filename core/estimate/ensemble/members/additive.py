"""The simplest member, which the others start from: z_ij = row_i + column_j + noise, by least squares.

Leaving a cell out divides its residual by one less its leverage, (1 - 1 / in row) (1 - 1 / in column). That is exact
in a full table.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ...numerics.arrays import Floats
from ...numerics.effects import fit_effects
from ...numerics.scale import Scale

_ROUNDS = 12


class Predictive(NamedTuple):
    """A mean and a standard deviation for every cell, (rows, columns). At a known cell they leave that cell out."""

    mean: Floats
    sd: Floats

    def transposed(self) -> "Predictive":
        """Rows and columns swapped."""
        return Predictive(self.mean.T, self.sd.T)

    def moved_toward(self, nearby: Floats, residuals: Floats, known: Floats, boost: float = 1) -> "Predictive":
        """Add the share of related cells' residuals, `nearby`, that best predicts the known cells' own."""
        share = max((nearby * residuals).sum(), 0) / ((nearby**2 * known).sum() + 10)
        return Predictive(self.mean + boost * share * nearby * self.sd, self.sd)


@dataclass(frozen=True, eq=False)
class AdditiveFit:
    """A table in standard scores, with its row and column effects."""

    z: Floats  # (rows, columns), with 0 in the gaps
    known: Floats  # (rows, columns): 1 or 0
    row: Floats  # (rows, 1), with a mean of 0
    column: Floats  # (columns,)
    noise: float  # The residual variance

    @classmethod
    def of(cls, scores: Floats) -> Self:
        """Fit (rows, columns), which has NaN for gaps and no empty line."""
        row, column = fit_effects(scores, _ROUNDS)
        column = column + row.mean()
        row = row - row.mean()
        known = 1.0 * ~np.isnan(scores)
        z = np.where(known, scores, 0)
        degrees_of_freedom = max(known.sum() - sum(z.shape) + 1, 0)
        squares = (known * (z - row[:, None] - column) ** 2).sum()
        # With no values to spare, a perfect fit says nothing about the noise.
        noise = (squares + 0.1 * max(2 - degrees_of_freedom, 0)) / max(degrees_of_freedom, 1) + 1e-10
        return cls(z, known, row[:, None], column, float(noise))

    def transposed(self) -> "AdditiveFit":
        """The fit of the transposed table."""
        return AdditiveFit.of(np.where(self.known, self.z, np.nan).T.copy())

    def residuals(self, predictive: Predictive) -> Floats:
        """(rows, columns): a prediction's residuals in its own standard deviations, capped, with 0 in the gaps."""
        return np.asarray(self.known * np.clip((self.z - predictive.mean) / predictive.sd, -3, 3))

    @cached_property
    def column_sd(self) -> Floats:
        """(columns,): each column's standard deviation, shrunk toward the others' by empirical Bayes on its log."""
        count = self.known.sum(0)
        observed = self._column_variances(self.z)
        # Allow for which rows a column happens to know.
        variance = observed * (self.row.var() + self.noise) / (self._column_variances(self.row) + self.noise)
        varies = observed > 1e-12
        if not varies.any():
            return np.ones(len(count))
        logs = np.log(variance[varies])
        sampling_variance = 4 / (count[varies] - 1)
        prior_mean = np.average(logs, weights=1 / (sampling_variance + 0.2))
        prior_variance = max(np.mean((logs - prior_mean) ** 2 - sampling_variance), 0.02)
        shrunk = np.full(len(count), prior_mean)
        shrunk[varies] += (logs - prior_mean) * prior_variance / (prior_variance + sampling_variance)
        sd: Floats = np.exp(shrunk / 2)
        return sd

    @cached_property
    def predictive(self) -> Predictive:
        """The member's prediction."""
        in_row = self.known.sum(1, keepdims=True)
        in_column = self.known.sum(0)
        # A cell that is alone in its line leaves that line no effect.
        row = np.where(in_row > self.known, self.row, 0)
        column = np.where(in_column > self.known, self.column, 0)
        one_less_leverage = np.where(in_row > 1, 1 - 1 / in_row, 1) * np.where(in_column > 1, 1 - 1 / in_column, 1)
        mean = np.where(self.known > 0, self.z - (self.z - row - column) / one_less_leverage, row + column)
        of_row = self._effect_variance(self.row, in_row - self.known)
        of_column = self._effect_variance(self.column, in_column - self.known)
        return Predictive(mean, np.sqrt(self.noise + (of_row + of_column)))

    def _column_variances(self, values: Floats) -> Floats:
        count = self.known.sum(0)
        means = (self.known * values).sum(0) / count
        return np.asarray((self.known * (values - means) ** 2).sum(0) / np.maximum(count - 1, 1))

    def _effect_variance(self, effects: Floats, other_values: Floats) -> Floats:
        return np.where(other_values > 0, self.noise / np.maximum(other_values, 1), np.mean(effects**2))


@dataclass(frozen=True, eq=False)
class ScaledTable:
    """A table on one scale, and the way back from it."""

    scale: Scale
    additive: AdditiveFit

    def to_values(self, predictive: Predictive) -> Predictive:
        """From standard scores. A mean becomes a median, and a standard deviation follows by the delta method."""
        values = self.scale.inverse(predictive.mean)
        return Predictive(values, predictive.sd * self.scale.sd * self.scale.slope(values))

    @cached_property
    def by_effects(self) -> Floats:
        """(rows, columns): the values that row and column effects predict."""
        return self.scale.inverse(self.additive.predictive.mean)
