"""What `predict` returns: estimates that know which cells they are for."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from narwhals.dependencies import is_pandas_dataframe, is_pandas_series

from ...estimate import WEAKNESSES, Prediction
from ...estimate.numerics.arrays import Flags, Indices
from ...formats import counted
from ..reading.cells import as_array, label_text
from ..reading.layout import Key
from .frames import lines_frame
from .notebook import list_html


@dataclass(frozen=True, eq=False, repr=False)
class Predictions(Prediction):
    """Estimates (cells,) with their 90% ranges, in the order asked for."""

    _is_known: Flags  # Which cells were entered or measured
    _keys: tuple[Key, ...]  # The labels that were asked for. A key with one label goes with every cell.
    _backend: str | None
    _index: Any  # That of a pandas frame of cells

    @classmethod
    def of(cls, found: Prediction, is_known: Flags, keys: tuple[Key, ...], backend: str | None, *asked: Any) -> Self:
        """The estimator's answer. The first pandas frame or Series in `asked` that has every cell lends its index."""
        lenders = (each for each in asked if is_pandas_dataframe(each) or is_pandas_series(each))
        index = next((each.index for each in lenders if len(each) == len(is_known)), None)
        return cls(found.values, found.low, found.high, found.reason, is_known, keys, backend, index)

    def to_frame(self, *, backend: str | None = None) -> Any:
        """One line a cell: its labels, `value`, `low`, `high` and `weak`. The frame is of the kind that came in."""
        parts = {"values": self.values, "low": self.low, "high": self.high, "weak": WEAKNESSES[self.reason]}
        return lines_frame(self._keys_at(np.arange(len(self.values))), parts, backend or self._backend, self._index)

    def __repr__(self) -> str:
        shown = np.array2string(self.values, precision=4, threshold=6, separator=", ", max_line_width=200)
        return f"<Predictions: {counted(len(self.values), 'cell')}, values {shown}>"

    def _repr_html_(self) -> str:
        def labels(places: Indices) -> list[list[str]]:
            return [list(map(label_text, as_array(key.labels))) for key in self._keys_at(places)]

        return list_html([label_text(key.name) for key in self._keys], labels, self, self._is_known)

    def _keys_at(self, places: Indices) -> list[Key]:
        return [key.take(places * (len(key.labels) > 1)) for key in self._keys]
