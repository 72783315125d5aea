"""Entered values that lie far from what the rest of the table implies."""

import numpy as np

from .arrays import Indices
from .grid import Grid, Guess

LEAST_SPREAD = 0.1  # On the log scale: however regular a table is, a value 10% off is no typo.
THRESHOLD = 6.0
MOST = 100


def suspects(grid: Grid, guess: Guess) -> Indices:
    """(row, column) of each doubtful value, as (n, 2), the most doubtful first."""
    values, expected, spread = grid.values, guess.values, 1.48 * guess.miss
    size = np.maximum(np.abs(expected), 1e-300)
    plain = np.abs(values - expected) / np.maximum(spread, np.maximum(LEAST_SPREAD * size, 1e-9 * np.abs(values)))
    # A slipped digit or decimal point multiplies a value, so where signs allow it the miss is a ratio.
    is_ratio = (values * expected > 0) & (spread < size)
    ratio = np.abs(np.log(np.where(is_ratio, np.abs(values) / size, 1))) / np.maximum(spread / size, LEAST_SPREAD)
    score = np.where(is_ratio, ratio, plain / 3)
    doubtful = score > THRESHOLD
    return np.argwhere(doubtful)[np.argsort(-score[doubtful], kind="stable")[:MOST]]
