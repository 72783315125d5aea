"""Plain sentences about a table as a whole."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from ..numerics.arrays import Indices
from ..numerics.triplets import Side
from ..observations import Observations
from .relations import Relations
from .shapes import Order
from .support import Structure
from .totals import Total

NO_VALUES = "There are no values yet. Type a few numbers in each row and column."
FACTS_UNUSED = "The table is too large for its facts to inform the estimates."
TOO_SCATTERED = "There are too few values to check the estimates. Add more to rows and columns that have some."


class Words:
    """Says what was assumed of a table. `is_turned` says that people see it the other way round."""

    def __init__(self, observations: Observations, is_turned: bool) -> None:
        self._observations = observations
        self._is_turned = is_turned

    def about_totals(self, totals: list[Total], determined: int, is_cut: bool) -> list[str]:
        """Name the totals, and say whether they were taken to count the gaps."""
        notes = []
        for includes_gaps in (True, False):
            chosen = [total for total in totals if total.includes_gaps == includes_gaps]
            if not chosen:
                continue
            is_one = len(chosen) == 1
            kinds = {total.is_mean for total in chosen}
            kind = "totals and averages" if len(kinds) == 2 else "averages" if True in kinds else "totals"
            what = f"is {'an average' if True in kinds else 'a total'}" if is_one else f"are {kind}"
            labels = [self._label(total.side, total.line) for total in chosen]
            names = _listing(labels)
            if len(labels) == 2 and labels[0] == labels[1]:
                names = f"The row and the column {names}"
            it = "it" if is_one else "them"
            if includes_gaps:
                notes.append(f"{names} {what}, taken to include the gaps, so the estimates agree with {it}.")
            else:
                notes.append(f"{names} {what}, taken to be of the known cells only, so no estimate is bound by {it}.")
        if determined and totals:
            source = "average" if all(total.is_mean for total in totals) else "total"
            notes[0] += f" {determined:,} {'gap follows' if determined == 1 else 'gaps follow'} from the {source}."
        for total in totals:
            if len(total.differences):  # Nobody thinks of revenue as the total of costs and profit.
                parts = " + ".join(f"“{self._label(total.side, part)}”" for part in total.parts)
                notes.append(f"“{self._label(total.side, total.line)}” is {parts}.")
        if is_cut:
            notes.append(
                "The totals have too many gaps under them to work through, so those with the most bind nothing."
            )
        return notes

    def about_contradictions(self, totals: list[Total], unmet: Indices) -> list[str]:
        """Name the cells of totals and products, `unmet` (n, 2) among them, that the rest of the table contradicts."""
        cells = unmet.tolist()
        for total in totals:
            step = 1 if total.side == "rows" else -1
            cells += [[total.line, crossing][::step] for crossing in total.contradicted.tolist()]
        if not cells:
            return []
        step = -1 if self._is_turned else 1
        names = [" / ".join([self._label("rows", i), self._label("columns", j)][::step]) for i, j in sorted(cells)]
        verb, it = ("does", "it binds") if len(set(names)) == 1 else ("do", "they bind")
        return [f"{_listing(names)} {verb} not agree with the other cells or their limits, so {it} nothing."]

    def about_shape(self, relations: Relations, orders: list[Order]) -> list[str]:
        """Say what the estimates keep to."""
        notes = []
        pairing = relations.pairing
        if pairing and pairing.is_symmetric:
            row, other = np.flatnonzero(pairing.column_of_row >= 0)[:2]
            first = self._label("rows", row)
            second = self._label("rows", other)
            notes.append(f"The table is taken to be symmetric: “{first} / {second}” equals “{second} / {first}”.")
        if pairing and pairing.diagonal is not None and np.isnan(pairing.diagonal):
            notes.append("The rows and the columns are the same things, and the diagonal is blank, so it stays blank.")
        for order in orders:
            line = "column" if (order.side == "rows") != self._is_turned else "row"
            first = self._label(order.side, order.lines[0])
            last = self._label(order.side, order.lines[-1])
            way = f"falls from “{last}” to “{first}”" if order.falls else f"rises from “{first}” to “{last}”"
            notes.append(f"Every {line} {way}, so the estimates do too.")
        for shares in relations.shares:
            line = "column" if (shares.side == "rows") != self._is_turned else "row"
            notes.append(f"Every full {line} adds up to {shares.whole:g}, so the estimates make the others do so too.")
        for product in relations.products:
            first, second, last = (self._label(product.side, line) for line in product.lines)
            factor = "" if abs(product.factor - 1) < 1e-9 else f" × {product.factor:.4g}"
            notes.append(f"“{last}” is “{first}” × “{second}”{factor}, and the estimates keep to that.")
        return notes

    def _label(self, side: Side, line: int) -> str:
        return self._observations.dimension(side).labels[line]


def about_structure(observations: Observations, structure: Structure) -> list[str]:
    """Say if the table falls into unconnected blocks."""
    notes = []
    block_count = int(structure.rows.block.max(initial=-1)) + 1
    if block_count > 1:
        row, column = _best_link(structure)
        notes.append(
            f"The table falls into {block_count:,} blocks that share no row or column, so estimates across them are "
            f"weak. A value for {observations.rows.labels[row]} / {observations.columns.labels[column]} would link "
            "two of them."
        )
    return notes


def about_records(totals: Sequence[str], has_ranges: bool) -> list[str]:
    """Name the `totals` among records' labels."""
    notes = []
    if totals:
        verb = "sums up others, so it is" if len(set(totals)) == 1 else "sum up others, so they are"
        notes.append(f"{_listing(totals)} {verb} left out when other cells are estimated.")
    if not has_ranges:
        notes.append(TOO_SCATTERED)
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
