"""A first blend of a panel's opinions, weighted by their misses on the known cells."""

from typing import NamedTuple

import numpy as np

from .arrays import Singles
from .panel import Panel

ROUNDS = 12
MAX_CHECKED = 20_000


class Blend(NamedTuple):
    """An opinion's share of a cell is its `weight` over its spread there."""

    calibration: Singles  # (opinions, 1): turns a spread into a median miss
    weights: Singles  # (opinions, 1)

    def at(self, offsets: Singles, spreads: Singles) -> tuple[Singles, Singles, Singles]:
        """The shares, offset and spread of the blend, given each opinion's as (opinions, cells)."""
        shares = self.weights / (self.calibration * spreads)
        total = shares.sum(0)
        shares /= total
        offset = (shares * offsets).sum(0)
        disagreement = (shares * np.abs(offsets - offset)).sum(0)
        return shares, offset, 1 / total + 0.25 * disagreement

    def at_known(self, panel: Panel) -> Singles:
        """The offset and spread (2, known cells), worked out a part at a time to spare memory."""
        cells = np.argwhere(panel.grid.known)
        parts = (part.T for part in np.array_split(cells, 1 + len(cells) // MAX_CHECKED))
        return np.hstack([self.at(panel.offsets[:, i, j], panel.spreads[:, i, j])[1:] for i, j in parts])


def fit_blend(panel: Panel) -> Blend:
    """Exponentiated gradient on the smoothed absolute miss."""
    every = 1 + len(panel.truth) // MAX_CHECKED
    rows, columns = (index[::every] for index in np.nonzero(panel.grid.known))
    misses, spreads = (
        panel.offsets[:, rows, columns] - panel.truth[::every],
        panel.spreads[:, rows, columns].astype(float),
    )
    # The mean keeps a member that is exactly right on half of the cells, zeros say, from claiming certainty.
    ratios = np.abs(misses) / spreads
    calibration = np.sort(ratios, 1)[:, len(rows) // 2, None] + 0.2 * np.minimum(ratios, 5).mean(1, keepdims=True)
    calibration = 0.8 * calibration + 1 / len(rows) ** 2
    spreads *= calibration
    usual = np.exp(np.log(spreads).mean(0))
    # Dividing by a root of the spread lets large cells count for more, but not for everything.
    misses /= np.sqrt(usual)
    misses /= np.abs(misses).mean(1).min() + 1e-30
    sureness = usual / spreads
    pulls, weights = sureness * misses, np.full(len(misses), 1 / len(misses))
    pace = 2.2 * min(1, np.sqrt(len(rows) / 400))  # Few cells move the weights little.
    for _ in range(ROUNDS):
        total = weights @ sureness
        miss = weights @ pulls / total
        push = np.tanh(3 * miss) / total / len(rows)
        weights *= np.exp(-pace * np.clip(pulls @ push - sureness @ (push * miss), -0.3, 0.3))
        weights /= weights.sum()
    return Blend(calibration.astype(np.float32), weights[:, None].astype(np.float32))
