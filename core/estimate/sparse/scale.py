"""The scale that a sparse table is fitted on: its values or their logs, in standard units."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Flags, Floats, Indices
from .cells import Cells
from .effects import effects

SAMPLE = 40_000  # Cells enough to choose a scale by.


@dataclass(frozen=True, eq=False)
class Scale:
    """z = (curve(value / knee) - centre) / unit. Arrays are (columns,), and constant unless units are mixed."""

    curve: str  # "plain", "log", "log1p" or "asinh"
    mixed_units: bool
    knee: Floats
    centre: Floats
    unit: Floats
    reach: tuple[float, float] = (-np.inf, np.inf)  # No z counts as further out than this.

    def forward(self, values: Floats, columns: Indices) -> Floats:
        curved = _CURVES[self.curve][0](values / self._of(self.knee, columns))
        return np.asarray((curved - self._of(self.centre, columns)) / self._of(self.unit, columns))

    def back(self, z: Floats, columns: Indices) -> Floats:
        curved = self._of(self.centre, columns) + self._of(self.unit, columns) * np.clip(z, *self.reach)
        return np.asarray(self._of(self.knee, columns) * _CURVES[self.curve][1](curved))

    def _of(self, array: Floats, columns: Indices) -> Floats:
        return array[columns] if self.mixed_units else array[:1].reshape(())


_CURVES = {
    "plain": (np.positive, np.positive),
    "log": (np.log, np.exp),
    "log1p": (np.log1p, np.expm1),
    "asinh": (np.arcsinh, np.sinh),
}


def units_differ(cells: Cells, percent: Flags, is_sequence: bool) -> bool:
    """Whether only some columns are percentages, or their magnitudes differ far more than their cells do."""
    typed = percent[cells.columns.count > 0]
    if typed.any() != typed.all():
        return True
    sample = _sample(cells)
    sample = sample.only(sample.values != 0)
    sample = sample.only(sample.columns.count[sample.columns.index] >= 3)
    if is_sequence or np.count_nonzero(sample.columns.count) < 2:
        return False
    size = np.log(np.abs(sample.values))
    usual = sample.columns.median(size - size.min()) + size.min()
    within = 1.48 * np.median(np.abs(size - usual[sample.columns.index]))
    return bool(np.nanstd(usual) > max(1.0, 1.3 * float(within)))


def standard(cells: Cells, curve: str, mixed_units: bool) -> Scale:
    width, columns, size = cells.columns.length, cells.columns.index, np.abs(cells.values)
    largest = size.max(initial=0) or 1.0
    if mixed_units:
        typical = cells.columns.mean(size)
        knee = np.where(typical > 0, typical, largest) / (1 if curve == "plain" else 10)
    else:
        knee = np.full(width, largest if curve == "plain" else max(np.quantile(size[size > 0], 0.1), 1e-100 * largest))
    scale = Scale(curve, mixed_units, knee, np.zeros(width), np.ones(width))
    curved = scale.forward(cells.values, columns)
    if mixed_units:
        centre = cells.columns.mean(curved)
        squares = (curved - centre[columns]) ** 2
        unit = np.sqrt(
            (cells.columns.sum(squares) + squares.mean() / np.maximum(cells.columns.count, 1))
            / np.maximum(cells.columns.count, 1)
        )
    else:
        centre, unit = np.full(width, curved.mean()), np.full(width, curved.std())
    scale = replace(scale, centre=centre, unit=np.maximum(unit, 1e-12))
    if curve == "plain":
        return scale
    z, beyond = scale.forward(cells.values, columns), min(2, 6 / scale.unit.max())
    return replace(scale, reach=(float(z.min() - beyond), float(z.max() + beyond)))


def best_curve(cells: Cells, mixed_units: bool) -> str:
    """Plain or logarithmic: the one on which row and column effects miss left-out cells by less."""
    sample, least = _sample(cells), cells.values.min()
    if np.ptp(sample.values) == 0:
        return "plain"
    rows, columns = sample.rows.index, sample.columns.index
    kept = (1 - 1 / (sample.rows.count[rows] + 1)) * (1 - 1 / (sample.columns.count[columns] + 1))
    plain = standard(sample, "plain", mixed_units)

    def miss(curve: str) -> float:
        scale = standard(sample, curve, mixed_units)
        z = scale.forward(sample.values, columns)
        row, column = effects(sample.holding(z), 3, 1)
        left_out = scale.back(z - (z - row[rows] - column[columns]) / kept, columns)
        return float(np.sqrt(np.abs(left_out - sample.values) / (plain.knee * plain.unit)[columns]).mean())

    curved = "log" if least > 0 else "log1p" if least == 0 else "asinh"
    return curved if miss(curved) < miss("plain") else "plain"


def _sample(cells: Cells) -> Cells:
    """Whole rows, or whole columns if those are more, evenly spread."""
    lines = max(cells.rows, cells.columns, key=lambda lines: lines.length)
    step = len(cells) // SAMPLE + 1
    chosen = np.zeros(lines.length, bool)
    chosen[np.flatnonzero(lines.count)[::step]] = True
    return cells.only(np.flatnonzero(chosen[lines.index]))
