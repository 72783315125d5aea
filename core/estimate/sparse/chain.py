"""A Gibbs sampler for value = row effect + column effect + row vector . column vector + noise."""

import numpy as np

from .features import mask_features
from .job import Job
from .noise import Noise
from .prior import Prior
from .products import Pattern, design, misses
from .regressions import normal_equations, solve
from .start import column_start

OVERSHOOT = 0.7  # Each draw lands on the far side of the mean from the last, so that fewer draws average out.


class Chain:
    """Lists hold the rows' array, then the columns'. Each is (1 + rank, lines), the effects first."""

    def __init__(self, job: Job, rank: int, features: int) -> None:
        cells = job.cells
        self._random, pattern = np.random.default_rng(0), Pattern(cells)
        self.noise = Noise(job, pattern)
        # The table shares the memory of these values, so it follows when they are drawn again.
        self._links, self._table = (pattern.rows, pattern.columns), pattern.table(self.noise.values)
        self._priors = [
            Prior(mask_features(own, other, min(features, own.length // 8), self._random), 1 + rank)
            for own, other in (self._links, self._links[::-1])
        ]
        start = column_start(cells, self.noise.weights[0], pattern, rank, self._random)
        self.draws = [np.zeros((1 + rank, cells.rows.length), np.float32), start]
        self.means, self.jitters = list(self.draws), list(self.draws)
        self._sweeps = 0

    def sweep(self) -> None:
        """Draw every row given the columns, every column given the rows, and then the noise."""
        for side in (0, 1):
            self._draw(side)
        self.noise.learn(misses(self._table, *self.draws), self._random)
        self._sweeps += 1

    def _draw(self, side: int) -> None:
        noise, prior, other = self.noise, self._priors[side], 1 - side
        packed = normal_equations(
            self._links[side],
            design(self.draws[other]),
            self.draws[other][0],
            noise.overall * noise.trust[other],
            noise.weights[side],
            noise.targets[side],
        )
        packed *= noise.trust[side]
        prior.add_to(packed)
        mean, jitter = solve(packed, self._random.standard_normal(prior.mean.shape, np.float32))
        self.means[side], self.jitters[side] = mean, jitter
        if not self._sweeps:  # The start is too far off for randomness to help.
            self.draws[side] = mean
            return
        overshoot = OVERSHOOT if self._sweeps >= 2 else 0
        self.draws[side] = mean + overshoot * (mean - self.draws[side]) + (1 - overshoot**2) ** 0.5 * jitter
        prior.learn(self.draws[side], self._random)
