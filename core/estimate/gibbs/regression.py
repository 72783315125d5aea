"""One small Bayesian linear regression for each line of a side, all solved at once.

A line's normal equations P x = h are packed into one column: each row of P from its diagonal on, then that row's h.
Lines run along the last axis of every array. For matrices this small, that is about three times quicker than a batched
LAPACK call.
"""

from functools import cache

import numpy as np

from ..numerics.arrays import Indices, Singles
from ..numerics.products import Adjacency
from ..numerics.runtime import batches, in_parallel

_PRODUCTS_AT_ONCE = 64  # So that the dense side of a sparse product stays in the cache.
_LINES_AT_ONCE = 2048


@cache
def packed_layout(size: int) -> tuple[Indices, Indices]:
    """The row and the column in [P | h] of each packed entry."""
    first, second = np.triu_indices(size, m=size + 1)
    return first, second


def normal_equations(
    lines: Adjacency, design: Singles, offset: Singles, precision: Singles, weights: Singles, targets: Singles
) -> Singles:
    """Packed (entries, lines), for value - offset = design' x over each line's cells.

    `design` (size, others), `offset` (others,) and `precision` (others,) belong to the other side. `weights` and
    `targets`, which are weight * value, are (cells,) and arranged for `lines`.
    """
    size = len(design)
    first, second = packed_layout(size)
    weighted = design * precision
    extended = np.vstack([design, -offset])
    equations = np.empty((len(first), lines.length), np.float32)

    def add_up(batch: slice) -> None:
        equations[batch] = lines.sums((weighted[first[batch]] * extended[second[batch]]).T, weights).T

    in_parallel(add_up, batches(len(first), _PRODUCTS_AT_ONCE))
    equations[second == size] += lines.sums(weighted.T, targets).T
    return equations


def solve(equations: Singles, noise: Singles) -> tuple[Singles, Singles]:
    """Each line's mean P^-1 h, and standard normal `noise` made to have the covariance P^-1. All are (size, lines)."""
    size, lines = noise.shape
    solutions = np.empty((2, size, lines), np.float32)

    def solve_batch(batch: slice) -> None:
        factor = _cholesky(equations[:, batch], size)
        x = solutions[:, :, batch]
        x[0] = factor[:, size]
        x[1] = noise[:, batch]
        for j in reversed(range(size)):  # Back substitution
            x[:, j] -= np.einsum("kn,skn->sn", factor[j, j + 1 : size], x[:, j + 1 :])
            x[:, j] /= factor[j, j]

    in_parallel(solve_batch, batches(lines, _LINES_AT_ONCE))
    return solutions[0], solutions[1]


def _cholesky(equations: Singles, size: int) -> Singles:
    """(size, size + 1, lines): the upper triangle of R, where R'R = P, beside the solution of R'y = h."""
    factor = np.empty((size, size + 1, equations.shape[1]), np.float32)
    start = 0
    for j in range(size):
        row = equations[start : start + size + 1 - j] - np.einsum("kin,kn->in", factor[:j, j:], factor[:j, j])
        np.maximum(row[0], 1e-5 * equations[start], out=row[0])  # Rounding must not take a pivot to zero.
        np.divide(row, np.sqrt(row[0]), out=factor[j, j:])
        start += size + 1 - j
    return factor
