"""Best estimates where they stand in for measured figures: their joint draws, and the lines' effects on them."""

import numpy as np
from numpy.typing import ArrayLike

from ..model import Model
from ..numerics.arrays import Floats, Indices
from ..numerics.copula import as_logistic
from ..numerics.marginals import Marginals
from ..numerics.triplets import Grouping, Side, Triplets, opposite
from ..records.model import RecordsModel
from .effects import Effects
from .rank import Z_90

_MOST_PAIRS = 30_000
_PAIRS_AT_ONCE = 2048


def best_draws(model: Model, n: int, row_index: ArrayLike, column_index: ArrayLike) -> Floats:
    """(n, ...): joint draws of the true figures, wherever `model.best` has one. Each follows its own range."""
    if not isinstance(model, RecordsModel):
        return model.draws(n, row_index, column_index)
    cells = np.broadcast_arrays(np.asarray(row_index), np.asarray(column_index))
    rows, columns = (codes.ravel() for codes in cells)
    found = model.best(rows, columns)
    loadings, own = _loadings(model, rows, columns)
    random = np.random.default_rng(0)
    normal = random.standard_normal((n, loadings.shape[1])) @ loadings.T + own * random.standard_normal((n, len(own)))
    numbers = np.array([found.values, found.low, found.high])
    drawn = Marginals.of(numbers, *model.read(rows, columns).limits.T).at(as_logistic(normal))
    if model.constrained:  # Only the model's own draws of the gaps keep to the totals.
        of_gaps = model.draws(n, rows, columns)
        drawn = np.where(np.isnan(of_gaps), drawn, of_gaps)
    return drawn.reshape(n, *cells[0].shape)


def _loadings(model: RecordsModel, rows: Indices, columns: Indices) -> tuple[Floats, Floats]:
    """Each pair's error, at a variance of 1: its weights on common causes (pairs, causes), and on one of its own."""
    causes = model.posterior.errors.shape[1]
    loadings = np.zeros((len(rows), causes))
    own = np.full(len(rows), 1e-100)
    for start in range(0, len(rows), _PAIRS_AT_ONCE):
        batch = slice(start, start + _PAIRS_AT_ONCE)
        pairs, cells, weights = model.pool.parts(rows[batch], columns[batch])
        scores = model.posterior.at(cells, np.zeros(cells.shape, bool))
        np.add.at(loadings, start + pairs, weights[:, None] * scores.errors / np.sqrt(causes))
        np.add.at(own, start + pairs, weights**2 * (scores.shared + scores.private))
    sd = np.sqrt(np.square(loadings).sum(1) + own)
    return loadings / sd[:, None], np.sqrt(own) / sd


def best_cells(model: Model, measured: Triplets) -> tuple[Triplets, Floats]:
    """The best estimates where measured lines cross, and the ends (2, cells) of their ranges.

    In a large table, only those of the measured cells.
    """
    rows, columns = (np.flatnonzero(lines.count) for lines in (measured.rows, measured.columns))
    if len(rows) * len(columns) <= _MOST_PAIRS:
        rows, columns = (codes.ravel() for codes in np.meshgrid(rows, columns, indexing="ij"))
    else:
        rows, columns = measured.positions
    found = model.best(rows, columns)
    known = ~np.isnan(found.values)
    by_row = Grouping(rows[known], measured.rows.length)
    by_column = Grouping(columns[known], measured.columns.length)
    return Triplets(by_row, by_column, found.values[known]), np.array([found.low, found.high])[:, known]


def effect_errors(model: RecordsModel, cells: Triplets, ends: Floats, effects: Effects) -> dict[Side, Floats]:
    """The standard error of each line's effect on `best_cells`: from their errors, and from the cells that it lacks."""
    low, high = (effects.scores(end, *cells.positions) for end in ends)
    sd = np.nan_to_num(high - low) / (2 * Z_90)
    loadings, own = _loadings(model, *cells.positions)

    def errors(side: Side) -> Floats:
        lines = cells.by(side)
        common = sum(lines.mean(sd * cause) ** 2 for cause in loadings.T)
        lacking = 1 - lines.count / max(int(np.count_nonzero(cells.by(opposite(side)).count)), 1)
        apart = lines.mean((sd * own) ** 2) + lacking * effects.residual_sd**2
        return np.asarray(np.sqrt(common + apart / lines.count.clip(1)))

    return {"rows": errors("rows"), "columns": errors("columns")}
