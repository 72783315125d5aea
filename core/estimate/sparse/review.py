"""What a sparse fit says about its table: each line's level, suspect values, and blocks that nothing links."""

import numpy as np

from .. import notes
from ..arrays import Flags, Floats, Indices
from ..grid import Grid, Guess
from ..problem import Problem
from ..suspects import MOST, suspects
from .cells import Cells
from .estimator import Estimator
from .support import Support

CELLS_AT_ONCE = 250_000
FAR = 4  # In median misses. A nearer value cannot be a suspect.


def levels(estimator: Estimator) -> tuple[float, Floats, Floats]:
    """The estimate for an average row in an average column, and how far each row and each column moves it."""
    down, across, support = estimator.surface.rows, estimator.surface.columns, estimator.support
    rows, columns = ~support.rows.blank, ~support.columns.blank
    if not rows.any():
        return np.nan, np.full(len(rows), np.nan), np.full(len(columns), np.nan)
    of_row = down.effect + down.vectors @ across.vectors[columns].mean(0) + across.effect[columns].mean()
    of_column = across.effect + across.vectors @ down.vectors[rows].mean(0) + down.effect[rows].mean()
    by_column = np.where(columns, estimator.values(of_column, np.arange(len(columns))), np.nan)
    middle = np.argsort(by_column, kind="stable")[columns.sum() // 2]  # Mixed units: rows are told in this one's.
    by_row = np.where(rows, estimator.values(of_row, np.asarray(middle)), np.nan)
    level = float(np.nanmean(by_column))
    return level, by_row - np.nanmean(by_row), by_column - level


def doubtful(cells: Cells, estimator: Estimator) -> tuple[Indices, Floats]:
    """(n, 2) suspects, and their estimates. Heavy-tailed noise keeps such a value from pulling its own estimate."""
    scale, batches = estimator.scale, np.array_split(np.arange(len(cells)), len(cells) // CELLS_AT_ONCE + 1)
    far = cells.only(np.concatenate([some[_are_far(cells.only(some), estimator)] for some in batches]))
    estimates, misses = estimator.misses(far.rows.index, far.columns.index)
    if scale.floor > -np.inf:  # Among counts, being one off is never a surprise.
        misses = misses + cells.values[cells.values > 0].min()
    if scale.confined:
        worst = np.argsort(-np.abs(far.values - estimates), kind="stable")[:MOST]
    else:
        unit = np.abs(cells.values).max() or 1.0
        values, guessed, missed = (array[None] / unit for array in (far.values, estimates, misses))
        worst = suspects(Grid(values, (), (), None, None, False), Guess(guessed, guessed, guessed, missed))[:, 1]
    return np.column_stack([far.rows.index[worst], far.columns.index[worst]]), estimates[worst]


def _are_far(cells: Cells, estimator: Estimator) -> Flags:
    scale = estimator.scale
    z = scale.forward(cells.values, cells.columns.index)
    if scale.confined:  # Any value on the scale is a fair opinion, and any well off it is a slip.
        return np.isin(z, scale.reach)
    mean, spread = estimator.opinion(cells.rows.index, cells.columns.index)
    return np.abs(scale.missed(z, mean)) > FAR * estimator.reach[2] * spread


def about_blocks(support: Support, problem: Problem) -> list[str]:
    """The link that it suggests is from the fullest row to the fullest column outside that row's block."""
    rows, columns = support.rows, support.columns
    if rows.block.max() < 1:
        return []
    row = rows.count.argmax()
    column = (columns.count * (columns.block != rows.block[row])).argmax()
    return [notes.blocks_sentence(int(rows.block.max()) + 1, f"{problem.rows[row]} / {problem.columns[column]}")]
