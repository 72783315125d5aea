"""A sheet's table, ready for the writers."""

from collections.abc import Sequence
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..estimate import MAX_CELLS, WEAKNESSES
from ..estimate.insights import top
from ..formats import Filled, Picks, limit_of
from .axis import SIDES, Axis, locate
from .block import Block, why_unused
from .estimates import Estimates
from .report import report
from .table import Table
from .task import Task

MAX_PICKS = 5_000_000


def check_dense(table: Table) -> None:
    """Raise InputError if the table is too large to be written filled."""
    if table.is_large:
        raise InputError(
            f"The table has {len(table.rows):,} × {len(table.columns):,} cells; "
            f"the limit for a filled one is {MAX_CELLS:,}. "
            "Export each row’s best estimates (top.csv, or the recommend command), or its entered values (long.csv)."
        )


def without_spare(table: Table) -> Table:
    """The table up to its last used row and column, if it has any. Unused lines before those keep cells in place."""
    for side in SIDES:
        axis = table.axis(side)
        spare = list(takewhile(set(table.spare(side)).__contains__, reversed(axis.ids)))
        if 0 < len(spare) < len(axis):
            table = table.with_axis(side, Axis.of(axis.lines()[: -len(spare)]))
    return table


def filled(table: Table, estimates: Estimates, more_notes: Sequence[str] = ()) -> Filled:
    """The whole table, with its estimates, their reasons and the report."""
    check_dense(table)
    entered = table.to_source()
    found = Block.whole(table, estimates).estimated
    reasons: NDArray[np.object_] = WEAKNESSES[found.reason]
    reasons[entered.numbers["row"], entered.numbers["column"]] = None
    limits: dict[tuple[int, int], str] = {}
    if table.withheld:
        rows, columns = np.nonzero(~np.isnan(found.values))
        limits = dict.fromkeys(zip(rows.tolist(), columns.tolist(), strict=True), table.settings.withheld)
    for place, text in entered.texts.items():
        if limit_of(text):
            limits[place] = text.text
        else:
            reasons[place] = why_unused(text)
    notes = [*report(table, estimates).sentences, *more_notes]
    return Filled(entered, np.array([found.values, found.low, found.high]), reasons, notes, limits)


def check_picks(table: Table, count: int) -> None:
    """Raise InputError unless `count` picks for each row can be written."""
    if count < 1:
        raise InputError("The number of picks for each row must be a whole number, at least 1.")
    if len(table.rows) * min(count, len(table.columns)) > MAX_PICKS:
        raise InputError(f"{count:,} picks for each of {len(table.rows):,} rows is past the limit of {MAX_PICKS:,}.")


def picks(table: Table, estimates: Estimates, count: int) -> Picks:
    """The `count` best gaps of every row. The estimates must be this very table's."""
    check_picks(table, count)
    observations = Task.of(table).observations
    rows = locate(table.rows.ids, estimates.row_ids)
    rows = rows[rows >= 0]
    best = top(estimates.model, rows, min(count, len(observations.columns)))
    line, rank = np.nonzero(best >= 0)
    row = rows[line]
    column = best[line, rank]
    found = estimates.model.predict(row, column)
    shown = ~found.is_weak if table.settings.blank_weak else slice(None)
    return Picks(
        list(observations.rows.labels),
        list(observations.columns.labels),
        row[shown],
        column[shown],
        rank[shown] + 1,
        np.array([found.values, found.low, found.high])[:, shown],
        WEAKNESSES[found.reason[shown]],
    )
