"""One small Bayesian regression for each line of a side, all solved at once.

Lines run along the last axis of every array. For matrices this small, that is about three times quicker than
a batched LAPACK call.
"""

from functools import cache

import numpy as np

from ..arrays import Indices, Singles
from .products import Links

PRODUCTS_AT_ONCE = 64  # So that the table which a sum reads from stays in the cache.
LINES_AT_ONCE = 2048


@cache
def triangle(size: int) -> tuple[Indices, Indices]:
    """The packed layout of [P | h], for P x = h: each row of P from its diagonal on, then that row's h."""
    first, second = np.triu_indices(size, m=size + 1)
    return first, second


def normal_equations(
    links: Links, design: Singles, offset: Singles, trust: Singles, weights: Singles, targets: Singles
) -> Singles:
    """Packed (entries, lines), for target - offset = design' x over each line's cells.

    `design` (size, others), `offset` and `trust` (others,) belong to the other side. `weights` and `targets`,
    which are weighted already, are arranged for `links`.
    """
    size = len(design)
    first, second = triangle(size)
    trusted, extended = design * trust, np.vstack([design, -offset])
    packed = np.empty((len(first), links.length), np.float32)
    for start in range(0, len(first), PRODUCTS_AT_ONCE):
        some = slice(start, start + PRODUCTS_AT_ONCE)
        packed[some] = links.sums((trusted[first[some]] * extended[second[some]]).T, weights).T
    packed[second == size] += links.sums(trusted.T, targets).T
    return packed


def solve(packed: Singles, noise: Singles) -> tuple[Singles, Singles]:
    """Each line's mean P^-1 h, and standard normal `noise` (size, lines) made to have the covariance P^-1."""
    size, lines = noise.shape
    found = np.empty((2, size, lines), np.float32)
    for start in range(0, lines, LINES_AT_ONCE):
        some = slice(start, start + LINES_AT_ONCE)
        factor, x = _cholesky(packed[:, some], size), found[:, :, some]
        x[0], x[1] = factor[:, size], noise[:, some]
        for j in reversed(range(size)):
            x[:, j] -= np.einsum("kn,skn->sn", factor[j, j + 1 : size], x[:, j + 1 :])
            x[:, j] /= factor[j, j]
    return found[0], found[1]


def _cholesky(packed: Singles, size: int) -> Singles:
    """(size, size + 1, lines): the upper triangle of R, where R'R = P, beside the solution of R'y = h."""
    factor, start = np.empty((size, size + 1, packed.shape[1]), np.float32), 0
    for j in range(size):
        row = packed[start : start + size + 1 - j] - np.einsum("kin,kn->in", factor[:j, j:], factor[:j, j])
        # Rounding must not take a pivot to zero.
        np.maximum(row[0], 1e-5 * packed[start], out=row[0])
        np.divide(row, np.sqrt(row[0]), out=factor[j, j:])
        start += size + 1 - j
    return factor
