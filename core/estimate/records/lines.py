"""The lines behind a pivot table, in an order that does not depend on the caller's, and how they combine into cells."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...caching import cached_property
from ...combining import MAX_LAYERS, STATISTICS, combine, run_starts
from ...errors import InputError
from ..numerics.arrays import Flags, Floats, Indices

if TYPE_CHECKING:
    from ..observations import Dimension

MAX_CELL_KEY = 2**62  # A cell is named by one integer.
Choice = Sequence[int | None]  # A code for each layer, or None to pool it. () pools them all.
_PER_LINE = ("codes", "values", "counts", "errors", "confirmed", "unit_codes")


@dataclass(frozen=True, eq=False)
class Records:
    """Lines sorted by cell, then by value. A cell's *codes* are its row, its column and its label in each layer."""

    dimensions: tuple["Dimension", ...]  # The rows, the columns, then the layers.
    statistic: str
    codes: Indices  # (lines, dimensions)
    values: Floats
    counts: Floats  # NaN where none was given
    errors: Floats  # Standard errors; likewise
    confirmed: Flags
    unit_codes: NDArray[np.uint8]
    given: Indices  # The position that the caller gave each line.
    listed: Indices | None  # (n, dimensions): cells that exist without a value. None if every cell does.
    absent: Indices  # (n, dimensions)
    limited: Indices  # (n, dimensions): cells of which a limit is known
    limits: Floats  # (n, 2): at least and at most, infinite where there is none

    @classmethod
    def build(
        cls,
        dimensions: tuple["Dimension", ...],
        positions: Sequence[ArrayLike],
        values: ArrayLike,
        *,
        statistic: str = "mean",
        counts: ArrayLike | None = None,
        errors: ArrayLike | None = None,
        confirmed: ArrayLike | None = None,
        unit_codes: ArrayLike | None = None,
        listed: ArrayLike | None = None,
        absent: ArrayLike = (),
        limits: ArrayLike = (),
    ) -> Self:
        """From the arguments of `Observations.build`. `positions` has an array for each dimension."""
        if statistic not in STATISTICS:
            raise InputError(f"There is no statistic {statistic!r}; choose one of {', '.join(STATISTICS)}.")
        depth = len(dimensions)
        if depth - 2 > MAX_LAYERS:
            raise InputError(f"The table would have {depth - 2} layers; the limit is {MAX_LAYERS}.")
        if math.prod(map(len, dimensions)) > MAX_CELL_KEY:
            raise InputError("The rows, columns and layers have too many labels between them. Use one layer fewer.")

        def coded(cells: ArrayLike) -> Indices:
            found = np.asarray(cells).astype(np.intp).reshape(-1, depth)
            return np.column_stack([each.codes[found[:, axis]] for axis, each in enumerate(dimensions)])

        numbers = np.asarray(values, float) + 0.0  # Adding 0 turns -0.0 into 0.0, which sorts and hashes alike.
        unknown = np.full(len(numbers), np.nan)
        bounds = np.asarray(limits, float).reshape(-1, depth + 2)
        records = cls(
            dimensions=dimensions,
            statistic=statistic,
            codes=coded(np.column_stack([np.asarray(each, np.intp) for each in positions])),
            values=numbers,
            counts=unknown if counts is None else _with_one_nan(counts),
            errors=unknown if errors is None else _with_one_nan(errors),
            confirmed=np.zeros(len(numbers), bool) if confirmed is None else np.asarray(confirmed, bool),
            unit_codes=np.zeros(len(numbers), np.uint8) if unit_codes is None else np.asarray(unit_codes, np.uint8),
            given=np.arange(len(numbers)),
            listed=None if listed is None else coded(listed),
            absent=coded(absent),
            limited=coded(bounds[:, :depth]),
            limits=np.where(np.isnan(bounds[:, depth:]), [-np.inf, np.inf], bounds[:, depth:]),
        )
        for name, precision in (("count", records.counts), ("standard error", records.errors)):
            if (bad := (precision < 0) | np.isinf(precision)).any():
                raise InputError(f"{records.name(records.codes[bad][0])} has a {name} of {precision[bad][0]:g}.")
        least, most = records.limits.T
        if (bad := (least > most) | np.isposinf(least) | np.isneginf(most)).any():
            cell = records.name(records.limited[bad][0])
            raise InputError(f"{cell} cannot be at least {least[bad][0]:g} and at most {most[bad][0]:g}.")
        return records._sorted()

    def __len__(self) -> int:
        return len(self.values)

    @property
    def layers(self) -> tuple["Dimension", ...]:
        """The dimensions beyond rows and columns."""
        return self.dimensions[2:]

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of labels in each dimension."""
        return tuple(map(len, self.dimensions))

    @cached_property
    def keys(self) -> Indices:
        """(lines,): one number for each line's cell."""
        return cell_keys(self.codes, self.shape)

    @cached_property
    def weights(self) -> Floats:
        """(lines,): how many answers each stands for. A count of 0 beside a value is taken as 1."""
        return np.where(self.counts > 0, self.counts, 1.0)

    @property
    def is_lone_limit(self) -> Flags:
        """Which limits are their cell's only one. Several are the limits of several answers, and need not agree."""
        _, places, counts = np.unique(cell_keys(self.limited, self.shape), return_inverse=True, return_counts=True)
        return np.asarray(counts[places] == 1)

    @property
    def is_plain(self) -> bool:
        """Whether a plain table, with the same facts, says all that these lines do."""
        has_layers = any(len(layer) > 1 for layer in self.layers)
        has_precision = not (np.isnan(self.counts).all() and np.isnan(self.errors).all())
        return not has_layers and not has_precision and bool(np.diff(self.keys).all() and self.is_lone_limit.all())

    def combined(self, choice: Choice) -> tuple[Indices, Floats, Flags, NDArray[np.uint8]]:
        """The measured pairs of a layer, in row order: their codes (n, 2), figures, confirmations and units."""
        lines = np.flatnonzero(in_layer(self.codes, choice))
        pairs = self.codes[lines, 0] * self.shape[1] + self.codes[lines, 1]
        if self.statistic == "median" and self.layers:
            lines = lines[_by_group_and_value(pairs, self.values[lines])]
        starts = run_starts(pairs)
        return (
            self.codes[lines[starts], :2],
            combine(self.values[lines], self.weights[lines], starts, self.statistic),
            np.logical_and.reduceat(self.confirmed[lines], starts),
            np.maximum.reduceat(self.unit_codes[lines], starts),
        )

    def answers(self, choice: Choice) -> Floats:
        """How many answers each of the pairs of `combined` rests on."""
        lines = in_layer(self.codes, choice)
        return np.add.reduceat(self.weights[lines], run_starts(cell_keys(self.codes[lines, :2], self.shape[:2])))

    def without_pairs(self, rows: Indices, columns: Indices) -> Self:
        """Without the lines of these pairs, whose cells still exist."""
        is_hidden = np.isin(cell_keys(self.codes[:, :2], self.shape[:2]), rows * self.shape[1] + columns)
        rest = replace(self, **{name: getattr(self, name)[~is_hidden] for name in (*_PER_LINE, "given")})
        if self.listed is None:
            return rest
        return replace(rest, listed=rest._distinct(np.vstack([self.listed, self.codes[is_hidden]])))

    def transposed(self) -> Self:
        """Rows and columns swapped."""
        order = [1, 0, *range(2, len(self.dimensions))]
        return replace(
            self,
            dimensions=tuple(self.dimensions[axis] for axis in order),
            codes=self.codes[:, order],
            listed=None if self.listed is None else self.listed[:, order],
            absent=self.absent[:, order],
            limited=self.limited[:, order],
        )._sorted()

    def hashed(self) -> Iterator[bytes]:
        """All that a fit depends on."""
        names = [(each.labels, each.facts, each.ordinary.tolist()) for each in self.dimensions]
        listed = None if self.listed is None else len(self.listed)
        yield json.dumps([names, self.statistic, len(self), listed, len(self.absent)]).encode()
        for name in (*_PER_LINE, "listed", "absent", "limited", "limits"):
            if (array := getattr(self, name)) is not None:
                yield array.tobytes()

    def name(self, cell: Indices) -> str:
        """A cell, from its codes, to begin a sentence."""
        labels = (repr(each.labels[code]) for each, code in zip(self.dimensions, cell, strict=True))
        return f"The cell at {', '.join(labels)}"

    def _sorted(self) -> Self:
        order = _by_group_and_value(self.keys, self.values)
        others = [getattr(self, name) for name in ("unit_codes", "confirmed", "errors", "counts")]
        tied = (np.diff(self.keys[order]) == 0) & (self.values[order[1:]] == self.values[order[:-1]])
        first = order[:-1][tied]
        second = order[1:][tied]
        if not all(np.array_equal(each[first], each[second], equal_nan=True) for each in others):
            order = np.lexsort((*others, self.values, self.keys))  # Slow, and seldom needed.
        by_limit = np.lexsort((*self.limits.T, cell_keys(self.limited, self.shape)))
        return replace(
            self,
            **{name: getattr(self, name)[order] for name in (*_PER_LINE, "given")},
            listed=None if self.listed is None else self._distinct(self.listed),
            absent=self._distinct(self.absent),
            limited=self.limited[by_limit],
            limits=self.limits[by_limit],
        )

    def _distinct(self, cells: Indices) -> Indices:
        """Those of `cells` that hold no line, once each and in order."""
        return cell_codes(np.setdiff1d(cell_keys(cells, self.shape), self.keys), self.shape) if len(cells) else cells


