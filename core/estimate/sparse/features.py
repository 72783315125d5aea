"""What is known of a line before its values are: which cells it has. People rate the films they chose to see."""

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Singles
from .products import Links

POPULARITY = 0.3  # A line of the other side counts by its number of values to the power of minus this.
SPARE, ROUNDS = 8, 2


def mask_features(own: Links, other: Links, wanted: int, random: Generator) -> Singles:
    """(features, lines): 1 for a line with values, the log count, and the leading singular vectors of the mask.

    They share one penalty, so each is scaled by how much it is likely to matter.
    """
    vectors, strengths = _singular(own, other, min(wanted + SPARE, own.length, other.length), random)
    strengths = strengths[:wanted][strengths[:wanted] > 1e-2 * strengths[0]]
    features = np.vstack([np.log1p(own.count, dtype=np.float32), vectors.T[: len(strengths)]])
    used = (own.count > 0).astype(np.float32)
    features = (features - (features @ used / used.sum())[:, None]) * used
    lengths = np.sqrt((features**2).sum(1))
    worth = np.append(3, strengths / np.median(strengths) if len(strengths) else []) * np.sqrt(used.sum())
    varies = lengths > 1e-2  # What is left of a constant is rounding error.
    return np.vstack([used, features[varies] * (worth[varies] / lengths[varies]).astype(np.float32)[:, None]])


def _singular(own: Links, other: Links, count: int, random: Generator) -> tuple[Singles, Floats]:
    """Left singular vectors and values of the normalised 0/1 mask, by subspace iteration."""
    near, far = (
        np.maximum(links.count, 1)[:, None].astype(np.float32) ** np.float32(-power)
        for links, power in ((own, 0.5), (other, POPULARITY))
    )
    right = random.standard_normal((other.length, count), np.float32)
    for _ in range(ROUNDS):
        left = _orthonormal(near * own.sums(far * right))[0]
        right = _orthonormal(far * other.sums(near * left))[0]
    return _orthonormal(near * own.sums(far * right))


def _orthonormal(block: Floats) -> tuple[Singles, Floats]:
    """Through the Gram matrix, which for a tall block is far quicker than QR. Directions that are noise become 0."""
    squares, turn = np.linalg.eigh((block.T @ block).astype(float))
    real = squares > max(1e-6 * squares[-1], 1e-30)
    strengths = np.sqrt(np.where(real, squares, 1))
    return block @ (turn * real / strengths)[:, ::-1].astype(np.float32), (strengths * real)[::-1]
