"""The method `svd`: fill the gaps with the overall mean, then keep the `rank` largest singular values.

That is the nearest matrix of its rank to the filled one (Eckart and Young 1936, "The approximation of one matrix by
another of lower rank"). On the sparse path the filled matrix is a constant plus a sparse one, so it is never built:
its singular vectors come from randomised subspace iteration (Halko, Martinsson and Tropp 2011, "Finding structure with
randomness").
"""

from functools import partial

import numpy as np

from ..dense.matrix import CellEstimates, Matrix
from ..numerics.arrays import Flags, Floats
from ..numerics.runtime import Progress
from ..numerics.triplets import Triplets
from ..settings import Settings
from ..sparse.factors import FactorFits, TrainingSet
from .ranges import FactorPair, cross_validated, fit_twice

_ROUNDS = 10
_OVERSAMPLING = 10


def fit_dense(matrix: Matrix, settings: Settings, progress: Progress, with_ranges: bool = True) -> CellEstimates:
    """Estimate every cell of a matrix."""

    def fill(stack: Floats) -> Floats:
        estimates = np.empty_like(stack)
        for done, table in enumerate(stack):
            progress(done / len(stack))
            estimates[done] = _truncated(mean_filled(table), int(settings.in_force("rank")))
        return estimates

    return cross_validated(matrix, fill, with_ranges)


def mean_filled(table: Floats) -> Floats:
    """(rows, columns) with the overall mean in place of NaN."""
    is_gap = np.isnan(table)
    return np.where(is_gap, table[~is_gap].mean(), table)


def _truncated(table: Floats, rank: int) -> Floats:
    """U_k S_k V_k' = Y V_k V_k', where V holds the eigenvectors of Y'Y, taken on the shorter side."""
    if table.shape[0] < table.shape[1]:
        return _truncated(table.T, rank).T
    vectors = np.linalg.eigh(table.T @ table).eigenvectors[:, -rank:]
    nearest: Floats = table @ vectors @ vectors.T
    return nearest


def fit_sparse(training: TrainingSet, settings: Settings, progress: Progress) -> FactorFits:
    """Fit factor models to the values as they were before centring."""
    return fit_twice(training, partial(_factorise, int(settings.in_force("rank")), training.zero), progress)


def _factorise(rank: int, zero: float, cells: Triplets, progress: Progress) -> FactorPair:
    """The constant dwarfs the rest, so all but the sparse product is in double precision."""
    from ..numerics.products import SparsityPattern, one_torch_thread  # The dense path needs no torch.

    sides = SparsityPattern(cells).sides
    mean = float(cells.values.mean())
    used = [side.count > 0 for side in sides]

    def times(side: int, block: Floats) -> Floats:
        """The filled matrix (side 0) or its transpose (side 1), times `block`."""
        constant = np.outer(used[side], (mean - zero) * block[used[1 - side]].sum(0))
        return np.asarray(sides[side].sums(block, deviations[side]) + constant)

    with one_torch_thread():
        deviations = [side.arranged(cells.values - mean) for side in sides]
        size = min(rank + _OVERSAMPLING, *cells.shape)
        right = np.random.default_rng(0).standard_normal((cells.columns.length, size))
        for done in range(_ROUNDS):
            progress(done / _ROUNDS)
            left = np.linalg.qr(times(0, right)).Q
            right = np.linalg.qr(times(1, left)).Q
        left, singular_values, rotation = np.linalg.svd(times(0, right), full_matrices=False)
    return _centred((left * singular_values).T[:rank], rotation[:rank] @ right.T, used[0], used[1], zero)


def _centred(left: Floats, right: Floats, rows: Flags, columns: Flags, zero: float) -> FactorPair:
    """The same product, with the vectors' means moved into effects, so that single precision can hold the rest."""
    left_mean = left[:, rows].mean(1)
    right_mean = right[:, columns].mean(1)
    left = left - left_mean[:, None]
    right = right - right_mean[:, None]
    row_effects = right_mean @ left + left_mean @ right_mean + zero
    return np.vstack([row_effects, left]), np.vstack([left_mean @ right, right])
