"""Estimates for the time between an edit and its fit: the last fit's, with the edited rows folded in."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...caching import SharedLRU
from ...estimate import Model, Prediction
from ...estimate.numerics.arrays import Flags, Floats
from ...formats import Line, limit_of
from ..axis import Indices, locate
from ..table import Key, Table
from ..view import View
from .estimates import Estimates

_MOST_ROWS = 100  # With more edited rows than this in one request, or more cells in them, none is folded in.
_MOST_CELLS = 500_000
_CACHED_CELLS = 1_000_000
_NO_LIMIT = -np.inf, np.inf
_folded_rows: SharedLRU[Hashable, Prediction] = SharedLRU(_CACHED_CELLS, lambda found: found.values.size)


@dataclass(frozen=True, eq=False, kw_only=True)
class ProvisionalEstimates(Estimates):
    """A row counts as edited if its values differ between the two tables, however that came about.

    They tell of an earlier state, and depend on a sheet's history. So they are for an editor's page alone.
    """

    fitted: Table  # The model's own table,
    table: Table  # and the present one. Both are in the model's layer.
    _edited: dict[tuple[int, ...], dict[int, Floats]] = field(default_factory=dict)

    @classmethod
    def between(cls, fitted: Table, model: Model, table: Table) -> "ProvisionalEstimates | None":
        """From an earlier table and its model. None if that lacked the layer that `table` shows."""
        earlier = Estimates.shown_in(fitted, model).viewed(table)
        if earlier is None:
            return None
        view = View.of(fitted.layers, table.view.labels(table.layers), table.view.is_best)
        return cls(**vars(earlier), fitted=fitted.viewed(view), table=table)

    def at(self, rows: Sequence[int], columns: Sequence[int], is_best: bool = False) -> Prediction:
        """The earlier fit's estimates, wherever there is no provisional one."""
        earlier = self._under_new_limits(super().at(rows, columns, is_best), rows, columns)
        folded = self._folded_in(rows, columns)
        is_new = ~np.isnan(folded.values)
        return Prediction(**{name: np.where(is_new, new, getattr(earlier, name)) for name, new in vars(folded).items()})

    def are_provisional(self, rows: Sequence[int], columns: Sequence[int]) -> Flags:
        """(rows, columns): which of the estimates were folded in."""
        return ~np.isnan(self._folded_in(rows, columns).values)

    def suspects(self) -> dict[Key, float]:
        """Those of the earlier fit that have been neither corrected nor confirmed since."""
        if not (doubted := super().suspects()):
            return {}
        old, new = (table.entries_at(doubted) for table in (self.fitted, self.table))
        return {key: implied for key, implied in doubted.items() if old[key] == new[key]}

    def doubted_lines(self, table: Table) -> dict[int, tuple[Line, float]]:
        """The same for single lines of the records."""
        doubted = super().doubted_lines(self.fitted)
        lines = table.lines_by_id(doubted)
        return {key: (line, implied) for key, (line, implied) in doubted.items() if lines.get(key) == line}

    def edited(self, rows: Sequence[int]) -> dict[int, Floats]:
        """By id, the values of those of the rows that were edited, in the model's columns, with NaN for gaps."""
        if (asked := tuple(rows)) not in self._edited:
            self._edited[asked] = self._find_edited(asked)
        return self._edited[asked]

    def _find_edited(self, rows: Sequence[int]) -> dict[int, Floats]:
        """A row that is now empty will get no estimates from the fit, and so gets none here."""
        old, new = (self._numbers(table, rows) for table in (self.fitted, self.table))
        ids = np.intersect1d(_differing_rows(old, new), new["row"])
        if self.table.records and self.table.settings.absent != "gaps":  # A new row's gaps may not exist.
            ids = np.intersect1d(ids, self.row_ids)
        if len(ids) > max(min(_MOST_ROWS, _MOST_CELLS // max(len(self.column_ids), 1)), 1):
            return {}
        new = new[np.isin(new["row"], ids)]
        values = np.full((len(ids), len(self.column_ids)), np.nan)
        values[locate(new["row"], ids), locate(new["column"], self.column_ids)] = new["value"]
        return dict(zip(ids.tolist(), values, strict=True))

    def _numbers(self, table: Table, rows: Sequence[int]) -> NDArray[Any]:
        """Those that a fit would use, in these rows and the model's columns."""
        numbers: NDArray[Any] = table.numbers[table.within(rows, self.column_ids)]
        return numbers.compress(table.are_fitted(numbers))

    def _folded_in(self, rows: Sequence[int], columns: Sequence[int]) -> Prediction:
        """Arrays of (rows, columns), which are NaN outside the edited rows."""
        numbers = np.full((3, len(rows), len(columns)), np.nan)
        reason = np.zeros(numbers.shape[1:], np.uint8)
        if edited := self.edited(rows):
            codes = locate(columns, self.column_ids)
            seen = codes >= 0
            for place, row in enumerate(rows):
                if row in edited:
                    found = self._fold_in(row, edited[row])
                    numbers[:, place, seen] = np.array([found.values, found.low, found.high])[:, 0, codes[seen]]
                    reason[place, seen] = found.reason[0, codes[seen]]
            _keep_within(numbers, _limit_ends(self.table, rows, columns))  # Folding in knows of no limits.
        return Prediction(numbers[0], numbers[1], numbers[2], reason)

    def _fold_in(self, row: int, values: Floats) -> Prediction:
        """It is cached, since a row is asked for again with every edit to another."""
        code = int(locate([row], self.row_ids)[0])
        key = self.key, self.fitted.view.layer, code, values.tobytes()
        if (found := _folded_rows.get(key)) is None:
            old = self._numbers(self.fitted, [row])
            before = np.full((1, len(values)), np.nan)
            before[0, locate(old["column"], self.column_ids)] = old["value"]
            found = _folded_rows[key] = self.model.fold_in(values[None], [code], before)
        return found

    def _under_new_limits(self, earlier: Prediction, rows: Sequence[int], columns: Sequence[int]) -> Prediction:
        """The earlier estimates, kept to the limits that were set after their fit."""
        if (self.table.limits, self.table.withheld) == (self.fitted.limits, self.fitted.withheld):
            return earlier
        old, new = (_limit_ends(table, rows, columns) for table in (self.fitted, self.table))
        numbers = np.array([earlier.values, earlier.low, earlier.high])
        _keep_within(numbers, np.where(old == new, _NO_LIMIT, new))
        return Prediction(numbers[0], numbers[1], numbers[2], earlier.reason)


def _limit_ends(table: Table, rows: Sequence[int], columns: Sequence[int]) -> Floats:
    """(rows, columns, 2): the least and the most that each gap may be."""
    ends = np.tile(table.withheld.ends if table.withheld else _NO_LIMIT, (len(rows), len(columns), 1))
    i = locate([row for row, _ in table.limits], rows)
    j = locate([column for _, column in table.limits], columns)
    limits = list(table.limits.values())
    for place in np.flatnonzero((i >= 0) & (j >= 0)):
        if limit := limit_of(limits[place]):
            ends[i[place], j[place]] = limit.ends
    return ends


def _keep_within(numbers: Floats, ends: Floats) -> None:
    """`numbers` are estimates, lows and highs. An estimate past an end is dropped, and a range is cut there."""
    numbers[:, (numbers[0] <= ends[..., 0]) | (numbers[0] >= ends[..., 1])] = np.nan
    np.clip(numbers, ends[..., 0], ends[..., 1], out=numbers)


def _differing_rows(old: NDArray[Any], new: NDArray[Any]) -> Indices:
    """The row of each number that only one of the two arrays holds."""
    fields = [np.concatenate([old[name], new[name]]) for name in ("value", "column", "row")]
    order = np.lexsort(fields)
    repeats = np.all([each[order[1:]] == each[order[:-1]] for each in fields], axis=0)
    is_paired = np.zeros(len(order), bool)
    is_paired[1:] |= repeats
    is_paired[:-1] |= repeats
    return np.asarray(fields[-1][order[~is_paired]])
