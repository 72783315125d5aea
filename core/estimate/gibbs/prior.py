"""What the lines of one side have in common, learned as the chain runs.

    parameters_i ~ Student-t(coefficients' features_i, precision^-1),    precision ~ Wishart

The regression on features follows Simm and others 2017, "Macau: scalable Bayesian factorization with high-dimensional
side information using MCMC". Here the features say which cells a line has, since people rate the films that they chose
to see. Features are (features, lines), and parameters (size, lines).
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.stats import wishart

from ..numerics.arrays import Floats, Singles
from ..numerics.products import Adjacency
from ..numerics.runtime import batches, in_parallel
from .regression import packed_layout
from .subspace import ScaledSide, leading_singular_vectors

_DEGREES_OF_FREEDOM = 10  # Some lines are far from what their features suggest.
_PRIOR_SCATTER = 0.01  # Keeps the precision of a factor that explains nothing finite.
_POPULARITY = 0.3  # In the mask, a line of the other side counts by its number of values to the power of minus this.
_OVERSAMPLING = 8
_ROUNDS = 2
_LINES_AT_ONCE = 8192


class Prior:
    """The hyperparameters of one side, as last drawn. `mean` is (size, lines).

    The lines' weights are drawn only once in a `period` of draws, since new ones call for a new Gram matrix.
    """

    def __init__(self, features: Singles, size: int, period: int) -> None:
        self.mean = np.zeros((size, features.shape[1]), np.float32)
        # Later factors start smaller, as they end. Starting all alike overfits for dozens of sweeps.
        self.precision = np.diag(np.append(30, 6 * np.arange(1, size) ** 0.7))
        self._features = features
        self._has_values = features[0]
        self._ridge = np.append(1, np.full(len(features) - 1, 100.0))
        self._period = period
        self._draws = 0
        self._chunks = batches(features.shape[1], _LINES_AT_ONCE)
        self._set_weights(np.ones(features.shape[1], np.float32))

    def add_to(self, equations: Singles) -> None:
        """Add the prior to each line's packed normal equations, in place."""
        size = len(self.mean)
        precision = self.precision.astype(np.float32)
        first, second = packed_layout(size)
        equations += np.pad(precision, ((0, 0), (0, 1)))[first, second, None] * self.line_weights
        equations[second == size] += (precision @ self.mean) * self.line_weights

    def draw(self, parameters: Singles, random: Generator) -> None:
        """Draw the coefficients, the precision, the ridge penalty and each line's weight, given the `parameters`."""
        size = len(parameters)
        gram = self._gram + np.diag(self._ridge + 1e-5 * self._gram.diagonal())
        noise = random.standard_normal((len(gram), size)) @ np.linalg.inv(np.linalg.cholesky(self.precision))
        targets = self._summed(lambda lines: self._features[:, lines] @ (parameters[:, lines] * self._weights[lines]).T)
        coefficients = np.linalg.solve(gram, targets + np.linalg.cholesky(gram) @ noise)
        single_coefficients = coefficients.T.astype(np.float32)

        def set_mean(lines: slice) -> Singles:
            self.mean[:, lines] = single_coefficients @ self._features[:, lines]
            return self._weighted_gram(parameters[:, lines] - self.mean[:, lines], lines)

        scatter = self._summed(set_mean) + coefficients.T * self._ridge @ coefficients
        scatter += np.diag(_PRIOR_SCATTER + 1e-5 * scatter.diagonal())
        degrees_of_freedom = float(self._has_values.sum() + len(gram) + size)
        self.precision = np.asarray(wishart.rvs(degrees_of_freedom, np.linalg.inv(scatter), random_state=random))

        if len(gram) > 1:
            squares = ((coefficients @ self.precision) * coefficients).sum(1)[1:]
            self._ridge[1:] = min(random.chisquare(size * len(squares)) / squares.sum(), 1e7)
        self._draws += 1
        if self._draws % self._period == 0:
            residuals = parameters - self.mean
            distances = np.einsum("kn,kn->n", self.precision.astype(np.float32) @ residuals, residuals)
            chi_squares = 2 * random.standard_gamma((_DEGREES_OF_FREEDOM + size) / 2, len(distances), np.float32)
            self._set_weights(chi_squares / (_DEGREES_OF_FREEDOM + distances))

    def _set_weights(self, weights: Singles) -> None:
        self.line_weights = weights  # The scale mixture that makes a normal Student-t.
        self._weights = weights * self._has_values
        self._gram = self._summed(lambda lines: self._weighted_gram(self._features[:, lines], lines))

    def _weighted_gram(self, vectors: Singles, lines: slice) -> Singles:
        weighted = vectors * np.sqrt(self._weights[lines])
        return np.asarray(weighted @ weighted.T)

    def _summed(self, of_lines: Callable[[slice], Singles]) -> Floats:
        return np.asarray(np.sum(in_parallel(of_lines, self._chunks), 0, float))


def mask_features(own: Adjacency, other: Adjacency, wanted: int, random: Generator) -> Singles:
    """(features, lines): 1 for a line with values, its log count, and up to `wanted` singular vectors of the 0/1 mask.

    They share one ridge penalty, so each is scaled by how much it is likely to matter.
    """
    vectors, singular_values = leading_singular_vectors(
        ScaledSide(own, np.maximum(own.count, 1) ** -0.5),
        ScaledSide(other, np.maximum(other.count, 1) ** -_POPULARITY),
        min(wanted + _OVERSAMPLING, own.length, other.length),
        _ROUNDS,
        random,
    )
    strengths = singular_values[:wanted][singular_values[:wanted] > 1e-2 * singular_values[0]]
    features = np.vstack([np.log1p(own.count, dtype=np.float32), vectors.T[: len(strengths)]])
    has_values = (own.count > 0).astype(np.float32)
    features = (features - (features @ has_values / has_values.sum())[:, None]) * has_values
    norms = np.sqrt((features**2).sum(1))
    importance = np.append(3, strengths / np.median(strengths) if len(strengths) else []) * np.sqrt(has_values.sum())
    varies = norms > 1e-2  # What is left of a constant is rounding error.
    scales = (importance[varies] / norms[varies]).astype(np.float32)
    return np.vstack([has_values, features[varies] * scales[:, None]])
