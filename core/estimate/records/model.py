"""The model of records. It is read as a two-way table: one layer, or all of them pooled."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...caching import cached_property
from ..accuracy import Accuracy, pooled_median, relative_error
from ..model import Model, Prediction
from ..numerics.arrays import Flags, Floats, Indices
from ..numerics.triplets import Grouping
from ..structure import Reason
from .lines import Choice, cell_keys, find_keys
from .pooling import Inventory, Parts, Pool, mixture_median
from .posterior import Posterior

_PAIRS_AT_ONCE = 4096
_MOST_SUMMED = 200_000  # With more cells than this to add up, the totals asked for stay blank.
_FEW_CELLS = 8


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
    total_ratios: Floats  # For the labels of every dimension: a total over the sum of its parts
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
        members = Pool(self.inventory, choice).members
        pairs = cell_keys(self.inventory.cells[:, :2], self.inventory.shape[:2])
        wild = self.checks.wild_cells
        in_pair = np.searchsorted(pairs[members], pairs[wild], "right") - np.searchsorted(pairs[members], pairs[wild])
        shown = self.checks.wild_alone & np.isin(wild, members) & (in_pair == 1)
        return replace(
            self,
            choice=choice,
            accuracy=self._accuracy(members, len(members) / (int(np.count_nonzero(np.diff(pairs[members]))) + 1)),
            suspects=self.inventory.cells[wild[shown], :2],
            implied=self.checks.wild_implied[shown],
        )

    def best(self, row_index: ArrayLike, column_index: ArrayLike) -> Prediction:
        """The best estimate of the true figure, with its 90% range, at gaps and measured cells alike."""
        rows, columns = np.broadcast_arrays(*self._codes(row_index, column_index))
        numbers, reason = self._pooled(rows.ravel(), columns.ravel())
        values, low, high = numbers.reshape(3, *rows.shape)
        return Prediction(values, low, high, reason.reshape(rows.shape))

    def best_of_cells(self, cells: Indices, answers: Floats) -> Prediction:
        """As `best`, at cells (n, dimensions) of any layers, with -1 to pool one.

        Each range holds a figure measured on so many `answers` (n,), which are infinite for the true figure.
        """
        numbers = np.empty((3, len(cells)))
        reason = np.empty(len(cells), np.uint8)
        is_pooled = (cells < 0).any(1)
        single = np.flatnonzero(~is_pooled)
        for batch in np.array_split(single, len(single) // _PAIRS_AT_ONCE + 1):
            asked = cells[batch]
            exists = self.inventory.exists(asked)
            parts = Parts(np.flatnonzero(exists), asked[exists], np.ones(exists.sum()))
            numbers[:, batch] = self._combined(parts, asked[:, 1], frozenset(), answers[batch])
            measured, _ = find_keys(self.inventory.measured, cell_keys(asked, self.inventory.shape))
            reason[batch] = self._reasons(asked[:, 0], asked[:, 1], numbers[0, batch], exists, measured)
        views = cell_keys(cells[:, 2:] + 1, tuple(size + 1 for size in self.inventory.shape[2:]))
        for view in np.unique(views[is_pooled]):
            batch = np.flatnonzero(views == view)
            model = replace(self, choice=tuple(None if code < 0 else code for code in cells[batch[0], 2:].tolist()))
            numbers[:, batch], reason[batch] = model._pooled(cells[batch, 0], cells[batch, 1], answers[batch])
        return Prediction(numbers[0], numbers[1], numbers[2], reason)

    @cached_property
    def pool(self) -> Pool:
        """The cells behind this view."""
        return Pool(self.inventory, self.choice)

    def _predict(self, rows: Indices, columns: Indices) -> tuple[Floats, NDArray[np.uint8]]:
        rows, columns = np.broadcast_arrays(rows, columns)
        gaps = ~self.pool.is_measured(rows.ravel(), columns.ravel())
        numbers = np.full((3, rows.size), np.nan)
        reason = np.zeros(rows.size, np.uint8)
        numbers[:, gaps], reason[gaps] = self._pooled(rows.ravel()[gaps], columns.ravel()[gaps])
        return numbers.reshape(3, *rows.shape), reason.reshape(rows.shape)

    def _pooled(
        self, rows: Indices, columns: Indices, answers: Floats | float = np.inf
    ) -> tuple[Floats, NDArray[np.uint8]]:
        numbers = np.empty((3, len(rows)))
        exists = np.zeros(len(rows), bool)
        each = np.broadcast_to(answers, len(rows))
        for start in range(0, len(rows), _PAIRS_AT_ONCE):
            batch = slice(start, start + _PAIRS_AT_ONCE)
            parts = self.pool.parts(rows[batch], columns[batch])
            exists[start + parts.pairs] = True
            numbers[:, batch] = self._combined(parts, columns[batch], frozenset(self.pool.axes), each[batch])
        return numbers, self._reasons(rows, columns, numbers[0], exists, self.pool.is_measured(rows, columns))

    def _combined(self, parts: Parts, columns: Indices, pooled: frozenset[int], answers: Floats) -> Floats:
        """Estimate, low and high (3, pairs) of the statistic of each pair's parts. `columns` has one entry a pair."""
        inventory = self.inventory
        count = len(columns)
        usable = inventory.estimable[parts.cells + inventory.offsets].all(1) & (parts.weights > 0)
        parts = Parts(*(array[usable] for array in parts))
        numbers = np.full((3, count), np.nan)
        if not len(parts.pairs):
            return numbers
        pairs = Grouping(parts.pairs, count)
        scores = self.posterior.at(parts.cells, pooled)
        scale = self.posterior.scale_at(parts.cells)
        values = scale.inverse(scores.mean)
        slopes = scale.slope(values) * scale.sd * np.ones(len(values))
        limits = np.tile([-np.inf, np.inf], (len(values), 1))
        is_limited, places = find_keys(inventory.limited, cell_keys(parts.cells, inventory.shape))
        limits[is_limited] = inventory.limits[places]
        values = values.clip(*limits.T)

        weights = parts.weights
        if inventory.statistic != "sum":
            weights = weights / pairs.sum(weights)[parts.pairs]
        centres = pairs.sum(weights * values)
        pulls = weights
        if inventory.statistic == "median" and pairs.count.max() > 1:
            spreads = slopes * np.sqrt(scores.within * self.has_answers + scores.variance)
            centres, pulls = mixture_median(values, spreads, parts, count)

        used = pairs.count > 0
        starts = pairs.starts[:-1][used]
        pulls = pulls * slopes
        largest = np.maximum.reduceat(pulls, starts)  # Dividing by it keeps the squares finite.
        pulls = pulls / np.repeat(np.maximum(largest, 1e-300), pairs.count[used])
        variance = np.mean(np.add.reduceat(pulls[:, None] * scores.errors, starts) ** 2, 1)
        variance += pairs.sum(pulls * np.sqrt(scores.shared))[used] ** 2
        sampling = scores.within / (answers[parts.pairs] * weights) * (inventory.statistic != "sum")
        variance += pairs.sum(pulls**2 * (scores.private + sampling))[used]

        centres = centres[used]
        scale = self.posterior.scale_at(parts.cells[starts])
        half_width = self.posterior.reach * largest * np.sqrt(variance) / (scale.slope(centres) * scale.sd)
        z = scale.forward(centres)
        ends = scale.inverse(z + np.array([[-1], [1]]) * np.minimum(half_width, 100 / scale.sd))
        if inventory.statistic == "sum":
            numbers[:, used] = centres, *ends
        else:
            numbers[:, used] = self.structure.bounds.clip_ranges(centres, ends[0], ends[1], columns[used])
        if is_limited.any():
            least = np.minimum.reduceat(limits[:, 0], starts)
            most = np.maximum.reduceat(limits[:, 1], starts)
            numbers[:, used] = numbers[:, used].clip(least, most)
        if not self.has_ranges:
            numbers[1:] = np.nan
        return numbers

    def _reasons(
        self, rows: Indices, columns: Indices, values: Floats, exists: Flags, measured: Flags
    ) -> NDArray[np.uint8]:
        return np.where(
            exists, np.where(measured, 0, self.structure.reasons(rows, columns, np.isnan(values))), Reason.ABSENT
        ).astype(np.uint8)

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
        return Accuracy(
            verdict="tested" if checks.is_better else "no_better",
            miss=float(pooled_median(errors)),
            relative_miss=relative_error(sizes, sizes, errors, mixed_units),
            average_miss=float(np.median(average_errors)),
            mixed_units=mixed_units,
            column_miss=columns.median(errors),
            column_average_miss=columns.median(average_errors),
        )
