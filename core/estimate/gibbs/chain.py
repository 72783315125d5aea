"""The sampler's state, and one sweep of it.

Given the other side, each line's parameters are a Bayesian linear regression, so a whole side is drawn at once. Draws
are over-relaxed (Adler 1981, "Over-relaxation method for the Monte Carlo evaluation of the partition function for
multiquadratic actions"): each lands on the far side of the mean from the last, so that fewer of them average out.
"""

import numpy as np
from numpy.random import Generator

from ..numerics.arrays import Singles
from ..numerics.products import SparsityPattern, design_matrix, sampled_residuals
from ..numerics.triplets import Triplets
from ..sparse.factors import TrainingSet
from .conjugate import ConjugateSampler
from .noise import Noise
from .prior import Prior, mask_features
from .regression import normal_equations, solve
from .subspace import ScaledSide, leading_singular_vectors

_OVER_RELAXATION = 0.7
_PRIOR_PERIOD = 3  # Beside conjugate gradients, a whole draw of the priors in every sweep would cost too much.
_START_SHRINKAGE = 4
_START_ROUNDS = 6


class Chain:
    """After a sweep, each side has its `draws`, and the `means` and `parameter_variances` that the posterior averages.

    `by_gradients` chooses conjugate.py over regression.py. It is for ratings only.
    """

    def __init__(self, training: TrainingSet, rank: int, features: int, by_gradients: bool) -> None:
        cells = training.cells
        pattern = SparsityPattern(cells)
        self._random = np.random.default_rng(0)
        self._sides = pattern.sides
        self._sweeps = 0
        self.noise = Noise(training, pattern)
        # The matrix shares the memory of these values, so it follows when censored ones are drawn again.
        self._matrix = pattern.rows.csr(self.noise.values)
        period = _PRIOR_PERIOD if by_gradients else 1
        self._priors = [
            Prior(mask_features(own, other, min(features, own.length // 8), self._random), 1 + rank, period)
            for own, other in (pattern.sides, pattern.sides[::-1])
        ]
        columns = _initial_columns(cells, self.noise.weights, pattern, rank, self._random)
        self.draws = [np.zeros((1 + rank, cells.rows.length), np.float32), columns]
        self.means = list(self.draws)
        self.parameter_variances = [np.zeros(lines.length, np.float32) for lines in pattern.sides]
        self._conjugate = None
        if by_gradients:
            residuals = sampled_residuals(self._matrix, *self.draws)
            self._conjugate = ConjugateSampler(self.noise, residuals, 1 + rank, self._random)

    def reveal_holdout(self) -> None:
        """From now on, draw from every cell."""
        self.noise.hide(np.empty(0, np.intp))
        if self._conjugate:
            self._conjugate.reveal_holdout(sampled_residuals(self._matrix, *self.draws))

    def sweep(self) -> None:
        """Draw every row given the columns, every column given the rows, and the priors and the noise given both."""
        alpha = _OVER_RELAXATION if self._sweeps >= 2 else 0
        spread = (1 - alpha**2) ** 0.5 if self._sweeps else 0  # The start is too far off for randomness to help.
        for side, prior in enumerate(self._priors):
            if self._conjugate:
                self._draw_by_gradients(self._conjugate, side, alpha, spread)
            else:
                self._draw_by_equations(side, alpha, spread)
            if self._sweeps:
                prior.draw(self.draws[side], self._random)
        if not self._conjugate:
            self.noise.draw(sampled_residuals(self._matrix, *self.draws), self._random)
        self._sweeps += 1

    def _draw_by_gradients(self, sampler: ConjugateSampler, side: int, alpha: float, spread: float) -> None:
        found = sampler.draw(side, self.draws[side], self.draws[1 - side], self._priors[side], alpha, spread)
        self.draws[side] = found.draws
        self.means[side] = found.means
        self.parameter_variances[side] = found.parameter_variances

    def _draw_by_equations(self, side: int, alpha: float, spread: float) -> None:
        noise = self.noise
        prior = self._priors[side]
        other = self.draws[1 - side]
        design = design_matrix(other)
        weights, targets = noise.weights_and_targets(side)
        equations = normal_equations(
            self._sides[side],
            design=design,
            offset=other[0],
            precision=noise.overall_precision * noise.line_precisions[1 - side],
            weights=weights,
            targets=targets,
        )
        equations *= noise.line_precisions[side]
        prior.add_to(equations)
        mean, deviation = solve(equations, self._random.standard_normal(prior.mean.shape, np.float32))
        self.means[side] = mean
        self.draws[side] = mean + alpha * (mean - self.draws[side]) + spread * deviation
        count = self._sides[1 - side].count
        gram = (design * (count / count.sum()).astype(np.float32)) @ design.T
        self.parameter_variances[side] = np.einsum("kn,kn->n", gram @ deviation, deviation)


def _initial_columns(cells: Triplets, seen: Singles, pattern: SparsityPattern, rank: int, random: Generator) -> Singles:
    """(1 + rank, columns): their means, then the leading singular vectors of what the means leave of the `seen` cells.

    From random vectors, a chain takes dozens of sweeps to find the weaker patterns.
    """
    column_means = cells.columns.mean(seen * cells.values, _START_SHRINKAGE)
    residuals = seen * (cells.values - column_means[cells.columns.index])
    residuals -= seen * cells.rows.mean(residuals, _START_SHRINKAGE)[cells.rows.index]
    residuals.clip(-3 * residuals.std(), 3 * residuals.std(), out=residuals)
    rows, columns = (
        ScaledSide(side, (side.count + side.count.mean()) ** -0.5, side.arranged(residuals)) for side in pattern.sides
    )
    vectors = leading_singular_vectors(columns, rows, rank, _START_ROUNDS, random)[0].T * columns.scales
    root_mean_squares = np.sqrt(vectors**2 @ cells.columns.count / len(cells))
    sizes = 0.4 * np.arange(1, rank + 1) ** -0.35 / (root_mean_squares + 1e-12)
    return np.vstack([column_means, vectors * sizes[:, None]]).astype(np.float32)
