"""Describe each gap to the network, in numbers that carry no unit.

Distances are in the blend's scale at the gap, and are squashed so that one wild cell cannot rule. Every feature has a
name. The trained weights store the names, so a feature that is added, moved or renamed is noticed when they are loaded.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ..numerics.arrays import Floats, Indices
from ..numerics.triplets import Triplets
from ..structure.blocks import connected_blocks
from .known_errors import FARTHEST, Features, KnownErrors
from .members.interpolation import Interpolator
from .members.roster import FIRST_SLOT, SLOT_NAMES
from .stacking import Blend, MemberStack, fit_weights

_NEVER = -50  # The log prior share of a candidate that is not there.
_OPTIONAL_MEMBERS = (
    "covariance",
    "second covariance",
    "second low rank",
    "transposed covariance",
    "names",
    "mirror",
    "relation",
    "across",
    "down",
)
# The least shrunken covariances, whose leave-one-out errors flatter them most.
_OVERFITTED_SLOTS = [FIRST_SLOT["covariance"] + 3, FIRST_SLOT["second covariance"] + 2]


class NetworkInput(NamedTuple):
    """Some gaps. The candidates are every slot's prediction, then four values that the column holds.

    Those are its least, its largest, and the nearest on either side of the blend.
    """

    feature_names: tuple[str, ...]
    constants: Floats  # (features,): those that all gaps of the table share, and 0 for the others
    varying: Indices  # Which the others are,
    features: Floats  # and their values (varying, gaps).
    candidates: Floats  # (candidates, gaps): how far each lies from the blend, in its scale
    log_prior: Floats  # (candidates, gaps): the log of each one's share by stacking alone
    blend: Floats  # (gaps,), in the matrix's units
    scale: Floats

    def every_feature(self) -> Floats:
        """(features, gaps)."""
        features = self.constants[:, None].repeat(len(self.blend), 1)
        features[self.varying] = self.features
        return features


class FeatureBuilder:
    """Stacks the members, and sums up how they did on the known cells: overall, by row and by column."""

    def __init__(self, stack: MemberStack) -> None:
        learned = stack.members.first.learned
        self.stack = stack
        self._weights = learned("stacking weights", lambda: fit_weights(stack))
        self._unit = np.broadcast_to(stack.unit, stack.anchor.shape)
        self._errors = errors = KnownErrors(stack, self._weights)
        self._column_values = learned("column values", lambda: _ColumnValues(errors.cells, errors.column_extremes))
        self._blocks = None if stack.members.first.is_new else connected_blocks(errors.cells)
        self._of_table = learned("table's features", lambda: errors.describe_table() | _describe_members(stack))

    def leave_one_out(self) -> tuple[Floats, Floats]:
        """An estimate and a scale for each known cell, in the matrix's units, from the more cautious members."""
        stack = self.stack
        is_cautious = np.array([[slot not in _OVERFITTED_SLOTS] for slot in stack.slots])
        offset, scale = self._weights._replace(weights=self._weights.weights * is_cautious).blend_known(stack)
        unit = self._unit[stack.members.matrix.known]
        return (stack.anchor.take(stack.known) + offset) * unit, scale * unit

    def relative_scales(self, rows: Indices, columns: Indices) -> Floats:
        """The blend's scale at some cells, in units that compare across columns."""
        return self._weights.blend(*self.stack.at(rows * self._unit.shape[1] + columns)).scale

    def describe(self, rows: Indices, columns: Indices) -> NetworkInput:
        """The network's input for the gaps at `rows` and `columns`, each (gaps,)."""
        stack = self.stack
        errors = self._errors
        cells = rows * self._unit.shape[1] + columns
        offsets, sds = stack.at(cells)
        blend = self._weights.blend(offsets, sds)
        estimate = stack.anchor.take(cells) + blend.offset
        nearest, repeats = self._column_values.around(columns, estimate)
        held = (np.vstack([errors.column_extremes.take(columns, 1), nearest]) - estimate) / blend.scale

        candidates = np.zeros((len(SLOT_NAMES) + len(held), len(rows)), offsets.dtype)
        candidates[stack.slots] = distances = ((offsets - blend.offset) / blend.scale).clip(-FARTHEST, FARTHEST)
        candidates[len(SLOT_NAMES) :] = held.clip(-FARTHEST, FARTHEST)
        log_prior = np.full_like(candidates, _NEVER)
        log_prior[stack.slots] = np.log(blend.shares + 0.03)
        log_prior[len(SLOT_NAMES) :] = np.where(np.abs(held) < FARTHEST, -6, _NEVER)
        log_prior[-2:] += np.log(repeats)

        of_slots = {
            "distance": np.arcsinh(distances),
            "relative sd": np.log(self._weights.calibration * sds / blend.scale).clip(-3, 3),
            "share": 2 * np.sqrt(blend.shares),
            "excess error in table": errors.excess_in_table,
            "excess error in row": errors.excess_by_row.take(rows, 1),
            "excess error in column": errors.excess_by_column.take(columns, 1),
        }
        others = self._describe_gaps(rows, columns, blend, estimate, distances)
        others |= _describe_held(held, repeats, stack.members.first.in_column[columns]) | self._of_table
        unit = self._unit[rows, columns]
        arranged = _arranged(of_slots, stack.slots, others, offsets.dtype)
        return NetworkInput(*arranged, candidates, log_prior, estimate * unit, blend.scale * unit)

    def _describe_gaps(
        self, rows: Indices, columns: Indices, blend: Blend, estimate: Floats, distances: Floats
    ) -> Features:
        errors = self._errors
        members = self.stack.members
        first = members.first
        in_row = errors.cells.rows.count[rows]
        in_column = first.in_column[columns]
        return {
            **{f"row: {name}": means[rows] for name, means in errors.by_row.items()},
            **{f"column: {name}": means[columns] for name, means in errors.by_column.items()},
            **{f"similar rows: {name}": means[rows, columns] for name, means in members.among_neighbours.items()},
            "log values in row": np.log(in_row) / 2 - 1,
            "log values in column": np.log(in_column) / 2 - 1,
            "inverse values in row": 2 / in_row,
            "inverse values in column": 2 / in_column,
            "row level": np.arcsinh(first.row[:, 0])[rows],
            "column level": np.arcsinh(first.column)[columns],
            "skew of members": np.arcsinh((blend.shares * np.tanh(distances)).sum(0) * 4),
            "distance from zero": np.arcsinh(estimate / blend.scale).clip(-6, 6) / 2,
            "relative scale": np.log(blend.scale / errors.typical_scale).clip(-4, 4),
            "disagreement": np.log(np.abs(blend.shares * distances).sum(0) + 0.05),
            "unconnected": self._blocks[0][rows] != self._blocks[1][columns] if self._blocks else False,
            **_describe_steps("across", members.across, errors.residuals, errors.values, rows, columns, blend),
            **_describe_steps("down", members.down, errors.residuals.T, errors.values.T, columns, rows, blend),
        }


