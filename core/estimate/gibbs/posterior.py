"""The posterior mean of a chain's sweeps, kept as one short vector for each line.

Factors rotate from sweep to sweep, so their plain average would cancel. They are averaged over short stretches only.
The stretches are set side by side, which sums their products, and that sum is cut back to twice the chain's rank.
"""

import numpy as np

from ..numerics.arrays import Floats, Indices, Singles
from ..sparse.factors import FactorModel, LineFactors
from .chain import Chain

_STRETCH = 6  # Sweeps


class PosteriorMean:
    """A running average. `counts` holds the number of values in each row, and in each column."""

    def __init__(self, counts: tuple[Indices, Indices]) -> None:
        self._counts = counts
        self._sweeps = 0
        self._stretch: list[list[Singles]] = []
        self._vectors: list[Singles] = [np.empty((0, len(count)), np.float32) for count in counts]
        self._sums = [np.zeros((3, len(count))) for count in counts]  # Effect, noise, parameter variance

    def add(self, chain: Chain) -> None:
        """Add the chain's latest sweep."""
        for side, sums in enumerate(self._sums):
            sums += chain.means[side][0], chain.noise.line_variances[side], chain.parameter_variances[side]
        self._stretch.append([means[1:] for means in chain.means])
        self._sweeps += 1
        if len(self._stretch) == _STRETCH:
            self._close_stretch()

    def model(self) -> FactorModel:
        """The average so far."""
        self._close_stretch()
        sides = []
        for vectors, sums in zip(self._vectors, self._sums, strict=True):
            effect, noise, parameter_variance = sums / self._sweeps
            scaled = np.ascontiguousarray(vectors.T / self._sweeps**0.5)
            sides.append(LineFactors(effect, scaled, noise, parameter_variance))
        return FactorModel(*sides)

    def _close_stretch(self) -> None:
        if not self._stretch:
            return
        rows, columns = (sum(sweeps) / len(sweeps) ** 0.5 for sweeps in zip(*self._stretch, strict=True))
        left = np.vstack([self._vectors[0], rows])
        right = np.vstack([self._vectors[1], columns])
        self._vectors = _truncated(left, right, self._counts, 2 * len(rows))
        self._stretch = []


def _truncated(left: Singles, right: Singles, counts: tuple[Indices, Indices], rank: int) -> list[Singles]:
    """The best factors (rank, lines) of left' right, where lines count by the root of their number of values.

    Each side gets the root of the singular values, which is also what makes cosines between lines meaningful.
    """
    left_root = _gram_root(left, counts[0])
    right_root = _gram_root(right, counts[1])
    u, singular_values, vt = np.linalg.svd(left_root.T @ right_root)
    kept = max(min(rank, int((singular_values > 1e-5 * singular_values[0]).sum())), 1)
    scale = np.maximum(singular_values[:kept], 1e-30) ** -0.5
    left_rotation = right_root @ vt[:kept].T * scale
    right_rotation = left_root @ u[:, :kept] * scale
    return [left_rotation.T.astype(np.float32) @ left, right_rotation.T.astype(np.float32) @ right]


def _gram_root(vectors: Singles, count: Indices) -> Floats:
    weighted = vectors * (count / count.sum()).astype(np.float32) ** 0.25
    eigenvalues, eigenvectors = np.linalg.eigh((weighted @ weighted.T).astype(float))
    return np.asarray(eigenvectors * np.sqrt(np.maximum(eigenvalues, 0)))
