"""Condition many partly known rows on one Gaussian, inverting only the smaller block of each."""

from typing import NamedTuple

import numpy as np

from .arrays import Floats, Indices

BATCH_CELLS = 300_000


class Solution(NamedTuple):
    """P_i is the inverse of the covariance on row i's known cells, and 0 elsewhere."""

    pull: Floats  # (rows, columns): P_i d_i
    precision: Floats  # (columns, columns): the sum of all P_i
    detail: Floats  # (rows, columns), if asked for: diag(P_i) at a known cell, the conditional variance at a gap


class Conditioner:
    """Holds a pattern of known cells, `known` (rows, columns) of 1 and 0, in batches of like size."""

    def __init__(self, known: Floats) -> None:
        self.known, self.count = known, known.sum(1, keepdims=True)
        by_known, by_gaps = (float((size**2 * (size + 60)).sum()) for size in (self.count, known.shape[1] - self.count))
        self.work = min(by_known, by_gaps) + known.shape[1] ** 3  # Roughly, the multiplications in one solve.
        self._by_gaps = by_gaps < by_known
        self._batches = _batches(1 - known if self._by_gaps else known)

    def solve(self, covariance: Floats, deviation: Floats, detailed: bool) -> Solution:
        """`deviation` is (rows, columns), with 0 in the gaps.

        With L the inverse of the whole covariance and G_i the inverse of L on row i's gaps, P_i = L - L G_i L.
        """
        if not self._by_gaps:
            pull, total, diagonal, explained = self._invert_blocks(covariance, deviation, detailed)
            return Solution(pull, total, np.where(self.known, diagonal, covariance.diagonal() - explained))
        whole = np.linalg.inv(covariance)
        fill, total, diagonal, explained = self._invert_blocks(whole, deviation @ whole, detailed)
        return Solution(
            (deviation - fill) @ whole * self.known,
            len(deviation) * whole - whole @ total @ whole,
            np.where(self.known, whole.diagonal() - explained, diagonal),
        )

    def _invert_blocks(self, matrix: Floats, vectors: Floats, detailed: bool) -> tuple[Floats, Floats, Floats, Floats]:
        """With B_i the inverse of M on row i's block: B_i v_i, the sum of B_i, diag(B_i) and diag(M B_i M)."""
        height, width = vectors.shape
        # Short blocks are padded with columns past the last, which are independent of everything.
        padded = np.eye(2 * width)
        padded[:width, :width] = matrix
        given, product, diagonal = np.zeros((3, height, 2 * width))
        given[:, :width] = vectors
        total, explained = np.zeros(padded.size), np.zeros((height, width))
        for rows, block in self._batches:
            pairs = block[:, :, None] * len(padded) + block[:, None]
            inverse = np.linalg.inv(padded.take(pairs))
            product[rows, block] = (inverse @ given[rows, block, None])[..., 0]
            total += np.bincount(pairs.ravel(), inverse.ravel(), padded.size)
            if detailed:
                diagonal[rows, block] = inverse.diagonal(0, 1, 2)
                across = padded[block, :width]
                explained[rows[:, 0]] = np.einsum("bkn,bkn->bn", inverse @ across, across)
        return product[:, :width], total.reshape(padded.shape)[:width, :width], diagonal[:, :width], explained


def _batches(chosen: Floats) -> list[tuple[Indices, Indices]]:
    """Rows (batch, 1) and their chosen columns (batch, size), grouped so that little padding is needed."""
    count, width = chosen.sum(1).astype(int), chosen.shape[1]
    waiting = np.argsort(-count, kind="stable")[: np.count_nonzero(count)]
    batches = []
    while len(waiting):
        size = count[waiting[0]]
        alike = max((count[waiting] > 0.75 * size).sum(), 3000 // size**2)
        rows, waiting = np.split(waiting, [max(1, min(alike, BATCH_CELLS // (size * width)))])
        block, slots = np.argsort(-chosen[rows], 1, kind="stable")[:, :size], np.arange(size)
        batches.append((rows[:, None], np.where(slots < count[rows, None], block, width + slots)))
    return batches
