"""The gaps whose true values would remove the most error from a table."""

import numpy as np

from ..arrays import Flags, Floats, Indices, Tick
from ..model import Model, Prediction
from ..problem import Problem
from ..support import Reason
from .known import Known
from .order import on_one_scale
from .spillover import Spillover, share_of_level

CANDIDATES = 1_000  # The widest gaps. Only these are weighed; the others follow by their width.
CAREFUL_PICKS = 200
WIDE = 100  # Columns. A table with more, and with fewer rows, is turned.


def collect_next(problem: Problem, model: Model, n: int, among: Flags | None, tick: Tick) -> list[tuple[int, int]]:
    """Up to `n` gaps, best first. `among` (rows, columns) marks those that may be picked."""
    known = Known.of(problem, model, with_suspects=True)
    found = model.predict(*np.ogrid[: known.shape[0], : known.shape[1]])
    widths = _widths(known, model, found)
    wanted = np.flatnonzero((widths > 0) & (True if among is None else among))
    if not len(wanted):
        return []
    rows, columns = np.unravel_index(wanted[np.argsort(-widths.flat[wanted], kind="stable")], known.shape)
    z = on_one_scale(np.where(model.total_rows[:, None] | model.total_columns, np.nan, found.values))
    i, j, entered = rows[:CANDIDATES], columns[:CANDIDATES], ~np.isnan(known.dense())
    if known.shape[1] > max(known.shape[0], WIDE):
        i, j, widths, z, entered = j, i, widths.T, z.T, entered.T
    picks = _greedily(widths, Spillover(z), entered, i, j, min(n, len(i), CAREFUL_PICKS), tick)
    order = np.concatenate([picks, np.delete(np.arange(len(rows)), picks)])[:n]
    return list(zip(rows[order].tolist(), columns[order].tolist(), strict=True))


def _greedily(
    widths: Floats, spillover: Spillover, entered: Flags, i: Indices, j: Indices, n: int, tick: Tick
) -> Indices:
    """Places in (i, j), by gain = own width + the shares that it takes from the other widths of its row and column.

    A gap's range stands for its error. After each pick those other gaps shrink, so the picks spread over the table.
    """
    shares, picks = np.empty((len(i), widths.shape[1])), np.empty(n, np.intp)
    for row in np.unique(i):
        shares[i == row] = spillover.shares(entered[row], j[i == row])
    for done in range(n):
        tick(done / n)
        own, down = widths[i, j], share_of_level(entered.sum(0))
        gains = (shares * widths[i]).sum(1) + down[j] * (widths.sum(0)[j] - own)
        picks[done] = best = np.where(own > 0, gains, -1).argmax()
        row, column = i[best], j[best]
        widths[row] *= 1 - shares[best]
        widths[:, column] *= 1 - down[column]
        entered[row, column] = True
        shares[i == row] = spillover.shares(entered[row], j[i == row])
    return picks


def _widths(known: Known, model: Model, found: Prediction) -> Floats:
    """(rows, columns), 0 where there is nothing to collect. A gap with no range may be as far off as values differ."""
    widths, spread = found.high - found.low, float(known.values.std()) if len(known.values) else 0
    if model.accuracy.mixed_units:
        widths, spread = widths / known.column_scales()[1], 1
    widths = np.maximum(np.where(np.isnan(widths), 3 * (spread or 1), widths), 1e-12 * (spread or 1))
    unrelated = (known.sums("rows") == 0)[:, None] & (known.sums("columns") == 0)
    widths[unrelated | model.total_rows[:, None] | model.total_columns | (found.reason == Reason.ABSENT)] = 0
    widths[known.rows, known.columns] = 0
    return widths
