"""Plain sentences about a table as a whole."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from ..observations import Observations
from .support import Structure

NO_VALUES = "There are no values yet. Type a few numbers in each row and column."
TOO_SCATTERED = "There are too few values to check the estimates. Add more to rows and columns that have some."


def about_structure(observations: Observations, structure: Structure) -> list[str]:
    """Name the totals, and say if the table falls into unconnected blocks."""
    notes = []
    totals = [
        *compress(observations.rows.labels, structure.rows.totals),
        *compress(observations.columns.labels, structure.columns.totals),
    ]
    if totals:
        verb = "looks like a total, so it is" if len(totals) == 1 else "look like totals, so they are"
        notes.append(f"{_listing(totals)} {verb} left out when other cells are estimated.")
    block_count = int(structure.rows.block.max(initial=-1)) + 1
    if block_count > 1:
        row, column = _best_link(structure)
        notes.append(
            f"The table falls into {block_count:,} blocks that share no row or column, so estimates across them are "
            f"weak. A value for {observations.rows.labels[row]} / {observations.columns.labels[column]} would link "
            "two of them."
        )
    return notes


def about_too_few(observations: Observations, structure: Structure) -> str:
    """Say what to type next in a table that can be held whole, and whose estimates cannot be checked."""
    known = ~np.isnan(observations.triplets().to_dense()[np.ix_(structure.rows.fitted, structure.columns.fitted)])
    row_labels = list(compress(observations.rows.labels, structure.rows.fitted))
    column_labels = list(compress(observations.columns.labels, structure.columns.fitted))
    height, width = known.shape
    if min(height, width) == 1:
        advice = f"Type values in another {'row' if height == 1 else 'column'}."
    elif known.size < 9:
        advice = "Add a row or a column with a few values."
    else:
        # The gap whose row and column hold the most values can be compared with the most.
        support = np.outer(known.sum(1), known.sum(0)) * ~known
        row, column = np.unravel_index(support.argmax(), support.shape)
        advice = f"Type a few more, such as {row_labels[row]} / {column_labels[column]}."
    return f"There are too few values to check the estimates. {advice}"


def _best_link(structure: Structure) -> tuple[int, int]:
    """Of the gaps between two blocks, the one whose row and column hold the most values."""
    rows = structure.rows
    columns = structure.columns
    fullest = columns.count.argmax()
    fullest_elsewhere = (columns.count * (columns.block != columns.block[fullest])).argmax()
    partners = np.where(rows.block == columns.block[fullest], fullest_elsewhere, fullest)
    row = (rows.count * columns.count[partners]).argmax()
    return int(row), int(partners[row])


def _listing(labels: Sequence[str]) -> str:
    names = [f"“{label}”" for label in dict.fromkeys(labels)]
    if len(names) > 4:
        names[3:] = [f"{len(names) - 3} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
