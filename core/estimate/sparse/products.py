"""The two products with a sparse table that every factor model needs. They are the one use of torch in `auto`."""

import warnings

import numpy as np
import torch
from torch.nn.functional import embedding_bag

from ..arrays import Floats, Singles
from .cells import Cells, Lines


class Links:
    """For each line of one side, the lines of the other with which it shares a known cell."""

    def __init__(self, own: Lines, other: Lines, in_order: bool) -> None:
        self.length, self.count = own.length, own.count
        self._order = None if in_order else own.order.astype(np.int32)
        self.starts = torch.from_numpy(own.starts.astype(np.int32))
        self.others = torch.from_numpy((other.index if in_order else other.index[own.order]).astype(np.int32))

    def arranged(self, numbers: Floats) -> Singles:
        """A number for each cell, moved from reading order into this side's."""
        singles = _tensor(numbers)
        return (singles if self._order is None else singles.index_select(0, torch.from_numpy(self._order))).numpy()

    def sums(self, table: Floats, weights: Singles | None = None) -> Singles:
        """(lines, k): the sum over each line's cells of an arranged weight times the other line's row of `table`."""
        each = None if weights is None else torch.from_numpy(weights)
        return embedding_bag(
            self.others, _tensor(table), self.starts, mode="sum", per_sample_weights=each, include_last_offset=True
        ).numpy()


class Pattern:
    """Which cells of a table are known, seen from its rows and from its columns."""

    def __init__(self, cells: Cells) -> None:
        self.rows, self.columns = Links(cells.rows, cells.columns, True), Links(cells.columns, cells.rows, False)
        self._cells = cells

    def table(self, values: Floats) -> torch.Tensor:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
            return torch.sparse_csr_tensor(
                self.rows.starts,
                self.rows.others,
                _tensor(values),
                self._cells.shape,
                device="cpu",
                check_invariants=False,
            )


def design(vectors: Singles) -> Singles:
    """What the other side's (1 + rank, lines) vectors are multiplied by: 1 for their effect, then these factors."""
    found = vectors.copy()
    found[0] = 1
    return found


def misses(table: torch.Tensor, rows: Singles, columns: Singles) -> Singles:
    """Each known value of `table`, less its estimate from vectors (1 + rank, lines) that have the effects first."""
    left, right = np.vstack([rows, np.ones_like(rows[0])]), np.vstack([design(columns), columns[0]])
    found: Singles = torch.sparse.sampled_addmm(table, _tensor(left.T), _tensor(right.T).T, alpha=-1).values().numpy()
    return found


def _tensor(array: Floats) -> torch.Tensor:
    return torch.from_numpy(np.ascontiguousarray(array, np.float32))