def cell_keys(codes: Indices, shape: tuple[int, ...]) -> Indices:
    """One number for each of the cells (n, dimensions). They sort as the cells do."""
    strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    return codes @ np.array(strides, np.intp)


def cell_codes(keys: Indices, shape: tuple[int, ...]) -> Indices:
    """The inverse of `cell_keys`."""
    return np.column_stack(np.unravel_index(keys, shape)) if len(keys) else np.empty((0, len(shape)), np.intp)


def find_keys(keys: Indices, wanted: Indices) -> tuple[Flags, Indices]:
    """Which of `wanted` are among the sorted `keys`, and the positions of those that are."""
    if not len(keys):
        return np.zeros(np.shape(wanted), bool), np.empty(0, np.intp)
    nearest = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    found = np.asarray(keys[nearest] == wanted)
    return found, np.asarray(nearest)[found]


def in_layer(codes: Indices, choice: Choice) -> Flags:
    """Which of the cells (n, dimensions) have the chosen labels."""
    chosen = np.ones(len(codes), bool)
    for axis, code in enumerate(choice, 2):
        if code is not None:
            chosen &= codes[:, axis] == code
    return chosen


def _by_group_and_value(groups: Indices, values: Floats) -> Indices:
    order = np.argsort(values, kind="stable")
    return order[np.argsort(groups[order], kind="stable")]


def _with_one_nan(numbers: ArrayLike) -> Floats:
    """NaN has many bit patterns, which would hash differently."""
    array = np.asarray(numbers, float)
    return np.where(np.isnan(array), np.nan, array)
