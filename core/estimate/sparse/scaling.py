"""Choose the scale of a sparse table."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..bounds import are_ratings
from .average import effects
from .cells import Cells, some_of
from .scale import Scale

PILE = 0.05  # The share of zeros that makes them a floor.
WIDEST = 5.2  # In standard deviations. The middle 99.8% of a normal distribution spans 6.2, and of ratings 3 to 5.


def choose_scale(cells: Cells, mixed_units: bool, may_curve: bool) -> Scale:
    if not may_curve:
        return _standard(cells, "plain", mixed_units)
    if mixed_units or (ends := confines(cells.values)) is None:
        scale = _standard(cells, _best_curve(cells, mixed_units), mixed_units)
        z = scale.forward(cells.values, cells.columns.index)
        has_floor = not mixed_units and cells.values.min() == 0 and PILE < (z == z.min()).mean() < 1
        return replace(scale, floor=float(z.min())) if has_floor else scale
    # A stray 55 among ratings counts as a little over 5.
    scale = _standard(cells.holding(cells.values.clip(*ends)), "plain", False)
    low, high = scale.forward(np.array(ends), np.zeros(2, np.intp))
    return replace(scale, reach=(float(low - 2), float(high + 2)), confined=True)


def confines(values: Floats) -> tuple[float, float] | None:
    """The ends of the scale that all but a few values keep to; None if they have the tails of measured amounts."""
    some = values[some_of(len(values))]
    low, high = np.quantile(some, [0.001, 0.999], method="nearest")
    if low == high:
        return None
    some = some.clip(low, high)
    along = (some - low) / (high - low)
    uses_both_ends = min((along < 0.05).mean(), (along > 0.95).mean()) >= 0.01
    return (float(low), float(high)) if are_ratings(some) or (uses_both_ends and WIDEST * along.std() >= 1) else None


def units_differ(cells: Cells) -> bool:
    """Whether the columns differ in magnitude far more than their cells do."""
    sample = cells.sample(cells.columns if cells.columns.length > 1000 else cells.rows)
    sample = sample.only(sample.values != 0)
    sample = sample.only(sample.columns.count[sample.columns.index] >= 3)
    if np.count_nonzero(sample.columns.count) < 2:
        return False
    size = np.log(np.abs(sample.values))
    usual = sample.columns.median(size - size.min()) + size.min()
    within = 1.48 * np.median(np.abs(size - usual[sample.columns.index]))
    return bool(np.nanstd(usual) > max(1.0, 1.3 * float(within)))


def _standard(cells: Cells, curve: str, mixed_units: bool) -> Scale:
    columns, size = cells.columns, np.abs(cells.values)
    largest, ones = size.max() or 1.0, np.ones(columns.length)
    if mixed_units:
        typical = columns.mean(size)
        knee = np.where(typical > 0, typical, largest) / (1 if curve == "plain" else 10)
    else:
        knee = ones * (largest if curve == "plain" else max(np.quantile(size[size > 0], 0.1), 1e-100 * largest))
    curved = Scale(curve, mixed_units, knee, 0 * ones, ones).curved(cells.values, columns.index)
    if mixed_units:
        centre = columns.mean(curved)
        squares = (curved - centre[columns.index]) ** 2
        # A column with few values borrows the others' share of their magnitude.
        count = np.maximum(columns.count, 1)
        unit = np.sqrt((columns.sum(squares) + squares.mean() / count) / count)
    else:
        centre, unit = ones * curved.mean(), ones * curved.std()
    scale = Scale(curve, mixed_units, knee, centre, np.maximum(unit, 1e-12))
    if curve == "plain":
        return scale
    z, beyond = scale.forward(cells.values, columns.index), min(2, 6 / scale.unit.max())
    return replace(scale, reach=(float(z.min() - beyond), float(z.max() + beyond)))


def _best_curve(cells: Cells, mixed_units: bool) -> str:
    """Plain or logarithmic: the one on which row and column effects miss left-out cells by less."""
    sample, least = cells.sample(max(cells.rows, cells.columns, key=lambda lines: lines.length)), cells.values.min()
    if np.ptp(sample.values) == 0:
        return "plain"
    rows, columns = sample.rows.index, sample.columns.index
    kept = (1 - 1 / (sample.rows.count[rows] + 1)) * (1 - 1 / (sample.columns.count[columns] + 1))
    plain = _standard(sample, "plain", mixed_units)

    def miss(curve: str) -> float:
        scale = _standard(sample, curve, mixed_units)
        z = scale.forward(sample.values, columns)
        row, column = effects(sample.holding(z), 3, 1)
        left_out = scale.back(z - (z - row[rows] - column[columns]) / kept, columns)
        return float(np.sqrt(np.abs(left_out - sample.values) / (plain.knee * plain.unit)[columns]).mean())

    curved = "log" if least > 0 else "log1p" if least == 0 else "asinh"
    return curved if miss(curved) < miss("plain") else "plain"
