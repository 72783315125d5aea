"""The last step of a fit: keep what folding in needs of the values, which the model itself does not hold."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..model import Model
from ..numerics.arrays import Floats, Indices, Singles
from ..numerics.triplets import Triplets, expand_runs
from ..observations import Observations
from ..sparse.model import SparseModel
from .factors import RowPrior
from .row_model import RowModel
from .tables import learn_from_table

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CELLS_TO_LEARN_FROM = 100_000  # Of a completed table
_VALUES_TO_LEARN_FROM = 500_000  # Of a sparse one
_FEWEST_ROWS = 20
_VALUES_AT_ONCE = 100_000
_SPARSE_EDIT_RANK = 16  # Weaker factors hardly move with an edit, and each takes four bytes a row.


def with_row_model(model: Model, observations: Observations) -> Model:
    """The model of a plain table, ready to fold rows in."""
    structure = model.structure
    fitted = np.flatnonzero(structure.rows.fitted)
    if not len(fitted):
        return model
    cells = _fitted_cells(model, observations)
    if isinstance(model, SparseModel):
        rows = fitted[:: len(cells) // _VALUES_TO_LEARN_FROM + 1]
        _, members = expand_runs(cells.rows.starts[rows], cells.rows.starts[rows + 1])
        mask = _matrix(cells, rows, cells.columns.index[members], np.ones(len(members), np.float32))
        model = replace(model, row_prior=RowPrior.of(model.predictor, structure, rows, mask))
        return replace(model, row_sums=_sparse_sums(model.row_model.leading(_SPARSE_EDIT_RANK), cells))

    width = structure.shape[1]
    rows = fitted[:: len(fitted) // max(_CELLS_TO_LEARN_FROM // width, _FEWEST_ROWS) + 1]
    found = model.predict(rows[:, None], np.arange(width))
    numbers = np.array([found.values, found.low, found.high])
    places, members = expand_runs(cells.rows.starts[rows], cells.rows.starts[rows + 1])
    numbers[:, places, cells.columns.index[members]] = cells.values[members]
    learned = learn_from_table(numbers, structure)
    # Importing SciPy would take longer than a small fit.
    sums = _sparse_sums(learned, cells) if model.is_sparse else learned.sums(learned.deviations(cells.to_dense()))
    return replace(model, learned_rows=learned, row_sums=sums.astype(np.float32))


def _fitted_cells(model: Model, observations: Observations) -> Triplets:
    """In row order, without totals and suspects."""
    cells = observations.triplets()
    left_out = observations.cells.find(*model.suspects.T)[1] if len(model.suspects) else np.empty(0, np.intp)
    if model.total_rows.any() or model.total_columns.any():
        left_out = np.append(left_out, np.flatnonzero(model.structure.in_total(*cells.positions)))
    return cells.without(left_out) if len(left_out) else cells


def _sparse_sums(model: RowModel, cells: Triplets) -> Singles:
    """(rows, rank): `RowModel.sums` of every row."""
    weighted = np.empty(len(cells), np.float32)
    for start in range(0, len(cells), _VALUES_AT_ONCE):
        batch = slice(start, start + _VALUES_AT_ONCE)
        columns = cells.columns.index[batch]
        deviations = model.scale.at(columns).forward(cells.values[batch]) - model.mean[columns]
        weighted[batch] = np.where(np.isnan(deviations), 0, deviations / model.noise[columns])
    matrix = _matrix(cells, np.arange(cells.rows.length), cells.columns.index, weighted)
    return np.asarray(matrix @ np.ascontiguousarray(model.loadings), np.float32)


def _matrix(cells: Triplets, rows: Indices, columns: Indices, values: Floats) -> "csr_array":
    """Some `rows` of the table, given the column of each of their cells and what to put there."""
    from scipy.sparse import csr_array

    starts = np.append(0, cells.rows.count[rows].cumsum())
    return csr_array((values, columns, starts), (len(rows), cells.columns.length))
