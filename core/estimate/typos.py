"""Keep values that are wildly off from swaying the estimates of other cells."""

import numpy as np

from .arrays import Floats, median, others_mean

LEAST_MISS = np.log10(3.5)
THRESHOLD = 4.5  # In mean absolute misses.


def without_typos(values: Floats, passes: int = 4) -> Floats:
    """A copy of `values` (rows, columns) to fit on.

    A cell is wild if a median polish of the logs misses it by a large factor, out of all proportion to the misses
    in the rest of its row and of its column. If a slipped decimal point explains it, the point is moved back;
    otherwise the cell is left out.
    """
    usable = values > 0
    rest = _polished(np.log10(np.where(usable, values, np.nan)))
    miss = np.abs(np.nan_to_num(rest))
    wild = miss > LEAST_MISS
    if not 0 < wild.sum() <= 2 + 0.005 * usable.sum():  # Where many are far off, that is the table's nature.
        return values
    # A value near 0 can be many times off and still fit a table whose effects add up.
    wild &= np.abs(_polished(values)) > 0.5 * np.abs(values - values / 10 ** rest.clip(-100, 100))
    usual = (miss.sum() - miss) / max(usable.sum() - sum(values.shape), 1)
    # A value that towers over its whole row and column needs no comparing with their misses.
    towers = values > 2 * np.maximum(_second_largest(values)[None], _second_largest(values.T)[:, None])
    for axis in (0, 1):
        others = usable.sum(axis, keepdims=True) - 1
        local = others_mean(miss, 1.0 * usable, axis, 4) + usual * 4 / (others + 4)
        wild &= (miss > THRESHOLD * np.where(towers, usual, local)) & (others >= 2)
    for axis in (0, 1):
        wild &= 2 * wild.sum(axis, keepdims=True) < usable.sum(axis, keepdims=True)
    slip = np.round(rest[wild])
    cleaned = values.copy()
    cleaned[wild] *= np.where(np.abs(rest[wild] - slip) < 0.35, 10 ** -slip.clip(-100, 100), np.nan)
    # One typo can hide another in its row or column.
    return without_typos(cleaned, passes - 1) if passes > 1 and wild.any() else cleaned


def _polished(values: Floats) -> Floats:
    """What is left after taking out the medians of the columns and of the rows, twice over."""
    for axis in (0, 1, 0, 1):
        values = values - np.expand_dims(median(values, axis), axis)
    return values


def _second_largest(values: Floats) -> Floats:
    second: Floats = np.sort(np.nan_to_num(values), 0)[-2:][0]
    return second
