"""What the rest of a table implies at each known cell, by a fit that a few wrong values cannot pull.

    score_ij = column_j + loading_j * row_i + a share of the residuals at the steps beside it + noise

It starts from medians (Tukey 1977, "Exploratory Data Analysis"), and goes on by iteratively reweighted least squares.
Every mean that enters a cell's prediction leaves that cell out. Loadings are 1 unless units are mixed.
"""

from typing import NamedTuple

import numpy as np

from .arrays import MAD_TO_SD, Floats, Indices, median
from .triplets import Grouping, Triplets

_FAR = 5  # In standard deviations. A cell this far off has half the weight.
_LEAST_RELATIVE_SD = 0.08  # However regular a table is, a value 20% off is no typo.
_NOISE_SHRINKAGE = 6  # A line's own noise counts as much as the table's once it has this many values.
_MOST_PASSES = 5
_SETTLED = 0.25  # No weight has moved by more.


class Scores(NamedTuple):
    """The scale asinh(value / knee) / spread: logs where the knee is tiny, and the values where it is huge."""

    knee: Floats  # (cells,)
    spread: Floats

    def of(self, values: Floats) -> Floats:
        """The scores of values (..., cells)."""
        return np.asarray(np.arcsinh(values / self.knee) / self.spread)

    def values(self, scores: Floats) -> Floats:
        """The way back."""
        return np.asarray(np.sinh((scores * self.spread).clip(-100, 100)) * self.knee)

    def slope(self, values: Floats) -> Floats:
        """How fast the score rises with the value."""
        return np.asarray(1 / (np.sqrt(values**2 + self.knee**2) * self.spread))


class Neighbours(NamedTuple):
    """The cells at the next known steps on each side of a cell. Both are (sides, cells), with 0, 2 or 4 sides."""

    indices: Indices
    closeness: Floats  # One over the number of steps to it; 0 where there is none.


class RobustFit(NamedTuple):
    """Arrays of (cells,), in scores."""

    mean: Floats
    sd: Floats
    residuals: Floats  # From the effects alone.


def median_polish(scores: Triplets) -> Floats:
    """(cells,): what is left after taking out the medians of the columns, and then of the rows."""
    residuals = scores.values
    for lines in (scores.columns, scores.rows):
        residuals = residuals - line_medians(lines, residuals)
    return residuals


def line_medians(lines: Grouping, values: Floats) -> Floats:
    """(cells,): the median of each cell's line."""
    if lines.length == 1:
        return np.full(len(values), median(values))
    least = values.min()
    return np.asarray(least + lines.median(values - least)[lines.index])


def fit_robustly(cells: Triplets, scale: Scores, polished: Floats, beside: Neighbours, mixed_units: bool) -> RobustFit:
    """Fit `cells` on a `scale`, starting from the residuals of their median polish."""
    columns = cells.columns.index
    scores = scale.of(cells.values)
    centre = line_medians(cells.columns, scores) if mixed_units else median(scores)
    scores = scores - centre
    least_sd = 0.05 * MAD_TO_SD * median(np.abs(scores)) + 1e-12

    def floor(means: Floats) -> Floats:
        relative = np.abs(np.tanh((means + centre) * scale.spread)) / scale.spread
        return np.asarray(np.maximum(_LEAST_RELATIVE_SD * relative, least_sd))

    noise = 1.2 * MAD_TO_SD * median(np.abs(polished))
    weights = _weights(polished / np.maximum(noise, floor(scores - polished)))
    noise = max(noise, least_sd) ** 2
    column = line_medians(cells.columns, scores)
    loading = _directions(cells.with_values(scores)) if mixed_units else np.ones(len(cells))
    column_noise: Floats = np.ones(len(cells))
    least_spread = 2 * median(floor(np.zeros(len(cells))))
    for _ in range(_MOST_PASSES):
        row, row_without, row_variance = _effects(
            cells.rows, (scores - column) / loading, weights * loading**2 / column_noise, noise, least_spread
        )
        column, column_without, column_variance = _effects(
            cells.columns, scores - loading * row, weights, noise, 1e3 if mixed_units else least_spread
        )
        if mixed_units:
            weighted = weights * row_without
            information = cells.columns.sum(weighted * row_without)[columns] - weighted * row_without + noise
            products = weighted * (scores - column_without)
            loading = (cells.columns.sum(products)[columns] - products + noise * np.sign(loading) / 2) / information
            loading = np.copysign(np.abs(loading).clip(0.02, 3), loading)
            column_variance = column_variance + row_without**2 * noise / information
        residuals = scores - column_without - loading * row_without
        errors, looseness = _less_nearby(residuals, weights, beside, noise)

        of_effects = loading**2 * row_variance + column_variance
        squares = errors**2 / (looseness + of_effects / noise)
        noise = max(float(weights @ squares / (weights.sum() + 1e-9)), least_sd**2)
        excess = weights * np.minimum(squares / noise, 50) - weights
        column_noise = 1 + _other_means(cells.columns, excess, weights)
        row_noise = 1 + _other_means(cells.rows, (excess + weights) / column_noise - weights, weights)
        sd = np.maximum(np.sqrt(noise * column_noise * row_noise * looseness + of_effects), floor(scores - errors))
        previous = weights
        weights = _weights(errors / sd)
        if np.abs(weights - previous).max() < _SETTLED:
            break
    return RobustFit(centre + scores - errors, sd, residuals)