def _arranged(
    of_slots: Features, slots: list[int], others: Features, dtype: DTypeLike
) -> tuple[tuple[str, ...], Floats, Indices, Floats]:
    """The first four fields of a `NetworkInput`. Each of `of_slots` is (slots,), or (slots, gaps)."""
    names = (*_slot_feature_names(tuple(of_slots)), *others)
    constants = np.zeros(len(names), dtype)
    varying: list[int] = []
    features = []
    for group, values in enumerate(of_slots.values()):
        places = [group * len(SLOT_NAMES) + slot for slot in slots]
        if values.ndim == 1:
            constants[places] = values
        else:
            varying += places
            features.append(values)
    for place, values in enumerate(others.values(), len(of_slots) * len(SLOT_NAMES)):
        if isinstance(values, np.ndarray):
            varying.append(place)
            features.append(values[None])
        else:
            constants[place] = values
    return names, constants, np.array(varying), np.concatenate(features, dtype=dtype)


@cache
def _slot_feature_names(groups: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{slot}: {name}" for name in groups for slot in SLOT_NAMES)


class _ColumnValues:
    """The distinct values of each column. Where a column has few, a gap is likely to hold one of them."""

    def __init__(self, cells: Triplets, extremes: Floats) -> None:
        self._least = extremes[0]
        self._span = extremes[1] - extremes[0] + 1e-300
        keys = self._keys_of(cells.columns.index, cells.values)
        self._keys, first, self._repeats = np.unique(keys, return_index=True, return_counts=True)
        self._values = cells.values[first]
        self._starts = np.searchsorted(self._keys, 4 * np.arange(cells.columns.length + 1))

    def around(self, columns: Indices, values: Floats) -> tuple[Floats, Indices]:
        """The nearest value below and above each of `values`, and how many cells hold it. Both are (2, gaps)."""
        places = np.searchsorted(self._keys, self._keys_of(columns, values)) - np.array([[1], [0]])
        places = np.minimum(np.maximum(places, self._starts[columns]), self._starts[columns + 1] - 1)
        return self._values[places], self._repeats[places]

    def _keys_of(self, columns: Indices, values: Floats) -> Floats:
        """Each column has a stretch of the number line to itself, so that one search serves them all."""
        span = self._span[columns]
        return np.asarray(4 * columns + np.minimum(np.maximum(values - self._least[columns], 0), 2 * span) / span)


def _describe_held(distances: Floats, repeats: Indices, in_column: Floats) -> Features:
    """How far the four values that the column holds are from the blend, and how common the nearest two are."""
    names = ("least", "largest", "next below", "next above")
    squashed = np.arcsinh(distances).clip(-6, 6) / 2
    shares = 2 * np.sqrt((repeats - 1) / in_column)
    return {
        **{f"distance to {name}": distance for name, distance in zip(names, squashed, strict=True)},
        **{f"share of {name}": share for name, share in zip(names[2:], shares, strict=True)},
    }


def _describe_members(stack: MemberStack) -> Features:
    """Which scales and which members this table has."""
    first = stack.members.tables[0]
    features: Features = {
        "mixed units": stack.unit.size > 1,
        "log share of noise": max(np.log(first.additive.noise), -12) / 3 + 1,
        "spread on logs": np.log1p(np.mean(first.scale.sd)) * (first.scale.transform == "log"),
    }
    for name, table in zip(("first", "second"), stack.members.tables, strict=True):
        features[f"{name} scale is log"] = table.scale.transform in ("log", "asinh")
        features[f"{name} scale is logit"] = table.scale.transform == "logit"
    return features | {f"has {member}": FIRST_SLOT[member] in stack.slots for member in _OPTIONAL_MEMBERS}


def _describe_steps(
    direction: str,
    interpolator: Interpolator | None,
    residuals: Floats,
    values: Floats,
    lines: Indices,
    steps: Indices,
    blend: Blend,
) -> Features:
    """How loosely a line's known steps hold each gap, whether it lies beyond them, and what lies beside it."""
    variance: Any = 0
    before = after = rise = is_first = is_last = variance
    if interpolator is not None:
        variance = interpolator.variance[lines, steps]
        is_first = np.isinf(interpolator.since[lines, steps])
        is_last = np.isinf(interpolator.until[lines, steps])
        before = np.arcsinh(residuals[lines, interpolator.before[lines, steps]]) * ~is_first
        after = np.arcsinh(residuals[lines, interpolator.after[lines, steps]]) * ~is_last
        change = values[lines, interpolator.after[lines, steps]] - values[lines, interpolator.before[lines, steps]]
        rise = np.where(is_first | is_last, 0, np.arcsinh(np.abs(change) / blend.scale).clip(max=6))
    return {
        f"{direction}: change over the gap": rise / 2,
        f"{direction}: bridge variance": np.log1p(np.minimum(variance, 100)),
        f"{direction}: before the first": is_first,
        f"{direction}: after the last": is_last,
        f"{direction}: residual before": before / 2,
        f"{direction}: residual after": after / 2,
        f"{direction}: error before": np.abs(before) / 2,
        f"{direction}: error after": np.abs(after) / 2,
    }
