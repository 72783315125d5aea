"""A fitted model, read by the ids of a sheet's lines, so that old estimates still line up after an insert."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...caching import SharedLRU
from ...estimate import Accuracy, Model, Prediction, RecordsModel
from ...estimate.insights import Insights
from ...estimate.insights.answers import wild_lines
from ...estimate.numerics.arrays import Flags
from ...formats import Layer, Line
from ..axis import Indices, Side, locate
from ..table import Key, Table
from .task import Task, layer_codes

_VIEWED_CELLS = 10_000_000
_layer_models: SharedLRU[tuple[str, tuple[int | None, ...]], Model] = SharedLRU(_VIEWED_CELLS, lambda model: model.size)


@dataclass(frozen=True, eq=False)
class Estimates:
    """The model of the task with this `key`. It may be of an earlier state of the sheet, and holds no entered value."""

    key: str
    model: Model
    row_ids: Indices  # The id of the line behind each of the model's codes.
    column_ids: Indices
    layers: tuple[Layer, ...] = ()  # With their labels in the order of its codes.

    @classmethod
    def of(cls, task: Task, model: Model) -> "Estimates":
        """Pair a task with the model that was fitted for it."""
        return cls(task.key, model, task.row_ids, task.column_ids, task.layers)

    @classmethod
    def shown_in(cls, table: Table, model: Model) -> "Estimates":
        """From the model that was fitted for this very table, in the layer that it shows."""
        estimates = cls.of(Task.of(table), model)
        return estimates.viewed(table) or estimates

    def viewed(self, table: Table) -> "Estimates | None":
        """Those of the layer that `table` shows. None only if they are of an earlier state, which lacked that layer."""
        if not table.view.layer:
            return self
        if (choice := layer_codes(self.layers, table)) is None:
            return None
        if (model := _layer_models.get((self.key, choice))) is None:
            model = _layer_models[self.key, choice] = self.model.layer(choice)
        return replace(self, model=model)

    @property
    def cells(self) -> int:
        """Roughly how many numbers it holds."""
        return self.model.size

    @property
    def accuracy(self) -> Accuracy:
        """How far off the estimates typically are."""
        return self.model.accuracy

    def at(self, rows: Sequence[int], columns: Sequence[int], is_best: bool = False) -> Prediction:
        """Arrays of (rows, columns). NaN in a line that the fit has not seen, and in a cell that then had a value."""
        row_codes = locate(rows, self.row_ids)
        column_codes = locate(columns, self.column_ids)
        read = self.model.best if is_best else self.model.predict
        found = read(*np.ix_(row_codes[row_codes >= 0], column_codes[column_codes >= 0]))
        seen = np.ix_(row_codes >= 0, column_codes >= 0)
        values, low, high = np.full((3, len(rows), len(columns)), np.nan)
        reason = np.zeros(values.shape, np.uint8)
        values[seen] = found.values
        low[seen] = found.low
        high[seen] = found.high
        reason[seen] = found.reason
        return Prediction(values, low, high, reason)

    def are_provisional(self, rows: Sequence[int], columns: Sequence[int]) -> Flags:
        """(rows, columns): none is, of a fit's own estimates."""
        return np.zeros((len(rows), len(columns)), bool)

    def are_of_samples(self, table: Table) -> bool:
        """Whether the model takes the table's figures for samples, which more answers would improve. Sums are not."""
        return isinstance(self.model, RecordsModel) and table.has_counts and table.settings.statistic != "sum"

    def insights(self, table: Table, task: Task) -> Insights:
        """Those of the layer that `table` shows, which `task` must be viewed in too."""
        shows_best = table.view.is_best and isinstance(self.model, RecordsModel)
        return Insights(task.observations, self.model, by_best=shows_best or self.are_of_samples(table))

    def ids(self, side: Side) -> Indices:
        """`row_ids` or `column_ids`."""
        return self.row_ids if side == "rows" else self.column_ids

    def column_errors(self, column: int) -> tuple[float, float]:
        """The median error to expect in a column, and that of its average. NaN if unknown."""
        code = locate([column], self.column_ids)[0]
        if code < 0:
            return np.nan, np.nan
        return self.accuracy.column_miss[code], self.accuracy.column_average_miss[code]

    def totals(self, side: Side) -> list[int]:
        """The ids of the lines that were read as totals."""
        ids = self.row_ids[self.model.total_rows] if side == "rows" else self.column_ids[self.model.total_columns]
        return [int(line) for line in ids]

    def suspects(self) -> dict[Key, float]:
        """Entered cells that the fit left out as likely typos, with what the rest of the table implies there."""
        pairs = zip(self.model.suspects, self.model.implied.tolist(), strict=True)
        return {(int(self.row_ids[i]), int(self.column_ids[j])): implied for (i, j), implied in pairs}

    def doubted_lines(self, table: Table) -> dict[int, tuple[Line, float]]:
        """By id, the lines in the table's view that look wrong, the most doubtful first, with what the rest implies.

        There are none for a plain table, or if the estimates are of an earlier state.
        """
        if not table.records:
            return {}
        task = Task.of(table)
        if task.line_ids is None or task.key != self.key:
            return {}
        places, figures = wild_lines(task.observations, self.model)
        implied = dict(zip(task.line_ids[places].tolist(), figures.tolist(), strict=True))
        lines = table.lines_by_id(implied)
        return {key: (lines[key], value) for key, value in implied.items() if table.view.shows(lines[key])}

    def to_bytes(self) -> bytes:
        """The estimates as an npz file."""
        file = io.BytesIO()
        model = np.frombuffer(self.model.to_bytes(), np.uint8)
        layers = json.dumps(self.layers)
        np.savez(file, key=self.key, model=model, row_ids=self.row_ids, column_ids=self.column_ids, layers=layers)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Estimates":
        """Read what `to_bytes` wrote."""
        with np.load(io.BytesIO(data), allow_pickle=False) as file:
            model = Model.from_bytes(file["model"].tobytes())
            layers = tuple(Layer(name, tuple(labels)) for name, labels in json.loads(str(file["layers"])))
            return cls(str(file["key"]), model, file["row_ids"], file["column_ids"], layers)
