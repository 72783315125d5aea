"""Lines that are alike: where both have values, these are close."""

import numpy as np

from ..arrays import Floats, Indices
from .effects import Effects
from .known import Known, Side, across

DOUBT = 2  # Imagined cells at the usual distance, so that lines which share little do not look alike.


def distances(known: Known, effects: Effects, side: Side, line: int, ignoring: int = -1) -> Floats:
    """From `line` to each on its side: the mean squared difference. Infinite for itself, and if nothing is shared.

    `ignoring` is a line of the other side that does not count.
    """
    own, other = known.lines(side), known.lines(across(side))
    z = effects.scale.forth(known.values, known.columns)
    mine = np.full(known.shape[side == "rows"], np.nan)
    at = (own == line) & (other != ignoring)
    mine[other[at]] = z[at]
    shared = ~np.isnan(mine[other]) & (own != line)
    squares = np.where(shared, z - mine[other], 0) ** 2
    count, usual = known.sums(side, 1.0 * shared), squares.sum() / max(shared.sum(), 1)
    return np.where(count > 0, (known.sums(side, squares) + DOUBT * usual) / (count + DOUBT), np.inf)


def nearest(distance: Floats, n: int) -> Indices:
    order = np.argsort(distance, kind="stable")[:n]
    return order[np.isfinite(distance[order])]
