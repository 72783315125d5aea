"""What a recommender is asked: each row's best gaps, and the lines that are most like a given one."""

import numpy as np
from numpy.typing import ArrayLike

from ..model import Model
from ..numerics.arrays import Flags, Floats, Indices
from ..numerics.runtime import batches
from ..numerics.triplets import Side
from ..sparse.model import SparseModel

_ENOUGH_VALUES = 3  # A line with fewer comes after all the others, however high its score.
_HALF_TRUSTED = 10  # With this many values, a line's similarity or popularity counts for half.
_CELLS_AT_ONCE = 1_000_000


def top(model: Model, rows: ArrayLike, n: int) -> Indices:
    """(rows, n): the columns of each row's gaps from high to low, then -1. Totals and blanks are left out."""
    asked = np.asarray(rows, np.intp).ravel()
    best = np.full((len(asked), n), -1, np.intp)
    batch_size = max(_CELLS_AT_ONCE // max(model.structure.shape[1], 1), 1)
    for batch in batches(len(asked) if n and model.structure.columns.fitted.any() else 0, batch_size):
        best[batch] = _top_by_scores(model, model.ranking_scores(asked[batch]), n)
    best[model.total_rows[asked]] = -1
    return best


def top_folded_in(model: Model, values: ArrayLike, n: int) -> Indices:
    """As `top`, for new rows with these `values` (rows, columns). A row with no values gets the best-liked."""
    _, scores = model.fold_in_with_scores(values)
    columns = model.structure.columns
    for line in np.flatnonzero(np.isnan(np.asarray(values, float)[:, columns.fitted]).all(1)):
        # Nothing points to a taste, so a column must be liked by many.
        has_score = np.isfinite(scores[line]) & columns.fitted
        if has_score.any():
            level = np.average(scores[line, has_score], weights=columns.count[has_score])
            trust = columns.count[has_score] / (columns.count[has_score] + _HALF_TRUSTED)
            scores[line, has_score] = level + (scores[line, has_score] - level) * trust
    return _top_by_scores(model, scores, n)


def is_scarce(model: Model) -> Flags:
    """Which columns have so few values that they are recommended last."""
    return model.structure.columns.count < _ENOUGH_VALUES


def _top_by_scores(model: Model, scores: Floats, n: int) -> Indices:
    """From `scores` (rows, columns), which are -inf where there is nothing to recommend, and are overwritten."""
    best = np.full((len(scores), n), -1, np.intp)
    columns = model.structure.columns
    if not best.size or not columns.fitted.any():
        return best
    has_enough = ~is_scarce(model)
    scarce = np.flatnonzero(~has_enough & ~columns.totals)
    scarce_scores = scores[:, scarce]
    scores[:, ~has_enough] = -np.inf
    found = _highest(scores, n)
    if (found < 0).any() and len(scarce):
        found = np.hstack([found, np.append(scarce, -1)[_highest(scarce_scores, n)]])
        found = np.take_along_axis(found, np.argsort(found < 0, axis=1, kind="stable"), 1)[:, :n]
    best[:, : found.shape[1]] = found
    return best


def similar_by_factors(model: SparseModel, side: Side, line: int, n: int) -> tuple[Indices, Floats]:
    """Up to `n` other lines, and the cosines of their vectors, discounted where few values stand behind them."""
    count = model.structure.lines(side).count
    if not count[line] or n < 1:
        return np.empty(0, np.intp), np.empty(0)
    factors = model.predictor.factors.rows if side == "rows" else model.predictor.factors.columns
    vectors = factors.vectors
    norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    if norms[line] > 0:
        similarity = (vectors @ vectors[line]) / np.maximum(norms * norms[line], 1e-30)
    else:  # The method has effects alone.
        similarity = np.exp(-np.abs(factors.effect - factors.effect[line]))
    scores = similarity * count / (count + _HALF_TRUSTED) - 2.0 * (count < _ENOUGH_VALUES)
    scores[count == 0] = -np.inf
    scores[line] = -np.inf
    found: Indices = _highest(scores[None], n)[0]
    found = found[found >= 0]
    return found, np.maximum(scores[found], 0)


def _highest(scores: Floats, n: int) -> Indices:
    """(rows, at most n): where each row's highest scores are, the earlier of equals first; -1 in place of -inf."""
    height, width = scores.shape
    n = min(n, width)
    # Cut each row into stretches. n cells are at least as high as the nth highest of their peaks, so no lower one wins.
    stretches = min(width, max(4 * n, 64))
    peaks = np.maximum.reduceat(scores, np.arange(stretches) * width // stretches, axis=1)
    threshold = np.maximum(np.partition(peaks, -n, axis=1)[:, -n, None], np.finfo(scores.dtype).min)
    rows, columns = np.divmod(np.flatnonzero(scores >= threshold), width)
    columns = columns[np.lexsort((-scores[rows, columns], rows))]
    place = np.arange(len(rows)) - np.searchsorted(rows, rows)
    kept = place < n
    found = np.full((height, n), -1, np.intp)
    found[rows[kept], place[kept]] = columns[kept]
    return found
