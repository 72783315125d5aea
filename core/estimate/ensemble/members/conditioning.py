"""Condition many partly known rows on one Gaussian, inverting only the smaller block of each.

For row i, P_i is the inverse of the covariance on its known cells, padded with 0. Where rows have fewer gaps than
values, it is cheaper to get as P_i = L - L G_i L, where L is the inverse of the whole covariance and G_i the inverse of
L on the row's gaps.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...numerics.arrays import Floats, Indices
from ...numerics.cholesky import invert_definite
from ...numerics.runtime import in_parallel

_CELLS_AT_ONCE = 300_000
_WORK_A_THREAD = 2e7
_MOST_SHARES = 8


class Conditioned(NamedTuple):
    """What is needed of every row's P_i, given its deviations d_i from the mean."""

    alpha: Floats  # (rows, columns): P_i d_i
    precision: Floats  # (columns, columns): the sum of all P_i
    diagonal: (
        Floats  # (rows, columns): diag(P_i) at a known cell, the conditional variance at a gap. Empty unless asked for.
    )


class _BlockInverses(NamedTuple):
    """With B_i the inverse of a matrix M on row i's block."""

    products: Floats  # (rows, columns): B_i v_i
    total: Floats  # (columns, columns): the sum of all B_i
    diagonal: Floats  # (rows, columns): diag(B_i) on the block, and diag(M - M B_i M) off it


class _Batch(NamedTuple):
    """Rows with blocks of like size. Short ones are padded with columns past the last, which stand for nothing."""

    rows: Indices  # (batch,)
    block: Indices  # (batch, size): each one's columns
    cells: Indices  # The same as flat positions in (rows, 2 * columns)


class Conditioner:
    """Holds a pattern of known cells, `known` (rows, columns) of 1 and 0."""

    def __init__(self, known: Floats) -> None:
        width = known.shape[1]
        self.known = known
        self.count = known.sum(1, keepdims=True)
        by_known = _inversion_work(self.count)
        by_gaps = _inversion_work(width - self.count)
        self.work = min(by_known, by_gaps) + width**3  # Roughly, the multiplications in one `condition`.
        self._by_gaps = by_gaps < by_known

    def condition(self, covariance: Floats, deviations: Floats, with_diagonal: bool) -> Conditioned:
        """`covariance` is (columns, columns), and `deviations` (rows, columns) with 0 in the gaps."""
        if not self._by_gaps:
            return Conditioned(*self._invert_blocks(covariance, deviations, with_diagonal))
        inverse = np.linalg.inv(covariance)
        blocks = self._invert_blocks(inverse, deviations @ inverse, with_diagonal)
        return Conditioned(
            alpha=(deviations - blocks.products) @ inverse * self.known,
            precision=len(deviations) * inverse - inverse @ blocks.total @ inverse,
            diagonal=blocks.diagonal,
        )

    @cached_property
    def _batches(self) -> list[_Batch]:
        chosen = 1 - self.known if self._by_gaps else self.known
        width = chosen.shape[1]
        count = chosen.sum(1).astype(int)
        waiting = np.argsort(-count, kind="stable")[: np.count_nonzero(count)]
        batches = []
        while len(waiting):
            size = count[waiting[0]]
            alike = max((count[waiting] > 0.85 * size).sum(), 3000 // size**2)
            taken = max(1, min(alike, _CELLS_AT_ONCE // (size * width)))
            rows = waiting[:taken]
            waiting = waiting[taken:]
            columns = np.argsort(-chosen[rows], 1, kind="stable")[:, :size]
            places = np.arange(size)
            block = np.where(places < count[rows, None], columns, width + places)
            batches.append(_Batch(rows, block, rows[:, None] * 2 * width + block))
        return batches

    def _invert_blocks(self, matrix: Floats, vectors: Floats, with_diagonal: bool) -> _BlockInverses:
        height, width = vectors.shape
        padded = np.eye(2 * width)
        padded[:width, :width] = matrix
        unpadded_columns = padded[:, :width].copy()
        padded_vectors, products = np.zeros((2, height, 2 * width))
        padded_vectors[:, :width] = vectors
        diagonal = padded.diagonal()[None].repeat(height * with_diagonal, 0)

        def invert(batches: list[_Batch]) -> Floats:
            total = np.zeros(padded.size)
            for rows, block, cells in batches:
                pairs = block[:, :, None] * len(padded) + block[:, None]
                inverses = invert_definite(padded.take(pairs))
                products.put(cells, inverses @ padded_vectors.take(cells)[:, :, None])
                np.add.at(total, pairs.ravel(), inverses.ravel())
                if with_diagonal:
                    cross = unpadded_columns.take(block, 0)
                    diagonal[rows, :width] -= np.einsum("bkn,bkn->bn", inverses @ cross, cross)
                    diagonal.put(cells, inverses.diagonal(0, 1, 2))
            return total

        shares = min(int(self.work // _WORK_A_THREAD), _MOST_SHARES) or 1
        total = sum(in_parallel(invert, [self._batches[first::shares] for first in range(shares)]), np.zeros(1))
        unpadded_total = total.reshape(padded.shape)[:width, :width]
        return _BlockInverses(products[:, :width], unpadded_total, np.maximum(diagonal[:, :width], 1e-14))


def _inversion_work(sizes: Floats) -> float:
    return float((sizes**2 * (sizes + 60)).sum())
