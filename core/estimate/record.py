"""How the first blend and each of its members did on the known cells: overall, by row and by column."""

import numpy as np

from .arrays import Floats, Indices
from .blend import Blend
from .panel import Panel

REACH = 30  # Nothing counts as more than this many spreads from the blend.


class Record:
    """Misses are in the blend's spreads, and squashed so that one wild cell cannot rule.

    `by_row` and `by_column` are (seats + 4, lines): each seat's miss beyond the blend's, then the size and the
    sign of the blend's misses, then the shares of cells at their column's least and largest value.
    """

    def __init__(self, panel: Panel, blend: Blend) -> None:
        known, values = panel.grid.known, panel.grid.values / panel.unit
        rows, columns = np.nonzero(known)
        offset, spread = blend.at_known(panel)
        self.usual_spread = np.exp(np.log(spread).mean())
        self.ends = np.array([np.nanmin(values, 0), np.nanmax(values, 0)])
        self.in_row, self.in_column = known.sum(1), known.sum(0)

        self.scores = np.zeros(known.shape, np.float32)
        self.scores[known] = np.clip((panel.truth - offset) / spread, -REACH, REACH)
        scores = self.scores[known]
        sizes = np.minimum(np.abs(scores), 8)
        local, overall = [], []
        for offsets in panel.offsets:
            excess = np.tanh((np.abs(offsets[known] - panel.truth) / spread - np.abs(scores)) / 3)
            overall.append(excess.mean())
            local.append(_line_means(3 * (excess - overall[-1]), rows, columns))
        for quantity in (sizes - sizes.mean(), np.tanh(scores / 2), *(values[known] == self.ends[:, columns])):
            local.append(_line_means(quantity, rows, columns))
        self.by_row, self.by_column = (np.array(means, np.float32) for means in zip(*local, strict=True))
        self.by_seat = np.arcsinh(10 * np.array(overall))[:, None]
        counts = [*known.shape, len(rows), self.in_row[rows].mean(), self.in_column[columns].mean()]
        self.of_table: Floats = np.array(
            [
                *np.log(counts) / 2 - 1.5,
                3 / np.sqrt(max(len(rows) - sum(known.shape), 0) + 1),
                2 * known.mean() - 1,
                *np.arcsinh(np.quantile(scores, [0.05, 0.25, 0.5, 0.75, 0.95])),
                np.log(sizes.mean() + 0.1),
                min(np.log(spread).std(), 3),
            ]
        )


def _line_means(values: Floats, rows: Indices, columns: Indices) -> list[Floats]:
    """The mean of `values` (cells,) in each row and in each column, shrunk toward 0."""
    return [np.bincount(lines, values) / (np.bincount(lines) + 3) for lines in (rows, columns)]
