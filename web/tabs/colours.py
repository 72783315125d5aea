"""Where each value sits on the heatmap's colour scale."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Palette = tuple[str, str]  # The colours on a light page, and on a dark one.

# Lightness changes steadily from the quiet end, so the order survives any kind of colour blindness.
VALUES: Palette = ("#f3f8d8 #c3e6c0 #7cc9bf #3ba3c3 #2a71b5 #2b4499 #1b2259",) * 2
DOUBT: Palette = ("#fdf0d5 #f9c784 #ee8a5b #c8506b #862e7a #40175e", "#33284d #6b3478 #b04a74 #e57a5e #f7b872 #fdeab8")
EITHER_WAY: Palette = (
    "#9a4a06 #dd8a2e #f6cf9b #f1f1f1 #a9cfe8 #4b93c9 #17508f",
    "#ffc680 #d9862c #7d5226 #2c303a #2b5680 #4b93c9 #a9d6f7",
)
_HEAVY_TAIL = 30  # The largest value over the median.


@dataclass(frozen=True)
class Colours:
    levels: Floats  # 0 to 1, NaN for a blank cell
    ticks: dict[float, str]
    is_log: bool = False


def knee_of(sample: Floats) -> float | None:
    """For heavy-tailed values, where asinh, a log scale that also takes zeros and negatives, should bend."""
    sizes = np.abs(sample[sample != 0])
    return float(np.quantile(sizes, 0.1)) if len(sizes) and sizes.max() > _HEAVY_TAIL * np.median(sizes) else None


def sequential(values: Floats, counted: Flags, show: Callable[[float], str], by_column: bool) -> Colours:
    """Only the `counted` cells set the ends of the scale; the others are clipped to them."""
    counted = _present(values, counted)
    if by_column:
        knees = np.array([knee_of(column[inside]) for column, inside in zip(values.T, counted.T, strict=True)], float)
        values = np.where(np.isnan(knees), values, np.arcsinh(values / knees))
        low, high = np.where(counted, values, np.inf).min(0), np.where(counted, values, -np.inf).max(0)
        return Colours(_between(values, low, high), {0.06: "Low for<br>its column", 0.94: "High"})
    sample = values[counted]
    low, high, knee = sample.min(), sample.max(), knee_of(sample)
    if knee:
        marked = _powers_of_ten(knee, np.abs(sample).max())
        levels, places = (_between(*(np.arcsinh(x / knee) for x in (v, low, high))) for v in (values, marked))
    else:
        marked = _round_steps(low, high)
        levels, places = _between(values, low, high), _between(marked, low, high)
    pairs = zip(places.tolist(), marked.tolist(), strict=True)
    return Colours(levels, {place: show(value) for place, value in pairs if low <= value <= high}, bool(knee))


def diverging(values: Floats, counted: Flags, show: Callable[[float], str] | None, by_column: bool) -> Colours:
    """0 is in the middle. The ends lie a little inside the extremes, so that one cell cannot wash out the rest."""
    counted = _present(values, counted)
    if by_column:
        spread = np.sqrt(np.where(counted, values**2, 0).sum(0) / np.maximum(counted.sum(0), 1))
        values, show = values / np.where(spread > 0, spread, np.inf), None
    reach = np.quantile(np.abs(values[counted]), 0.98) or np.abs(values[counted]).max()
    ends = (show(-0.8 * reach), show(0.8 * reach)) if show and reach else ("Lower", "Higher")
    return Colours(_between(values, -reach, reach), {0.1: ends[0], 0.5: "As expected", 0.9: ends[1]})


def _present(values: Floats, counted: Flags) -> Flags:
    present = ~np.isnan(values)
    return counted & present if (counted & present).any() else present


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
