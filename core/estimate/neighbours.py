"""Similar rows: kernel averages over the rows that are alike on the other columns."""

import numpy as np

from .arrays import Floats, Tick
from .effects import Effects
from .grid import Opinion

WIDTHS = np.array([0.15, 0.5], np.float32)[:, None, None]  # Of the kernels, as shares of the nearest distance.
MAX_PAIRS = 4e7  # Of a known cell and a row; past it, only the best-covered rows lend their values.
FAR = 1e9


def similar_rows(effects: Effects, extras: Floats, tick: Tick) -> tuple[list[Opinion], Floats]:
    """An opinion for each width, and the wide kernel's average of `extras` (extras, rows, columns)."""
    known = effects.known.astype(np.float32)
    z = known * ((effects.z - effects.column) / effects.spread).astype(np.float32)
    height, width = z.shape
    lenders = np.argsort(-known.sum(1), kind="stable")[: int(min(MAX_PAIRS / known.sum(), MAX_PAIRS / 8 / height))]
    # A tenth of a column at the usual distance keeps rows that share little from looking alike.
    squares = (z**2)[lenders] @ known.T + known[lenders] @ (z**2).T - 2 * z[lenders] @ z.T + 0.2
    shared = known[lenders] @ known.T + 0.1
    squares[np.arange(len(lenders)), lenders] = FAR
    columns = np.array([known, z, z**2, *extras], np.float32).transpose(2, 0, 1).copy()
    sums, nearest = np.zeros((width, len(WIDTHS), columns.shape[1], height), np.float32), np.full((width, height), FAR)
    for j, column in enumerate(columns):
        tick(j / width)
        there, values = column[:2]
        if len(able := np.flatnonzero(there[lenders])):
            without_column = squares[able] - there * (values[lenders[able], None] - values) ** 2
            distance = np.sqrt(np.maximum(without_column / (shared[able] - there), 1e-6))
            nearest[j] = least = distance.min(0)
            sums[j] = column[:, lenders[able]] @ np.exp(np.maximum((1 - distance / least) / WIDTHS, -40))
    total, *weighted = sums.transpose(2, 1, 3, 0)
    total = np.maximum(total, 1)
    means, mean_squares, *averages = np.array(weighted) / total * (nearest.T < 1e3)
    spreads = np.sqrt(np.maximum(mean_squares - means**2, 0) + np.minimum(nearest.T, 2) ** 2 / total)
    opinions = [
        Opinion(effects.column + mean * effects.spread, spread * effects.spread)
        for mean, spread in zip(means, spreads, strict=True)
    ]
    return opinions, np.array(averages)[:, -1]
