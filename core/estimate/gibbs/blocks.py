"""A side's lines in blocks, each a job for one thread, with its cells in the order that suits the cache.

A product reads the other side's vector for every cell. Where those vectors are too many for the cache, the other side
is cut into tiles, and a block goes through its lines once for each tile. A *run* is one line's cells in one tile.
"""

import numpy as np
from numpy.typing import NDArray

from ..numerics.arrays import Flags, Indices, Singles
from ..numerics.products import Adjacency, sampled_products

_CELLS_AT_ONCE = 270_000
_CELLS_FOR_A_LINE = 16  # A line's own arithmetic costs as much as this many cells.
_NUMBERS_IN_A_TILE = 100_000
_SHORTEST_RUN = 24  # On average. Shorter ones cost more than the cache saves.


class Block:
    """Consecutive `lines` of a side, which have the stretch `cells` of its cells, tile by tile.

    `order` says where each of them is in row order. Those that are not `seen` (cells, in row order) are hidden: they
    read one further vector, which must be 0.
    """

    def __init__(self, side: Adjacency, lines: slice, tiles: int, seen: Flags) -> None:
        self.lines = lines
        self.length = lines.stop - lines.start
        self.cells = side.cells_of(lines)
        self._tiles = tiles
        count, others, self.order = _tiled(side, lines, tiles)
        self._hidden = np.flatnonzero(~seen[self.order])
        self._hidden_others = others[self._hidden]
        others[self._hidden] = side.width
        self._runs = Adjacency(count, side.width + 1, others)
        self._matrix = self._runs.csr(np.zeros(len(others), np.float32))

    def reveal(self) -> None:
        """Hide no cell from now on."""
        self._runs.others[self._hidden] = self._hidden_others

    def times(self, parameters: Singles, vectors: Singles) -> Singles:
        """(cells,): each line's `parameters` (lines, size) times the `vectors` (others, size) of its cells."""
        by_run = np.tile(parameters, (self._tiles, 1)) if self._tiles > 1 else parameters
        return sampled_products(self._matrix, by_run, vectors)

    def sums(self, vectors: Singles, weights: Singles) -> Singles:
        """(lines, size): the `vectors` (others, size) of each line's cells, summed with `weights` (cells,)."""
        return self._by_line(self._runs.sums(vectors, weights))

    def totals(self, numbers: Singles) -> Singles:
        """(lines,): the sum of each line's `numbers` (cells,)."""
        return self._by_line(self._runs.totals(numbers))

    def spread(self, numbers: Singles) -> Singles:
        """(cells,): each line's number, at all of its cells."""
        return np.tile(numbers, self._tiles).repeat(self._runs.count)

    def _by_line(self, by_run: Singles) -> Singles:
        return by_run.reshape(self._tiles, -1, *by_run.shape[1:]).sum(0) if self._tiles > 1 else by_run


def blocks_of(side: Adjacency, size: int, seen: Flags) -> list[Block]:
    """All of a side's lines, for vectors of `size` numbers. The blocks depend on the table alone."""
    tiles = max(min(round(side.width * size / _NUMBERS_IN_A_TILE), int(side.count.mean() / _SHORTEST_RUN)), 1)
    return [Block(side, lines, tiles, seen) for lines in side.slices(_CELLS_AT_ONCE * min(tiles, 4), _CELLS_FOR_A_LINE)]


def _tiled(side: Adjacency, lines: slice, tiles: int) -> tuple[Indices, NDArray[np.int32], NDArray[np.int32]]:
    """The length of each run of some lines; and for each cell its other line, and where it is in row order."""
    part = side.part(lines)
    cells = side.cells_of(lines)
    order = np.arange(cells.start, cells.stop, dtype=np.int32) if side.order is None else side.order[cells]
    if tiles == 1:
        return part.count, part.others.copy(), order
    tile = part.others // -(-part.width // tiles)
    count = np.bincount(tile * part.length + np.arange(part.length).repeat(part.count), minlength=tiles * part.length)
    moved = np.argsort(tile.astype(np.uint16), kind="stable")
    return count, part.others[moved], order[moved]
