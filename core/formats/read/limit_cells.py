"""Tell the limits among a file's values, such as a withheld "<5", from labels that look alike, such as ages "18-24"."""

import re

import numpy as np
from numpy.typing import NDArray

from .fields import Codes, Flags

_YEARS = re.compile(r"(?:1[89]|20)\d\d\s?[-–]\s?(?:1[89]|20)\d\d")


def could_be_value(text: str) -> bool:
    """Of a text that is written as a limit. A span of years is a label wherever it stands."""
    return not _YEARS.fullmatch(text)


def limits_among_values(codes: Codes, is_limit: Flags, is_range: Flags, is_number: Flags, is_word: Flags) -> Flags:
    """Which limits stand where values do. Every array is (rows, columns), and `is_word` leaves the limits out."""
    is_filled = is_limit | is_number | is_word
    is_below_header = np.cumsum(codes > 0, 0, np.int32) > 1
    candidates: Flags = is_limit & is_below_header & ~_band_rows(is_limit, is_range, is_number)[:, None]
    limits, numbers, words = ((cells & is_below_header).sum(0) for cells in (candidates, is_number, is_word))
    is_text = words > limits + numbers
    has_numbers = ~is_text & (numbers > limits)
    holds_values = has_numbers.copy()
    for column in np.flatnonzero(~is_text & ~has_numbers & (limits > 0)).tolist():
        labels = np.flatnonzero(is_text[:column])
        is_lone = numbers[column] == 0 and np.count_nonzero(limits) == 1 and has_numbers.any()
        if not len(labels) or (is_lone and is_range[candidates[:, column], column].any()):
            continue
        is_last = not has_numbers[column + 1 :].any()
        holds_values[column] = is_last or _name_each_row(codes[is_filled[:, column]][:, labels])
    holds_values[is_filled.any(0).argmax()] = False  # The row labels, as with sizes of 1, 2, 3 and "4+".
    candidates &= holds_values
    return candidates


def _band_rows(is_limit: Flags, is_range: Flags, is_number: Flags) -> Flags:
    """Rows of bands in a table of plain numbers, as a second row of a header is."""
    limits = is_limit.sum(1)
    bands: Flags = is_range.any(1) & (limits > 1) & (limits >= is_number.sum(1))
    bands &= (4 * limits[~bands].sum() < is_number[~bands].sum()) & (2 * bands.sum() < len(bands))
    return bands


def _name_each_row(labels: NDArray[np.int32]) -> bool:
    return len(np.unique(labels, axis=0)) >= 0.9 * len(labels)
