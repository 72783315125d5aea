"""Members that compare whole rows, once other members have filled their gaps.

A row's fill has seen all its known cells, so these members' misses on known cells flatter them. They stay out of
the first blend, and the network, which learned on real gaps, decides how far to believe them.
"""

import numpy as np

from .arrays import Tick
from .effects import Effects
from .grid import Opinion
from .interpolation import Neighbours

MAX_LENDERS = 200
MAX_PAIRS = 1.2e7  # Of a cell and a lender.


def process(effects: Effects, base: Opinion, tick: Tick) -> list[Opinion]:
    """A Gaussian process over rows for each column: once on its values, once on the misses of `base`.

    k(a, b) = exp(-d^2 / 2.25) + 2 a . b + 1, with the mean square distance d^2 and product over the other columns.
    """
    z, known, (height, width) = effects.z, effects.known, effects.z.shape
    most = min(MAX_LENDERS, int(MAX_PAIRS / z.size))
    if most < MAX_LENDERS / 3:
        return []
    filled = np.where(known, z, base.mean)
    centre, unit = filled.mean(0), filled.std(0) + 1e-6
    points = (filled - centre) / unit / np.sqrt(max(width - 1, 1))
    lengths, best_covered = (points**2).sum(1), np.argsort(-known.sum(1), kind="stable")
    targets = np.stack([z - centre, z - base.mean], 2)
    noise, fits = 0.005 + np.minimum(0.6 * (base.spread / unit) ** 2, 2), np.empty((height, width, 2))
    for j in range(width):
        tick(j / width)
        lenders = best_covered[known[best_covered, j] > 0][:most]
        others = points.copy()
        others[:, j] = 0
        products, length = others @ others[lenders].T, lengths - points[:, j] ** 2
        kernel = np.exp((2 * products - length[:, None] - length[lenders]) / 2.25) + 2 * products + 1
        inverse = np.linalg.inv(kernel[lenders] + np.diag(noise[lenders, j]))
        pull = inverse @ targets[lenders, j]
        fits[:, j] = kernel @ pull
        fits[lenders, j] = targets[lenders, j] - pull / inverse.diagonal()[:, None]
    return [Opinion(centre + fits[..., 0], base.spread), Opinion(base.mean + fits[..., 1], base.spread)]


def twins(effects: Effects, base: Opinion, neighbours: Neighbours) -> list[Opinion]:
    """Between a row's known steps, follow the rows that rise and fall with it."""
    filled = np.where(effects.known, effects.z, base.mean)
    if len(filled) ** 2 > MAX_PAIRS / 3:
        return []
    moves = np.diff(filled[:, neighbours.order])
    moves /= np.sqrt((moves**2).sum(1, keepdims=True)) + 1e-9
    likeness = np.exp(5 * moves @ moves.T)
    np.fill_diagonal(likeness, 1e-9)
    twin = likeness @ filled / likeness.sum(1, keepdims=True)
    return [Opinion(twin + neighbours.line(effects.z - twin), base.spread)]
