"""Where a chain starts. From random vectors it takes dozens of sweeps to find the weaker patterns."""

import numpy as np
from numpy.random import Generator

from ..arrays import Singles
from .cells import Cells
from .products import Pattern
from .subspace import View, singular

SHRINK, ROUNDS = 4, 6


def column_start(cells: Cells, seen: Singles, pattern: Pattern, rank: int, random: Generator) -> Singles:
    """(1 + rank, columns): their effects, then the strongest patterns in what effects leave of the `seen` cells."""
    rows, columns = cells.rows, cells.columns
    effect = columns.mean(seen * cells.values, SHRINK)
    rest = seen * (cells.values - effect[columns.index])
    rest -= seen * rows.mean(rest, SHRINK)[rows.index]
    rest.clip(-3 * rest.std(), 3 * rest.std(), out=rest)
    down, across = (
        View(links, (links.count + links.count.mean()) ** -0.5, links.arranged(rest))
        for links in (pattern.rows, pattern.columns)
    )
    vectors = singular(across, down, rank, ROUNDS, random)[0].T * across.scales
    sizes = 0.4 * np.arange(1, rank + 1) ** -0.35 / (np.sqrt(vectors**2 @ columns.count / len(cells)) + 1e-12)
    return np.vstack([effect, vectors * sizes[:, None]]).astype(np.float32)
