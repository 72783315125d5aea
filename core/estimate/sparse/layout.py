"""What labels say about a sparse table's lines: which are totals, and whether they are steps of a sequence."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from .. import sequences
from ..arrays import Flags, Floats
from ..totals import HINTS_AT_TOTAL, IS_TOTAL
from .cells import Cells, Lines


def total_lines(values: Floats, lines: Lines, across: Lines, labels: Sequence[str], ordinary: Sequence[int]) -> Flags:
    """Which `lines` are named as totals, or equal the sum of all the rest."""
    hinted = np.array([bool(HINTS_AT_TOTAL.search(label)) for label in labels], bool)
    found = hinted.copy()
    found[hinted] = [bool(IS_TOTAL.fullmatch(label)) for label in compress(labels, hinted)]
    found &= (~found).sum() >= 2
    parts = np.where(found[lines.index], 0, values) if found.any() else values
    whole = across.sum(parts)
    halves = np.flatnonzero(np.abs(2 * parts - whole[across.index]) < 0.01 * np.abs(parts))
    # Among thousands of lines with a few values each, some add up by chance.
    likely = np.bincount(lines.index[halves], minlength=lines.length) * (10 * lines.count >= (across.count > 0).sum())
    proven = []
    for line in np.argsort(-likely, kind="stable")[: min(np.count_nonzero(likely), 5)]:
        own = np.flatnonzero((lines.index == line) & (parts != 0))
        own = own[across.count[across.index[own]] >= (3 if hinted[line] else 5)]
        excess = (2 * parts[own] - whole[across.index[own]]) / np.abs(parts[own])
        agrees = np.abs(excess) <= (0.01 if hinted[line] else 0.001)
        # Where a part is missing, a total may include it.
        if agrees.sum() >= max(3, 0.05 * len(own)) and (agrees | (excess > 0)).all():
            proven.append(line)
    found[proven if len(proven) == 1 else []] = True
    found[list(ordinary)] = False
    return found


def step_places(cells: Cells, labels: Sequence[str], totals: Flags) -> Floats | None:
    """Where the columns are a sequence, each one's place in it; NaN off it."""
    present = cells.columns.count > 0
    # A spare line that is empty and not yet named does not break a sequence.
    for members in (~totals, present)[: 1 + (~totals & ~present).any()] if present.sum() >= 3 else ():
        names = list(compress(labels, members))
        places = np.full(len(labels), np.nan)
        if sequences.may_be_identifiers(names):
            places[members] = np.array(names, float)
            if not _neighbours_are_alike(cells.sample(cells.rows), places):
                return None
        if (found := sequences.places(names)) is not None:
            places[members] = found
            return places
    return None


def _neighbours_are_alike(cells: Cells, places: Floats) -> bool:
    """Whether a row's values differ less from one known step to the next than they do in a shuffled order."""
    rows, changes = cells.rows.index, []
    for by in (np.argsort(np.argsort(places))[cells.columns.index], np.random.default_rng(0).permutation(len(cells))):
        order = np.argsort(rows << 32 | by)
        changes.append(np.abs(np.diff(cells.values[order]))[np.diff(rows[order]) == 0].sum())
    return bool(changes[0] < 0.75 * changes[1])
