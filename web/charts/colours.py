"""Where each value sits on the heatmap's colour scale."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count, pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Scope = Literal["table", "column", "row"]  # What has a colour scale to itself.


class Palette(NamedTuple):
    """The colours of a scale from low to high, on a light page and on a dark one."""

    light: list[str]
    dark: list[str]

    @classmethod
    def of(cls, light: str, dark: str) -> "Palette":
        """From colours with spaces between them."""
        return cls(light.split(), dark.split())


# Lightness changes steadily from the quiet end, so the order survives any kind of colour blindness.
# No colour is close to the page's own, which is that of a blank cell.
VALUES = Palette.of(
    "#eaf3bd #bce3b5 #7cc9bf #3ba3c3 #2a71b5 #2b4499 #1b2259",
    "#35418f #2f64b0 #2b8cbe #3fb0bd #7ccbb4 #bce3b0 #f3f6c3",
)
UNCERTAINTY = Palette.of(
    "#fce8bf #f9c784 #ee8a5b #c8506b #862e7a #40175e",
    "#4d3680 #7d3a88 #b04a74 #e57a5e #f7b872 #fdeab8",
)
DIVERGING = Palette.of(
    "#9a4a06 #dd8a2e #f6cf9b #e8e8e8 #a9cfe8 #4b93c9 #17508f",
    "#ffc680 #d9862c #8f6232 #494e5a #36648f #4b93c9 #a9d6f7",
)
_HEAVY_TAIL = 30  # The largest value over the median.
_MANY_CELLS = 50
_PALE_TAIL = 8  # The same, past which most cells of a table with no negative value would share one colour.


@dataclass(frozen=True)
class Colouring:
    """Positions on a colour scale, from 0 to 1."""

    levels: Floats  # (rows, columns); NaN for a blank cell
    ticks: dict[float, str]
    is_log: bool = False

    def spaced_ticks(self, bar_letters: int) -> dict[float, str]:
        """The ticks that do not touch each other under a bar that is this many letters long."""
        ticks = sorted(self.ticks.items())

        def start(level: float, text: str) -> float:
            return level * (bar_letters - len(text))  # A label slides from left-aligned to right-aligned.

        spacings = (ticks[::step] for step in count(1))
        return dict(
            next(kept for kept in spacings if all(start(*a) + len(a[1]) + 0.5 <= start(*b) for a, b in pairwise(kept)))
        )


def linear_width(sample: Floats, tail: float = _HEAVY_TAIL) -> float | None:
    """For heavy-tailed values, the size below which an asinh scale should be linear. None for other values."""
    sizes = np.abs(sample[sample != 0])
    return float(np.quantile(sizes, 0.1)) if len(sizes) and sizes.max() > tail * np.median(sizes) else None


def sequential(values: Floats, counted: Flags, show: Callable[[float], str], scope: Scope) -> Colouring:
    """From low to high. Only the `counted` cells set the ends of the scale; the others are clipped to them."""
    counted = _present(values, counted)
    if scope == "column":
        return Colouring(_levels_by_column(values, counted), {0: "Low for its column", 1: "High"})
    if scope == "row":
        return Colouring(_levels_by_column(values.T, counted.T).T, {0: "Low for its row", 1: "High"})
    sample = values[counted]
    low = sample.min()
    high = sample.max()
    width = linear_width(sample, _PALE_TAIL if low >= 0 else _HEAVY_TAIL)
    # One or two cells far above the rest, as thin cells of a survey are, must not leave the others in one colour.
    usual = np.quantile(sample, 0.98, method="lower")
    is_cut = not width and len(sample) >= _MANY_CELLS and usual > low and high - usual > (usual - low) / 2
    if is_cut:
        steps = round_steps(low, usual + (usual - low) / 2, 8)
        high = steps[min(int(np.searchsorted(steps, usual)), len(steps) - 1)]

    def levels(numbers: Floats) -> Floats:
        if width:
            return _between(np.arcsinh(numbers / width), np.arcsinh(low / width), np.arcsinh(high / width))
        return _between(numbers, low, high)

    ticks = _powers_of_ten(width, np.abs(sample).max()) if width else round_steps(low, high, 6)
    ticks = ticks[(low <= ticks) & (ticks <= high)]
    labels = dict(zip(levels(ticks).tolist(), map(show, ticks.tolist()), strict=True))
    if is_cut:
        labels = {level: text for level, text in labels.items() if level < 0.85} | {1.0: f"{show(high)}+"}
    return Colouring(levels(values), labels, is_log=bool(width))


def _levels_by_column(values: Floats, counted: Flags) -> Floats:
    widths = np.array([linear_width(column[inside]) for column, inside in zip(values.T, counted.T, strict=True)], float)
    values = np.where(np.isnan(widths), values, np.arcsinh(values / widths))
    low = np.where(counted, values, np.inf).min(0)
    high = np.where(counted, values, -np.inf).max(0)
    return _between(values, low, high)


def diverging(values: Floats, counted: Flags, show: Callable[[float], str] | None, scope: Scope) -> Colouring:
    """With 0 in the middle. The ends lie a little inside the extremes, so that one cell cannot wash out the rest."""
    counted = _present(values, counted)
    if scope == "row":
        turned = diverging(values.T, counted.T, show, "column")
        return replace(turned, levels=turned.levels.T)
    if scope == "column":
        root_mean_squares = np.sqrt(np.where(counted, values**2, 0).sum(0) / np.maximum(counted.sum(0), 1))
        values = values / np.where(root_mean_squares > 0, root_mean_squares, np.inf)
    sizes = np.abs(values[counted])
    limit = np.quantile(sizes, 0.98) or sizes.max()
    ticks = {0.1: "Lower", 0.5: "As expected", 0.9: "Higher"}
    if show and limit and scope == "table":
        ticks |= {0.1: show(-0.8 * limit), 0.9: show(0.8 * limit)}
    return Colouring(_between(values, -limit, limit), ticks)


def _present(values: Floats, counted: Flags) -> Flags:
    """The counted cells that have a value; or, if there is none, every cell that has."""
    present = ~np.isnan(values)
    return counted & present if (counted & present).any() else present


def round_steps(low: float, high: float, most: int) -> Floats:
    """Round numbers from `low` to `high`, with at most `most` steps between them."""
    if low == high:
        return np.array([low])
    power = 10 ** np.floor(np.log10((high - low) / most))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * most >= high - low)
    steps: Floats = (np.ceil(low / step) + np.arange(most + 1)) * step
    inside = steps[steps <= high]
    return inside if len(inside) > 1 or most > 10 else round_steps(low, high, most + 1)


def _powers_of_ten(least: float, most: float) -> Floats:
    exponents = np.arange(np.floor(np.log10(least)), np.log10(most) + 1)
    powers = 10 ** exponents[:: len(exponents) // 8 + 1]
    if most < 300 * least:  # Too few powers would lie on the scale.
        powers = np.outer(powers, [1, 3]).ravel()
    powers = powers[powers >= least / 2]
    return np.concatenate([-powers, [0], powers])


def _between(values: Floats, low: Floats, high: Floats) -> Floats:
    with np.errstate(all="ignore"):
        levels = np.where(high > low, (values - low) / (high - low), 0.5)
    return np.where(np.isnan(values), np.nan, levels.clip(0, 1))
