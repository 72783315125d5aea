"""The scales that members work on: the values themselves, their logs, and their logits below a ceiling."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .arrays import Flags, Floats, mean
from .effects import Effects, fit_effects
from .grid import Opinion
from .units import column_units


class Transform(NamedTuple):
    """A monotone map from values y to z."""

    kind: str
    z: Floats
    inverse: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats | float]  # dy/dz, given y


@dataclass(frozen=True, eq=False)
class Scale:
    """A transformed table in standard units, and the way back from it."""

    transform: Transform
    centre: Floats
    unit: Floats
    effects: Effects

    def back(self, opinion: Opinion) -> Opinion:
        """A mean becomes a median of the values, and a spread is multiplied by the slope there."""
        least, most = self._reach
        values = self.transform.inverse(np.minimum(np.maximum(self.centre + self.unit * opinion.mean, least), most))
        return Opinion(values, opinion.spread * self.unit * self.transform.slope(values))

    @cached_property
    def by_effects(self) -> Floats:
        return self.back(self.effects.opinion).mean

    @cached_property
    def _reach(self) -> tuple[Floats, Floats]:
        """No member may go more than two standard deviations past the extreme values, nor more than e^6 times."""
        beyond = np.minimum(2 * self.unit, 6)
        least, most = (self.centre + self.unit * end for end in (self.effects.z.min(), self.effects.z.max()))
        return least - beyond, most + beyond


def best_scales(values: Floats, known: Flags, unit_axis: int | None, unit: Floats) -> list[Scale]:
    """The two scales on which row and column effects explain `values` (rows, columns) best, the better first.

    Cells along `unit_axis` share a unit, or all do if it is None; misses are compared after dividing by `unit`.
    """
    transforms = [Transform("plain", values, lambda z: z, lambda y: 1.0), _log(values, unit_axis)]
    cells = values[known]
    if unit_axis is None and 0 <= cells.min() < 0.999 * cells.max() and np.median(cells) > 0.35 * cells.max():
        transforms.append(_logit(values, cells))
    scales = [_standardise(transform, known, unit_axis) for transform in transforms]

    def miss(scale: Scale) -> float:
        misses = np.abs(scale.by_effects - values) / unit
        return round(float(np.sqrt(misses[known]).mean()), 6)  # Rounding keeps a tie from hanging on the last digit.

    return sorted(scales, key=miss)[:2]


def _log(values: Floats, axis: int | None) -> Transform:
    """log(y), moved by a small positive value where there are zeros; asinh where there are negative values."""
    size = np.abs(values)
    least = np.where(size > 0, size, np.inf).min(axis, keepdims=True).clip(1e-100, 1)
    small = np.quantile(size[size > 0], [0.1]).clip(1e-100) if (size > 0).any() else least
    if not (values < 0).any():
        shift = (least if axis is not None else small) * (values == 0).any(axis, keepdims=True)
        return Transform("log", np.log(values + shift), lambda z: np.exp(z) - shift, lambda y: y + shift)
    if axis is None:
        knee = small
    else:
        knee = np.where((values <= 0).any(axis, keepdims=True), np.nanmean(size, axis, keepdims=True) + least, least)
    return Transform("log", np.arcsinh(values / knee), lambda z: knee * np.sinh(z), lambda y: np.hypot(y, knee))


def _logit(values: Floats, cells: Floats) -> Transform:
    """For values that crowd below a ceiling, as scores do; it is put a little above the largest."""
    margin = 0.05 * np.ptp(cells)
    bottom, top = (-margin if cells.min() == 0 else 0), cells.max() + margin
    return Transform(
        "logit",
        np.log((values - bottom) / (top - values)),
        lambda z: bottom + (top - bottom) * (1 + np.tanh(z / 2)) / 2,
        lambda y: (y - bottom) * (top - y) / (top - bottom),
    )


def _standardise(transform: Transform, known: Flags, axis: int | None) -> Scale:
    z = transform.z
    if axis is None:
        centre, unit = z[known].mean(keepdims=True), z[known].std(keepdims=True) + 1e-12
    else:
        centre, unit = mean(z, axis, keep=True), column_units(z, axis)
    return Scale(transform, centre, unit, fit_effects((z - centre) / unit, known))
