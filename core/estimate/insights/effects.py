"""What a table owes to its overall level, to each row and to each column."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..sparse.model import SparseModel
from .known import SIDES, Known, Side, across

ROUNDS = 25


@dataclass(frozen=True, eq=False)
class Scale:
    """Where effects add up: on the values, on their logs, or in each column's standard deviations."""

    centre: Floats  # (columns,)
    unit: Floats
    shift: float | None = None  # If set, the logs are those of value + shift.

    def forth(self, values: Floats, columns: ArrayLike) -> Floats:
        if self.shift is not None:
            return np.asarray(np.log(np.maximum(values + self.shift, 1e-300)))
        at = np.asarray(columns, np.intp)
        return (values - self.centre[at]) / self.unit[at]

    def back(self, z: Floats, columns: ArrayLike) -> Floats:
        if self.shift is not None:
            return np.asarray(np.maximum(np.exp(z.clip(max=300)) - self.shift, 0))
        at = np.asarray(columns, np.intp)
        return self.centre[at] + self.unit[at] * z


@dataclass(frozen=True, eq=False)
class Effects:
    """scale(value) = level + row + column + noise, on the entered cells."""

    scale: Scale
    level: float
    rows: Floats
    columns: Floats
    noise: float  # a standard deviation

    def of(self, side: Side) -> Floats:
        return self.rows if side == "rows" else self.columns

    def expected(self, rows: ArrayLike, columns: ArrayLike) -> Floats:
        """What the effects alone imply at two index arrays, which broadcast."""
        return self.scale.back(self._sum(rows, columns), columns)

    def surprise(self, values: Floats, rows: ArrayLike, columns: ArrayLike) -> Floats:
        """How far `values` lie above that, on the scale."""
        return self.scale.forth(values, columns) - self._sum(rows, columns)

    def _sum(self, rows: ArrayLike, columns: ArrayLike) -> Floats:
        return self.level + self.rows[np.asarray(rows, np.intp)] + self.columns[np.asarray(columns, np.intp)]


def _plain_scale(width: int) -> Scale:
    return Scale(np.zeros(width), np.ones(width))


def sparse_effects(known: Known, model: SparseModel) -> Effects:
    """A sparse model has its own, which spares a pass over millions of values for each round."""
    rows, columns = np.nan_to_num(model.row_effects), np.nan_to_num(model.column_effects)
    misses = known.values - model.level - rows[known.rows] - columns[known.columns]
    return Effects(_plain_scale(len(columns)), model.level, rows, columns, float(misses.std()) if len(misses) else 0)


def fit_effects(known: Known, mixed_units: bool) -> Effects:
    """On the values or on their logs, whichever leaves less unexplained."""
    if mixed_units:
        return _fit(known, Scale(*known.column_scales()))
    values, plain = known.values, _plain_scale(known.shape[1])
    fits = [_fit(known, plain)]
    if len(values) and values.min() >= 0 and values.max() > 0:
        shift = 0.0 if values.min() > 0 else float(np.quantile(values[values > 0], 0.1))
        fits.append(_fit(known, Scale(plain.centre, plain.unit, shift)))
    return min(fits, key=lambda fit: np.sqrt(np.abs(fit.expected(known.rows, known.columns) - values)).sum())


def _fit(known: Known, scale: Scale) -> Effects:
    """Least squares by turns. A line with few values is drawn toward 0, as far as the noise warrants."""
    z = scale.forth(known.values, known.columns)
    counts = {side: known.sums(side) for side in SIDES}
    used = {side: counts[side] > 0 for side in SIDES}
    effects, pulls = {side: np.zeros(len(counts[side])) for side in SIDES}, dict.fromkeys(SIDES, 1e-12)
    if not len(z):
        return Effects(scale, 0.0, effects["rows"], effects["columns"], 0.0)
    level, variance, spare = float(z.mean()), 0.0, len(z) + 1 - sum(map(np.count_nonzero, used.values()))
    for done in range(ROUNDS):
        for side in SIDES:
            rest = z - level - effects[across(side)][known.lines(across(side))]
            effects[side] = known.sums(side, rest) / (counts[side] + pulls[side])
            middle = float(effects[side][used[side]].mean())
            effects[side][used[side]] -= middle
            level += middle
        if done == ROUNDS // 2:
            misses = z - level - effects["rows"][known.rows] - effects["columns"][known.columns]
            variance = float((misses**2).sum() / spare if spare > 0 else z.var())
            if spare > 0:
                pulls = {side: _pull(effects[side][used[side]], counts[side][used[side]], variance) for side in SIDES}
    return Effects(scale, level, effects["rows"], effects["columns"], variance**0.5)


def _pull(effects: Floats, counts: Floats, noise: float) -> float:
    """The noise's variance over that of the true effects, which is what the noise leaves unexplained of theirs."""
    seen = float(effects.var())
    true = max(seen - noise * float((1 / counts).mean()), seen / 4, noise / 20, 1e-300)
    return 1e-12 + noise / true
