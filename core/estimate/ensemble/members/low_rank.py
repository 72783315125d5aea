"""Low rank: z_ij = u_i . v_j + noise, where u = (effect, factors, 1) and v = (1, factors, effect).

It is fitted by variational Bayes with learned Gaussian priors (Lim and Teh 2007, "Variational Bayesian approach to
movie rating prediction"). The noise is Student-t, with a variance for each column, a factor for each row, and a
factor that follows the cell's level, since small counts are noisier on logs than large ones.
"""

from typing import NamedTuple

import numpy as np

from ...numerics.arrays import Floats, leave_one_out_mean
from ...numerics.cholesky import invert_definite
from ...numerics.runtime import Progress, batches, in_parallel
from ...numerics.triplets import Grouping
from .additive import AdditiveFit, Predictive

_DEGREES_OF_FREEDOM = 8
_ROUNDS = 8
_ROUNDS_FOR_NEW_ROWS = 3
_MOST_RANK = 20
_ENTRIES_AT_ONCE = 100_000
_SLOPE_SHRINKAGE = 5
_NOISE_SHRINKAGE = 6  # A line's own noise counts as much as the table's once it has this many values.


def predict_by_low_rank(additive: AdditiveFit, progress: Progress) -> Predictive:
    """The member's prediction."""
    z = additive.z
    known = additive.known
    model = additive.learned("low rank", lambda: _Factorisation(additive))
    rows, precision, squares = model.infer(additive, progress)
    mean = rows.mean @ model.columns.mean.T
    row_variance = rows.covariance @ model.columns.moments.T
    column_variance = (rows.moments - rows.covariance) @ model.columns.covariance.T
    # One less a known cell's leverage, on each side, says how far the fit would move without it.
    row_kept = np.maximum(1 - precision * row_variance, 0.02)
    column_kept = np.maximum(1 - additive.own * precision * column_variance, 0.02)
    left_out = mean - (z - mean) * (1 / row_kept + 1 / column_kept - 2)
    # Nor may its own residual enter its variance, or stacking would seem to know when this member is right.
    cell_noise = model.noise * np.exp(model.slope * mean.clip(-3, 3))
    cell_noise *= 1 + additive.column_mean("column noise", squares / cell_noise - 1, known, _NOISE_SHRINKAGE)
    cell_noise *= 1 + leave_one_out_mean(squares / cell_noise - 1, known, 1, _NOISE_SHRINKAGE)
    return Predictive(left_out, np.sqrt(cell_noise + np.abs(row_variance / row_kept + column_variance / column_kept)))


class _Prior(NamedTuple):
    """The Gaussian that one side's vectors share. The `free` coordinates are learned, and the `fixed` one is 1."""

    precision: Floats
    information: Floats  # The precision times the mean
    free: slice
    fixed: int


