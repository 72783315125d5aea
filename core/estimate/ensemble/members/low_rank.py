"""Low rank: z_ij = u_i . v_j + noise, where u = (effect, factors, 1) and v = (1, factors, effect).

It is fitted by variational Bayes with learned Gaussian priors (Lim and Teh 2007, "Variational Bayesian approach to
movie rating prediction"). The noise is Student-t, with a variance for each column, a factor for each row, and a
factor that follows the cell's level, since small counts are noisier on logs than large ones.
"""

import numpy as np

from ...numerics.arrays import Floats, leave_one_out_mean
from ...numerics.runtime import Progress
from .additive import AdditiveFit, Predictive

_DEGREES_OF_FREEDOM = 8
_ROUNDS = 8
_MOST_RANK = 20
_SLOPE_SHRINKAGE = 5
_NOISE_SHRINKAGE = 6  # A line's own noise counts as much as the table's once it has this many values.


def predict_by_low_rank(additive: AdditiveFit, progress: Progress) -> Predictive:
    """The member's prediction."""
    z = additive.z
    known = additive.known
    is_known = known > 0
    rows, columns = _initial_posteriors(additive)
    noise = additive.noise
    robustness = known  # The Student-t weight of each cell.
    next_precision = 2 * known / noise
    slope = 0.0  # Of the noise's log variance on the level.
    for done in range(_ROUNDS):
        progress(done / _ROUNDS)
        precision = next_precision
        rows.update(columns, precision, z, noise)
        columns.update(rows, precision.T, z.T, noise)
        mean = rows.mean @ columns.mean.T
        row_variance = rows.covariance @ columns.moments.T
        column_variance = (rows.moments - rows.covariance) @ columns.covariance.T
        squares = (z - mean) ** 2 + row_variance + column_variance
        level = mean.clip(-3, 3)
        weighted = squares * robustness
        slope = _updated_slope(slope, level[is_known], weighted[is_known])
        by_level = np.exp(slope * level)
        noise, cell_noise = _noise_variances(weighted / by_level, known)
        cell_noise *= by_level
        robustness = known * (_DEGREES_OF_FREEDOM + 1) / (_DEGREES_OF_FREEDOM + squares / cell_noise)
        next_precision = robustness / cell_noise

    # One less a known cell's leverage, on each side, says how far the fit would move without it.
    row_kept = np.maximum(1 - precision * row_variance, 0.02)
    column_kept = np.maximum(1 - precision * column_variance, 0.02)
    left_out = mean - (z - mean) * (1 / row_kept + 1 / column_kept - 2)
    # Nor may its own residual enter its variance, or stacking would seem to know when this member is right.
    cell_noise = noise * by_level
    for axis in (0, 1):
        cell_noise *= 1 + leave_one_out_mean(squares * robustness / cell_noise - 1, known, axis, _NOISE_SHRINKAGE)
    return Predictive(left_out, np.sqrt(cell_noise + np.abs(row_variance / row_kept + column_variance / column_kept)))


class _LinePosteriors:
    """A Gaussian for each line's vector, of which the `free` coordinates are learned and the `fixed` one is 1.

    `mean` is (lines, size). Covariances and second moments are flat: (lines, size * size).
    """

    def __init__(self, mean: Floats, free: slice, fixed: int) -> None:
        self.mean = mean
        self.covariance = np.zeros((len(mean), mean.shape[1] ** 2))
        self._free = free
        self._fixed = fixed
        self._set_moments()

    def update(self, other: "_LinePosteriors", precision: Floats, z: Floats, noise: float) -> None:
        """Re-estimate the common prior, then each line's posterior. `precision` and `z` are (lines, others)."""
        count, size = self.mean.shape
        free = self._free
        covariance = self.covariance.reshape(count, size, size)[:, free, free]  # A view, which is written to.
        prior_mean = self.mean[:, free].sum(0) / count
        deviations = self.mean[:, free] - prior_mean
        scatter = deviations.T @ deviations + covariance.sum(0) + 0.1 * np.sqrt(noise) * np.eye(size - 1)
        prior_precision = np.linalg.inv(scatter / (count + 1))
        gram = (precision @ other.moments).reshape(count, size, size)[:, free]
        covariance[:] = np.linalg.inv(gram[:, :, free] + prior_precision)
        information = (precision * z) @ other.mean[:, free] - gram[:, :, self._fixed] + prior_precision @ prior_mean
        self.mean[:, free] = (covariance @ information[:, :, None])[:, :, 0]
        self._set_moments()

    def _set_moments(self) -> None:
        self.moments = self.covariance + (self.mean[:, :, None] * self.mean[:, None]).reshape(len(self.mean), -1)


def _initial_posteriors(additive: AdditiveFit) -> tuple[_LinePosteriors, _LinePosteriors]:
    """The effects, and the leading singular vectors of their residuals."""
    known = additive.known
    height, width = known.shape
    affordable = min(_MOST_RANK, np.sqrt(3e6 / (height + width)))  # Every line holds a rank x rank covariance.
    rank = int(min(height - 1, width - 1, affordable, max(2, 0.5 * known.sum() / (height + width))))
    residuals = known * (additive.z - additive.row - additive.column) / known.mean()
    basis = np.linalg.eigh(residuals.T @ residuals).eigenvectors[:, width - rank :]
    scores = residuals @ basis
    balance = (scores**2).sum(0) ** 0.25 + 1e-9
    rows = np.column_stack([additive.row, scores / balance, np.ones(height)])
    columns = np.column_stack([np.ones(width), basis * balance, additive.column])
    return _LinePosteriors(rows, slice(0, -1), -1), _LinePosteriors(columns, slice(1, None), 0)


def _updated_slope(slope: float, level: Floats, squares: Floats) -> float:
    """One Fisher scoring step for log E[squares] = constant + slope * level, with a ridge toward no slope."""
    ratios = squares * np.exp(-slope * level)
    ratios = np.minimum(ratios / (ratios.mean() + 1e-300), 6)
    centred = level - level.mean()
    step = (centred @ ratios - _SLOPE_SHRINKAGE * slope) / (centred @ centred + _SLOPE_SHRINKAGE)
    return float(np.clip(slope + step, -2, 2))


def _noise_variances(squares: Floats, known: Floats) -> tuple[float, Floats]:
    """The noise variance overall, and in each cell: a column's own times a row's factor, both shrunk."""
    overall = squares.sum() / known.sum() + 1e-10
    of_column = (squares.sum(0) + _NOISE_SHRINKAGE * overall) / (known.sum(0) + _NOISE_SHRINKAGE)
    row_sums = (squares / of_column).sum(1, keepdims=True)
    of_row = (row_sums + _NOISE_SHRINKAGE) / (known.sum(1, keepdims=True) + _NOISE_SHRINKAGE)
    return float(overall), of_row * of_column
