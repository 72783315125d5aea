"""A fitted model, read by the ids of a sheet's lines, so that old estimates still line up after an insert."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..estimate import Accuracy, Model, Prediction
from .axis import Indices, Side, locate
from .table import Key, Table
from .task import Task


@dataclass(frozen=True, eq=False)
class Estimates:
    """The model of the task with this `key`. It may be of an earlier state of the sheet, and holds no entered value."""

    key: str
    model: Model
    row_ids: Indices  # The id of the line behind each of the model's codes.
    column_ids: Indices

    @classmethod
    def of(cls, task: Task, model: Model) -> "Estimates":
        """Pair a task with the model that was fitted for it."""
        return cls(task.key, model, task.row_ids, task.column_ids)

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
        found = self.model.predict(*np.ix_(row_codes[row_codes >= 0], column_codes[column_codes >= 0]))
        seen = np.ix_(row_codes >= 0, column_codes >= 0)
        values, low, high = np.full((3, len(rows), len(columns)), np.nan)
        reason = np.zeros(values.shape, np.uint8)
        values[seen] = found.values
        low[seen] = found.low
        high[seen] = found.high
        reason[seen] = found.reason
        return Prediction(values, low, high, reason)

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
        """Entered cells that look wrong, confirmed or not, with what the rest of the table implies there."""
        pairs = zip(self.model.suspects, self.model.implied.tolist(), strict=True)
        return {(int(self.row_ids[i]), int(self.column_ids[j])): implied for (i, j), implied in pairs}

    def unconfirmed_suspects(self, table: Table) -> dict[Key, float]:
        """The suspects of which nobody has said that they are right."""
        return {key: implied for key, implied in self.suspects().items() if key not in table.confirmed}

    def doubted_lines(self, table: Table) -> dict[int, float]:
        """The ids of the table's lines that look wrong, with what the rest implies for each."""
        suspects = self.unconfirmed_suspects(table)
        return {
            line: suspects[key] for key, lines in table.lines_at(suspects).items() if len(lines) == 1 for line in lines
        }

    def to_bytes(self) -> bytes:
        """The estimates as an npz file."""
        file = io.BytesIO()
        model = np.frombuffer(self.model.to_bytes(), np.uint8)
        np.savez(file, key=self.key, model=model, row_ids=self.row_ids, column_ids=self.column_ids)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Estimates":
        """Read what `to_bytes` wrote."""
        with np.load(io.BytesIO(data), allow_pickle=False) as file:
            return cls(str(file["key"]), Model.from_bytes(file["model"].tobytes()), file["row_ids"], file["column_ids"])
