"""A sheet's table as work for the estimator."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from ...caching import cached_per_object
from ...estimate import MAX_CELLS, VERSION, Dimension, Observations, Settings, fingerprint
from ...estimate.numerics.arrays import Flags, Floats
from ...formats import ABSENT, UNITS, Layer, Mark, Text, limit_of, reread
from ..axis import Indices, Side, locate
from ..table import Table

_LINES_AS_A_CELL = 4  # Lines are combined before they are fitted.

_COMBINED: dict[str, Callable[[Floats, int], Floats]] = {"mean": np.mean, "median": np.median, "sum": np.sum}


@dataclass(frozen=True, eq=False)
class Task:
    """All that a fit depends on. What is left out of the fit is not among the observations at all."""

    key: str  # Equal tables with equal settings have equal keys, whatever their order or their history.
    content_key: str  # The same without the settings.
    observations: Observations
    settings: Settings
    row_ids: Indices  # The id of the line behind each of the observations' codes.
    column_ids: Indices
    line_ids: Indices | None = None  # Of each of the observations' records, in their order.

    @staticmethod
    def of(table: Table) -> "Task":
        """The same for every view of a table."""
        return _task_of(table.whole)

    def viewed(self, table: Table) -> "Task":
        """For the tabs' analyses: with the observations of the one layer that `table` shows."""
        if not table.view.layer:
            return self
        choice = layer_codes(self.layers, table) or ()
        return replace(self, content_key=f"{self.content_key} {choice}", observations=self.observations.layer(choice))

    @property
    def layers(self) -> tuple[Layer, ...]:
        """With their labels in the order of the observations' codes."""
        records = self.observations.records
        return () if records is None else tuple(Layer(layer.name, layer.labels) for layer in records.layers)

    @property
    def cells(self) -> int:
        """Roughly how many numbers the fit holds."""
        cells = len(self.row_ids) * len(self.column_ids)
        records = self.observations.records
        if records is not None and not records.is_plain:
            return max(len(records) // _LINES_AS_A_CELL, len(self.observations))
        return cells if cells <= MAX_CELLS else max(len(self.observations), MAX_CELLS // 10)

    def ids(self, side: Side) -> Indices:
        """`row_ids` or `column_ids`."""
        return self.row_ids if side == "rows" else self.column_ids


def layer_codes(layers: Sequence[Layer], table: Table) -> tuple[int | None, ...] | None:
    """The codes, among a fit's `layers`, of the labels that `table` shows. None if the fit lacks one."""
    chosen = table.view.labels(table.layers)
    known = dict(layers)
    if any(label not in known.get(name, ()) for name, label in chosen.items()):
        return None
    return tuple(labels.index(chosen[name]) if name in chosen else None for name, labels in layers)


@cached_per_object
def _task_of(table: Table) -> Task:
    """Worked out once for a table, by the first of all the pages that show it."""
    row_ids, rows = _fitted_lines(table, "rows")
    column_ids, columns = _fitted_lines(table, "columns")
    lines = table.records.lines if table.records else table.numbers
    positions = table.line_positions if table.records else table.positions
    is_fitted = table.are_fitted(lines) & ~np.isnan(lines["value"])
    text_cells, texts = _texts(table, row_ids, column_ids)
    observations = Observations.build(
        rows,
        columns,
        row_index=locate(table.rows.ids, row_ids)[positions[0][is_fitted]],
        column_index=locate(table.columns.ids, column_ids)[positions[1][is_fitted]],
        values=lines["value"][is_fitted],
        confirmed=lines["mark"][is_fitted] == Mark.CONFIRMED,
        unit_codes=lines["unit"][is_fitted],
        units=UNITS,
        absent=text_cells[[text == ABSENT for text in texts]],
        limits=np.vstack([_own_limits(table, text_cells, texts), _limits_of_gaps(table, row_ids, column_ids)]),
        **_of_records(table, is_fitted, row_ids, column_ids),
    )
    settings = table.settings.for_fit()
    content_key = fingerprint(observations)
    key = hashlib.sha256(json.dumps([VERSION, astuple(settings), content_key]).encode()).hexdigest()[:32]
    line_ids = lines["id"][is_fitted][observations.records.given] if table.records and observations.records else None
    return Task(key, content_key, observations, settings, row_ids[rows.given], column_ids[columns.given], line_ids)


def _fitted_lines(table: Table, side: Side) -> tuple[Indices, Dimension]:
    """The lines that are not left out: their ids in the sheet's order, and their dimension."""
    axis = table.axis(side)
    ids = np.array(axis.ids, np.int64)
    kept = ~np.isin(ids, table.settings.left_out)
    ordinary = np.flatnonzero(np.isin(ids[kept], table.settings.ordinary))
    facts = {
        fact.name: [fact.values.get(line, "") for line in compress(axis.ids, kept)]
        for fact in table.facts
        if fact.side == side
    }
    return ids[kept], Dimension.of(list(compress(axis.labels, kept)), ordinary, facts=facts)


def _of_records(table: Table, is_fitted: Flags, row_ids: Indices, column_ids: Indices) -> dict[str, Any]:
    """The arguments of `Observations.build` that only records have."""
    records = table.records
    if records is None:
        return {}
    listed = _cells(table, ~is_fitted, row_ids, column_ids)
    return {
        "layers": [Dimension.of(layer.labels, name=layer.name) for layer in records.layers],
        "layer_index": records.codes[is_fitted, : len(records.layers)],
        "counts": records.lines["count"][is_fitted],
        "errors": records.lines["error"][is_fitted],
        "statistic": table.settings.statistic,
        "listed": None if table.settings.absent == "gaps" else listed[(listed >= 0).all(1)],
    }


def _cells(table: Table, chosen: Flags, row_ids: Indices, column_ids: Indices) -> Indices:
    """(chosen lines, dimensions): the position among these rows and columns, or -1, and the code in each layer."""
    records = table.as_records()
    lines = records.lines.compress(chosen)
    in_layers = records.codes[chosen, : len(records.layers)]
    return np.column_stack([locate(lines["row"], row_ids), locate(lines["column"], column_ids), in_layers])


def _texts(table: Table, row_ids: Indices, column_ids: Indices) -> tuple[Indices, list[Text]]:
    """The cells, as in `_cells`, of the texts in these rows and columns, and those texts."""
    records = table.records
    if records:
        has_text = np.isin(records.lines["id"], list(records.texts))
        cells = _cells(table, has_text, row_ids, column_ids)
        texts = [records.texts[line] for line in records.lines["id"][has_text].tolist()]
    else:
        ids = np.array(list(table.texts), np.int64).reshape(-1, 2)
        cells = np.column_stack([locate(ids[:, 0], row_ids), locate(ids[:, 1], column_ids)])
        texts = list(table.texts.values())
    is_fitted: Flags = np.all(cells >= 0, axis=1)
    return cells[is_fitted], list(compress(texts, is_fitted))


def _own_limits(table: Table, cells: Indices, texts: Sequence[Text]) -> Floats:
    """(limits, dimensions + 2): each cell that holds limits, and the two ends. Those of several answers combine."""
    limits = {text: limit_of(reread(text, table.settings.decimal)) for text in set(texts)}
    ends = np.array([limit.ends for text in texts if (limit := limits[text])]).reshape(-1, 2)
    cells = cells[[limits[text] is not None for text in texts]]
    distinct, cell, counts = np.unique(cells, axis=0, return_inverse=True, return_counts=True)
    if len(distinct) == len(cells):
        return np.column_stack([cells, ends])
    groups = np.split(ends[np.argsort(cell.ravel(), kind="stable")], np.cumsum(counts)[:-1])
    return np.column_stack([distinct, [_COMBINED[table.settings.statistic](group, 0) for group in groups]])


def _limits_of_gaps(table: Table, row_ids: Indices, column_ids: Indices) -> Floats:
    """The same for the limit of all gaps. It holds neither in a cell with anything in it, nor in an unused line."""
    if not table.withheld:
        return np.empty((0, len(table.layers) + 4))
    records = table.as_records()
    is_held = ~np.isnan(records.lines["value"]) | np.isin(records.lines["id"], list(records.texts))
    held, listed = (_cells(table, chosen, row_ids, column_ids) for chosen in (is_held, ~is_held))
    shape = len(row_ids), len(column_ids), *(len(layer.labels) for layer in table.layers)
    is_gap = np.full(shape, table.settings.absent == "gaps")
    is_gap[tuple(listed[(listed >= 0).all(1)].T)] = True
    is_gap[tuple(held[(held >= 0).all(1)].T)] = False
    is_gap[np.isin(row_ids, table.spare("rows"))] = False
    is_gap[:, np.isin(column_ids, table.spare("columns"))] = False
    gaps = np.argwhere(is_gap)
    return np.column_stack([gaps, np.tile(table.withheld.ends, (len(gaps), 1))])
