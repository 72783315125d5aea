"""What a table owes to its overall level, to each row and to each column.

    scale(value) = level + row + column + noise

The effects are random effects: each side's are shrunk toward 0 by the ratio of the noise variance to their own, which
is estimated by moments.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..numerics.arrays import Floats
from ..numerics.effects import fit_effects
from ..numerics.scale import Scale
from ..numerics.triplets import Grouping, Side, Triplets
from ..sparse.model import SparseModel

_ROUNDS = 13  # Without shrinkage, and then again with it.


@dataclass(frozen=True, eq=False)
class Effects:
    """The scale is that of the values, their logs, or each line's standard scores. Index arrays broadcast."""

    scale: Scale
    level: float
    rows: Floats
    columns: Floats
    residual_sd: float
    units: Side | None = None  # The side whose lines each have a unit, and so a scale, of their own.

    @property
    def are_ratios(self) -> bool:
        """Whether effects multiply the values, so that one reads as a percentage."""
        return self.scale.transform == "log" and not self.are_shifted

    @property
    def are_shifted(self) -> bool:
        """Whether the logs are those of the values plus a constant, so that an effect has no plain unit."""
        return bool(np.any(self.scale.shift))

    def of(self, side: Side) -> Floats:
        """The effects of the rows, or of the columns."""
        return self.rows if side == "rows" else self.columns

    def scores(self, values: Floats, rows: ArrayLike, columns: ArrayLike) -> Floats:
        """From the table's units to the scale."""
        return self.scale.at(rows if self.units == "rows" else columns).forward(values)

    def to_values(self, scores: Floats, rows: ArrayLike, columns: ArrayLike) -> Floats:
        """From the scale to the table's units."""
        values = self.scale.at(rows if self.units == "rows" else columns).inverse(scores)
        return np.maximum(values, 0) if self.are_shifted else values

    def expected(self, rows: ArrayLike, columns: ArrayLike) -> Floats:
        """The values that the effects alone imply."""
        return self.to_values(self._fitted(rows, columns), rows, columns)

    def residuals(self, values: Floats, rows: ArrayLike, columns: ArrayLike) -> Floats:
        """How far `values` lie above that, on the scale."""
        return self.scores(values, rows, columns) - self._fitted(rows, columns)

    def _fitted(self, rows: ArrayLike, columns: ArrayLike) -> Floats:
        return self.level + self.rows[np.asarray(rows, np.intp)] + self.columns[np.asarray(columns, np.intp)]


def column_standardisation(cells: Triplets) -> Scale:
    """The scale of each column's standard scores. A column that never varies gets a tenth of its size as its unit."""
    centre = cells.columns.mean(cells.values)
    sd = np.sqrt(cells.columns.mean((cells.values - centre[cells.columns.index]) ** 2))
    size = np.where(centre == 0, 1, np.abs(centre))
    return Scale(centre=centre, sd=np.where(sd > 1e-9 * size, sd, size / 10))


def standardisation(cells: Triplets, side: Side) -> Scale:
    """The scale of each row's, or each column's, standard scores."""
    return column_standardisation(cells.transposed() if side == "rows" else cells)


def best_effects(cells: Triplets, units: Side | None) -> Effects:
    """Fitted on the values or on their logs, whichever leaves less unexplained; or on standard scores."""
    if units == "rows":
        turned = best_effects(cells.transposed(), "columns")
        return replace(turned, rows=turned.columns, columns=turned.rows, units=units)
    if units:
        return replace(_shrunken_effects(cells, column_standardisation(cells)), units=units)
    values = cells.values
    scales = [Scale()]
    if len(values) and values.min() >= 0 and values.max() > 0:
        shift = 0.0 if values.min() > 0 else float(np.quantile(values[values > 0], 0.1))
        scales.append(Scale("log", shift=shift, highest=300.0))

    def error(effects: Effects) -> float:
        return float(np.sqrt(np.abs(effects.expected(*cells.positions) - values)).sum())

    return min((_shrunken_effects(cells, scale) for scale in scales), key=error)


def effects_of_model(cells: Triplets, model: SparseModel) -> Effects:
    """A sparse model's own effects, which spare a pass over millions of values for each round."""
    level, rows, columns = model.line_effects()
    rows = np.nan_to_num(rows)
    columns = np.nan_to_num(columns)
    residuals = cells.values - level - rows[cells.rows.index] - columns[cells.columns.index]
    return Effects(Scale(), level, rows, columns, float(residuals.std()) if len(cells) else 0)


def _shrunken_effects(cells: Triplets, scale: Scale) -> Effects:
    if not len(cells):
        return Effects(scale, 0.0, np.zeros(cells.rows.length), np.zeros(cells.columns.length), 0.0)
    z = scale.at(cells.columns.index).forward(cells.values)
    level = float(z.mean())
    rows, columns = fit_effects(cells.with_values(z - level), _ROUNDS)
    residuals = z - level - rows[cells.rows.index] - columns[cells.columns.index]
    degrees_of_freedom = len(z) + 1 - np.count_nonzero(cells.rows.count) - np.count_nonzero(cells.columns.count)
    if degrees_of_freedom > 0:
        variance = float((residuals**2).sum() / degrees_of_freedom)
        shrinkage = _variance_ratio(variance, rows, cells.rows), _variance_ratio(variance, columns, cells.columns)
    else:
        variance = float(z.var())
        shrinkage = 0, 0
    level += _centre(rows, cells.rows) + _centre(columns, cells.columns)
    for _ in range(_ROUNDS):  # The level is not shrunk, so it takes up the effects' means after each round.
        rows, columns = fit_effects(cells.with_values(z - level), 1, shrinkage=shrinkage, start=rows)
        level += _centre(rows, cells.rows) + _centre(columns, cells.columns)
    return Effects(scale, level, rows, columns, variance**0.5)


def _centre(effects: Floats, lines: Grouping) -> float:
    """Take their mean out of the effects of lines that have values, in place, and return it."""
    used = lines.count > 0
    mean = float(effects[used].mean())
    effects[used] -= mean
    return mean


def _variance_ratio(noise: float, effects: Floats, lines: Grouping) -> float:
    """The noise variance over that of the true effects, which is what the noise leaves unexplained of theirs."""
    used = lines.count > 0
    observed = float(effects[used].var())
    true = max(observed - noise * float((1 / lines.count[used]).mean()), observed / 4, noise / 20, 1e-300)
    return noise / true
