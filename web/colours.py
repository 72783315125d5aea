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
        return Colours(_between(values, low, high), {0: "Lowest in<br>its column", 1: "Highest"})
    sample = values[counted]
    sizes = np.abs(sample[sample != 0])
    # asinh is a log scale that also takes zeros and negatives; with a huge knee it is a straight line.
    knee = 1e3 * sizes.max() if len(sizes) else 1.0
    if len(sizes) and sizes.max() > _HEAVY_TAIL * np.median(sizes):
        knee = np.quantile(sizes, 0.1)
    ends = np.arcsinh(np.array([sample.min(), sample.max()]) / knee)
    marked = _round_values(knee * np.sinh(np.linspace(ends[0], ends[1], 11)[1::2]))
    places = _between(np.arcsinh(marked / knee), *ends).tolist()
    ticks = {place: style.roughly(value, 8) for place, value in zip(places, marked, strict=True)}
    return Colours(_between(np.arcsinh(values / knee), *ends), ticks)


def _round_values(values: Floats) -> Floats:
    """Each as round as it can be while it stays apart from its neighbours."""
    if not (room := np.gradient(values)).all():
        return values[:1]
    step = 10 ** np.floor(np.log10(room))
    rounded: Floats = np.round(values / step) * step
    return rounded


def _between(values: Floats, low: Floats, high: Floats) -> Floats:
    with np.errstate(all="ignore"):
        levels = np.where(high > low, (values - low) / (high - low), 0.5)
    return np.where(np.isnan(values), np.nan, levels.clip(0, 1))
