"""What a fit returns."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import storage
from .accuracy import Accuracy
from .arrays import Flags, Floats, Indices
from .problem import Problem


@dataclass(frozen=True, eq=False)
class Prediction:
    """Estimates with their 90% ranges. A known cell comes back unchanged, as all three numbers."""

    values: NDArray[np.float64]  # NaN where there is no estimate.
    low: NDArray[np.float64]  # NaN also where there are too few values to give a range.
    high: NDArray[np.float64]
    reason: NDArray[np.uint8]  # 0, or an index into REASONS: why the estimate is weak, or the cell blank.


@dataclass(frozen=True, eq=False)
class Model(ABC):
    """A fitted table. Read its cells through `predict`."""

    is_sparse: ClassVar[bool]

    accuracy: Accuracy
    notes: tuple[str, ...]
    bounds: tuple[float, float]  # Infinite where there is none, or where it varies by column.
    total_rows: Flags
    total_columns: Flags
    suspects: Indices  # (n, 2): row and column, the most doubtful first
    expected: Floats  # (n,): what the rest of the table implies at each suspect

    @abstractmethod
    def predict(self, row_index: ArrayLike, column_index: ArrayLike) -> Prediction:
        """The cells at two index arrays, which broadcast against each other."""

    @abstractmethod
    def merits(self, rows: Indices, problem: Problem) -> Floats:
        """(rows, columns): numbers that order each row's gaps as their estimates do; -inf at every other cell."""

    @abstractmethod
    def column_counts(self, problem: Problem) -> Indices:
        """How many values each column holds."""

    @property
    def size(self) -> int:
        """Roughly how many numbers it holds."""
        return storage.size(self)

    def to_bytes(self) -> bytes:
        return storage.to_bytes(self)

    @staticmethod
    def from_bytes(data: bytes) -> "Model":
        model: Model = storage.from_bytes(data, Model.__subclasses__())
        return model


@dataclass(frozen=True, eq=False)
class DenseModel(Model):
    """Holds every cell."""

    is_sparse = False

    _filled: Floats  # (3, rows, columns): estimate, low, high
    _reason: NDArray[np.uint8]

    def predict(self, row_index: ArrayLike, column_index: ArrayLike) -> Prediction:
        rows, columns = np.asarray(row_index, dtype=np.intp), np.asarray(column_index, dtype=np.intp)
        values, low, high = self._filled[:, rows, columns]
        return Prediction(values, low, high, self._reason[rows, columns])

    def merits(self, rows: Indices, problem: Problem) -> Floats:
        known = np.zeros(self._reason.shape, bool)
        known[problem.row_index, problem.column_index] = True
        values = self._filled[0, rows]
        return np.where(known[rows] | np.isnan(values), -np.inf, values)

    def column_counts(self, problem: Problem) -> Indices:
        return np.bincount(problem.column_index, minlength=len(problem.columns))
