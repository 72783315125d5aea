"""SciPy's sparse matrices, which cannot say whether a cell that they do not store is a gap or a zero."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...estimate.numerics.arrays import Floats
from ...estimate.pipeline import MAX_CELLS
from ...formats import counted
from .cells import as_numbers


def is_sparse(values: Any) -> bool:
    """Whether it is a sparse matrix or array. Whoever has one has imported SciPy, which is slow to import."""
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(values))


def stored_cells(matrix: Any, unstored: str | None) -> tuple[NDArray[Any], NDArray[Any], Floats]:
    """The row, column and value of each stored cell. A stored zero counts only if `unstored` is given."""
    if matrix.ndim != 2:
        raise InputError(f"The matrix must have two dimensions, rows and columns, not {matrix.ndim}.")
    cells = matrix.tocoo()
    if not getattr(matrix, "has_canonical_format", True) and (repeats := cells.nnz - cells.tocsr().nnz):
        raise InputError(
            f"The matrix stores {counted(repeats, 'value')} in cells that already have one. "
            "Keep one value a cell, or call `matrix.sum_duplicates()` to add them up."
        )
    if unstored is None and (is_zero := cells.data == 0).any():
        first = is_zero.argmax()
        raise InputError(
            f"The matrix stores {counted(int(is_zero.sum()), 'zero')}, the first at ({cells.row[first]}, "
            f'{cells.col[first]}). If stored zeros are values, pass `unstored="gaps"`. '
            "If they are gaps too, call `matrix.eliminate_zeros()` first."
        )
    return cells.row, cells.col, as_numbers(cells.data)


def as_dense(matrix: Any, unstored: str | None) -> Floats:
    """(rows, columns), with NaN or 0 where nothing is stored."""
    if np.prod(matrix.shape, dtype=float) > MAX_CELLS:
        raise InputError(
            f"The matrix has over {MAX_CELLS:,} cells, too many to fill. If its unstored cells are gaps, "
            "use `fit(matrix)`, which keeps it sparse."
        )
    if unstored not in ("gaps", "zeros"):
        raise InputError(
            "Say what the sparse matrix means by a cell that it does not store: "
            '`complete(matrix, unstored="gaps")` estimates those cells, and `unstored="zeros"` takes them as 0.'
        )
    rows, columns, values = stored_cells(matrix, unstored)
    dense = np.full(matrix.shape, np.nan if unstored == "gaps" else 0.0)
    dense[rows, columns] = values
    return dense


def check_no_unstored(unstored: str | None) -> None:
    """For values that are no sparse matrix, where the argument would be ignored."""
    if unstored is not None:
        raise InputError("`unstored` is for a SciPy sparse matrix. In other values, mark each gap with NaN or None.")
