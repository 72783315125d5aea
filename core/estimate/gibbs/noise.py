"""The sampler's noise model.

    precision_ij = overall * row_i * column_j * weight_ij

The row and column factors have gamma priors. The weight is 1 for ratings, for a confirmed value, and in a line that
mostly repeats one value. Other weights are gamma too, which makes the noise Student-t. Where many values sit on a
floor, as zeros do among counts, each is censored: a latent value at or below the floor is drawn in its place (Chib
1992, "Bayes inference in the Tobit censored regression model").
"""

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr, ndtri

from ..numerics.arrays import Floats, Indices, Singles
from ..numerics.products import SparsityPattern
from ..sparse.factors import TrainingSet

_DEGREES_OF_FREEDOM = 4
# How many values' worth of prior belief there is that a row, and a column, is as noisy as any other.
_PRIOR_COUNTS = (4, 4)
_PRIOR_COUNTS_FOR_RATINGS = (30, 100)
_PRIOR_COUNT_FOR_RANGES = 6
_FEWEST_REPEATS = 10
_LEAST_VARIANCE = 1e-6  # Of the values' own. Single precision can resolve no less.


class Noise:
    """The precisions as last drawn. `weights` and `values` are (cells,), in row order."""

    def __init__(self, training: TrainingSet, pattern: SparsityPattern) -> None:
        self._training = training
        self.sides = pattern.sides
        self._censored = np.flatnonzero(training.cells.values <= training.censored_at)
        self._unweighted = training.confirmed if training.is_rating else _unweighted(training)
        self.values = training.cells.values.astype(np.float32)
        self.overall_precision = 1.3
        self.line_precisions = [np.ones(length, np.float32) for length in training.cells.shape]
        # For ranges: a cell's variance is its row's times its column's.
        self.line_variances: list[Floats] = [np.ones(length) for length in training.cells.shape]
        self.hide(training.holdout)

    def hide(self, hidden: Indices) -> None:
        """Give these cells, and no others, a weight of 0."""
        cells = self._training.cells
        gone = cells.take(hidden)
        self._hidden = hidden
        self.counts = [cells.rows.count - gone.rows.count, cells.columns.count - gone.columns.count]
        self._set_weights(np.ones(len(cells), np.float32))

    def weights_and_targets(self, side: int) -> tuple[Singles, Singles]:
        """Each cell's weight, and its weight times its value, arranged for a side."""
        if side not in self._arranged:
            lines = self.sides[side]
            self._arranged[side] = lines.arranged(self.weights), lines.arranged(self.weights * self.values)
        return self._arranged[side]

    def draw(self, residuals: Singles, random: Generator) -> None:
        """Draw the noise given `residuals` (cells,), which are overwritten. Means in place of draws would overfit."""
        if not self._training.is_rating:
            self._draw_cells(residuals, random)
        squares = np.square(residuals, out=residuals)
        squares *= self.weights
        for side, lines in enumerate(self.sides):
            sums = lines.sums(self.line_precisions[1 - side][:, None], lines.arranged(squares))[:, 0]
            self.draw_lines(side, sums, random)

    def draw_lines(self, side: int, squares: Singles, random: Generator) -> None:
        """Draw one side's precisions, given each line's `squares`, summed with the other side's as weights."""
        count = self.counts[side]
        prior_count = (_PRIOR_COUNTS_FOR_RATINGS if self._training.is_rating else _PRIOR_COUNTS)[side]
        sums = squares + _LEAST_VARIANCE * count
        self.overall_precision = float(count.sum() / (sums @ self.line_precisions[side]))
        sums *= self.overall_precision
        precisions = random.chisquare(prior_count + count) / (prior_count + sums)
        self.line_precisions[side] = precisions.astype(np.float32)
        variances = (_PRIOR_COUNT_FOR_RANGES + sums) / (_PRIOR_COUNT_FOR_RANGES + count)
        self.line_variances[side] = variances / self.overall_precision**0.5

    def _draw_cells(self, residuals: Singles, random: Generator) -> None:
        """Draw the censored values, which changes `values` and `residuals`, and then every cell's weight."""
        precision = np.repeat(self.overall_precision * self.line_precisions[0], self.sides[0].count)
        precision *= self.line_precisions[1][self._training.cells.columns.index]
        if len(censored := self._censored):
            means = self.values[censored] - residuals[censored]
            sd = (precision[censored] * self.weights[censored].clip(0.01)) ** -0.5
            self.values[censored] = _normal_below(self._training.censored_at, means, sd, random)
            residuals[censored] = self.values[censored] - means
        chi_squares = 2 * random.standard_gamma((_DEGREES_OF_FREEDOM + 1) / 2, len(residuals), np.float32)
        self._set_weights(chi_squares / (_DEGREES_OF_FREEDOM + precision * residuals**2))

    def _set_weights(self, weights: Singles) -> None:
        weights[self._unweighted] = 1
        weights[self._hidden] = 0
        self.weights = weights
        self._arranged: dict[int, tuple[Singles, Singles]] = {}


def _unweighted(training: TrainingSet) -> Indices:
    """The confirmed cells, and those of each line in which most values are the same, as in a column of yes and no.

    Heavy tails would take such a line's other values for outliers, and its noise would shrink without end (Fernández
    and Steel 1999, "Multivariate Student-t regression models: pitfalls and inference").
    """
    cells = training.cells
    above_least = (cells.values - cells.values.min()).astype(np.float32)
    is_chosen = np.zeros(len(cells), bool)
    is_chosen[training.confirmed] = True
    for lines in (cells.rows, cells.columns):
        is_repeat = (above_least == lines.median(above_least)[lines.index]) & (cells.values > training.censored_at)
        is_chosen |= (lines.sum(is_repeat) > np.maximum(lines.count / 2, _FEWEST_REPEATS))[lines.index]
    return np.flatnonzero(is_chosen)


def _normal_below(limit: float, means: Singles, sd: Singles, random: Generator) -> Singles:
    """Truncated normal draws, by inverting the distribution function. `scipy.stats.truncnorm` takes 25 times longer."""
    quantiles = ndtr((limit - means) / sd) * random.random(len(means), np.float32)
    drawn: Singles = means + sd * ndtri(quantiles.clip(1e-6, 1 - 1e-6))
    return np.minimum(drawn, np.float32(limit))
