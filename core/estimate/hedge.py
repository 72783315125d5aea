"""Widen ranges for what no test on the known cells can show."""

import numpy as np

from .grid import Grid, Guess
from .support import Blocks
from .units import column_units


def hedged(guess: Guess, grid: Grid, linked: Blocks) -> Guess:
    """Add a share of the values' own spread to each range, in quadrature."""
    known, count = grid.known, int(grid.known.sum())
    spread = column_units(grid.values) if grid.mixed_units else grid.values[known].std()
    # A few values can agree by luck, and in a small table one value says little about its line.
    rests_on_one = ~known & ((known.sum(1, keepdims=True) == 1) | (known.sum(0) == 1))
    doubt = spread * np.where(rests_on_one, min(1, 9 / count) ** 1.5, min(1, 5 / count) ** 2.5)
    # Nothing at all says how the levels of two unconnected blocks compare.
    doubt = np.where(linked[0][:, None] == linked[1], doubt, np.hypot(2 * spread, guess.values / 4))
    below, above = (np.hypot(end - guess.values, doubt) for end in (guess.low, guess.high))
    return Guess(guess.values, guess.values - below, guess.values + above, np.hypot(guess.miss, doubt / 3))
