"""Low rank: levels plus factors by variational Bayes, with learned priors and heavy-tailed noise."""

import numpy as np

from .arrays import Floats, Tick, others_mean
from .effects import Effects
from .grid import Opinion

DOF = 8
ROUNDS = 10
MAX_RANK = 20
SHRINK = 6  # A line's own noise counts as much as the table's once it has this many values.


def low_rank(effects: Effects, tick: Tick) -> Opinion:
    """z_ij = u_i . v_j + noise, where u = (level, factors, 1) and v = (1, factors, level)."""
    z, known = effects.z, effects.known
    rows, columns = _start(effects)
    noise, trust, weight = effects.noise, known, 2 * known / effects.noise
    for done in range(ROUNDS):
        tick(done / ROUNDS)
        rows.update(columns, weight, z, noise)
        columns.update(rows, weight.T, z.T, noise)
        mean = rows.mean @ columns.mean.T
        by_row, by_column = rows.covariance @ columns.moments.T, (rows.moments - rows.covariance) @ columns.covariance.T
        squares = (z - mean) ** 2 + by_row + by_column
        noise, cell_noise = _noise(squares * trust, known)
        trust = known * (DOF + 1) / (DOF + squares / cell_noise)
        used, weight = weight, trust / cell_noise
    # A known cell's leverage on each side says how far the fit would move without it. Nor may
    # its own miss enter its spread, or the blend would seem to know when this member is right.
    row_kept, column_kept = (np.maximum(1 - used * variance, 0.02) for variance in (by_row, by_column))
    left_out = mean - (z - mean) * (1 / row_kept + 1 / column_kept - 2)
    cell_noise = np.full(z.shape, noise)
    for axis in (0, 1):
        cell_noise *= 1 + others_mean(squares * trust / cell_noise - 1, known, axis, SHRINK)
    return Opinion(left_out, np.sqrt(cell_noise + np.abs(by_row / row_kept + by_column / column_kept)))


class _Side:
    """A Gaussian for each line's vector. Covariances and second moments are flat: (lines, size * size)."""

    def __init__(self, mean: Floats, free: slice, fixed: int) -> None:
        self.mean, self.free, self.fixed = mean, free, fixed
        self.covariance = np.zeros((len(mean), mean.shape[1] ** 2))
        self._set_moments()

    def update(self, other: "_Side", weight: Floats, z: Floats, noise: float) -> None:
        """Re-estimate the vectors' common prior, then each one's posterior. `weight` and `z` are (lines, others)."""
        (count, size), free = self.mean.shape, self.free
        covariance = self.covariance.reshape(count, size, size)[:, free, free]
        centre = self.mean[:, free].sum(0) / count
        apart = self.mean[:, free] - centre
        scatter = apart.T @ apart + covariance.sum(0) + 0.1 * np.sqrt(noise) * np.eye(size - 1)
        prior = np.linalg.inv(scatter / (count + 1))
        gram = (weight @ other.moments).reshape(count, size, size)[:, free]
        covariance[:] = np.linalg.inv(gram[:, :, free] + prior)
        pull = (weight * z) @ other.mean[:, free] - gram[:, :, self.fixed] + prior @ centre
        self.mean[:, free] = (covariance @ pull[:, :, None])[:, :, 0]
        self._set_moments()

    def _set_moments(self) -> None:
        self.moments = self.covariance + (self.mean[:, :, None] * self.mean[:, None]).reshape(len(self.mean), -1)


def _start(effects: Effects) -> tuple[_Side, _Side]:
    """The effects, and the leading singular vectors of what they leave."""
    known, (height, width) = effects.known, effects.z.shape
    affordable = min(MAX_RANK, np.sqrt(3e6 / (height + width)))  # Every line holds a rank x rank covariance.
    rank = int(min(height - 1, width - 1, affordable, max(2, 0.7 * known.sum() / (height + width))))
    rest = known * (effects.z - effects.row - effects.column) / known.mean()
    basis = np.linalg.eigh(rest.T @ rest).eigenvectors[:, width - rank :]
    scores = rest @ basis
    size = (scores**2).sum(0) ** 0.25 + 1e-9
    return (
        _Side(np.column_stack([effects.row, scores / size, np.ones(height)]), slice(0, -1), -1),
        _Side(np.column_stack([np.ones(width), basis * size, effects.column]), slice(1, None), 0),
    )


def _noise(squares: Floats, known: Floats) -> tuple[float, Floats]:
    """The noise variance overall and in each cell: a column's own times a row's factor, both shrunk."""
    overall = squares.sum() / known.sum() + 1e-10
    of_column = (squares.sum(0) + SHRINK * overall) / (known.sum(0) + SHRINK)
    of_row = ((squares / of_column).sum(1, keepdims=True) + SHRINK) / (known.sum(1, keepdims=True) + SHRINK)
    return float(overall), of_row * of_column
