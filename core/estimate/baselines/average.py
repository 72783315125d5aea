"""The method `average`: y_ij = mean + a_i + b_j, by least squares on the known cells.

This is the two-way additive model of the analysis of variance, fitted by `numerics.effects`.
"""

from ..dense.matrix import CellEstimates, Matrix
from ..numerics.arrays import Floats, nan_mean
from ..numerics.effects import fit_effects
from ..numerics.runtime import Progress
from ..numerics.triplets import Triplets
from ..settings import Settings
from ..sparse.factors import FactorFits, TrainingSet
from .ranges import FactorPair, cross_validated, fit_twice

_ROUNDS = 40


def fit_dense(matrix: Matrix, settings: Settings, progress: Progress, with_ranges: bool = True) -> CellEstimates:
    """Estimate every cell of a matrix."""

    def fill(stack: Floats) -> Floats:
        means = nan_mean(stack.reshape(len(stack), -1), 1)[:, None, None]
        row_effects, column_effects = fit_effects(stack - means, _ROUNDS, progress=progress)
        return means + row_effects[:, :, None] + column_effects[:, None]

    return cross_validated(matrix, fill, with_ranges)


def fit_sparse(training: TrainingSet, settings: Settings, progress: Progress) -> FactorFits:
    """Fit factor models of rank 0."""

    def factorise(cells: Triplets, progress: Progress) -> FactorPair:
        row_effects, column_effects = fit_effects(cells, _ROUNDS, tolerance=1e-7, progress=progress)
        return row_effects[None], column_effects[None]

    return fit_twice(training, factorise, progress)
