"""Find rows and columns that sum up the others, and fill their gaps from those others."""

import re
from collections.abc import Sequence

import numpy as np

from .arrays import Flags, Floats, mean, median

WORDS = (
    "grand total|sub-?total|totals?|totale|totaal|sum|summe|gesamt|insgesamt|razem|ogółem|итого|всего|"
    "合计|总计|合計|總計|总和|합계|overall|average|avg|mean|平均"
)
IS_TOTAL = re.compile(rf"\W*(?:(?:row|column) )?(?:{WORDS}|all)\W*(?:\(.*\))?", re.IGNORECASE)
HINTS_AT_TOTAL = re.compile(rf"\b(?:{WORDS}|all)\b", re.IGNORECASE)


def total_rows(values: Floats, labels: Sequence[str]) -> Flags:
    """Which rows of `values` (rows, columns) are totals: named so, or equal to the sum of all the rest.

    A label that only hints at one ("Total fat") needs the numbers to agree; any other needs them to prove it.
    """
    named = np.array([bool(IS_TOTAL.fullmatch(label)) for label in labels], dtype=bool)
    if (~named).sum() < 2:
        return np.zeros_like(named)
    hinted = np.array([bool(HINTS_AT_TOTAL.search(label)) for label in labels], dtype=bool)
    parts = np.where(named[:, None], 0, values)
    rest = np.nansum(parts, 0) - parts
    testable = (np.abs(parts) > 0) & ((np.abs(parts) > 0).sum(0) >= np.where(hinted, 3, 5)[:, None])
    agrees = testable & (np.abs(parts - rest) <= np.where(hinted, 0.01, 0.001)[:, None] * np.abs(parts))
    # Where a part is missing, a total may include it.
    allows = agrees | ~testable | (np.isnan(parts).any(0) & (parts > rest))
    proven = (agrees.sum(1) >= np.where(hinted, 1, 3)) & allows.all(1)
    found: Flags = named | (proven & (proven.sum() == 1))
    return found


def fill_total(total: Floats, parts: Floats) -> Floats:
    """Estimate, low and high (3, columns) for a `total` (columns,) from those of its `parts` (3, rows, columns).

    The known totals say what multiple of the sum it is, which covers averages too.
    """
    whole = np.where(np.isnan(parts[0]).all(0), np.nan, np.nansum(parts[0], 0))
    ratios = _ratio(total, whole)
    ratios = ratios[~np.isnan(ratios)]
    if not len(ratios):
        return np.full((3, len(total)), np.nan)
    ratio = np.median(ratios)
    misfit = np.quantile(np.abs(ratios - ratio), 0.9) * whole
    reach = np.where(np.isnan(parts[0]), 0, ratio * (parts[1:] - parts[0]))
    below, above = np.hypot(np.hypot.reduce(reach, 1), misfit)
    return np.array([ratio * whole, ratio * whole - below, ratio * whole + above])


def split_total(total: Floats, parts: Floats) -> Floats:
    """Estimate, low and high (3, rows, columns) of `parts` (rows, columns), as their usual shares of `total`."""
    shares = _ratio(parts, total)
    usual = median(shares, 1)[:, None]
    count = np.maximum((~np.isnan(shares)).sum(1, keepdims=True), 1)
    reach = (2 + 8 / count) * mean(np.abs(shares - usual), 1, keep=True) + np.abs(usual) / count**2
    return np.array([usual * total + side * reach * np.abs(total) for side in (0, -1, 1)])


def _ratio(above: Floats, below: Floats) -> Floats:
    """NaN where `below` is 0, or next to nothing beside `above`."""
    return above / np.where(np.abs(below) > 1e-20 * np.abs(above), below, np.nan)
