"""The last step of a fit: learn the row model, while the table's values are still at hand."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..model import Model
from ..numerics.arrays import Indices
from ..numerics.triplets import Triplets, expand_runs
from ..observations import Observations
from ..sparse.model import SparseModel
from .factors import RowPrior
from .tables import learn_from_table

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CELLS_TO_LEARN_FROM = 100_000  # Of a completed table
_VALUES_TO_LEARN_FROM = 500_000  # Of a sparse one
_FEWEST_ROWS = 20


def with_row_model(model: Model, observations: Observations) -> Model:
    """The model of a plain table, ready to fold rows in."""
    structure = model.structure
    fitted = np.flatnonzero(structure.rows.fitted)
    if not len(fitted):
        return model
    cells = _fitted_cells(model, observations)
    if isinstance(model, SparseModel):
        rows = fitted[:: len(cells) // _VALUES_TO_LEARN_FROM + 1]
        return replace(model, row_prior=RowPrior.of(model.predictor, structure, rows, _mask(cells, rows)))

    width = structure.shape[1]
    rows = fitted[:: len(fitted) // max(_CELLS_TO_LEARN_FROM // width, _FEWEST_ROWS) + 1]
    found = model.predict(rows[:, None], np.arange(width))
    numbers = np.array([found.values, found.low, found.high])
    places, members = expand_runs(cells.rows.starts[rows], cells.rows.starts[rows + 1])
    numbers[:, places, cells.columns.index[members]] = cells.values[members]
    return replace(model, learned_rows=learn_from_table(numbers, structure))


def _fitted_cells(model: Model, observations: Observations) -> Triplets:
    """In row order, without totals and suspects."""
    cells = observations.triplets()
    left_out = observations.cells.find(*model.suspects.T)[1] if len(model.suspects) else np.empty(0, np.intp)
    if model.total_rows.any() or model.total_columns.any():
        left_out = np.append(left_out, np.flatnonzero(model.structure.in_total(*cells.positions)))
    return cells.without(left_out) if len(left_out) else cells


def _mask(cells: Triplets, rows: Indices) -> "csr_array":
    """(rows, columns), with 1 at the known cells."""
    from scipy.sparse import csr_array  # Importing it would take longer than a small fit.

    _, members = expand_runs(cells.rows.starts[rows], cells.rows.starts[rows + 1])
    starts = np.append(0, cells.rows.count[rows].cumsum())
    ones = np.ones(len(members), np.float32)
    return csr_array((ones, cells.columns.index[members], starts), (len(rows), cells.columns.length))
