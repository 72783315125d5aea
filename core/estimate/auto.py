"""The default method: row and column effects, on logs where every value is positive."""

import numpy as np

from .arrays import Tick
from .average import additive
from .folds import cross_validated
from .grid import Grid, Guess
from .settings import Settings


def guess(grid: Grid, settings: Settings, tick: Tick) -> Guess:
    plain = cross_validated(grid, lambda stack: additive(stack, tick))
    if grid.mixed_units or np.nanmin(grid.values) <= 0:
        return plain
    logged = cross_validated(grid, lambda stack: np.exp(additive(np.log(stack), tick)))
    return min(plain, logged, key=lambda guess: float(np.nanmean(np.abs(guess.values - grid.values))))
