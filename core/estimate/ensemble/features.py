"""Describe each gap to the network, in numbers that carry no unit.

Distances are in the blend's scale at the gap, and are squashed so that one wild cell cannot rule. Every feature has a
name. The trained weights store the names, so a feature that is added, moved or renamed is noticed when they are loaded.
"""

from typing import Any, NamedTuple

import numpy as np

from ..numerics.arrays import Floats, Indices, Singles
from ..numerics.triplets import Grouping, Triplets
from ..structure.blocks import connected_blocks
from .members.interpolation import Interpolator
from .members.roster import FIRST_SLOT, SLOT_NAMES
from .stacking import Blend, MemberStack, StackingWeights, fit_weights

_FARTHEST = 30  # Nothing counts as further than this from the blend.
_NEVER = -50  # The log prior share of a candidate that is not there.
_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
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

Features = dict[str, Any]  # Each is one number for the table, or (gaps,).


class NetworkInput(NamedTuple):
    """Some gaps. The candidates are every slot's prediction, then four values that the column holds.

    Those are its least, its largest, and the nearest on either side of the blend.
    """

    feature_names: tuple[str, ...]
    features: Singles  # (gaps, features)
    candidates: Singles  # (gaps, candidates): how far each lies from the blend, in its scale
    log_prior: Singles  # (gaps, candidates): the log of each one's share by stacking alone
    blend: Floats  # (gaps,), in the matrix's units
    scale: Floats


class FeatureBuilder:
    """Stacks the members, and sums up how they did on the known cells: overall, by row and by column."""

    def __init__(self, stack: MemberStack) -> None:
        self.stack = stack
        self._weights = fit_weights(stack)
        self._unit = np.broadcast_to(stack.unit, stack.anchor.shape)
        self._errors = _KnownErrors(stack, self._weights)
        self._column_values = _ColumnValues(self._errors.cells)
        self._blocks = connected_blocks(self._errors.cells)
        self._of_table = self._errors.of_table | _describe_members(stack)

    def leave_one_out(self) -> tuple[Floats, Floats]:
        """An estimate and a scale for each known cell, in the matrix's units, from the more cautious members."""
        stack = self.stack
        known = stack.members.matrix.known
        cautious = self._weights.weights * ~np.isin(stack.slots, _OVERFITTED_SLOTS)[:, None]
        offset, scale = self._weights._replace(weights=cautious).blend_known(stack)
        return (stack.anchor[known] + offset) * self._unit[known], scale * self._unit[known]

    def relative_scales(self, rows: Indices, columns: Indices) -> Singles:
        """The blend's scale at some cells, in units that compare across columns."""
        return self._weights.blend(self.stack.offsets[:, rows, columns], self.stack.sds[:, rows, columns]).scale

    def describe(self, rows: Indices, columns: Indices) -> NetworkInput:
        """The network's input for the gaps at `rows` and `columns`, each (gaps,)."""
        stack = self.stack
        offsets = stack.offsets[:, rows, columns]
        sds = stack.sds[:, rows, columns]
        blend = self._weights.blend(offsets, sds)
        estimate = stack.anchor[rows, columns] + blend.offset
        nearest, repeats = self._column_values.around(columns, estimate)
        held = (np.vstack([self._errors.column_extremes[:, columns], nearest]) - estimate) / blend.scale

        candidates = np.zeros((len(SLOT_NAMES) + len(held), len(rows)), np.float32)
        candidates[stack.slots] = ((offsets - blend.offset) / blend.scale).clip(-_FARTHEST, _FARTHEST)
        candidates[len(SLOT_NAMES) :] = held.clip(-_FARTHEST, _FARTHEST)
        log_prior = np.full_like(candidates, _NEVER)
        log_prior[stack.slots] = np.log(blend.shares + 0.03)
        log_prior[len(SLOT_NAMES) :] = np.where(np.abs(held) < _FARTHEST, -6, _NEVER)
        log_prior[-2:] += np.log(repeats)

        distances = candidates[stack.slots]
        of_slots = {
            "distance": np.arcsinh(distances),
            "relative sd": np.log(self._weights.calibration * sds / blend.scale).clip(-3, 3),
            "share": 2 * np.sqrt(blend.shares),
            "excess error in table": self._errors.excess_in_table,
            "excess error in row": self._errors.excess_by_row[:, rows],
            "excess error in column": self._errors.excess_by_column[:, columns],
        }
        others = self._describe_gaps(rows, columns, blend, estimate, distances)
        others |= _describe_held(held, repeats, self._errors.cells.columns.count[columns]) | self._of_table
        names = (*(f"{slot}: {name}" for name in of_slots for slot in SLOT_NAMES), *others)
        features = np.zeros((len(names), len(rows)), np.float32)
        for group, values in enumerate(of_slots.values()):
            features[group * len(SLOT_NAMES) + np.array(stack.slots)] = values
        for feature, values in enumerate(others.values(), len(of_slots) * len(SLOT_NAMES)):
            features[feature] = values
        unit = self._unit[rows, columns]
        return NetworkInput(names, features.T, candidates.T, log_prior.T, estimate * unit, blend.scale * unit)

    def _describe_gaps(
        self, rows: Indices, columns: Indices, blend: Blend, estimate: Floats, distances: Singles
    ) -> Features:
        errors = self._errors
        members = self.stack.members
        in_row = errors.cells.rows.count[rows]
        in_column = errors.cells.columns.count[columns]
        first = members.tables[0].additive
        return {
            **{f"row: {name}": means[rows] for name, means in errors.by_row.items()},
            **{f"column: {name}": means[columns] for name, means in errors.by_column.items()},
            **{f"similar rows: {name}": means[rows, columns] for name, means in members.among_neighbours.items()},
            "log values in row": np.log(in_row) / 2 - 1,
            "log values in column": np.log(in_column) / 2 - 1,
            "inverse values in row": 2 / in_row,
            "inverse values in column": 2 / in_column,
            "row level": np.arcsinh(first.row[rows, 0]),
            "column level": np.arcsinh(first.column[columns]),
            "skew of members": np.arcsinh((blend.shares * np.tanh(distances)).sum(0) * 4),
            "distance from zero": np.arcsinh(estimate / blend.scale).clip(-6, 6) / 2,
            "relative scale": np.log(blend.scale / errors.typical_scale).clip(-4, 4),
            "disagreement": np.log(np.abs(blend.shares * distances).sum(0) + 0.05),
            "unconnected": self._blocks[0][rows] != self._blocks[1][columns],
            **_describe_steps("across", members.across, errors.residuals, errors.values, rows, columns, blend),
            **_describe_steps("down", members.down, errors.residuals.T, errors.values.T, columns, rows, blend),
        }


