"""Which cells make up a row and column's figure in one view of the layers."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...caching import cached_property
from ..numerics.arrays import Flags, Floats, Indices
from ..numerics.triplets import expand_runs
from .lines import cell_codes, cell_keys, find_keys, in_layer
from .totals import Totals

_MOST_MIXED = 12  # Combinations of layers that stand for all of them in a pair with no lines.
_IMAGINED_CELLS = 2  # Of the usual mix, in each row and column.


class Parts(NamedTuple):
    """Cell k is a part of pair `pairs[k]`. Pairs rise."""

    pairs: Indices
    cells: Indices  # (n, dimensions)
    weights: Floats


@dataclass(frozen=True, eq=False)
class Inventory:
    """Which cells there are, as sorted keys."""

    shape: tuple[int, ...]
    statistic: str
    measured: Indices
    counts: Floats  # How many answers each measured cell rests on
    limited: Indices  # Gaps with limits
    limits: Floats  # (n, 2)
    listed: Indices | None
    absent: Indices
    estimable: Flags  # For the labels of every dimension, end to end: whether anything is known of it
    effects: Floats  # Likewise: roughly how far it lies above the rest
    totals: Totals

    @cached_property
    def offsets(self) -> Indices:
        """Where each dimension's labels begin."""
        return np.cumsum([0, *self.shape[:-1]])

    @cached_property
    def cells(self) -> Indices:
        """(measured, dimensions)."""
        return cell_codes(self.measured, self.shape)

    def exists(self, cells: Indices) -> Flags:
        """Which of the cells (n, dimensions) do."""
        keys = cell_keys(cells, self.shape)
        if self.listed is None:
            return ~find_keys(self.absent, keys)[0]
        named = [find_keys(each, keys)[0] for each in (self.measured, self.limited, self.listed)]
        return np.asarray(np.any(named, 0) & ~find_keys(self.absent, keys)[0])


