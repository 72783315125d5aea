"""A factor model of one row, in standard scores, and what it says once some of the row's values are known.

    z_j = mean_j + loadings_j . factors + noise_j,    factors ~ Normal(prior mean, I)

The prior mean is 0, or else follows from which columns have values: people rate the films that they chose to see.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..numerics.arrays import NORMAL_REACH, Flags, Floats
from ..numerics.runtime import batches
from ..numerics.scale import Scale

_DEGREES_OF_FREEDOM = 5  # How many values' worth of belief there is that a row is as noisy as any other.
_FARTHEST = 1e9  # Standard scores. Single precision must hold their products.
_NUMBERS_AT_ONCE = 1_000_000


@dataclass(frozen=True, eq=False)
class Selection:
    """A regression of a row's factors on which columns it has."""

    pulls: Floats  # (columns, axes): what having each column says of a row
    axes: Floats  # (axes, rank)
    intercept: Floats  # (rank,)

    @staticmethod
    def weight(count: Floats) -> Floats:
        """What the sum of so many columns' pulls is multiplied by. A few columns say little."""
        return np.asarray((count + 15) ** -0.7)

    def prior_mean(self, known: Flags) -> Floats:
        """(n, rank), from (n, columns). A row with no values is the typical one."""
        used = known.any(0)
        count = known.sum(1, keepdims=True).astype(float)
        pulled = known[:, used] @ self.pulls[used].astype(float) * self.weight(count)
        return np.asarray((pulled @ self.axes + self.intercept) * (count > 0))


class Belief(NamedTuple):
    """What is believed of some rows' factors."""

    mean: Floats  # (n, rank)
    covariance: Floats  # (n, rank, rank)


@dataclass(frozen=True, eq=False)
class RowModel:
    """Arrays have one entry for each column of the table. The scale's may have, too."""

    scale: Scale
    mean: Floats  # NaN for a column that it says nothing about, such as a total.
    loadings: Floats  # (columns, rank), the strongest factor first
    noise: Floats  # A variance
    below: float = NORMAL_REACH  # Standard deviations to the low end of the 90% range
    above: float = NORMAL_REACH
    selection: Selection | None = None

    @classmethod
    def blank(cls, width: int) -> Self:
        """One that says nothing about any column."""
        return cls(Scale(), np.full(width, np.nan), np.zeros((width, 1)), np.ones(width))

    def estimate(self, values: Floats) -> Floats:
        """Estimate, low and high (3, n, columns) of new rows, from their `values` (n, columns). No bound is applied."""
        numbers = np.empty((3, *values.shape))
        size = max(_NUMBERS_AT_ONCE // max(self.loadings.size, 1), 1)
        for batch in batches(len(values), size):
            numbers[:, batch] = self.ranges(*self.predictive(self.deviations(values[batch])))
        return numbers

    def deviations(self, values: Floats) -> Floats:
        """Standard scores less their columns' means. They are NaN at gaps, and in columns that are not modelled."""
        return np.clip(self.scale.forward(values) - self.mean, -_FARTHEST, _FARTHEST)

    def predictive(self, deviations: Floats) -> tuple[Floats, Floats]:
        """The mean and the standard deviation of every deviation (n, columns), given those that are not NaN."""
        known = ~np.isnan(deviations)
        belief = self.given(deviations)
        mean = self.expected(belief)
        # A row is as noisy as its values show it to be, which makes it a Student-t.
        prior = self.expected(belief._replace(mean=self._prior_mean(known))) if self.selection else 0
        distance = np.nansum((deviations - prior) * (deviations - mean) / self.noise, 1, keepdims=True)
        inflation = (_DEGREES_OF_FREEDOM + np.maximum(distance, 0)) / (
            _DEGREES_OF_FREEDOM + known.sum(1, keepdims=True)
        )
        return mean, np.sqrt(inflation * self.variance(belief))

    def given(self, deviations: Floats) -> Belief:
        """The posterior of rows, from their `deviations` (n, columns)."""
        known = ~np.isnan(deviations)
        used = known.any(0)
        loadings = self.loadings[used].astype(float)
        precision = (loadings.T * (known[:, used] / self.noise[used])[:, None]) @ loadings
        covariance = np.linalg.inv(precision + np.eye(loadings.shape[1]))
        information = np.nan_to_num(deviations[:, used]) / self.noise[used] @ loadings + self._prior_mean(known)
        return Belief((covariance @ information[..., None])[..., 0], covariance)

    def surprise(self, deviations: Floats, belief: Belief) -> Floats:
        """(n, columns): how many standard deviations each value lies from what its row's others imply; 0 at gaps."""
        used = ~np.isnan(deviations).all(0)
        loadings = self.loadings[used]
        residuals = deviations[:, used] - np.einsum("nk,jk->nj", belief.mean, loadings)
        variance = self.noise[used] - np.einsum("njk,jk->nj", loadings @ belief.covariance, loadings)
        surprise = np.zeros(deviations.shape)
        surprise[:, used] = np.nan_to_num(np.abs(residuals)) / np.sqrt(np.maximum(variance, 1e-9 * self.noise[used]))
        return surprise

    def expected(self, belief: Belief) -> Floats:
        """(n, columns): the mean of each deviation."""
        return np.asarray(np.einsum("nk,jk->nj", belief.mean, self.loadings))

    def variance(self, belief: Belief) -> Floats:
        """(n, columns): the variance of each deviation, were it a gap."""
        spread = self.loadings @ belief.covariance.astype(self.loadings.dtype)
        return np.asarray(self.noise + np.maximum(np.einsum("njk,jk->nj", spread, self.loadings), 0))

    def ranges(self, mean: Floats, sd: Floats) -> Floats:
        """Estimate, low and high (3, n, columns) in the table's units, from the deviations' `mean` and `sd`."""
        return self.scale.inverse(self.mean + np.array([mean, mean - self.below * sd, mean + self.above * sd]))

    def _prior_mean(self, known: Flags) -> Floats:
        return self.selection.prior_mean(known) if self.selection else np.zeros((len(known), self.loadings.shape[1]))
