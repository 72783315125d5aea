"""The method `sgd`: learn an effect and a vector for each row and each column by gradient descent.

It minimises, over the known cells,
    sum (z_ij - a_i - b_j - u_i . v_j)^2 + decay (|U|^2 + |V|^2)
as in Koren, Bell and Volinsky 2009, "Matrix factorization techniques for recommender systems". Steps are Adam's (Kingma
and Ba 2015, "Adam: a method for stochastic optimization"), on the full gradient. z is standardised, so the rate means
the same in any unit. The decay picks the simplest of the many vectors that fit, so the random start matters little.

A line's parameters are 1 + rank numbers, its effect first. Only the sparse path needs torch: on a table that is held
whole, importing it takes longer than the fit.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ..dense.matrix import CellEstimates, Matrix
from ..numerics.arrays import Floats, Singles
from ..numerics.runtime import Progress, stage
from ..numerics.triplets import Triplets
from ..settings import Settings
from ..sparse.factors import FactorFits, TrainingSet
from .ranges import FactorPair, cross_validated, fit_twice

_DECAY = 0.05  # Per square root of the values in a row and in a column.
_BETA_1 = 0.9
_BETA_2 = 0.99
_CELLS_AT_ONCE = 60_000  # They stay in the processor's cache from step to step.


class Descent(NamedTuple):
    """The result of gradient descent on a stack of tables."""

    estimates: Floats  # (tables, rows, columns)
    parameters: Floats  # (rows + columns, 1 + rank): the first table's, in its standard deviations
    losses: Floats  # (steps,): the root mean squared residual on the first table, before each step


def fit_dense(matrix: Matrix, settings: Settings, progress: Progress, with_ranges: bool = True) -> CellEstimates:
    """Estimate every cell of a matrix."""
    return cross_validated(matrix, lambda stack: descend(stack, settings, progress).estimates, with_ranges)


def descend(stack: Floats, settings: Settings, progress: Progress) -> Descent:
    """Fit each table of `stack` (tables, rows, columns), which has NaN for gaps, from a random start of its own."""
    tables, height, width = stack.shape
    centre = np.nanmean(stack[0])
    sd = np.nanstd(stack[0])
    count = int((~np.isnan(stack[0])).sum())
    rank = min(int(settings.in_force("rank")), height, width)
    start = np.random.default_rng(0).normal(0, 0.1, (tables, height + width, 1 + rank))
    # Each side gets a constant 1 opposite the other's effect, so that one product gives the estimates.
    weights = np.ones((tables, 2 + rank, height + width), np.float32)
    weights[:, 0, :height] = start[:, :height, 0]
    weights[:, 1, height:] = start[:, height:, 0]
    weights[:, 2:] = start.mT[:, 1:]
    scores = ((stack - centre) / (sd or 1)).astype(np.float32)
    decay = _decay(count, height, width)
    at_once = max(_CELLS_AT_ONCE // (height * width), 1)
    squared_errors = []
    for first in range(0, tables, at_once):
        end = min(first + at_once, tables)
        share = stage(progress, first / tables, end / tables)
        squared_errors.append(_descend(weights[first:end], scores[first:end], decay, settings, share))
    estimates = centre + sd * (weights[..., :height].mT @ weights[..., height:]).astype(float)
    effects = np.append(weights[0, 0, :height], weights[0, 1, height:])
    parameters = np.column_stack([effects, weights[0, 2:].T]).astype(float)
    return Descent(estimates, parameters, sd * np.sqrt(squared_errors[0] / count))


def _descend(weights: Singles, scores: Singles, decay: float, settings: Settings, progress: Progress) -> Floats:
    """Move `weights` (tables, 2 + rank, lines) in place. Gives the first table's squared error before each step."""
    height = scores.shape[1]
    known = (~np.isnan(scores)).astype(np.float32)
    target = np.nan_to_num(scores)
    rows = weights[..., :height]
    columns = weights[..., height:]
    errors = np.empty_like(target)
    first = errors[0].reshape(-1)
    slope = np.empty_like(weights)
    decays = np.zeros_like(weights)
    decays[:, 2:] = decay
    twice_if_free = np.full_like(weights, 2)
    twice_if_free[:, 1, :height] = 0
    twice_if_free[:, 0, height:] = 0
    squared_errors = []

    def gradient() -> Singles:
        np.matmul(rows.mT, columns, out=errors)
        np.subtract(errors, target, out=errors)
        np.multiply(errors, known, out=errors)
        squared_errors.append(first @ first)
        np.matmul(columns, errors.mT, out=slope[..., :height])
        np.matmul(rows, errors, out=slope[..., height:])
        return (slope + decays * weights) * twice_if_free

    _adam(weights, gradient, settings, progress)
    return np.array(squared_errors, float)


def fit_sparse(training: TrainingSet, settings: Settings, progress: Progress) -> FactorFits:
    """Fit factor models with the same loss and steps, with gradients from the known cells alone."""
    return fit_twice(training, partial(_factorise, settings), progress)


def _factorise(settings: Settings, cells: Triplets, progress: Progress) -> FactorPair:
    from ..numerics.products import SparsityPattern, design_matrix, one_torch_thread, sampled_residuals

    height, width = cells.shape
    rank = min(int(settings.in_force("rank")), height, width)
    decay = _decay(len(cells), int(np.count_nonzero(cells.rows.count)), int(np.count_nonzero(cells.columns.count)))
    parameters = 0.1 * np.random.default_rng(0).standard_normal((1 + rank, height + width), np.float32)
    rows = parameters[:, :height]
    columns = parameters[:, height:]

    def gradient() -> Singles:
        residuals = sampled_residuals(matrix, rows, columns)
        by_row = pattern.rows.sums(design_matrix(columns).T, pattern.rows.arranged(residuals))
        by_column = pattern.columns.sums(design_matrix(rows).T, pattern.columns.arranged(residuals))
        slope = -2 * np.hstack([by_row.T, by_column.T])
        slope[1:] += 2 * decay * parameters[1:]
        return np.ascontiguousarray(slope)

    with one_torch_thread():
        pattern = SparsityPattern(cells)
        matrix = pattern.rows.csr(cells.values)
        _adam(parameters, gradient, settings, progress)
    return rows, columns


def _decay(count: int, height: int, width: int) -> float:
    return _DECAY * float(np.sqrt(count / height) + np.sqrt(count / width))


def _adam(weights: Singles, gradient: Callable[[], Singles], settings: Settings, progress: Progress) -> None:
    """Move `weights` in place, with the rate easing off over the second half. `gradient` is where they now are."""
    steps = int(settings.in_force("steps"))
    full_rate = float(settings.in_force("rate"))
    # Decaying sums. The factors that make them unbiased means are applied to the rate.
    slopes = np.zeros_like(weights)
    squares = np.zeros_like(weights)
    for step in range(steps):
        progress(step / steps)
        slope = gradient()
        slopes *= _BETA_1
        slopes += slope
        squares *= _BETA_2
        squares += slope * slope
        to_mean = (1 - _BETA_1) / (1 - _BETA_1 ** (step + 1))
        to_root_mean = ((1 - _BETA_2) / (1 - _BETA_2 ** (step + 1))) ** 0.5
        rate = full_rate * min(1, 2 * (1 - step / steps))
        weights -= rate * to_mean / to_root_mean * slopes / (np.sqrt(squares) + 1e-8 / to_root_mean)
