"""The simplest member, which the others start from: z_ij = row_i + column_j + noise, by least squares.

Leaving a cell out divides its residual by one less its leverage, (1 - 1 / in row) (1 - 1 / in column). That is exact
in a full table.

Every member estimates new rows by the code that estimates the table's own. Whatever it takes from the table as a whole
passes through `AdditiveFit.learned`, which keeps it for them.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from ...numerics.arrays import Floats, leave_one_out_mean
from ...numerics.effects import fit_effects
from ...numerics.scale import Scale

_ROUNDS = 12
_NEW_ROWS_REACH = 20  # In standard deviations, or as a power of e if that is less.

Learned = TypeVar("Learned")


class Predictive(NamedTuple):
    """A mean and a standard deviation for every cell, (rows, columns). At a known cell they leave that cell out."""

    mean: Floats
    sd: Floats

    def transposed(self) -> "Predictive":
        """Rows and columns swapped."""
        return Predictive(self.mean.T, self.sd.T)


@dataclass(frozen=True, eq=False)
class AdditiveFit:
    """A table in standard scores, with its row and column effects; or new rows, with the table's column effects."""

    z: Floats  # (rows, columns), with 0 in the gaps
    known: Floats  # (rows, columns): 1 or 0
    row: Floats  # (rows, 1), with a mean of 0
    column: Floats  # (columns,)
    noise: float  # The residual variance
    is_new: bool = False  # Whether the rows took no part in the fit.
    _learned: dict[str, Any] = field(default_factory=dict)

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

    def fold_in(self, scores: Floats) -> Self:
        """New rows (rows, columns), which have NaN for gaps and a value each."""
        known = 1.0 * ~np.isnan(scores)
        z = np.where(known, scores, 0)
        row = (known * (z - self.column)).sum(1, keepdims=True) / known.sum(1, keepdims=True)
        return replace(self, z=z, known=known, row=row, is_new=True)

    def learned(self, name: str, learn: Callable[[], Learned]) -> Learned:
        """What `learn` gives for the table's own rows. New rows get that, and do not call it."""
        if not self.is_new:
            self._learned[name] = learn()
        found: Learned = self._learned[name]
        return found

    @property
    def own(self) -> Floats | float:
        """1 at each cell that took part in the fit, and so must be left out of its own prediction; else 0."""
        return 0.0 if self.is_new else self.known

    @property
    def dtype(self) -> type[np.floating[Any]]:
        """For bulk work. Single precision is quicker, but its rounding would make a new row depend on its company."""
        return np.float64 if self.is_new else np.float32

    @cached_property
    def in_column(self) -> Floats:
        """(columns,): how many values the table has in each."""
        return np.asarray(self.learned("values in column", lambda: self.known.sum(0)))

    def column_mean(self, name: str, values: Floats, weights: Floats, shrinkage: float) -> Floats:
        """For each cell, the weighted mean of the table's other cells in its column, with `shrinkage` on 0."""
        whole: Floats = self.learned(name, lambda: (values * weights).sum(0) / (weights.sum(0) + shrinkage))
        return whole if self.is_new else leave_one_out_mean(values, weights, 0, shrinkage)

    def moved_toward(self, name: str, base: Predictive, nearby: Floats, boost: float = 1) -> Predictive:
        """Add the share of related cells' residuals, `nearby`, that best predicts the known cells' own."""
        share = self.learned(
            name, lambda: max((nearby * self.residuals(base)).sum(), 0) / ((nearby**2 * self.known).sum() + 10)
        )
        return Predictive(base.mean + boost * share * nearby * base.sd, base.sd)

    @cached_property
    def transposed(self) -> "AdditiveFit":
        """The fit of the transposed table."""
        return AdditiveFit.of(np.where(self.known, self.z, np.nan).T.copy())

    def residuals(self, predictive: Predictive) -> Floats:
        """(rows, columns): a prediction's residuals in its own standard deviations, capped, with 0 in the gaps."""
        return np.asarray(self.known * np.clip((self.z - predictive.mean) / predictive.sd, -3, 3))

    @cached_property
    def column_sd(self) -> Floats:
        """(columns,): each column's standard deviation, shrunk toward the others' by empirical Bayes on its log."""
        return self.learned("column sd", self._shrunk_column_sd)

    def _shrunk_column_sd(self) -> Floats:
        count = self.in_column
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
        others = self.in_column - self.own
        # A cell that is alone in its line leaves that line no effect.
        row = np.where(in_row > self.known, self.row, 0)
        column = np.where(others > 0, self.column, 0)
        one_less_leverage = np.where(in_row > 1, 1 - 1 / in_row, 1) * np.where(others > 0, others / self.in_column, 1)
        mean = np.where(self.known > 0, self.z - (self.z - row - column) / one_less_leverage, row + column)
        of_row = self._effect_variance(self.learned("row variance", self.row.var), in_row - self.known)
        of_column = self._effect_variance(float(np.mean(self.column**2)), others)
        return Predictive(mean, np.sqrt(self.noise + (of_row + of_column)))

    def _column_variances(self, values: Floats) -> Floats:
        count = self.in_column
        means = (self.known * values).sum(0) / count
        return np.asarray((self.known * (values - means) ** 2).sum(0) / np.maximum(count - 1, 1))

    def _effect_variance(self, prior_variance: float, other_values: Floats) -> Floats:
        return np.where(other_values > 0, self.noise / np.maximum(other_values, 1), prior_variance)


@dataclass(frozen=True, eq=False)
class ScaledTable:
    """A table on one scale, and the way back from it."""

    scale: Scale
    additive: AdditiveFit

    def fold_in(self, values: Floats) -> "ScaledTable":
        """New rows on this scale. They may lie far past the table's values, except toward an end of the scale."""
        scale = self.scale
        reach = np.minimum(_NEW_ROWS_REACH, _NEW_ROWS_REACH / scale.sd)
        if scale.transform in ("linear", "asinh"):
            scale = replace(scale, lowest=scale.lowest - reach)
        if scale.transform != "logit":
            scale = replace(scale, highest=scale.highest + reach)
        least, largest = scale.inverse(np.array([-np.inf, np.inf])[:, None, None])
        return ScaledTable(scale, self.additive.fold_in(scale.forward(values.clip(least, largest))))

    def to_values(self, predictive: Predictive) -> Predictive:
        """From standard scores. A mean becomes a median, and a standard deviation follows by the delta method."""
        values = self.scale.inverse(predictive.mean)
        return Predictive(values, predictive.sd * self.scale.sd * self.scale.slope(values))

    @cached_property
    def by_effects(self) -> Floats:
        """(rows, columns): the values that row and column effects predict."""
        return self.scale.inverse(self.additive.predictive.mean)
