"""The two products with a sparse matrix that every factor model needs. Importing this imports torch.

torch's kernels are used because they are quicker: on a million ratings, SciPy takes 3.7 times as long over
`Adjacency.sums`, and it has no product that is sampled at the known cells.

Factors are (1 + rank, lines), in single precision. Coordinate 0 of each line is its effect.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import embedding_bag

from ...caching import cached_property
from .arrays import Floats, Indices, Singles
from .triplets import Grouping, Triplets


@contextmanager
def one_torch_thread() -> Iterator[None]:
    """Limit torch to one thread, so that the last digits do not depend on the machine. The limit is then put back."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@dataclass(frozen=True, eq=False)
class Adjacency:
    """For each line of one side, the lines of the other with which it shares a known cell, in CSR form."""

    count: Indices  # (lines,)
    width: int  # The number of lines on the other side.
    others: NDArray[np.int32]  # (cells,)
    order: NDArray[np.int32] | None = None  # (cells,): where each is in row order, unless that is this side's order.

    @classmethod
    def of(cls, own: Grouping, other: Grouping, is_sorted: bool) -> Self:
        """From cells in row order, which for the rows themselves `is_sorted`."""
        others = other.index.astype(np.int32)
        if is_sorted:
            return cls(own.count, other.length, others)
        return cls(own.count, other.length, others[own.order], own.order.astype(np.int32))

    @property
    def length(self) -> int:
        """The number of lines."""
        return len(self.count)

    @cached_property
    def starts(self) -> NDArray[np.int32]:
        """(lines + 1,): where each line's cells begin."""
        return np.append(0, self.count.cumsum()).astype(np.int32)

    def slices(self, cells: int, cells_a_line: int) -> list[slice]:
        """The lines in even slices of at most about so many `cells`, where a line itself counts as some."""
        work = self.starts + cells_a_line * np.arange(self.length + 1)
        parts = 1 << int(work[-1] // cells).bit_length()  # A power of two divides well among cores.
        edges = np.unique(np.searchsorted(work, np.linspace(0, work[-1], parts + 1)))
        return [slice(start, stop) for start, stop in pairwise(edges.tolist())]

    def cells_of(self, lines: slice) -> slice:
        """Where the cells of consecutive `lines` lie."""
        return slice(int(self.starts[lines.start]), int(self.starts[lines.stop]))

    def part(self, lines: slice) -> "Adjacency":
        """Consecutive `lines` alone."""
        return Adjacency(self.count[lines], self.width, self.others[self.cells_of(lines)])

    def arranged(self, numbers: Floats) -> Singles:
        """(cells,) moved from row order into this side's order."""
        singles = _tensor(numbers)
        return (singles if self.order is None else singles.index_select(0, torch.from_numpy(self.order))).numpy()

    def sums(self, dense: Floats, weights: Singles | None = None) -> Singles:
        """The product (lines, k) of the sparse matrix that holds the arranged `weights`, or 1, with (others, k)."""
        return embedding_bag(
            torch.from_numpy(self.others),
            _tensor(dense),
            torch.from_numpy(self.starts),
            mode="sum",
            per_sample_weights=None if weights is None else torch.from_numpy(weights),
            include_last_offset=True,
        ).numpy()

    def totals(self, numbers: Singles) -> Singles:
        """(lines,): the sum of each line's arranged `numbers`."""
        totals = np.zeros(self.length, np.float32)
        has_cells = self.count > 0
        totals[has_cells] = np.add.reduceat(numbers, self.starts[:-1][has_cells])
        return totals

    def csr(self, values: Floats) -> torch.Tensor:
        """The sparse matrix that holds the arranged `values`. It shares their memory if they are single precision."""
        starts, others = map(torch.from_numpy, (self.starts, self.others))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
            return torch.sparse_csr_tensor(
                starts, others, _tensor(values), (self.length, self.width), device="cpu", check_invariants=False
            )


class SparsityPattern:
    """Which cells of a matrix are known, seen from its rows and from its columns. The cells must be in row order."""

    def __init__(self, cells: Triplets) -> None:
        self.rows = Adjacency.of(cells.rows, cells.columns, is_sorted=True)
        self.columns = Adjacency.of(cells.columns, cells.rows, is_sorted=False)
        self.sides = (self.rows, self.columns)


def aligned_zeros(*shape: int) -> Singles:
    """Zeros that start where a cache line does, as numpy's need not. Products read them faster."""
    return torch.zeros(shape, dtype=torch.float32, device="cpu").numpy()


def sampled_products(matrix: torch.Tensor, left: Singles, right: Singles) -> Singles:
    """(cells,): `left` (lines, k) times `right` (others, k), at the cells of the CSR `matrix`."""
    products: Singles = torch.sparse.sampled_addmm(matrix, _tensor(left), _tensor(right).T, beta=0).values().numpy()
    return products


def design_matrix(factors: Singles) -> Singles:
    """What the other side's factors are multiplied by: 1 for their effect, then these vectors."""
    design = factors.copy()
    design[0] = 1
    return design


def sampled_residuals(matrix: torch.Tensor, row_factors: Singles, column_factors: Singles) -> Singles:
    """(cells,): each known value of the CSR `matrix`, less its estimate from the factors."""
    left = np.vstack([row_factors, np.ones_like(row_factors[0])])
    right = np.vstack([design_matrix(column_factors), column_factors[0]])
    residuals = torch.sparse.sampled_addmm(matrix, _tensor(left.T), _tensor(right.T).T, alpha=-1)
    values: Singles = residuals.values().numpy()
    return values


def _tensor(array: Floats) -> torch.Tensor:
    return torch.from_numpy(np.ascontiguousarray(array, np.float32))
