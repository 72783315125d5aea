"""Propose lines that may be the sum or the average of some others, from a few full columns. totals.py tests them.

Everything here speaks of rows. `sample` is (rows, a few columns) with NaN for gaps, in the order that people see.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, pairwise
from math import comb
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Flags, Floats, Indices

CLOSE = 0.002  # How near a row without a telling name must come to a sum, as a share of it.
CLOSE_TO_MEAN = 0.01  # An average is rounded more often, and more coarsely.
_ROUGHLY = 0.02  # Enough for a subtotal of rounded figures, if a total then bears it out.
_COLUMNS_FOR_RUNS = 8
_MOST_SUBSETS = 100
_MOST_ROWS_FOR_SUBSETS = 12


class Candidate(NamedTuple):
    """Row `head` may sum up the rows `parts`."""

    head: int
    parts: Indices
    is_mean: bool = False


def of_all_others(sample: Floats) -> Iterator[Candidate]:
    """The rows that look like the sum, or the average, of all the others."""
    known = ~np.isnan(sample)
    sums = np.where(known, sample, 0).sum(0)
    count = known.sum(0)
    rows = np.arange(len(sample))
    is_sum = _look_equal(sample, sums - sample, count == len(sample), CLOSE, fewest=1)
    # A row that equals the average of the others equals that of all.
    is_mean = _look_equal(sample, sums / np.maximum(count, 1), count == len(sample), CLOSE_TO_MEAN, fewest=3)
    for head in rows[is_sum][:3]:
        yield Candidate(int(head), rows[rows != head])
    for head in rows[is_mean][:3]:
        yield Candidate(int(head), rows[rows != head], is_mean=True)


def of_any_few(sample: Floats) -> Iterator[Candidate]:
    """In a short table, the rows that look like the sum of a few others, wherever those stand."""
    if not 4 <= len(sample) <= _MOST_ROWS_FOR_SUBSETS:
        return
    members = _subsets(len(sample))
    is_gap = np.isnan(sample)
    sums = members @ np.where(is_gap, 0, sample)
    is_whole = members @ is_gap == 0
    fits = _look_equal(sample[:, None], sums, is_whole, CLOSE, fewest=2) & (members.T == 0)
    for head, subset in np.argwhere(fits):
        yield Candidate(int(head), np.flatnonzero(members[subset]))


def of_runs(sample: Floats, close: float = CLOSE) -> Iterator[Candidate]:
    """The rows that look like the sum of the run of rows just above them, or just below."""
    last = len(sample) - 1
    for start, head in _runs_above(sample, close):
        yield Candidate(head, np.arange(start, head))
    for start, head in _runs_above(sample[::-1], close):
        yield Candidate(last - head, np.arange(last - head + 1, last - start + 1))


def rough_subtotals(sample: Floats) -> Iterator[Indices]:
    """The rows that are left when each that is roughly the sum of a run stands for it: of runs above, then below."""
    runs = list(of_runs(sample, _ROUGHLY))
    for is_above in (True, False):
        is_left = np.ones(len(sample), bool)
        for head, parts, _ in runs:
            if (parts[0] < head) == is_above:
                is_left[parts] = False
        if not is_left.all():
            yield np.flatnonzero(is_left)


def beside_names(named: Flags) -> Iterator[Candidate]:
    """Each named row, with the rows above it and those below it, as far as the next name."""
    heads = np.flatnonzero(named)
    if not len(heads):
        return
    edges = np.concatenate([[-1], heads, [len(named)]])
    runs = [np.arange(before + 1, after) for before, after in pairwise(edges)]
    for place, head in enumerate(heads):
        # A total and an average may stand side by side.
        for side in (runs[place::-1], runs[place + 1 :]):
            parts = next((run for run in side[:2] if len(run)), runs[0][:0])
            yield Candidate(int(head), parts)
            yield Candidate(int(head), parts, is_mean=True)


def _runs_above(sample: Floats, close: float) -> list[tuple[int, int]]:
    """Pairs of a run's first row and its head. A running sum only rises, so each start is found by bisection."""
    series = sample.T[~(sample < 0).any(0) & (sample > 0).any(0)]
    width, height = series.shape
    above = np.zeros((width, height + 1))
    np.fmax(series, 0).cumsum(1, out=above[:, 1:])
    # The columns are laid end to end, so that one search serves them all.
    searched = above[:_COLUMNS_FOR_RUNS]
    own = series[:_COLUMNS_FOR_RUNS]
    columns = np.arange(len(own))[:, None]
    wanted = searched[:, :-1] - np.fmax(own, 0) * (1 + close)
    laid_out = (searched / searched[:, -1:] + 3 * columns).ravel()
    starts = laid_out.searchsorted(wanted / searched[:, -1:] + 3 * columns) - columns * (height + 1)
    starts = np.minimum(np.maximum(starts, 0), height)
    heads = np.arange(height)
    found = (searched[columns, starts] <= wanted + 2 * close * own) & (starts < heads - 1) & (own > 0)
    if not found.any():
        return []
    starts, heads = np.divmod(sorted(set((starts * height + heads)[found].tolist())), height)
    gaps_above = np.zeros(above.shape, np.intp)
    np.isnan(series).cumsum(1, out=gaps_above[:, 1:])
    is_whole = gaps_above.T[heads] == gaps_above.T[starts]
    fits = _look_equal(series.T[heads], above.T[heads] - above.T[starts], is_whole, close, fewest=2)
    return list(zip(starts[fits].tolist(), heads[fits].tolist(), strict=True))


def _look_equal(heads: Floats, sums: Floats, is_whole: Flags, tolerance: float, fewest: int) -> Flags:
    """Whether they agree in enough columns, the last axis, and seldom differ where no part is missing."""
    excess = np.abs(heads - sums) - tolerance * np.abs(heads)
    agree = (excess < 0).sum(-1)
    differ = ((excess > 0) & is_whole).sum(-1)
    return np.asarray((agree >= fewest) & (4 * differ <= agree))


@cache
def _subsets(count: int) -> Floats:
    """(subsets, rows), 1 for a member: every pair of rows, and larger sets for as long as there are few."""
    sizes = [size for size in range(2, count - 1) if sum(comb(count, k) for k in range(2, size + 1)) <= _MOST_SUBSETS]
    return np.array([np.isin(range(count), rows) for size in sizes for rows in combinations(range(count), size)], float)
