"""How far a cell's score lies from what the terms say: factor x (own + within / answers) + stated error^2.

`own` is the variance of what is true of that cell alone, and `within` that of one answer about its cell. The factor is
a product: one for each of the cell's labels, and one that grows or shrinks with its level.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...numerics.arrays import Floats, Indices, sum_of_squares
from .summary import Summary

LEAST_VARIANCE = 1e-6
# Each estimate is drawn toward its usual value, as if by so many degrees of freedom.
_OWN_PRIOR = 3
_WITHIN_PRIOR = 1
_FACTOR_PRIOR = 50
_SLOPE_PRIOR = 30
_CENSUS_SHARE = 0.01


@dataclass(frozen=True, eq=False)
class Noise:
    """Variances are of standard scores."""

    own: float
    within: float
    factors: Floats  # For the labels of every dimension, end to end
    offsets: Indices  # (dimensions,): where each one's begin
    slope: float  # Of the log of the factor, on the cell's level

    @classmethod
    def guess(cls, summary: Summary, counts: Floats, leftover: float, shape: tuple[int, ...], is_census: bool) -> Self:
        """A start, from the variance that the labels' effects leave. Sampling is taken to cause half of it."""
        sampled = summary.per_answer[summary.per_answer > 0]
        if not len(sampled):  # Every figure has its standard error.
            within = float(np.median(summary.stated * counts))
        else:
            within = leftover * (_CENSUS_SHARE if is_census else 0.5) / float(np.median(sampled))
        freedom = summary.freedom.sum()
        within = (summary.scatter.sum() + 2 * within) / (freedom + 2)
        offsets = np.cumsum([0, *shape[:-1]])
        return cls(leftover / 4, max(within, LEAST_VARIANCE), np.ones(sum(shape)), offsets, 0.0)

    def factor(self, cells: Indices, levels: Floats) -> Floats:
        """(n,) for cells (n, dimensions) whose scores are expected to be `levels`."""
        return np.asarray(self.factors[cells + self.offsets].prod(1) * np.exp(self.slope * levels.clip(-3, 3)))

    def updated(self, cells: Indices, levels: Floats, summary: Summary, dual: Floats, usual: "Noise") -> Self:
        """One fixed-point step of REML (MacKay 1992).

        `dual` is V^-1 z, for the data and then the probes. If the variances are right, their squares are alike.
        """
        seen = dual[:, 0] ** 2
        expected = sum_of_squares(dual[:, 1:]) / (dual.shape[1] - 1)
        factor = self.factor(cells, levels)
        own = factor * self.own
        sampling = factor * self.within * summary.per_answer
        scatter = summary.scatter / (factor * self.within)
        # Sums of squares, and their degrees of freedom, that bear on a cell's factor.
        squares = (own + sampling) * seen + scatter
        freedom = (own + sampling) * expected + summary.freedom

        new_own = (self.own * own @ seen + _OWN_PRIOR * usual.own) / (own @ expected + _OWN_PRIOR)
        within_squares = self.within * (sampling @ seen + scatter.sum()) + _WITHIN_PRIOR * usual.within
        new_within = within_squares / (sampling @ expected + summary.freedom.sum() + _WITHIN_PRIOR)
        squares = squares * freedom.sum() / max(squares.sum(), 1e-300)
        along = levels.clip(-3, 3)
        centred = along - np.average(along, weights=freedom + 1e-12)
        step = (centred @ (squares - freedom) - _SLOPE_PRIOR * self.slope) / (
            centred**2 @ (squares + freedom) / 2 + _SLOPE_PRIOR
        )
        step = float(np.clip(step, -0.3, 0.3))
        squares *= np.exp(-step * centred)
        overall = np.exp(-step * (along - centred)[0])

        factors = self.factors.copy()
        for labels in (cells + self.offsets).T:
            old = factors[labels]
            label_freedom = np.bincount(labels, freedom, len(factors))
            found = (np.bincount(labels, squares * old, len(factors)) + _FACTOR_PRIOR) / (label_freedom + _FACTOR_PRIOR)
            factors[labels] = found[labels]
            squares *= old / factors[labels]
        return replace(
            self,
            own=max(float(new_own * overall), LEAST_VARIANCE),
            within=max(float(new_within * overall), LEAST_VARIANCE),
            factors=factors,
            slope=self.slope + step,
        )
