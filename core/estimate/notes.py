"""Plain sentences about a table as a whole."""

from collections.abc import Sequence

import numpy as np

from .arrays import Flags
from .grid import Grid
from .support import Blocks

NO_VALUES = "There are no values yet. Type a few numbers in each row and column."
TOO_SCATTERED = "There are too few values to check the estimates. Add more to rows and columns that have some."


def about_totals(labels: Sequence[str]) -> list[str]:
    if not labels:
        return []
    verb = "looks like a total, so it is" if len(labels) == 1 else "look like totals, so they are"
    return [f"{_listing(labels)} {verb} left out when other cells are estimated."]


def about_blocks(grid: Grid, linked: Blocks) -> list[str]:
    of_row, of_column = linked
    if not of_row.any():
        return []
    return [blocks_sentence(int(of_row.max()) + 1, _best_gap(grid, of_row[:, None] != of_column))]


def blocks_sentence(count: int, gap: str) -> str:
    return (
        f"The table falls into {count:,} blocks that share no row or column, so estimates across them "
        f"are weak. A value for {gap} would link two of them."
    )


def about_too_few(grid: Grid) -> list[str]:
    height, width = grid.known.shape
    if min(height, width) == 1:
        advice = f"Type values in another {'row' if height == 1 else 'column'}."
    elif grid.known.size < 9:
        advice = "Add a row or a column with a few values."
    else:
        advice = f"Type a few more, such as {_best_gap(grid, ~grid.known)}."
    return [f"There are too few values to check the estimates. {advice}"]


def _best_gap(grid: Grid, among: Flags) -> str:
    """The gap whose row and column hold the most values: it can be compared with the most."""
    support = np.outer(grid.known.sum(1), grid.known.sum(0)) * among
    row, column = np.unravel_index(support.argmax(), support.shape)
    return f"{grid.rows[row]} / {grid.columns[column]}"


def _listing(labels: Sequence[str]) -> str:
    names = [f"“{label}”" for label in dict.fromkeys(labels)]
    if len(names) > 4:
        names[3:] = [f"{len(names) - 3} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
