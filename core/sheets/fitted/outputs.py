"""A sheet's table, ready for the writers."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...estimate import MAX_CELLS, WEAKNESSES
from ...estimate.insights import top
from ...formats import MAX_LISTED_CELLS, Filled, Measures, Picks, Source, limit_of, write_cells, write_entered_long
from ..axis import SIDES, Axis, locate
from ..table import Table
from .block import Block, why_unused
from .estimates import Estimates
from .listing import list_cells, needs_listing, standard_errors
from .report import report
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
    view = table.view
    table = table.whole
    for side in SIDES:
        axis = table.axis(side)
        spare = list(takewhile(set(table.spare(side)).__contains__, reversed(axis.ids)))
        if 0 < len(spare) < len(axis):
            table = table.with_axis(side, Axis.of(axis.lines()[: -len(spare)]))
    return table.viewed(view)


def filled(table: Table, estimates: Estimates, more_notes: Sequence[str] = ()) -> Filled:
    """The whole table, with its estimates, their reasons and the report."""
    check_dense(table)
    block = Block.whole(table, estimates)
    measured = replace(table.to_source(), records=None)
    numbers = measured.numbers
    entered = replace(measured, numbers=numbers.compress(~np.isnan(block.entered[numbers["row"], numbers["column"]])))
    found = block.estimated
    reasons: NDArray[np.object_] = WEAKNESSES[found.reason]
    reasons[entered.numbers["row"], entered.numbers["column"]] = None
    limits: dict[tuple[int, int], str] = {}
    if table.withheld:
        rows, columns = np.nonzero(~np.isnan(found.values) & np.isnan(block.measured))
        limits = dict.fromkeys(zip(rows.tolist(), columns.tolist(), strict=True), table.settings.withheld)
    for place, text in entered.texts.items():
        if limit_of(text):
            limits[place] = text.text
        else:
            reasons[place] = why_unused(text)
    notes = [*report(table, estimates).sentences, *more_notes]
    return Filled(
        entered,
        np.array([found.values, found.low, found.high]),
        reasons,
        notes,
        limits,
        layers=table.layers,
        layer=table.view.labels(table.layers),
        measures=_measures(block, measured) if table.has_counts or table.view.is_best else None,
        list_cells=partial(list_cells, table, estimates) if needs_listing(table) else None,
    )


def _measures(block: Block, measured: Source) -> Measures:
    counts = np.where(np.isnan(block.measured), 0, block.counts if block.table.has_counts else 1)
    best = np.array([block.best.values, block.best.low, block.best.high])
    return Measures(measured, counts, cell_errors(block.table), best)


def cell_errors(table: Table) -> NDArray[np.float64] | None:
    """The standard errors (rows, columns) of the cells in view, if any line has one."""
    records = table.records
    if records is None or np.isnan(records.lines["error"]).all():
        return None
    shown = records.in_layer(table.view.layer)
    cell_of = np.ravel_multi_index(table.line_positions, table.shape)[shown]
    errors = standard_errors(records.lines[shown], cell_of, math.prod(table.shape), table.settings.statistic)
    return errors.reshape(table.shape)


def long_csv(table: Table, estimates: Estimates | None) -> bytes:
    """Of a table too large to fill: no gaps but those that it lists, and without `estimates` only what was entered."""
    if needs_listing(table):
        return write_cells(list_cells(table, estimates, MAX_LISTED_CELLS))
    return write_entered_long(table.to_source())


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