class _LinePosteriors:
    """A Gaussian for each line's vector. `mean` is (lines, size); second moments are flat, (lines, size * size)."""

    def __init__(self, mean: Floats, covariance: Floats, free: slice, fixed: int) -> None:
        self.mean = mean
        self.covariance = covariance.reshape(len(mean), -1)
        self.moments = np.einsum("ni,nj->nij", mean, mean).reshape(len(mean), -1)
        self.moments += self.covariance
        self._free = free
        self._fixed = fixed

    @classmethod
    def given(cls, other: "_LinePosteriors", prior: _Prior, precision: Floats, targets: Floats) -> "_LinePosteriors":
        """From the other side. `precision` and `targets`, which are precision * z, are (lines, others)."""
        count = len(precision)
        size = other.mean.shape[1]
        free = prior.free
        gram = (precision @ other.moments).reshape(count, size, size)[:, free]
        covariance = np.zeros((count, size, size))
        information = targets @ other.mean[:, free] - gram[:, :, prior.fixed] + prior.information
        mean = np.ones((count, size))

        def solve(lines: slice) -> None:
            covariance[lines, free, free] = inverses = invert_definite(gram[lines, :, free] + prior.precision)
            mean[lines, free] = (inverses @ information[lines, :, None])[:, :, 0]

        in_parallel(solve, batches(count, _ENTRIES_AT_ONCE // size**2))
        return cls(mean, covariance, free, prior.fixed)

    def prior(self, noise: float) -> _Prior:
        """The one that suits these lines best."""
        count, size = self.mean.shape
        free = self._free
        mean = self.mean[:, free].sum(0) / count
        deviations = self.mean[:, free] - mean
        scatter = deviations.T @ deviations + self.covariance.sum(0).reshape(size, size)[free, free]
        scatter.flat[::size] += 0.1 * noise**0.5
        precision = np.linalg.inv(scatter / (count + 1))
        return _Prior(precision, precision @ mean, free, self._fixed)


class _Factorisation:
    """All but the rows' own vectors. It starts from the effects and their residuals' leading singular vectors."""

    def __init__(self, additive: AdditiveFit) -> None:
        known = additive.known
        height, width = known.shape
        count = additive.in_column.sum()
        affordable = min(_MOST_RANK, np.sqrt(3e6 / (height + width)))  # Every line holds a rank x rank covariance.
        rank = int(min(height - 1, width - 1, affordable, max(2, 0.5 * count / (height + width))))
        residuals = known * (additive.z - additive.row - additive.column) * (known.size / count)
        basis = np.linalg.eigh(residuals.T @ residuals).eigenvectors[:, width - rank :]
        scores = residuals @ basis
        balance = (scores**2).sum(0) ** 0.25 + 1e-9
        rows = np.column_stack([additive.row, scores / balance, np.ones(height)])
        columns = np.column_stack([np.ones(width), basis * balance, additive.column])
        size = rank + 2
        self.columns = _LinePosteriors(columns, np.zeros((width, size, size)), slice(1, None), 0)
        self.noise = additive.noise  # Its variance overall
        self.slope = 0.0  # Of the noise's log variance on the level.
        self._column_noise = np.full(width, self.noise)
        self._row_prior = _LinePosteriors(rows, np.zeros((height, size, size)), slice(0, -1), -1).prior(self.noise)

    def infer(self, additive: AdditiveFit, progress: Progress) -> tuple[_LinePosteriors, Floats, Floats]:
        """The rows' vectors; and each cell's precision and weighted squared error. New rows change nothing here."""
        learns = not additive.is_new
        height, width = additive.z.shape
        at = np.flatnonzero(additive.known)  # The noise is worked out for the known cells alone.
        by_row = Grouping(at // width, height)
        by_column = Grouping(at % width, width)
        values = additive.z.take(at)
        precision, weighted_squares = np.zeros((2, height, width))
        weights = 2 / self._column_noise[by_column.index]
        robustness = np.ones(len(at))  # The Student-t weight of each cell.
        rounds = _ROUNDS if learns else _ROUNDS_FOR_NEW_ROWS
        for done in range(rounds):
            progress(done / rounds)
            precision.put(at, weights)
            targets = precision * additive.z
            rows = _LinePosteriors.given(self.columns, self._row_prior, precision, targets)
            if learns:
                self.columns = _LinePosteriors.given(rows, self.columns.prior(self.noise), precision.T, targets.T)
            mean = (rows.mean @ self.columns.mean.T).take(at)
            variance = np.abs((rows.moments @ self.columns.moments.T).take(at) - mean**2)
            squares = (values - mean) ** 2 + variance
            level = np.minimum(np.maximum(mean, -3), 3)
            weighted = squares * robustness
            if learns:
                self.slope = _updated_slope(self.slope, level, weighted)
            by_level = np.exp(self.slope * level)
            weighted /= by_level
            if learns:
                self.noise = float(weighted.sum()) / len(at) + 1e-10
                self._column_noise = self.noise * _noise_factors(by_column, weighted / self.noise)
                self._row_prior = rows.prior(self.noise)
            cell_noise = self._column_noise[by_column.index]
            cell_noise *= _noise_factors(by_row, weighted / cell_noise)[by_row.index] * by_level
            robustness = (_DEGREES_OF_FREEDOM + 1) / (_DEGREES_OF_FREEDOM + squares / cell_noise)
            weights = robustness / cell_noise
        weighted_squares.put(at, squares * robustness)
        return rows, precision, weighted_squares


def _updated_slope(slope: float, level: Floats, squares: Floats) -> float:
    """One Fisher scoring step for log E[squares] = constant + slope * level, with a ridge toward no slope."""
    ratios = squares * np.exp(-slope * level)
    ratios = np.minimum(ratios / (ratios.sum() / len(level) + 1e-300), 6)
    centred = level - level.sum() / len(level)
    step = (centred @ ratios - _SLOPE_SHRINKAGE * slope) / (centred @ centred + _SLOPE_SHRINKAGE)
    return min(max(slope + float(step), -2), 2)


def _noise_factors(lines: Grouping, ratios: Floats) -> Floats:
    """Each line's mean of `ratios` (cells,), shrunk toward 1."""
    return (lines.sum(ratios) + _NOISE_SHRINKAGE) / (lines.count + _NOISE_SHRINKAGE)
