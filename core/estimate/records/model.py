"""The model of records. It is read as a two-way table: one layer, or all of them pooled."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...caching import cached_property
from ..accuracy import Accuracy, pooled_median, relative_error
from ..foldin.edits import SettledRow
from ..foldin.row_model import RowModel
from ..foldin.tables import learn_from_table
from ..model import Model, Prediction
from ..numerics.arrays import Flags, Floats, Indices
from ..numerics.triplets import SIDES, Grouping
from ..structure import Reason
from .figures import Reading, figures_of, pool
from .lines import Choice, cell_codes, cell_keys, find_keys
from .pooling import Inventory, Parts, Pool
from .posterior import Posterior

_PAIRS_AT_ONCE = 2048
_MOST_SUMMED = 20_000  # With more cells than this to add up, a total stays blank.
_FEW_CELLS = 8
_CELLS_TO_LEARN_FROM = 2000


@dataclass(frozen=True, eq=False)
class Checks:
    """What leaving each measured cell out showed. Arrays of (measured,) are NaN in totals."""

    expected_errors: Floats  # The median error of the estimate of its true figure, had it been a gap
    expected_average_errors: Floats  # The same of its column's average
    sizes: Floats  # That estimate
    is_better: bool  # Whether the estimates beat the averages
    wild_lines: Indices  # The positions, among the sorted records, of the lines left out; the most doubtful first
    wild_cells: Indices  # Their positions among the measured cells,
    wild_implied: Floats  # what the rest implies of each,
    wild_alone: Flags  # and whether it is its cell's only line


@dataclass(frozen=True, eq=False)
class RecordsModel(Model):
    """Works out each cell when it is asked for, so nothing here grows with the product of the dimensions."""

    posterior: Posterior
    inventory: Inventory
    checks: Checks
    has_ranges: bool
    has_answers: bool  # Whether the lines are mostly single answers, and not published figures
    choice: tuple[int | None, ...]  # A code for each layer, or None where it is pooled

    @property
    def is_sparse(self) -> bool:
        """Whether the whole table may be too large to read."""
        return bool(np.prod(self.structure.shape) > 200_000)

    def layer(self, codes: Choice) -> Self:
        """The two-way model of one layer. `codes` has a label's code for each layer, or None to pool it."""
        sizes = self.inventory.shape[2:]
        choice = tuple(
            None if code is None else range(size)[code]
            for code, size in zip(list(codes) or [None] * len(sizes), sizes, strict=True)
        )
        return self if choice == self.choice or math.prod(sizes) == 1 else replace(self, choice=choice).assessed()

    def assessed(self) -> Self:
        """With the accuracy of its view, and as suspects the pairs whose one line is wild."""
        members = self.pool.members
        pairs = cell_keys(self.inventory.cells[:, :2], self.inventory.shape[:2])
        in_view = pairs[members]
        wild = self.checks.wild_cells
        in_pair = np.searchsorted(in_view, pairs[wild], "right") - np.searchsorted(in_view, pairs[wild])
        shown = self.checks.wild_alone & find_keys(members, wild)[0] & (in_pair == 1)
        return replace(
            self,
            accuracy=self._accuracy(members, len(members) / (int(np.count_nonzero(np.diff(in_view))) + 1)),
            suspects=self.inventory.cells[wild[shown], :2],
            implied=self.checks.wild_implied[shown],
        )

    def best(self, row_index: ArrayLike, column_index: ArrayLike) -> Prediction:
        """The best estimate of the true figure, with its 90% range, at gaps and measured cells alike."""
        rows, columns = np.broadcast_arrays(*self._codes(row_index, column_index))
        numbers, reason = self._estimates(rows, columns)
        measured = np.asarray(self.pool.is_measured(rows, columns)) | self.suspect_cells.find(rows, columns)[0]
        numbers[:, measured] = self.read(rows[measured], columns[measured]).ranges(self.posterior)
        return Prediction(numbers[0], numbers[1], numbers[2], reason)

    def best_of_cells(self, cells: Indices, answers: Floats) -> Prediction:
        """As `best`, at cells (n, dimensions) of any layers, with -1 to pool one.

        Each range holds a figure measured on so many `answers` (n,), which are infinite for the true figure.
        """
        numbers = np.empty((3, len(cells)))
        reason = np.empty(len(cells), np.uint8)
        views = cell_keys(cells[:, 2:] + 1, tuple(size + 1 for size in self.inventory.shape[2:]))
        views[(cells >= 0).all(1)] = -1  # Single cells are read all at once.
        for view in np.unique(views):
            batch = np.flatnonzero(views == view)
            asked = cells[batch]
            if view < 0:
                found = self._read(asked[:, :2], partial(_single_parts, self.inventory, asked), ())
                measured, _ = find_keys(self.inventory.measured, cell_keys(asked, self.inventory.shape))
            else:
                model = replace(self, choice=tuple(None if code < 0 else code for code in asked[0, 2:].tolist()))
                found = model.read(asked[:, 0], asked[:, 1])
                measured = model.pool.is_measured(asked[:, 0], asked[:, 1])
            numbers[:, batch] = found.ranges(self.posterior, found.variance + found.within / answers[batch])
            reason[batch] = np.where(measured, 0, self._reasons(asked[:, 0], asked[:, 1], found))
        return Prediction(numbers[0], numbers[1], numbers[2], reason)

    @cached_property
    def pool(self) -> Pool:
        """The cells behind this view."""
        return Pool(self.inventory, self.choice)

    def read(self, rows: Indices, columns: Indices) -> Reading:
        """All that is known of the true figures of a list of pairs."""
        pairs = np.column_stack([rows, columns])
        return self._read(pairs, lambda places: self.pool.parts(rows[places], columns[places]), self.pool.axes)

    def _read(self, pairs: Indices, parts_of: Callable[[Indices], Parts], pooled: Sequence[int]) -> Reading:
        """`parts_of` gives the cells of some of the `pairs` (n, 2), from their positions."""
        inventory = self.inventory
        found = Reading.blank(len(pairs), len(inventory.shape))
        sizes = inventory.totals.sizes(pairs + inventory.offsets[:2])
        batches = sizes.cumsum() // _PAIRS_AT_ONCE
        for batch in np.split(np.arange(len(pairs)), np.flatnonzero(np.diff(batches)) + 1):
            parts = parts_of(batch)
            found.exists[batch[parts.pairs]] = True
            affordable = inventory.totals.sizes(parts.cells + inventory.offsets) <= _MOST_SUMMED
            parts = Parts._make(array[affordable] for array in parts)
            figures, usable = figures_of(self.posterior, inventory, self.structure.bounds, parts.cells, pooled)
            parts = Parts._make(array[usable] for array in parts)
            known, first, members = np.unique(parts.pairs, return_index=True, return_inverse=True)
            figures = pool(figures, Grouping(members, len(known)), parts.weights, inventory.statistic, self.has_answers)
            places = batch[known]
            found.values[places] = figures.values
            found.variance[places] = figures.variance if self.has_ranges else np.nan
            found.within[places] = figures.within
            found.limits[places] = figures.limits
            found.cells[places] = parts.cells[first]
        return found

    def _predict(self, rows: Indices, columns: Indices) -> tuple[Floats, NDArray[np.uint8]]:
        rows, columns = np.broadcast_arrays(rows, columns)
        gaps = np.asarray(~self.pool.is_measured(rows, columns))
        numbers = np.full((3, *rows.shape), np.nan)
        reason = np.zeros(rows.shape, np.uint8)
        found = self.read(rows[gaps], columns[gaps])
        numbers[:, gaps] = found.ranges(self.posterior)
        reason[gaps] = self._reasons(rows[gaps], columns[gaps], found)
        return numbers, reason

    def _derive_row_model(self) -> RowModel:
        """From the best estimates of some of this view's rows. A value that is typed may be a single answer."""
        width = self.structure.shape[1]
        fitted = np.flatnonzero(self.structure.rows.fitted)
        fitted = fitted[:: len(fitted) // max(_CELLS_TO_LEARN_FROM // width, _FEW_CELLS) + 1]
        found = self.read(fitted.repeat(width), np.tile(np.arange(width), len(fitted)))
        numbers = found.ranges(self.posterior, found.variance + found.within * self.has_answers)
        return learn_from_table(numbers.reshape(3, len(fitted), width), self.structure)

    def _settled_row(self, row: int) -> SettledRow:
        settled = super()._settled_row(row)
        in_all_layers = np.count_nonzero(self.inventory.cells[:, 0] == row)
        return replace(settled, share=min((int(settled.is_known.sum()) + 1) / (int(in_all_layers) + 1), 1))

    def gap_limits(self, rows: Indices, columns: Indices) -> Floats:
        """With the limits that the records state."""
        limits = super().gap_limits(rows, columns)
        if len(self.inventory.limited):
            np.clip(limits, *self.read(rows, columns).limits.T, out=limits)
        return limits

    def _draws(self, n: int, rows: Indices, columns: Indices) -> Floats:
        drawn = super()._draws(n, rows, columns)
        if len(self.inventory.limited):
            np.clip(drawn, *self.read(rows, columns).limits.T, out=drawn)
        return drawn

    def _reasons(self, rows: Indices, columns: Indices, found: Reading) -> NDArray[np.uint8]:
        """Why each pair's estimate is weak or blank, were it a gap."""
        structure = self.structure
        blank = np.isnan(found.values)
        reason = structure.reasons(rows, columns, blank)
        unexplained = (reason == Reason.NONE) & ~structure.in_total(rows, columns)
        limited = cell_codes(self.inventory.limited, self.inventory.shape)
        for side, codes, limits in zip(SIDES, (rows, columns), limited.T, strict=False):
            is_empty = unexplained & (structure.lines(side).count[codes] == 0)
            reason[is_empty] = np.where(np.isin(codes[is_empty], limits), Reason.ONLY_LIMITS, Reason.ONLY_FACTS)
        reason[(reason == Reason.LONE_TOTAL) & ~structure.in_total(rows, columns)] = Reason.EMPTY_LAYER
        reason[~found.exists] = Reason.ABSENT
        return reason

    def _accuracy(self, members: Indices, cells_a_pair: float) -> Accuracy:
        """From the measured cells in view, or from all if those are few."""
        checks = self.checks
        width = self.inventory.shape[1]
        mixed_units = self.accuracy.mixed_units
        members = members[~np.isnan(checks.sizes[members])]
        if len(members) < _FEW_CELLS:
            members = np.flatnonzero(~np.isnan(checks.sizes))
        if not self.has_ranges:
            return Accuracy.untested(width, mixed_units)
        members = members[:: len(members) // 5000 + 1]
        times = max(cells_a_pair, 1) if self.inventory.statistic == "sum" else 1
        errors, average_errors, sizes = (
            times * each[members] for each in (checks.expected_errors, checks.expected_average_errors, checks.sizes)
        )
        columns = Grouping(self.inventory.cells[members, 1], width)
        unit = float(average_errors.max()) or 1.0  # Medians are taken in single precision.
        return Accuracy(
            verdict="tested" if checks.is_better else "no_better",
            miss=float(pooled_median(errors)),
            relative_miss=relative_error(sizes, sizes, errors, mixed_units),
            average_miss=float(np.median(average_errors)),
            mixed_units=mixed_units,
            column_miss=unit * columns.median(errors / unit),
            column_average_miss=unit * columns.median(average_errors / unit),
        )


def _single_parts(inventory: Inventory, cells: Indices, places: Indices) -> Parts:
    """Those of the `cells` at `places` that exist, each as the one part of a pair."""
    exists = inventory.exists(cells[places])
    return Parts(np.flatnonzero(exists), cells[places[exists]], np.ones(exists.sum()))
