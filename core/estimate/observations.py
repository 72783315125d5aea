"""The one value that carries a table to the estimators, from the page, HTTP, the commands and the library alike.

`Observations.build` sorts the lines by label and the cells by position. So equal tables give equal observations,
whatever order they came in, and therefore equal estimates.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..caching import cached_property
from ..errors import InputError
from .numerics.arrays import Flags, Floats, Indices
from .numerics.triplets import CellSet, Grouping, Side, Triplets
from .records.lines import Choice, Records, in_layer

MAX_MAGNITUDE = 1e100
# The fields with one entry an observation. `take`, `transposed` and `digest` handle whatever is listed here.
_PER_OBSERVATION = ("row_codes", "column_codes", "values", "confirmed", "unit_codes")


@dataclass(frozen=True, eq=False)
class Dimension:
    """The rows, the columns or a layer, sorted by label. A line's *code* is its position in that order."""

    labels: tuple[str, ...]
    ordinary: Flags  # By code: fitted like any other line, even if it looks like a total.
    given: Indices  # By code: the position that the caller gave the line.
    codes: Indices  # By the caller's position: the line's code.
    name: str = ""
    facts: tuple[tuple[str, tuple[str, ...]], ...] = ()  # Each one's name and, by code, its texts; "" if unknown.

    @classmethod
    def of(
        cls,
        labels: Sequence[str],
        ordinary: ArrayLike = (),
        name: str = "",
        facts: Mapping[str, Sequence[str]] | None = None,
    ) -> Self:
        """From labels in the caller's order. `ordinary` holds positions in that order; a fact, a text a label."""
        given = sorted(range(len(labels)), key=labels.__getitem__)
        order = np.array(given, np.intp)
        known = tuple(
            (fact, tuple(texts[line] for line in given)) for fact, texts in sorted((facts or {}).items()) if any(texts)
        )
        return cls(
            tuple(labels[line] for line in given), np.isin(order, ordinary), order, np.argsort(order), name, known
        )

    def __len__(self) -> int:
        return len(self.labels)


