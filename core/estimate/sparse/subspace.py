"""The leading singular vectors of a sparse table, roughly and quickly, by subspace iteration."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Singles
from .products import Links


class View(NamedTuple):
    """The table from one side."""

    links: Links
    scales: Floats  # (lines,): what each line is multiplied by
    values: Singles | None = None  # Arranged for `links`; without them, every known cell is 1.


def singular(own: View, other: View, count: int, rounds: int, random: Generator) -> tuple[Singles, Floats]:
    """Vectors (own lines, count), and their singular values from the largest down."""
    near, far = (view.scales[:, None].astype(np.float32) for view in (own, other))
    right = random.standard_normal((other.links.length, count), np.float32)
    for _ in range(rounds):
        left = _orthonormal(near * own.links.sums(far * right, own.values))[0]
        right = _orthonormal(far * other.links.sums(near * left, other.values))[0]
    return _orthonormal(near * own.links.sums(far * right, own.values))


def _orthonormal(block: Floats) -> tuple[Singles, Floats]:
    """Through the Gram matrix, which for a tall block is far quicker than QR. Directions that are noise become 0."""
    squares, turn = np.linalg.eigh((block.T @ block).astype(float))
    real = squares > max(1e-6 * squares[-1], 1e-30)
    strengths = np.sqrt(np.where(real, squares, 1))
    return block @ (turn * real / strengths)[:, ::-1].astype(np.float32), (strengths * real)[::-1]
