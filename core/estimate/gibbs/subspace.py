"""The leading singular vectors of a sparse matrix, roughly and quickly.

This is randomised subspace iteration (Halko, Martinsson and Tropp 2011, "Finding structure with randomness").
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ..numerics.arrays import Floats, Singles
from ..numerics.products import Adjacency
from ..numerics.runtime import in_parallel

_CELLS_AT_ONCE = 300_000


class ScaledSide(NamedTuple):
    """The matrix as one side sees it."""

    lines: Adjacency
    scales: Floats  # (lines,): what each line is multiplied by
    values: Singles | None = None  # (cells,), arranged for `lines`. Without them, every known cell is 1.

    def times(self, dense: Singles) -> Singles:
        """The product (lines, k) of the matrix, without its scales, and (others, k)."""

        def of_part(lines: slice) -> Singles:
            values = None if self.values is None else self.values[self.lines.cells_of(lines)]
            return self.lines.part(lines).sums(dense, values)

        return np.concatenate(in_parallel(of_part, self.lines.slices(_CELLS_AT_ONCE, 1)))


def leading_singular_vectors(
    own: ScaledSide, other: ScaledSide, count: int, rounds: int, random: Generator
) -> tuple[Singles, Floats]:
    """The vectors of `own` (lines, count), and their singular values from the largest down."""
    own_scales = own.scales[:, None].astype(np.float32)
    other_scales = other.scales[:, None].astype(np.float32)
    right = random.standard_normal((other.lines.length, count), np.float32)
    for _ in range(rounds):
        left = _orthonormal(own_scales * own.times(other_scales * right))[0]
        right = _orthonormal(other_scales * other.times(own_scales * left))[0]
    return _orthonormal(own_scales * own.times(other_scales * right))


def _orthonormal(block: Floats) -> tuple[Singles, Floats]:
    """A tall block's left singular vectors and values, through its Gram matrix, which is far quicker than QR.

    Directions that are only rounding error become 0.
    """
    eigenvalues, eigenvectors = np.linalg.eigh((block.T @ block).astype(float))
    real = eigenvalues > max(1e-6 * eigenvalues[-1], 1e-30)
    singular_values = np.sqrt(np.where(real, eigenvalues, 1))
    rotation = (eigenvectors * real / singular_values)[:, ::-1].astype(np.float32)
    return block @ rotation, (singular_values * real)[::-1]
