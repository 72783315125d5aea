"""What is known of a line before its values are: which cells it has. People rate the films they chose to see."""

import numpy as np
from numpy.random import Generator

from ..arrays import Singles
from .products import Links
from .subspace import View, singular

POPULARITY = 0.3  # A line of the other side counts by its number of values to the power of minus this.
SPARE, ROUNDS = 8, 2


def mask_features(own: Links, other: Links, wanted: int, random: Generator) -> Singles:
    """(features, lines): 1 for a line with values, the log count, and the leading singular vectors of the mask.

    They share one penalty, so each is scaled by how much it is likely to matter.
    """
    views = View(own, np.maximum(own.count, 1) ** -0.5), View(other, np.maximum(other.count, 1) ** -POPULARITY)
    vectors, strengths = singular(*views, min(wanted + SPARE, own.length, other.length), ROUNDS, random)
    strengths = strengths[:wanted][strengths[:wanted] > 1e-2 * strengths[0]]
    features = np.vstack([np.log1p(own.count, dtype=np.float32), vectors.T[: len(strengths)]])
    used = (own.count > 0).astype(np.float32)
    features = (features - (features @ used / used.sum())[:, None]) * used
    lengths = np.sqrt((features**2).sum(1))
    worth = np.append(3, strengths / np.median(strengths) if len(strengths) else []) * np.sqrt(used.sum())
    varies = lengths > 1e-2  # What is left of a constant is rounding error.
    return np.vstack([used, features[varies] * (worth[varies] / lengths[varies]).astype(np.float32)[:, None]])
