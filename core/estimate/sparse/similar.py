"""Which lines are alike."""

import numpy as np

from ..arrays import Indices
from ..ranking import ENOUGH_VALUES, highest
from .surface import Side

HALF_TRUSTED = 10  # With this many values, a line's likeness counts for half.


def most_alike(side: Side, count: Indices, line: int, n: int) -> Indices:
    """Up to `n` other lines by the cosine of their vectors, discounted where few values stand behind them."""
    if not count[line] or n < 1:
        return np.empty(0, np.intp)
    vectors = side.vectors
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    if lengths[line] > 0:
        likeness = (vectors @ vectors[line]) / np.maximum(lengths * lengths[line], 1e-30)
    else:  # The method has effects alone.
        likeness = np.exp(-np.abs(side.effect - side.effect[line]))
    merits = likeness * count / (count + HALF_TRUSTED) - 2.0 * (count < ENOUGH_VALUES)
    merits[count == 0] = merits[line] = -np.inf
    found: Indices = highest(merits[None], n)[0]
    return found[found >= 0]
