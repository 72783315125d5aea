"""From scores to figures in the table's own units: those of single cells, of totals, and of pooled pairs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Flags, Floats, Indices, sum_of_squares
from ..numerics.triplets import Grouping
from ..structure.bounds import Bounds
from .lines import cell_keys, find_keys
from .pooling import Inventory
from .posterior import Posterior

_BISECTIONS = 20
_WIDEST = 30  # On logs, the most that a range reaches each way.


class Figures(NamedTuple):
    """The true figures of n cells. Errors and variances are those of `Scores`, times the scale's slope."""

    values: Floats
    errors: Floats  # (n, draws)
    shared: Floats
    private: Floats
    within: Floats
    limits: Floats  # (n, 2): the least and the most that each can be

    @property
    def variance(self) -> Floats:
        """Of the whole error."""
        return np.asarray(sum_of_squares(self.errors) / self.errors.shape[1] + self.shared + self.private)

    def added(self, groups: Grouping, factors: Floats) -> "Figures":
        """The sum of each group of adjacent cells, of which none is empty, after multiplying by `factors` above 0."""
        if groups.length == len(factors) and (factors == 1).all():
            return self
        starts = groups.starts[:-1]
        return Figures(
            values=groups.sum(factors * self.values),
            errors=np.add.reduceat(factors[:, None] * self.errors, starts),
            shared=groups.sum(factors * np.sqrt(self.shared)) ** 2,
            private=groups.sum(factors**2 * self.private),
            within=groups.sum(factors**2 * self.within),
            limits=np.add.reduceat(factors[:, None] * self.limits, starts),
        )


class Reading(NamedTuple):
    """The true figures of n pairs, with NaN where there is no estimate."""

    values: Floats
    variance: Floats
    within: Floats  # The variance of one answer about the figure
    limits: Floats  # (n, 2)
    cells: Indices  # (n, dimensions): one of each pair's cells, which tells its scale
    exists: Flags

    @classmethod
    def blank(cls, count: int, depth: int) -> "Reading":
        """To be filled in."""
        values, variance, within = np.full((3, count), np.nan)
        limits = np.tile([-np.inf, np.inf], (count, 1))
        return cls(values, variance, within, limits, np.zeros((count, depth), np.intp), np.zeros(count, bool))

    def ranges(self, posterior: Posterior, variance: Floats | None = None) -> Floats:
        """Estimate, low and high (3, n), for their own variance or another. A range is even on the fit's scale."""
        scale = posterior.scale_at(self.cells)
        sd = np.sqrt(self.variance if variance is None else variance) / np.maximum(scale.slope(self.values), 1e-300)
        half_width = np.minimum(posterior.reach * sd, _WIDEST if scale.transform != "linear" else np.inf) / scale.sd
        low, high = scale.inverse(scale.forward(self.values) + np.array([-half_width, half_width])).clip(*self.limits.T)
        return np.array([self.values, np.minimum(low, self.values), np.maximum(high, self.values)])


def figures_of(
    posterior: Posterior, inventory: Inventory, bounds: Bounds, cells: Indices, pooled: Sequence[int]
) -> tuple[Figures, Flags]:
    """The figures of those of the cells (n, dimensions) that can be estimated, and which those are.

    A total adds up such of its parts as can be. `pooled` are the dimensions that the cells will be pooled over.
    """
    owners, labels, factors = inventory.totals.expanded(cells + inventory.offsets)
    usable = inventory.estimable[labels].all(1) & inventory.exists(labels - inventory.offsets)
    owners = owners[usable]
    parts = labels[usable] - inventory.offsets
    varying = inventory.totals.is_total[cells + inventory.offsets][owners]
    varying[:, pooled] = True
    scores = posterior.at(parts, varying)

    limits = np.column_stack([bounds.floor[parts[:, 1]], bounds.upper[parts[:, 1]]])
    is_limited, places = find_keys(inventory.limited, cell_keys(parts, inventory.shape))
    # A stated limit wins over a bound that contradicts it.
    stated = inventory.limits[places]
    both = limits[is_limited].clip(stated[:, :1], stated[:, 1:])
    limits[is_limited] = np.where(both[:, :1] < both[:, 1:], both, stated)
    scale = posterior.scale_at(parts)
    values = scale.inverse(scores.mean)
    slopes = scale.slope(values) * scale.sd * np.ones(len(values))
    variances = slopes**2 * np.array([scores.shared, scores.private, scores.within])
    found = Figures(
        values.clip(*limits.T), slopes[:, None] * scores.errors, variances[0], variances[1], variances[2], limits
    )
    has_figure = np.bincount(owners, minlength=len(cells)) > 0
    return found.added(Grouping(has_figure.cumsum()[owners] - 1, int(has_figure.sum())), factors[usable]), has_figure


def pool(figures: Figures, pairs: Grouping, weights: Floats, statistic: str, has_answers: bool) -> Figures:
    """The statistic of the lines of each of the `pairs`, none of which is empty, from the figures of its cells."""
    if statistic == "sum":
        return figures.added(pairs, weights)
    shares = weights / pairs.sum(weights)[pairs.index]
    # A pair's answers fall in its cells in those shares.
    within = pairs.sum(shares * figures.within)
    if statistic == "mean" or pairs.length == len(weights):
        return figures.added(pairs, shares)._replace(within=within)
    spreads = np.sqrt(figures.within * has_answers + figures.variance)
    medians, pulls = _mixture_medians(figures.values, spreads, pairs, shares)
    starts = pairs.starts[:-1]
    limits = [np.minimum.reduceat(figures.limits[:, 0], starts), np.maximum.reduceat(figures.limits[:, 1], starts)]
    return figures.added(pairs, pulls)._replace(values=medians, within=within, limits=np.column_stack(limits))


def _mixture_medians(values: Floats, spreads: Floats, pairs: Grouping, shares: Floats) -> tuple[Floats, Floats]:
    """The median of the answers in each pair, and its derivative in each cell's value.

    A cell's answers are taken to be logistic about its value, with the standard deviation `spreads`.
    """
    low = np.minimum.reduceat(values, pairs.starts[:-1])
    high = np.maximum.reduceat(values, pairs.starts[:-1])
    steepness = 0.9 / np.maximum(spreads, 1e-3 * (high - low)[pairs.index] + 1e-300)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        below = np.tanh(steepness * (middle[pairs.index] - values))
        is_above = pairs.sum(shares * below) > 0
        high = np.where(is_above, middle, high)
        low = np.where(is_above, low, middle)
    density = shares * (1 - below**2 + 1e-3)
    return middle, density / pairs.sum(density)[pairs.index]
