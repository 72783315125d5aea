"""How the blend and each member did on the known cells: overall, by row and by column."""

from typing import Any

import numpy as np

from ..numerics.arrays import Floats, column_extremes
from ..numerics.triplets import Grouping, Triplets
from .stacking import MemberStack, StackingWeights

FARTHEST = 30  # Nothing counts as further than this from the blend.
_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)

Features = dict[str, Any]  # Each is one number for the table, or (gaps,).


class KnownErrors:
    """The blend's leave-one-out residuals, and each prediction's *excess*: its absolute error less the blend's."""

    def __init__(self, stack: MemberStack, weights: StackingWeights) -> None:
        members = stack.members
        learned = members.first.learned
        self.values = members.matrix.values / stack.unit
        offset, self._scale = weights.blend_known(stack)
        self.cells = cells = Triplets.from_dense(self.values)
        self.column_extremes = learned("extremes in units", lambda: column_extremes(self.values))
        self.typical_scale = learned("typical scale", lambda: np.exp(np.log(self._scale).mean()))
        self._known_residuals = residuals = np.clip((stack.targets - offset) / self._scale, -FARTHEST, FARTHEST)
        self.residuals = np.zeros(self.values.shape)
        self.residuals.put(stack.known, residuals)
        errors = np.minimum(np.abs(residuals), 8)
        self._mean_error = learned("mean error", errors.mean)

        excess = stack.offsets.reshape(len(stack.slots), -1).take(stack.known, 1)
        excess -= stack.targets.astype(excess.dtype)
        np.abs(excess, out=excess)
        excess /= 3 * self._scale
        excess -= (np.abs(residuals) / 3).astype(excess.dtype)
        np.tanh(excess, out=excess)
        overall = learned("excess errors", lambda: excess.mean(1))
        excess -= overall[:, None]
        self.excess_in_table = np.arcsinh(10 * overall)
        self.excess_by_row = 3 * _shrunk_means(cells.rows, excess)
        self.excess_by_column = learned("excess by column", lambda: 3 * _shrunk_means(cells.columns, excess))

        at_least, at_largest = cells.values == self.column_extremes.take(cells.columns.index, 1)
        by_cell = {
            "error": errors - self._mean_error,
            "bias": np.tanh(residuals / 2),
            "at least": at_least,
            "at largest": at_largest,
        }
        quantities = np.array(list(by_cell.values()))
        self.by_row = dict(zip(by_cell, _shrunk_means(cells.rows, quantities), strict=True))
        by_column = learned("errors by column", lambda: _shrunk_means(cells.columns, quantities))
        self.by_column = dict(zip(by_cell, by_column, strict=True))

    def describe_table(self) -> Features:
        """Its size, and the shape of its errors."""
        cells = self.cells
        sizes: dict[str, Any] = {
            "rows": cells.rows.length,
            "columns": cells.columns.length,
            "values": len(cells),
            "values a row": cells.rows.count @ cells.rows.count / len(cells),
            "values a column": cells.columns.count @ cells.columns.count / len(cells),
        }
        places = np.array(_QUANTILES) * (len(cells) - 1)
        quantiles = np.interp(places, np.arange(len(cells)), np.sort(self._known_residuals))
        return {
            **{f"log {name}": np.log(size) / 2 - 1.5 for name, size in sizes.items()},
            "few degrees of freedom": 3 / np.sqrt(max(len(cells) - sum(cells.shape), 0) + 1),
            "density": 2 * len(cells) / self.values.size - 1,
            **{f"residual quantile {share}": np.arcsinh(at) for share, at in zip(_QUANTILES, quantiles, strict=True)},
            "log mean error": np.log(self._mean_error + 0.1),
            "variation of scale": min(np.log(self._scale).std(), 3),
        }


def _shrunk_means(lines: Grouping, values: Floats) -> Floats:
    """(quantities, lines) from (quantities, cells). No line is empty."""
    sums = np.add.reduceat(values.take(lines.order, 1), lines.starts[:-1], 1)
    return sums / (lines.count + 3).astype(values.dtype)
