"""The gaps whose true values would remove the most error from a table."""

import numpy as np

from ..arrays import Flags, Floats, Tick
from ..model import Model
from ..problem import Problem
from ..support import Reason
from .known import Known

WEIGHED = 20_000  # Candidates. The others follow in the order of their first gain.
CAREFUL_PICKS = 500


def collect_next(problem: Problem, model: Model, n: int, among: Flags | None, tick: Tick) -> list[tuple[int, int]]:
    """Greedily, by gain = w + s_row (sum of the row's other w) + s_column (sum of the column's other w).

    w is a gap's range, which stands for its error. s is the share of their error that one more value takes from the
    other gaps of its line. After each pick those gaps shrink, so the picks spread over the table.
    """
    known = Known.of(problem, model, with_suspects=True)
    in_row, in_column = known.sums("rows"), known.sums("columns")
    widths = _widths(known, model)
    gains = _gains(widths, widths.sum(1)[:, None], widths.sum(0), in_row[:, None], in_column)
    wanted = np.flatnonzero((widths > 0) & (True if among is None else among))
    rows, columns = np.unravel_index(wanted[np.argsort(-gains.flat[wanted], kind="stable")], known.shape)
    i, j, picks = rows[:WEIGHED], columns[:WEIGHED], []
    row_sums, column_sums = widths.sum(1), widths.sum(0)
    for done in range(min(n, len(i), CAREFUL_PICKS)):
        tick(done / n)
        gains = _gains(widths[i, j], row_sums[i], column_sums[j], in_row[i], in_column[j])
        picks.append(int(np.where(widths[i, j] > 0, gains, -1).argmax()))
        row, column = i[picks[-1]], j[picks[-1]]
        for table, line, other, count, sums, other_sums in (
            (widths, row, column, in_row, row_sums, column_sums),
            (widths.T, column, row, in_column, column_sums, row_sums),
        ):
            removed = table[line] * np.where(np.arange(table.shape[1]) == other, 1, _share(count[line]))
            table[line] -= removed
            other_sums -= removed
            sums[line] -= removed.sum()
            count[line] += 1
    order = np.concatenate([np.array(picks, np.intp), np.delete(np.arange(len(rows)), picks)])[:n]
    return list(zip(rows[order].tolist(), columns[order].tolist(), strict=True))


def _gains(widths: Floats, row_sums: Floats, column_sums: Floats, in_row: Floats, in_column: Floats) -> Floats:
    return widths + _share(in_row) * (row_sums - widths) + _share(in_column) * (column_sums - widths)


def _share(count: Floats) -> Floats:
    """Two gaps of a line with `count` values share the error of its level: they correlate by 1 / (count + 1)."""
    share: Floats = 1 - np.sqrt(1 - np.minimum(1 / (count + 1), 0.8) ** 2)
    return share


def _widths(known: Known, model: Model) -> Floats:
    """(rows, columns), 0 where there is nothing to collect. A gap with no range may be as far off as values differ."""
    found = model.predict(*np.ogrid[: known.shape[0], : known.shape[1]])
    widths, spread = found.high - found.low, float(known.values.std()) if len(known.values) else 0
    if model.accuracy.mixed_units:
        widths, spread = widths / known.column_scales()[1], 1
    widths = np.maximum(np.where(np.isnan(widths), 3 * (spread or 1), widths), 1e-12 * (spread or 1))
    unrelated = (known.sums("rows") == 0)[:, None] & (known.sums("columns") == 0)
    widths[unrelated | model.total_rows[:, None] | model.total_columns | (found.reason == Reason.ABSENT)] = 0
    widths[known.rows, known.columns] = 0
    return widths