@dataclass(frozen=True, eq=False)
class Pool:
    """One view: a label for each layer, or None where it is pooled."""

    inventory: Inventory
    choice: tuple[int | None, ...]

    @cached_property
    def axes(self) -> list[int]:
        """The pooled dimensions."""
        return [axis for axis, code in enumerate(self.choice, 2) if code is None]

    @cached_property
    def members(self) -> Indices:
        """The measured cells that are in view."""
        return np.flatnonzero(in_layer(self.inventory.cells, self.choice))

    def is_measured(self, rows: Indices, columns: Indices) -> Flags:
        """Which pairs have lines."""
        return find_keys(self._named[0].pairs, rows * self.inventory.shape[1] + columns)[0]

    def parts(self, rows: Indices, columns: Indices) -> Parts:
        """A pair's measured cells, weighted as its lines are; or else its limited ones, or a likely mix of the rest.

        A pair that does not exist has no parts.
        """
        keys = rows * self.inventory.shape[1] + columns
        left = np.arange(len(keys))
        found = []
        for named in self._named:
            starts = np.searchsorted(named.pairs, keys[left])
            ends = np.searchsorted(named.pairs, keys[left], "right")
            which, chosen = expand_runs(starts, ends)
            found.append(Parts(left[which], named.cells[chosen], named.weights[chosen]))
            left = left[starts == ends]
        if self.inventory.listed is None:
            mixed = self._mix(rows[left], columns[left])
            found.append(mixed._replace(pairs=left[mixed.pairs]))
        pairs, cells, weights = (np.concatenate(arrays) for arrays in zip(*found, strict=True))
        order = np.argsort(pairs, kind="stable")
        return Parts(pairs[order], cells[order], weights[order])

    @cached_property
    def _named(self) -> list[Parts]:
        """The measured, limited and listed cells in view. Their `pairs` are keys."""
        inventory = self.inventory
        named = [(inventory.cells[self.members], inventory.counts[self.members])]
        for keys in (inventory.limited, *(() if inventory.listed is None else (inventory.listed,))):
            cells = cell_codes(keys, inventory.shape)
            cells = cells[in_layer(cells, self.choice) & inventory.exists(cells)]
            named.append((cells, np.ones(len(cells))))
        return [
            Parts(
                cell_keys(cells[:, :2], inventory.shape[:2]),
                cells,
                np.sign(weights) if inventory.statistic == "sum" else weights,
            )
            for cells, weights in named
        ]

    def _mix(self, rows: Indices, columns: Indices) -> Parts:
        combinations, by_row, by_column = self._usual_mix
        cells = np.tile(combinations, (len(rows), 1))
        pairs = np.repeat(np.arange(len(rows)), len(combinations))
        cells[:, 0] = rows[pairs]
        cells[:, 1] = columns[pairs]
        exists = self.inventory.exists(cells)
        return Parts(pairs[exists], cells[exists], (by_row[rows] * by_column[columns]).ravel()[exists])

    @cached_property
    def _usual_mix(self) -> tuple[Indices, Floats, Floats]:
        """Some cells (k, dimensions) whose layers stand for all, and their weights (rows, k) and (columns, k).

        A pair's weights are its row's times its column's. So a school that gives only master's degrees is pooled from
        estimates for those.
        """
        inventory = self.inventory
        height, width = inventory.shape[:2]
        members = self.members if len(self.members) else np.arange(len(inventory.cells))
        is_part = ~inventory.totals.is_total[inventory.cells[members] + inventory.offsets][:, self.axes].any(1)
        members = members[is_part] if is_part.any() else members
        cells = inventory.cells[members]
        if not self.axes or not len(cells):
            return np.array([[0, 0, *(code or 0 for code in self.choice)]]), np.ones((height, 1)), np.ones((width, 1))
        keys = cell_keys(cells[:, self.axes], tuple(inventory.shape[axis] for axis in self.axes))
        _, first, kinds = np.unique(keys, return_index=True, return_inverse=True)
        counts = np.ones(len(cells)) if inventory.statistic == "sum" else inventory.counts[members]
        strata, standing = self._strata(kinds, counts, members)
        combinations = cells[first[standing]]
        for axis, code in enumerate(self.choice, 2):
            if code is not None:
                combinations[:, axis] = code

        if inventory.statistic == "sum":
            # Every combination counts, unless a pair usually has only a few of them.
            fill = len(cells) / len(first) / len(np.unique(cells[:, 0] * width + cells[:, 1]))
            sizes = np.bincount(strata) * (1 if fill >= 0.5 else fill)
            return combinations, np.tile(sizes, (height, 1)), np.ones((width, len(sizes)))
        usual = np.bincount(strata[kinds], counts) / counts.sum()
        by_row, by_column = (
            np.bincount(lines * len(usual) + strata[kinds], counts, size * len(usual)).reshape(size, -1)
            + _IMAGINED_CELLS * np.median(counts) * usual
            for lines, size in ((cells[:, 0], height), (cells[:, 1], width))
        )
        return combinations, by_row / usual, by_column

    def _strata(self, kinds: Indices, counts: Floats, members: Indices) -> tuple[Indices, Indices]:
        """Group the combinations by level: each one's group, and the one in the middle of each group."""
        weights = np.bincount(kinds, counts)
        if len(weights) <= _MOST_MIXED:
            return np.arange(len(weights)), np.arange(len(weights))
        layers = (self.inventory.cells[members] + self.inventory.offsets)[:, self.axes]
        levels = np.bincount(kinds, self.inventory.effects[layers].sum(1)) / np.bincount(kinds)
        order = np.argsort(levels, kind="stable")
        reached = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
        _, groups = np.unique((reached * _MOST_MIXED).astype(int), return_inverse=True)
        strata = np.empty_like(groups)
        strata[order] = groups
        middles = np.bincount(strata, weights * levels) / np.bincount(strata, weights)
        nearest = np.lexsort((np.abs(levels - middles[strata]), strata))
        return strata, nearest[np.searchsorted(strata[nearest], np.arange(len(middles)))]
