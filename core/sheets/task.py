"""A table as a job for the estimator."""

import hashlib
import json
from dataclasses import astuple, dataclass

import numpy as np

from ..estimate import VERSION, Problem, Settings
from .axis import Axis, Indices
from .table import Table


@dataclass(frozen=True, eq=False)
class Task:
    """Axes are sorted by label, so equal tables have equal keys whatever their order or their history."""

    key: str
    problem: Problem
    settings: Settings
    row_ids: Indices
    column_ids: Indices

    @classmethod
    def of(cls, table: Table) -> "Task":
        row_order, column_order = _by_label(table.rows), _by_label(table.columns)
        row_index, column_index = (
            np.argsort(row_order)[table.positions[0]],
            np.argsort(column_order)[table.positions[1]],
        )
        cell_order = np.argsort(row_index * len(table.columns) + column_index)
        problem = Problem(
            rows=tuple(table.rows.labels[i] for i in row_order),
            columns=tuple(table.columns.labels[j] for j in column_order),
            row_index=row_index[cell_order],
            column_index=column_index[cell_order],
            values=table.numbers["value"][cell_order],
            percent=tuple(table.styles[j].unit == "%" for j in column_order),
        )
        settings = table.settings.for_fit()
        words = json.dumps([VERSION, astuple(settings), problem.rows, problem.columns, problem.percent])
        digest = hashlib.sha256(words.encode())
        for array in (problem.row_index, problem.column_index, problem.values):
            digest.update(array.tobytes())
        row_ids, column_ids = np.array(table.rows.ids, np.int64), np.array(table.columns.ids, np.int64)
        return cls(digest.hexdigest()[:32], problem, settings, row_ids[row_order], column_ids[column_order])

    @property
    def cells(self) -> int:
        return len(self.row_ids) * len(self.column_ids)


def _by_label(axis: Axis) -> Indices:
    return np.array(sorted(range(len(axis)), key=axis.labels.__getitem__), np.int64)
