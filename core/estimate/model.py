"""What a fit returns, and its form on disk."""

import io
import json
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .accuracy import Accuracy
from .arrays import Flags, Floats, Indices


@dataclass(frozen=True, eq=False)
class Prediction:
    """Estimates with their 90% ranges. A known cell comes back unchanged, as all three numbers."""

    values: NDArray[np.float64]  # NaN where there is no estimate.
    low: NDArray[np.float64]  # NaN also where there are too few values to give a range.
    high: NDArray[np.float64]
    reason: NDArray[np.uint8]  # 0, or an index into REASONS: why the estimate is weak, or the cell blank.


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted table. Read its cells through `predict`."""

    _filled: Floats  # (3, rows, columns): estimate, low, high
    _reason: NDArray[np.uint8]
    accuracy: Accuracy
    notes: tuple[str, ...]
    bounds: tuple[float, float]  # Infinite where there is none, or where it varies by column.
    total_rows: Flags
    total_columns: Flags
    suspects: Indices  # (n, 2): row and column, the most doubtful first
    expected: Floats  # (n,): what the rest of the table implies at each suspect

    def predict(self, row_index: ArrayLike, column_index: ArrayLike) -> Prediction:
        """The cells at two index arrays, which broadcast against each other."""
        rows, columns = np.asarray(row_index, dtype=np.intp), np.asarray(column_index, dtype=np.intp)
        values, low, high = self._filled[:, rows, columns]
        return Prediction(values, low, high, self._reason[rows, columns])

    def to_bytes(self) -> bytes:
        """An npz file of the arrays, with everything else as JSON inside it."""
        fields = vars(self) | vars(self.accuracy)
        del fields["accuracy"]
        arrays: dict[str, Any] = {name: value for name, value in fields.items() if isinstance(value, np.ndarray)}
        rest = json.dumps({name: value for name, value in fields.items() if name not in arrays})
        file = io.BytesIO()
        np.savez(file, json=np.frombuffer(rest.encode(), np.uint8), **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data), allow_pickle=False) as file:
            fields = dict(file)
        rest = json.loads(fields.pop("json").tobytes())
        fields |= {name: tuple(value) if isinstance(value, list) else value for name, value in rest.items()}
        accuracy = Accuracy(**{name: fields.pop(name) for name in Accuracy.__dataclass_fields__})
        return cls(accuracy=accuracy, **fields)