def _less_nearby(residuals: Floats, weights: Floats, beside: Neighbours, noise: float) -> tuple[Floats, Floats | float]:
    """The residuals less a fitted share of their neighbours'; and how many times the usual variance that leaves."""
    if not len(beside.indices):
        return residuals, 1
    near = weights[beside.indices] * beside.closeness
    hold = near.sum(0) + 0.02
    nearby = (near * residuals[beside.indices]).sum(0) / hold
    weighted = weights * nearby
    share = min(max(weighted @ residuals / (weighted @ nearby + noise), 0), 1)
    # As in a random walk, the variance grows with the distance to the neighbours.
    growth = np.clip(median(hold) / hold, 1, 10)
    return residuals - share * nearby, 1 + share**4 * (growth - 1)


def _directions(scores: Triplets) -> Floats:
    """(cells,): 1 or -1, as each cell's column rises or falls with the others, by power iteration from the fullest."""
    rows, columns = scores.positions
    capped = np.tanh(scores.values)
    loadings = 1.0 * (np.arange(scores.columns.length) == scores.columns.count.argmax())
    for _ in range(6):
        loadings = scores.columns.sum(capped * scores.rows.sum(capped * loadings[columns])[rows])
        loadings /= np.abs(loadings).max() + 1e-300
    return np.where(loadings < 0, -1.0, 1.0)[columns]


def _weights(z: Floats) -> Floats:
    return np.asarray(1 / (1 + np.square(np.square(np.minimum(np.abs(z), 1e9) / _FAR))))


def _effects(
    lines: Grouping, values: Floats, weights: Floats, noise: float, least_spread: float
) -> tuple[Floats, Floats, Floats]:
    """For each cell, its line's shrunken mean; the same without the cell; and the variance of that."""
    totals = lines.sum(weights * values)
    masses = lines.sum(weights)
    means = (totals / (masses + 1e-300))[lines.count > 0]
    centre = median(means)
    spread = max(MAD_TO_SD * median(np.abs(means - centre)), least_spread)
    shrinkage = noise / (spread**2 * (1 + 6 / len(means)))
    total = totals[lines.index] + shrinkage * centre
    mass = masses[lines.index] + shrinkage
    other_mass = np.maximum(mass - weights, shrinkage)
    without = np.where(lines.count[lines.index] > 1, (total - weights * values) / other_mass, centre)
    return total / mass, without, noise / other_mass


def _other_means(lines: Grouping, weighted: Floats, weights: Floats) -> Floats:
    """For each cell, the weighted mean of the others in its line, shrunk toward 0."""
    others = lines.sum(weights)[lines.index] - weights
    return np.asarray((lines.sum(weighted)[lines.index] - weighted) / (others + _NOISE_SHRINKAGE))
