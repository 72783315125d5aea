"""The scale that a sparse table is fitted on: its values or their logs, in standard units."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices

CURVES = {
    "plain": (np.positive, np.positive),
    "log": (np.log, np.exp),
    "log1p": (np.log1p, np.expm1),
    "asinh": (np.arcsinh, np.sinh),
}


@dataclass(frozen=True, eq=False)
class Scale:
    """z = (curve(value / knee) - centre) / unit. Arrays are (columns,), and constant unless units are mixed."""

    curve: str
    mixed_units: bool
    knee: Floats
    centre: Floats
    unit: Floats
    reach: tuple[float, float] = (-np.inf, np.inf)  # No z counts as further out than this, either way.
    confined: bool = False  # Whether the values keep to a scale, as ratings do.
    floor: float = -np.inf  # A z that many cells hold and none is under, such as that of 0 among counts.

    @property
    def zero(self) -> float:
        return 0.0 if self.mixed_units else float(-self.centre[0] / self.unit[0])

    def curved(self, values: Floats, columns: Indices) -> Floats:
        return np.asarray(CURVES[self.curve][0](values / self._of(self.knee, columns)))

    def forward(self, values: Floats, columns: Indices) -> Floats:
        z = (self.curved(values, columns) - self._of(self.centre, columns)) / self._of(self.unit, columns)
        return np.clip(z, *self.reach)

    def back(self, z: Floats, columns: Indices) -> Floats:
        curved = self._of(self.centre, columns) + self._of(self.unit, columns) * np.clip(z, *self.reach)
        return np.asarray(self._of(self.knee, columns) * CURVES[self.curve][1](curved))

    def missed(self, z: Floats, mean: Floats) -> Floats:
        """A value on the floor agrees with any mean below it."""
        return np.where(z <= self.floor, np.minimum(z - mean, 0), z - mean)

    def _of(self, array: Floats, columns: Indices) -> Floats:
        return array[columns] if self.mixed_units else array[:1].sum()