@dataclass(frozen=True, eq=False)
class Observations:
    """Observation k is `values[k]` at (`row_codes[k]`, `column_codes[k]`), in row order. Other cells are gaps.

    A table with layers, counts or facts keeps its lines in `records`. The other fields are then its pooled view, "All".
    """

    rows: Dimension
    columns: Dimension
    row_codes: Indices
    column_codes: Indices
    values: Floats  # As written: 12% is 12.0.
    confirmed: Flags  # Someone has said that the value is no typo, so it is never a suspect.
    unit_codes: NDArray[np.uint8]  # Positions in `units`. Each value has its own, so units may run either way.
    units: tuple[str, ...]  # Such as "%" or "$"; "" is a plain number.
    absent: Indices  # (n, 2), in row order: gaps that do not exist. They stay blank, and count in no total.
    limited: Indices  # (m, 2), in row order: gaps that are known to lie within limits,
    limits: Floats  # and (m, 2) the least and the most that each may be; infinite where open.
    records: Records | None = None

    @classmethod
    def build(
        cls,
        rows: Dimension,
        columns: Dimension,
        row_index: ArrayLike,
        column_index: ArrayLike,
        values: ArrayLike,
        *,
        confirmed: ArrayLike | None = None,
        unit_codes: ArrayLike | None = None,
        units: tuple[str, ...] = ("",),
        absent: ArrayLike = (),
        limits: ArrayLike = (),
        layers: Sequence[Dimension] = (),
        layer_index: ArrayLike = (),
        counts: ArrayLike | None = None,
        errors: ArrayLike | None = None,
        statistic: str | None = None,
        listed: ArrayLike | None = None,
    ) -> Self:
        """From cells in any order. `row_index`, `column_index` and the pairs in `absent` are the caller's positions.

        A cell that is given twice counts once. Raises InputError if its two values differ.

        `limits` is (n, 4): row, column, at least, at most; infinite or NaN where open. A gap keeps to all the limits
        that it is given, and InputError is raised if it cannot. Those of a value or an absent cell are ignored.

        With any argument from `layers` on, or with facts, the values are *records*, of which several may share a cell.
        `layer_index` is (n, layers). `counts` and standard `errors` are NaN where not given. If `listed` is given, no
        cell exists but those that have a value or a limit and those listed. It, `absent` and `limits` then have the
        layers' positions after the row and the column.
        """
        numbers = np.asarray(values, float)
        if (
            layers
            or rows.facts
            or columns.facts
            or any(each is not None for each in (counts, errors, statistic, listed))
        ):
            records = Records.build(
                (rows, columns, *layers),
                [row_index, column_index, *np.reshape(layer_index, (len(numbers), len(layers))).T],
                numbers,
                statistic=statistic or "mean",
                counts=counts,
                errors=errors,
                confirmed=confirmed,
                unit_codes=unit_codes,
                listed=listed,
                absent=absent,
                limits=limits,
            )
            return replace(cls._of_layer(records, (), units), records=records)
        absent_rows, absent_columns = np.asarray(absent, np.intp).reshape(-1, 2).T
        limits = np.asarray(limits, float).reshape(-1, 4)
        unsorted = cls(
            rows,
            columns,
            rows.codes[np.asarray(row_index, np.intp)],
            columns.codes[np.asarray(column_index, np.intp)],
            numbers,
            np.zeros(len(numbers), bool) if confirmed is None else np.asarray(confirmed, bool),
            np.zeros(len(numbers), np.uint8) if unit_codes is None else np.asarray(unit_codes, np.uint8),
            units,
            np.column_stack([rows.codes[absent_rows], columns.codes[absent_columns]]),
            np.column_stack([rows.codes[limits[:, 0].astype(np.intp)], columns.codes[limits[:, 1].astype(np.intp)]]),
            np.where(np.isnan(limits[:, 2:]), [-np.inf, np.inf], limits[:, 2:]),
        )
        return unsorted._in_row_order()._with_tidy_limits()

    def layer(self, codes: Choice) -> Self:
        """The plain table of one layer's measured figures. `codes` has a code for each layer, or None to pool it."""
        return self._of_layer(self.records, codes, self.units) if self.records is not None else self

    @classmethod
    def _of_layer(cls, records: Records, codes: Choice, units: tuple[str, ...]) -> Self:
        """Absent cells and limits are given only where no layer is pooled. A layer's model knows of the others."""
        pairs, values, confirmed, unit_codes = records.combined(codes)
        chosen = [*codes, *[None] * (len(records.layers) - len(codes))]
        is_one = all(code is not None or len(layer) == 1 for code, layer in zip(chosen, records.layers, strict=True))
        absent = records.absent[in_layer(records.absent, codes) & is_one, :2]
        has_limit = in_layer(records.limited, codes) & is_one & records.is_lone_limit
        table = cls(
            rows=records.dimensions[0],
            columns=records.dimensions[1],
            row_codes=pairs[:, 0].copy(),
            column_codes=pairs[:, 1].copy(),
            values=values,
            confirmed=confirmed,
            unit_codes=unit_codes,
            units=units,
            absent=absent,
            limited=records.limited[has_limit, :2],
            limits=records.limits[has_limit],
        )
        return table._with_tidy_limits()

    def __len__(self) -> int:
        return len(self.values)

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows and of columns."""
        return len(self.rows), len(self.columns)

    def dimension(self, side: Side) -> Dimension:
        """The rows, or the columns."""
        return self.rows if side == "rows" else self.columns

    def triplets(self) -> Triplets:
        """The values as a sparse matrix."""
        rows = Grouping(self.row_codes, len(self.rows))
        columns = Grouping(self.column_codes, len(self.columns))
        return Triplets(rows, columns, self.values)

    @cached_property
    def cells(self) -> CellSet:
        """The positions that hold a value, in the order of `values`."""
        return CellSet.of(self.row_codes, self.column_codes, self.shape)

    @property
    def absent_cells(self) -> CellSet:
        """The positions that do not exist."""
        return CellSet.of(self.absent[:, 0], self.absent[:, 1], self.shape)

    @property
    def limited_cells(self) -> CellSet:
        """The gaps that have limits."""
        return CellSet.of(self.limited[:, 0], self.limited[:, 1], self.shape)

    def line_units(self, side: Side) -> NDArray[np.str_]:
        """(lines,): the unit that most values in each line carry."""
        lines = self.triplets().by(side)
        if not self.unit_codes.any():
            return np.full(lines.length, self.units[0])
        kinds = len(self.units)
        counts = np.bincount(lines.index * kinds + self.unit_codes, minlength=lines.length * kinds)
        return np.asarray(np.array(self.units)[counts.reshape(-1, kinds).argmax(1)])

    def take(self, kept: Flags | Indices) -> Self:
        """Some of the observations, on the same rows and columns. Indices must rise. Of records, some pooled cells."""
        return replace(self, records=None, **{name: getattr(self, name)[kept] for name in _PER_OBSERVATION})

    def without(self, hidden: Indices) -> Self:
        """With some of the observations made gaps. Records lose the lines behind them, and keep the rest."""
        rest = self.take(np.delete(np.arange(len(self)), hidden))
        if self.records is None:
            return rest
        return replace(rest, records=self.records.without_pairs(self.row_codes[hidden], self.column_codes[hidden]))

    def joined(self, other: Self) -> Self:
        """With all that `other`, which has the same rows and columns, knows too."""
        names = (*_PER_OBSERVATION, "absent", "limited", "limits")
        both: dict[str, Any] = {name: np.concatenate([getattr(self, name), getattr(other, name)]) for name in names}
        return replace(self, records=None, **both)._in_row_order()._with_tidy_limits()

    def with_stand_ins(self, rows: Indices, columns: Indices, values: Floats) -> Self:
        """With values, which nobody entered and which are not to be doubted, in some of the gaps."""
        usual = np.zeros(len(self.columns), np.uint8)
        usual[self.column_codes] = self.unit_codes
        more = replace(
            self,
            row_codes=rows,
            column_codes=columns,
            values=values,
            confirmed=np.ones(len(values), bool),
            unit_codes=usual[columns],
        )
        return self.joined(more)

    def transposed(self) -> Self:
        """Rows and columns swapped."""
        swapped = replace(
            self,
            rows=self.columns,
            columns=self.rows,
            row_codes=self.column_codes,
            column_codes=self.row_codes,
            absent=self.absent[:, ::-1],
            limited=self.limited[:, ::-1],
        )
        records = None if self.records is None else self.records.transposed()
        return replace(swapped._in_row_order()._with_tidy_limits(), records=records)

    def digest(self) -> str:
        """A hash of all that a fit depends on. The order that the caller gave the lines is no part of it."""
        digest = hashlib.sha256(json.dumps([self.rows.labels, self.columns.labels, self.units, len(self)]).encode())
        per_observation = (getattr(self, name) for name in _PER_OBSERVATION)
        for array in (self.rows.ordinary, self.columns.ordinary, *per_observation, self.absent):
            digest.update(array.tobytes())
        digest.update(b"limits" + self.limited.tobytes() + self.limits.tobytes())
        for part in () if self.records is None else self.records.hashed():
            digest.update(part)
        return digest.hexdigest()

    def check_finite(self) -> None:
        """Raise InputError if a value is too large to square, or is no number."""
        if self.records is not None and (wild := ~(np.abs(self.records.values) <= MAX_MAGNITUDE)).any():
            name = self.records.name(self.records.codes[wild][0])
            raise InputError(f"{name} is not a finite number of at most {MAX_MAGNITUDE:g}.")
        wild = ~(np.abs(self.values) <= MAX_MAGNITUDE)
        if wild.any():
            raise InputError(f"{self._name(wild.argmax())} is not a finite number of at most {MAX_MAGNITUDE:g}.")

    def _in_row_order(self) -> Self:
        """Sorted by row and then by column, with each cell once."""
        ordered = replace(self, absent=np.unique(self.absent, axis=0)) if len(self.absent) else self
        keys = self.row_codes * len(self.columns) + self.column_codes
        if (keys[1:] > keys[:-1]).all():
            return ordered
        order = np.argsort(keys)
        keys = keys[order]
        repeats = np.flatnonzero(keys[1:] == keys[:-1])
        differs = self.values[order[repeats]] != self.values[order[repeats + 1]]
        if differs.any():
            raise InputError(f"{self._name(order[repeats[differs.argmax()]])} is given two different values.")
        if len(repeats) and self.confirmed.any():  # A cell is confirmed if any of its copies is.
            confirmed = np.empty(len(self), bool)
            confirmed[order] = np.isin(keys, keys[self.confirmed[order]])
            ordered = replace(ordered, confirmed=confirmed)
        del keys  # At ten million values, each of these arrays is 80 MB.
        return ordered.take(np.delete(order, repeats + 1) if len(repeats) else order)

    def _with_tidy_limits(self) -> Self:
        """With the limits in row order, one pair to a gap, and none that says nothing."""
        if not len(self.limited):
            return self
        keys, places = np.unique(self.limited @ [len(self.columns), 1], return_inverse=True)
        at_least = np.full(len(keys), -np.inf)
        at_most = np.full(len(keys), np.inf)
        np.maximum.at(at_least, places, self.limits[:, 0])
        np.minimum.at(at_most, places, self.limits[:, 1])
        rows, columns = np.divmod(keys, len(self.columns))
        limits = np.column_stack([at_least, at_most])
        is_gap = ~self.cells.find(rows, columns)[0] & ~self.absent_cells.find(rows, columns)[0]
        impossible = is_gap & ((at_least > at_most) | (at_least > MAX_MAGNITUDE) | (at_most < -MAX_MAGNITUDE))
        if impossible.any():
            k = impossible.argmax()
            name = self._cell_name(rows[k], columns[k])
            raise InputError(f"{name} cannot be at least {at_least[k]:g} and at most {at_most[k]:g}.")
        limits = np.where(np.abs(limits) > MAX_MAGNITUDE, [-np.inf, np.inf], limits)
        kept = is_gap & np.isfinite(limits).any(1)
        return replace(self, limited=np.column_stack([rows, columns])[kept], limits=limits[kept])

    def _name(self, observation: np.intp) -> str:
        return self._cell_name(self.row_codes[observation], self.column_codes[observation])

    def _cell_name(self, row: int, column: int) -> str:
        return f"The cell at {self.rows.labels[row]!r}, {self.columns.labels[column]!r}"
