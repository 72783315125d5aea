"""Where each value sits on the heatmap's colour scale."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .bridge import formats

Floats = NDArray[np.float64]
# Lightness falls steadily, so the order survives any kind of colour blindness, and print.
SCALE = ["#f3f8d8", "#c3e6c0", "#7cc9bf", "#3ba3c3", "#2a71b5", "#2b4499", "#1b2259"]
_HEAVY_TAIL = 30  # The largest value over the median.


@dataclass(frozen=True)
class Colours:
    levels: Floats  # 0 to 1, NaN for a blank cell
    ticks: dict[float, str]


def colours(values: Floats, counted: NDArray[np.bool_], style: formats.Style, by_column: bool) -> Colours:
    """Only the `counted` cells set the ends of the scale; the others are clipped to them."""
    counted = counted & ~np.isnan(values)
    if not counted.any():
        counted = ~np.isnan(values)
    if by_column:
        low, high = np.where(counted, values, np.inf).min(0), np.where(counted, values, -np.inf).max(0)
        return Colours(_between(values, low, high), {0.06: "Low for<br>its column", 0.94: "High"})
    sample = values[counted]
    low, high, sizes = sample.min(), sample.max(), np.abs(sample[sample != 0])
    if len(sizes) and sizes.max() > _HEAVY_TAIL * np.median(sizes):
        knee = np.quantile(sizes, 0.1)
        marked = _powers_of_ten(knee, sizes.max())
        # asinh is a log scale that also takes zeros and negatives.
        levels, places = (_between(*(np.arcsinh(x / knee) for x in (v, low, high))) for v in (values, marked))
    else:
        marked = _round_steps(low, high)
        levels, places = _between(values, low, high), _between(marked, low, high)
    pairs = zip(places.tolist(), marked, strict=True)
    return Colours(levels, {place: style.roughly(value, 12) for place, value in pairs if low <= value <= high})


def _round_steps(low: float, high: float) -> Floats:
    if low == high:
        return np.array([low])
    power = 10 ** np.floor(np.log10((high - low) / 6))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * 6 >= high - low)
    steps: Floats = (np.floor(low / step) + np.arange(8)) * step
    return steps


def _powers_of_ten(least: float, most: float) -> Floats:
    exponents = np.arange(np.ceil(np.log10(least)), np.log10(most) + 1)
    powers = 10 ** exponents[:: len(exponents) // 8 + 1]
    return np.concatenate([-powers, [0], powers])


def _between(values: Floats, low: Floats, high: Floats) -> Floats:
    with np.errstate(all="ignore"):
        levels = np.where(high > low, (values - low) / (high - low), 0.5)
    return np.where(np.isnan(values), np.nan, levels.clip(0, 1))