class _KnownErrors:
    """The blend's leave-one-out residuals, and each prediction's *excess*: its absolute error less the blend's."""

    def __init__(self, stack: MemberStack, weights: StackingWeights) -> None:
        known = stack.members.matrix.known
        self.values = values = stack.members.matrix.values / stack.unit
        offset, scale = weights.blend_known(stack)
        self.cells = cells = Triplets.from_dense(values)
        self.column_extremes = np.array([np.nanmin(values, 0), np.nanmax(values, 0)])
        self.typical_scale = np.exp(np.log(scale).mean())
        self.residuals = np.zeros(known.shape, np.float32)
        self.residuals[known] = np.clip((stack.targets - offset) / scale, -_FARTHEST, _FARTHEST)
        residuals = self.residuals[known]
        errors = np.minimum(np.abs(residuals), 8)

        overall = []
        self.excess_by_row = np.empty((len(stack.slots), cells.rows.length), np.float32)
        self.excess_by_column = np.empty((len(stack.slots), cells.columns.length), np.float32)
        for prediction, offsets in enumerate(stack.offsets):
            excess = np.tanh((np.abs(offsets[known] - stack.targets) / scale - np.abs(residuals)) / 3)
            overall.append(excess.mean())
            local = 3 * (excess - overall[-1])
            self.excess_by_row[prediction] = _shrunk_means(cells.rows, local)
            self.excess_by_column[prediction] = _shrunk_means(cells.columns, local)
        self.excess_in_table = np.arcsinh(10 * np.array(overall))[:, None]

        at_least, at_largest = cells.values == self.column_extremes[:, cells.columns.index]
        by_cell = {
            "error": errors - errors.mean(),
            "bias": np.tanh(residuals / 2),
            "at least": at_least,
            "at largest": at_largest,
        }
        self.by_row = {name: _shrunk_means(cells.rows, quantity) for name, quantity in by_cell.items()}
        self.by_column = {name: _shrunk_means(cells.columns, quantity) for name, quantity in by_cell.items()}

        sizes = {
            "rows": cells.rows.length,
            "columns": cells.columns.length,
            "values": len(cells),
            "values a row": cells.rows.count[cells.rows.index].mean(),
            "values a column": cells.columns.count[cells.columns.index].mean(),
        }
        quantiles = zip(_QUANTILES, np.arcsinh(np.quantile(residuals, _QUANTILES)), strict=True)
        self.of_table: Features = {
            **{f"log {name}": np.log(size) / 2 - 1.5 for name, size in sizes.items()},
            "few degrees of freedom": 3 / np.sqrt(max(len(cells) - sum(known.shape), 0) + 1),
            "density": 2 * known.mean() - 1,
            **{f"residual quantile {share}": quantile for share, quantile in quantiles},
            "log mean error": np.log(errors.mean() + 0.1),
            "variation of scale": min(np.log(scale).std(), 3),
        }


class _ColumnValues:
    """The distinct values of each column. Where a column has few, a gap is likely to hold one of them."""

    def __init__(self, cells: Triplets) -> None:
        # Complex numbers sort by their real part first, so one search serves every column.
        self._keys, self._repeats = np.unique(cells.columns.index + 1j * cells.values, return_counts=True)
        self._starts = np.searchsorted(self._keys.real, np.arange(cells.columns.length + 1))

    def around(self, columns: Indices, values: Floats) -> tuple[Floats, Indices]:
        """The nearest value below and above each of `values`, and how many cells hold it. Both are (2, gaps)."""
        places = np.searchsorted(self._keys, columns + 1j * values) - np.array([[1], [0]])
        places = places.clip(self._starts[columns], self._starts[columns + 1] - 1)
        return self._keys.imag[places], self._repeats[places]


def _describe_held(distances: Floats, repeats: Indices, in_column: Indices) -> Features:
    """How far the four values that the column holds are from the blend, and how common the nearest two are."""
    names = ("least", "largest", "next below", "next above")
    squashed = np.arcsinh(distances).clip(-6, 6) / 2
    shares = 2 * np.sqrt((repeats - 1) / in_column)
    return {
        **{f"distance to {name}": distance for name, distance in zip(names, squashed, strict=True)},
        **{f"share of {name}": share for name, share in zip(names[2:], shares, strict=True)},
    }


def _shrunk_means(lines: Grouping, values: Floats) -> Floats:
    return lines.mean(values, shrinkage=3)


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
    residuals: Singles,
    values: Floats,
    lines: Indices,
    steps: Indices,
    blend: Blend,
) -> Features:
    """How loosely a line's known steps hold each gap, whether it lies beyond them, and what lies beside it."""
    variance = before = after = rise = np.zeros(len(lines))
    is_first = is_last = np.zeros(len(lines), bool)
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
