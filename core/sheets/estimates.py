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
    key: str
    model: Model
    row_ids: Indices
    column_ids: Indices

    @classmethod
    def of(cls, task: Task, model: Model) -> "Estimates":
        return cls(task.key, model, task.row_ids, task.column_ids)

    @property
    def cells(self) -> int:
        """Roughly how many numbers it holds."""
        return self.model.size

    @property
    def accuracy(self) -> Accuracy:
        return self.model.accuracy

    def at(self, rows: Sequence[int], columns: Sequence[int]) -> Prediction:
        """Arrays of (rows, columns), blank for a line that the fit has not seen."""
        i, j = locate(rows, self.row_ids), locate(columns, self.column_ids)
        seen = np.ix_(i >= 0, j >= 0)
        found = self.model.predict(*np.ix_(i[i >= 0], j[j >= 0]))
        values, low, high = np.full((3, len(i), len(j)), np.nan)
        reason = np.zeros((len(i), len(j)), np.uint8)
        values[seen], low[seen], high[seen], reason[seen] = found.values, found.low, found.high, found.reason
        return Prediction(values, low, high, reason)

    def column_misses(self, column: int) -> tuple[float, float]:
        """The typical miss in a column, and that of its average. NaN if unknown."""
        j = locate([column], self.column_ids)[0]
        return (np.nan, np.nan) if j < 0 else (self.accuracy.column_miss[j], self.accuracy.column_average_miss[j])

    def totals(self, side: Side) -> list[int]:
        ids = self.row_ids[self.model.total_rows] if side == "rows" else self.column_ids[self.model.total_columns]
        return [int(line) for line in ids]

    def suspects(self) -> dict[Key, float]:
        """Entered cells that look wrong, confirmed or not, with what the rest of the table implies there."""
        pairs = zip(self.model.suspects, self.model.expected.tolist(), strict=True)
        return {(int(self.row_ids[i]), int(self.column_ids[j])): expected for (i, j), expected in pairs}

    def doubts(self, table: Table) -> dict[Key, float]:
        """The suspects that nobody has confirmed."""
        return {key: expected for key, expected in self.suspects().items() if key not in table.confirmed}

    def to_bytes(self) -> bytes:
        file, model = io.BytesIO(), np.frombuffer(self.model.to_bytes(), np.uint8)
        np.savez(file, key=self.key, model=model, row_ids=self.row_ids, column_ids=self.column_ids)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Estimates":
        with np.load(io.BytesIO(data), allow_pickle=False) as file:
            return cls(str(file["key"]), Model.from_bytes(file["model"].tobytes()), file["row_ids"], file["column_ids"])
