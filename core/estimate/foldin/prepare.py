"""The last step of a fit: keep what folding in needs of the values, which the model itself does not hold."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..model import Model
from ..numerics.arrays import Floats
from ..numerics.triplets import Triplets
from ..observations import Observations
from ..sparse.model import SparseModel
from .factors import RowPrior
from .row_model import RowModel
from .tables import learn_from_table

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CELLS_TO_LEARN_FROM = 300_000
_FEWEST_ROWS = 20
_SPARSE_EDIT_RANK = 16  # Weaker factors hardly move with an edit, and each takes four bytes a row.


def with_row_model(model: Model, observations: Observations) -> Model:
    """The model of a plain table, ready to fold rows in."""
    structure = model.structure
    if not structure.rows.fitted.any():
        return model
    cells = observations.triplets()
    if len(model.suspects) or structure.rows.totals.any() or structure.columns.totals.any():
        cells = cells.take(~structure.in_total(*cells.positions) & ~model.suspect_cells.find(*cells.positions)[0])
    if isinstance(model, SparseModel):
        prior = RowPrior.of(model.predictor, structure, _matrix(cells, np.ones(len(cells), np.float32)))
        model = replace(model, row_prior=prior)
        return replace(model, row_sums=_sums(model.row_model.leading(_SPARSE_EDIT_RANK), cells, is_sparse=True))

    height, width = structure.shape
    rows = np.flatnonzero(structure.rows.fitted)
    rows = rows[:: len(rows) // max(_CELLS_TO_LEARN_FROM // width, _FEWEST_ROWS) + 1]
    found = model.predict(rows[:, None], np.arange(width))
    numbers = np.array([found.values, found.low, found.high])
    places = np.full(height, -1)
    places[rows] = np.arange(len(rows))
    sampled = cells.take(places[cells.rows.index] >= 0)
    numbers[:, places[sampled.rows.index], sampled.columns.index] = sampled.values
    learned = learn_from_table(numbers, structure)
    return replace(model, learned_rows=learned, row_sums=_sums(learned, cells, model.is_sparse))


def _sums(model: RowModel, cells: Triplets, is_sparse: bool) -> Floats:
    """(rows, rank): `RowModel.sums` of every row."""
    if not is_sparse:  # Importing SciPy would take longer than a small fit.
        return model.sums(model.deviations(cells.to_dense()))
    columns = cells.columns.index
    weighted = np.nan_to_num(
        (model.scale.at(columns).forward(cells.values) - model.mean[columns]) / model.noise[columns]
    )
    return np.asarray(_matrix(cells, weighted) @ model.loadings, model.loadings.dtype)


def _matrix(cells: Triplets, values: Floats) -> "csr_array":
    from scipy.sparse import csr_array

    return csr_array((values, cells.columns.index, cells.rows.starts), cells.shape)
