"""Whether an answer is so wild that the form should ask again. It is judged without looking at any other answer."""

import math

import numpy as np

from ...formats import ANY_DECIMALS, Number, read_entry
from ..table import Table

_ROOM = 2  # Around the figures that viewers see, before the limits are widened to powers of ten.
_TYPICAL_ROOM = 8
_SLIPS = (3, -3, 1, -1, 2, -2, 6, -6, 4, -4, 5, -5)  # Powers of ten, the likeliest first: 85 for 85k.


def doubt(number: Number, screened: Table) -> list[Number] | None:
    """None for a plausible number. For a wild one, what may have been meant, if anything comes to mind.

    Someone who tries many numbers can find the limits. They are powers of ten, or else the editor's typical answer.
    """
    low, high = _limits(screened)
    size = abs(number.value)
    is_positive = low > 0
    if low <= (number.value if is_positive else size) <= high:
        return None
    meant = (float(f"{(size if is_positive else number.value) * 10.0**power:.12g}") for power in (0, *_SLIPS))
    return [Number(value, ANY_DECIMALS, number.unit) for value in meant if low <= abs(value) <= high][:1]


def _limits(screened: Table) -> tuple[float, float]:
    """The least is 0 where numbers may be zero or negative. The most is then of their size."""
    typical = read_entry(screened.settings.typical)
    if isinstance(typical, Number) and typical.value:
        return max(typical.value, 0) / _TYPICAL_ROOM, abs(typical.value) * _TYPICAL_ROOM
    lines = screened.as_records().lines
    figures = lines["value"] / (np.nan_to_num(lines["count"]).clip(1) if screened.settings.statistic == "sum" else 1)
    figures = figures[~np.isnan(figures)]
    if not figures.any():
        return 0, math.inf
    high = 10.0 ** math.ceil(math.log10(np.abs(figures).max() * _ROOM))
    return 10.0 ** math.floor(math.log10(figures.min() / _ROOM)) if figures.min() > 0 else 0, high
