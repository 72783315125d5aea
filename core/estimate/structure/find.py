"""Run each detector on a table, in the order in which they depend on each other."""

from dataclasses import replace

import numpy as np

from ..numerics.arrays import Floats
from ..numerics.triplets import Triplets
from ..observations import Observations
from ..settings import Settings
from .blocks import connected_blocks
from .bounds import find_bounds
from .relations import Relations
from .sequences import find_sequence
from .support import LineStructure, Structure
from .totals import find_totals
from .units import magnitudes_differ


def find_structure(
    observations: Observations, settings: Settings, mixed_units: bool = False, relations: Relations | None = None
) -> tuple[Structure, Triplets]:
    """The table's structure, and the cells to fit: all but those in a total.

    `mixed_units` says that the columns are known to differ in unit. Without `relations`, the totals are found here.
    """
    cells = observations.triplets()
    relations = relations or Relations(find_totals(observations, settings.totals), [], None)
    total_rows = relations.total_lines(observations, "rows")
    total_columns = relations.total_lines(observations, "columns")
    if total_rows.any() or total_columns.any():
        cells = cells.take(~total_rows[cells.rows.index] & ~total_columns[cells.columns.index])

    row_steps = find_sequence(cells.transposed(), observations.rows.labels, total_rows)
    column_steps = find_sequence(cells, observations.columns.labels, total_columns)
    row_blocks, column_blocks = connected_blocks(cells)
    rows = LineStructure(cells.rows.count, total_rows, row_blocks, row_steps, _spans(cells, column_steps))
    columns = LineStructure(
        cells.columns.count, total_columns, column_blocks, column_steps, _spans(cells.transposed(), row_steps)
    )

    percent = observations.line_units("columns") == "%"
    partly_percent = percent[columns.fitted].any() and not percent[columns.fitted].all()
    mixed_units = mixed_units or bool(partly_percent) or (column_steps is None and magnitudes_differ(cells))
    steps = (row_steps if rows.is_sequence else None, column_steps if columns.is_sequence else None)
    if relations.pairing and relations.pairing.diagonal == 1 and np.abs(cells.values).max(initial=0) <= 1:
        settings = _for_correlations(settings)
    bounds = find_bounds(cells, percent, mixed_units, steps, settings)
    include_gaps = any(total.includes_gaps for total in relations.totals) if relations.totals else None
    return Structure(rows, columns, mixed_units, bounds, include_gaps), cells


def _for_correlations(settings: Settings) -> Settings:
    """With the bounds of a symmetric table that has 1 on its diagonal and nothing larger, unless any are set."""
    return replace(settings, lower=-1, upper=1) if settings.lower is None and settings.upper is None else settings


def _spans(cells: Triplets, column_steps: Floats | None) -> Floats | None:
    """(2, rows): each row's first and last known step."""
    if column_steps is None:
        return None
    steps = column_steps[cells.columns.index]
    spans = np.array([[np.inf], [-np.inf]]).repeat(cells.rows.length, 1)
    np.minimum.at(spans[0], cells.rows.index, steps)
    np.maximum.at(spans[1], cells.rows.index, steps)
    return spans
