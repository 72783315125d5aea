"""Choose the two scales that the members work on, from the values, their logs, their logits and their roots."""

from dataclasses import replace

import numpy as np

from ..numerics.arrays import Floats, nan_mean, positive_sd
from ..numerics.scale import Scale
from .members.additive import AdditiveFit, ScaledTable

_FAR_WORSE = 1.2


def best_scales(values: Floats, unit_axis: int | None, unit: Floats) -> list[ScaledTable]:
    """`values` (rows, columns) on the two scales where effects have the least leave-one-out error, the better first.

    Cells along `unit_axis` share a unit, or all do if it is None. Errors are compared after dividing by `unit`.
    """
    known = ~np.isnan(values)
    cells = values[known]
    scales = [Scale("linear"), _logarithmic(values, unit_axis)]
    if unit_axis is None and 0 <= cells.min() < 0.999 * cells.max() and np.median(cells) > 0.35 * cells.max():
        scales.append(_logit(cells))

    def error(table: ScaledTable) -> float:
        errors = np.abs(table.by_effects - values) / unit
        return round(float(np.sqrt(errors[known]).mean()), 6)  # Rounding keeps a tie from hanging on the last digit.

    first, second = sorted((_standardised(values, scale, unit_axis) for scale in scales), key=error)[:2]
    if first.scale.transform == "log" and unit_axis is None and error(second) > _FAR_WORSE * error(first):
        # Logs give small values too much say, and the other scales are of no use here.
        second = _standardised(values, Scale("root", shift=0.02 * cells.mean()), None)
    return [first, second]


def _logarithmic(values: Floats, axis: int | None) -> Scale:
    """Logs, shifted by a small value where there are zeros; asinh where there are negative values."""
    magnitudes = np.abs(values)
    nonzero = magnitudes > 0
    least = np.where(nonzero, magnitudes, np.inf).min(axis, keepdims=True).clip(1e-100, 1)
    small = np.quantile(magnitudes[nonzero], [0.1]).clip(1e-100) if nonzero.any() else least
    if not (values < 0).any():
        return Scale("log", shift=(small if axis is None else least) * (values == 0).any(axis, keepdims=True))
    if axis is None:
        return Scale("asinh", divisor=small)
    reaches_zero = (values <= 0).any(axis, keepdims=True)
    return Scale("asinh", divisor=np.where(reaches_zero, np.nanmean(magnitudes, axis, keepdims=True) + least, least))


def _logit(cells: Floats) -> Scale:
    """The ceiling is put a little above the largest value."""
    margin = 0.05 * float(np.ptp(cells))
    return Scale("logit", shift=margin if cells.min() == 0 else 0.0, ceiling=cells.max() + margin)


def _standardised(values: Floats, scale: Scale, axis: int | None) -> ScaledTable:
    transformed = scale.transformed(values)
    if axis is None:
        cells = transformed[~np.isnan(values)]
        scale = replace(scale, centre=cells.mean(), sd=cells.std() + 1e-12)
    else:
        scale = replace(scale, centre=nan_mean(transformed, axis, keepdims=True), sd=positive_sd(transformed, axis))
    additive = AdditiveFit.of((transformed - scale.centre) / scale.sd)
    return ScaledTable(scale.limited_to(additive.z), additive)
