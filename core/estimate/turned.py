"""The model of a table whose units run by row. The estimators know units by column only, so they get it on its side."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .model import Model
from .numerics.arrays import Floats, Indices
from .structure.support import TRANSPOSED_REASONS


@dataclass(frozen=True, eq=False)
class TurnedModel(Model):
    """Reads the model of the transposed table."""

    seen: Model

    @classmethod
    def of(cls, seen: Model) -> Self:
        """From the model of the table on its side. A column has no one unit to give its error in."""
        unknown = np.full(seen.structure.shape[0], np.nan)
        return cls(
            structure=seen.structure.transposed(),
            accuracy=replace(seen.accuracy, column_miss=unknown, column_average_miss=unknown),
            notes=seen.notes,
            suspects=seen.suspects[:, ::-1],
            implied=seen.implied,
            seen=seen,
        )

    @property
    def is_sparse(self) -> bool:
        """Whether the table on its side took the sparse path."""
        return self.seen.is_sparse

    def tied_count(self, row_index: ArrayLike, column_index: ArrayLike) -> int:
        """That of the table on its side."""
        return self.seen.tied_count(column_index, row_index)

    def quick(self, n: int, row_index: ArrayLike, column_index: ArrayLike) -> Model:
        """As the table on its side decides."""
        return replace(self, seen=self.seen.quick(n, column_index, row_index))

    def gap_limits(self, rows: Indices, columns: Indices) -> Floats:
        """Those of the table on its side."""
        return self.seen.gap_limits(columns, rows)

    def _predict(self, rows: Indices, columns: Indices) -> tuple[Floats, NDArray[np.uint8]]:
        found = self.seen.predict(columns, rows)
        return np.array([found.values, found.low, found.high]), TRANSPOSED_REASONS[found.reason]

    def _draws(self, n: int, rows: Indices, columns: Indices) -> Floats:
        return self.seen.draws(n, columns, rows)
