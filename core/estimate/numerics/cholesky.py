"""Invert many small positive definite matrices at once.

numpy has a batched Cholesky factorisation, five times as quick as its inverse, but no batched triangular solve. So the
factors are inverted here, by blocks (Du Croz and Higham 1992, "Stability of methods for matrix inversion").
"""

import numpy as np

from .arrays import Floats

_BLOCK = 4
_WORTHWHILE = 8000  # With fewer entries than this, numpy's own inverse is as quick.


def invert_definite(matrices: Floats) -> Floats:
    """The inverses of symmetric positive definite `matrices` (batch, size, size)."""
    if matrices.size < _WORTHWHILE or matrices.shape[-1] <= _BLOCK:
        return np.linalg.inv(matrices)
    try:
        factors = np.linalg.cholesky(matrices)
    except np.linalg.LinAlgError:  # Rounding has made a nearly singular one indefinite.
        return np.linalg.inv(matrices)
    _invert_lower(factors)
    return factors.copy().mT @ factors  # Without the copy, numpy takes a slower road for the symmetric product.


def _invert_lower(factors: Floats) -> None:
    """In place: first every block on the diagonal, then each row of blocks from those above it."""
    count, size, _ = factors.shape
    spans = [slice(start, min(start + _BLOCK, size)) for start in range(0, size, _BLOCK)]
    parts = [slice(span.stop - span.start) for span in spans]
    blocks = np.zeros((_BLOCK, _BLOCK, len(spans), count))
    blocks[:, :, -1] = np.eye(_BLOCK)[:, :, None]
    by_matrix = blocks.transpose(2, 3, 0, 1)
    for block, span, part in zip(by_matrix, spans, parts, strict=True):
        block[:, part, part] = factors[:, span, span]
    for row in range(_BLOCK):
        blocks[row, row] = 1 / blocks[row, row]
        blocks[row, :row] = np.einsum("j...,ji...->i...", blocks[row, :row], blocks[:row, :row]) * -blocks[row, row]
    for block, span, part in zip(by_matrix.copy(), spans, parts, strict=True):
        above = slice(span.start)
        factors[:, span, span] = block[:, part, part]
        carried = factors[:, span, above] @ factors[:, above, above]
        np.matmul(-block[:, part, part], carried, out=factors[:, span, above])
