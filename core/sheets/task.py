"""A sheet's table as work for the estimator."""

import hashlib
import json
from dataclasses import astuple, dataclass
from itertools import compress

import numpy as np

from ..caching import cached_per_object
from ..estimate import MAX_CELLS, VERSION, Dimension, Observations, Settings
from ..estimate.numerics.arrays import Floats
from ..formats import ABSENT, UNITS, Mark, limit_of
from .axis import Indices, Side, locate
from .table import Table


@dataclass(frozen=True, eq=False)
class Task:
    """All that a fit depends on. What is left out of the fit is not among the observations at all."""

    key: str  # Equal tables with equal settings have equal keys, whatever their order or their history.
    content_key: str  # The same without the settings.
    observations: Observations
    settings: Settings
    row_ids: Indices  # The id of the line behind each of the observations' codes.
    column_ids: Indices

    @staticmethod
    @cached_per_object
    def of(table: Table) -> "Task":
        """Worked out once for a table, by the first of all the pages that show it."""
        row_ids, rows = _fitted_lines(table, "rows")
        column_ids, columns = _fitted_lines(table, "columns")
        absent_ids = np.array([key for key, text in table.texts.items() if text == ABSENT], np.int64).reshape(-1, 2)
        absent = np.column_stack([locate(absent_ids[:, 0], row_ids), locate(absent_ids[:, 1], column_ids)])
        observations = Observations.build(
            rows,
            columns,
            row_index=locate(table.rows.ids, row_ids)[table.positions[0][table.fitted]],
            column_index=locate(table.columns.ids, column_ids)[table.positions[1][table.fitted]],
            values=table.numbers["value"][table.fitted],
            confirmed=table.numbers["mark"][table.fitted] == Mark.CONFIRMED,
            unit_codes=table.numbers["unit"][table.fitted],
            units=UNITS,
            absent=absent[(absent >= 0).all(1)],
            limits=_limits(table, row_ids, column_ids),
        )
        settings = table.settings.for_fit()
        content_key = observations.digest()
        key = hashlib.sha256(json.dumps([VERSION, astuple(settings), content_key]).encode()).hexdigest()[:32]
        return Task(key, content_key, observations, settings, row_ids[rows.given], column_ids[columns.given])

    @property
    def cells(self) -> int:
        """Roughly how many numbers the fit holds."""
        cells = len(self.row_ids) * len(self.column_ids)
        return cells if cells <= MAX_CELLS else max(len(self.observations), MAX_CELLS // 10)

    def ids(self, side: Side) -> Indices:
        """`row_ids` or `column_ids`."""
        return self.row_ids if side == "rows" else self.column_ids


def _fitted_lines(table: Table, side: Side) -> tuple[Indices, Dimension]:
    """The lines that are not left out: their ids in the sheet's order, and their dimension."""
    axis = table.axis(side)
    ids = np.array(axis.ids, np.int64)
    kept = ~np.isin(ids, table.settings.left_out)
    ordinary = np.flatnonzero(np.isin(ids[kept], table.settings.ordinary))
    return ids[kept], Dimension.of(list(compress(axis.labels, kept)), ordinary)


def _limits(table: Table, row_ids: Indices, column_ids: Indices) -> Floats:
    """(limits, 4): the position among these rows and columns, and the two ends. A cell's own limit replaces the one
    for all gaps, which holds neither for a cell with anything in it nor in a line that nobody has used."""
    ids = np.array(list(table.limits), np.int64).reshape(-1, 2)
    ends = np.array([limit[:2] for limit in map(limit_of, table.limits.values()) if limit]).reshape(-1, 2)
    limits = np.column_stack([locate(ids[:, 0], row_ids), locate(ids[:, 1], column_ids), ends])
    limits = limits[(limits[:, :2] >= 0).all(1)]
    if not table.withheld:
        return limits
    is_gap = ~np.isin(row_ids, table.spare("rows"))[:, None] & ~np.isin(column_ids, table.spare("columns"))
    texts = np.array(list(table.texts), np.int64).reshape(-1, 2)
    rows = locate(np.concatenate([table.numbers["row"], texts[:, 0]]), row_ids)
    columns = locate(np.concatenate([table.numbers["column"], texts[:, 1]]), column_ids)
    is_fitted = (rows >= 0) & (columns >= 0)
    is_gap[rows[is_fitted], columns[is_fitted]] = False
    gaps = np.argwhere(is_gap)
    return np.vstack([limits, np.column_stack([gaps, np.tile(table.withheld[:2], (len(gaps), 1))])])
