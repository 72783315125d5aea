"""The cells of a table whose rows and columns are the same things: those that repeat another, and those left blank."""

import numpy as np

from ..numerics.arrays import Floats, Indices
from ..numerics.triplets import CellSet
from ..observations import Observations
from ..structure import Reason
from ..structure.shapes import Pairing
from .gaps import CellValues


def copied_cells(
    observations: Observations, fitted: Observations, trusted: Observations, pairing: Pairing | None
) -> CellValues:
    """The gaps that repeat their mirror image or the diagonal, and the cells that stay blank whatever lies opposite."""
    width = len(observations.columns)
    # Keys, values and a reason. A cell takes the first that names it.
    found: list[tuple[Indices, Floats | float, Reason]] = [(np.empty(0, np.intp), np.nan, Reason.NONE)]
    if pairing:
        entered = observations.cells.keys
        found.append((observations.absent_cells.keys, np.nan, Reason.ABSENT))
        if pairing.is_symmetric:
            # An entered cell would otherwise be read as the gap opposite, where a typo was left out of the fit.
            rows, columns, _ = pairing.opposite(observations.row_codes, observations.column_codes)
            found.append((entered[~trusted.cells.find(rows, columns)[0]], np.nan, Reason.NONE))
            is_copy = ~np.isin(fitted.cells.keys, entered)
            found.append((fitted.cells.keys[is_copy], fitted.values[is_copy], Reason.FROM_MIRROR))
        if pairing.diagonal is not None:
            paired = np.flatnonzero(pairing.column_of_row >= 0)
            reason = Reason.DIAGONAL if np.isnan(pairing.diagonal) else Reason.FROM_DIAGONAL
            found.append((paired * width + pairing.column_of_row[paired], pairing.diagonal, reason))
    keys, first = np.unique(np.concatenate([keys for keys, _, _ in found]), return_index=True)
    values = np.concatenate([np.broadcast_to(values, len(keys)) for keys, values, _ in found])
    reasons = np.concatenate([np.full(len(keys), reason, np.uint8) for keys, _, reason in found])
    return CellValues(CellSet.of(keys // width, keys % width, observations.shape), values[None, first], reasons[first])
