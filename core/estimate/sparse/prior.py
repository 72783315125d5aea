"""What the lines of one side have in common, learned as the chain runs."""

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Singles
from .regressions import triangle

TAILS = 10  # Degrees of freedom: some lines are far from what their features suggest.
SCATTER = 0.01  # Keeps the precision of a factor that explains nothing finite.


class Prior:
    """A line's vector is Student-t around a linear function of its features. Lines run along the last axis."""

    def __init__(self, features: Singles, size: int) -> None:
        self._features, self._used = features, features[0]
        self.mean = np.zeros((size, features.shape[1]), np.float32)
        # Later factors start smaller, as they end. Starting all alike overfits for dozens of sweeps.
        self._precision = np.diag(np.append(30, 6 * np.arange(1, size) ** 0.7))
        self._firmness = np.ones(features.shape[1], np.float32)
        self._penalty = np.append(1, np.full(len(features) - 1, 100.0))

    def add_to(self, packed: Singles) -> None:
        """Add the prior to each line's normal equations."""
        size, precision = len(self.mean), self._precision.astype(np.float32)
        first, second = triangle(size)
        packed += np.pad(precision, ((0, 0), (0, 1)))[first, second, None] * self._firmness
        packed[second == size] += (precision @ self.mean) * self._firmness

    def learn(self, vectors: Singles, random: Generator) -> None:
        """Draw the coefficients, the precision, the coefficients' penalty and each line's firmness, given `vectors`."""
        size, root = len(vectors), np.sqrt(self._firmness * self._used)
        weighted = self._features * root
        gram = (weighted @ weighted.T).astype(float)
        gram += np.diag(self._penalty + 1e-5 * gram.diagonal())
        jitter = random.standard_normal((len(gram), size)) @ np.linalg.inv(np.linalg.cholesky(self._precision))
        slopes = np.linalg.solve(gram, weighted @ (vectors * root).T + np.linalg.cholesky(gram) @ jitter)
        self.mean = slopes.T.astype(np.float32) @ self._features

        rest = vectors - self.mean
        weighted = rest * root
        scatter = (weighted @ weighted.T).astype(float) + slopes.T * self._penalty @ slopes
        scatter += np.diag(SCATTER + 1e-5 * scatter.diagonal())
        self._precision = _wishart(np.linalg.inv(scatter), self._used.sum() + len(gram) + size, random)

        if len(gram) > 1:
            sizes = ((slopes @ self._precision) * slopes).sum(1)[1:]
            self._penalty[1:] = min(random.chisquare(size * len(sizes)) / sizes.sum(), 1e7)
        distance = np.einsum("kn,kn->n", self._precision.astype(np.float32) @ rest, rest)
        self._firmness = 2 * random.standard_gamma((TAILS + size) / 2, len(distance), np.float32) / (TAILS + distance)


def _wishart(scale: Floats, freedom: float, random: Generator) -> Floats:
    """Bartlett's decomposition."""
    size = len(scale)
    lower = np.tril(random.standard_normal((size, size)), -1) + np.diag(
        random.chisquare(freedom - np.arange(size)) ** 0.5
    )
    root = np.linalg.cholesky(scale) @ lower
    return np.asarray(root @ root.T)
