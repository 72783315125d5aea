"""Recognise a table's shape: symmetry, a diagonal apart, lines that always rise, shares of a whole, and products."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np

from ..numerics.arrays import Flags, Floats, Indices, median, nan_mean, nan_median, resolution
from ..numerics.triplets import SIDES, CellSet, Side, Triplets, opposite
from ..observations import Observations
from .sequences import read_steps
from .support import Structure

MOST_CELLS_FOR_ORDER = 2_000_000
_NUMBERED = re.compile(r"(?:row|column) (?=\d+$)")
_MOST_LINES_FOR_TRIANGLE = 2000
_MOST_LINES_FOR_PRODUCTS = 12
_LINES_FOR_CROSSING = 12
_LEAST_BITS = 12
_FEWEST_RISES = 12  # Along a sequence. An order that no label tells needs three times as many.


@dataclass(frozen=True, eq=False)
class Pairing:
    """Rows and columns that are the same things."""

    column_of_row: Indices  # -1 where there is none.
    row_of_column: Indices
    is_symmetric: bool
    diagonal: float | None  # NaN if it is wholly blank, or the one value that it holds; None if it is like the rest.

    def opposite(self, rows: Indices, columns: Indices) -> tuple[Indices, Indices, Flags]:
        """The row and the column of each cell's mirror image, and whether it has one."""
        return opposite_cells(self.column_of_row, self.row_of_column, rows, columns)


@dataclass(frozen=True, eq=False)
class Order:
    """Lines of one side, such that the values of every crossing line never fall from one to the next."""

    side: Side
    lines: Indices
    falls: bool  # Whether their labels run the other way.


@dataclass(frozen=True, eq=False)
class Product:
    """Three lines of one side: the last is the product of the other two and `factor`."""

    side: Side
    lines: Indices
    factor: float
    slack: float  # The most by which it is seen to be off, as a share.


@dataclass(frozen=True, eq=False)
class Shares:
    """Lines of one side that add up to 100, or to 1, in every crossing line, though no total says so."""

    side: Side
    lines: Indices
    whole: float
    slack: float  # The most by which a sum is seen to be off.
    tolerance: float  # The most that rounding could explain.


def opposite_cells(
    column_of_row: Indices, row_of_column: Indices, rows: Indices, columns: Indices
) -> tuple[Indices, Indices, Flags]:
    """As `Pairing.opposite`. A cell with no mirror image comes back as itself."""
    exists = (row_of_column[columns] >= 0) & (column_of_row[rows] >= 0)
    return np.where(exists, row_of_column[columns], rows), np.where(exists, column_of_row[rows], columns), exists


def find_pairing(observations: Observations, cells: Triplets, total_rows: Flags) -> Pairing | None:
    """The pairing of a table that is symmetric or has a blank diagonal. `cells` leaves out the totals."""
    height, width = observations.shape
    if min(height, width) < 3 or max(height, width) > 2 * min(height, width):
        return None
    names = [[label.casefold() for label in observations.dimension(side).labels] for side in SIDES]
    is_numbered = all(_NUMBERED.match(name) for name in names[0] + names[1])
    if is_numbered:
        names = [[_NUMBERED.sub("", name) for name in side] for side in names]
    places = {name: column for column, name in enumerate(names[1])}
    column_of_row = np.array([places.get(name, -1) for name in names[0]])
    column_of_row[total_rows] = -1
    paired = np.flatnonzero(column_of_row >= 0)
    if len(paired) < max(3, 0.6 * max(height, width)) or len(np.unique(column_of_row[paired])) < len(paired):
        return None
    row_of_column = np.full(width, -1)
    row_of_column[column_of_row[paired]] = paired

    rows, columns, exists = opposite_cells(column_of_row, row_of_column, *cells.positions)
    on_diagonal = exists & (rows == cells.rows.index)
    diagonal = cells.values[on_diagonal]
    off = exists & ~on_diagonal
    has_twin, twins = CellSet.of(*cells.positions, cells.shape).find(rows[off], columns[off])
    values = cells.values[off][has_twin]
    is_equal = np.abs(values - cells.values[twins]) <= 1e-9 * np.abs(values)
    is_constant = len(diagonal) >= 2 and np.ptp(diagonal) == 0
    if is_equal.sum() < 0.9 * len(values):
        is_symmetric = False
    elif len(np.unique(values[is_equal])) >= 3 or np.count_nonzero(values != np.median(cells.values)) >= 20:
        is_symmetric = True
    else:
        one_way = np.array([cells.rows.index[off], rows[off]])[:, ~has_twin]
        may_be_triangle = not is_numbered and (is_constant or not len(diagonal)) and is_equal.all()
        # Years against years make a triangle because time runs one way.
        may_be_triangle = may_be_triangle and read_steps([names[0][row] for row in paired]) is None
        is_symmetric = may_be_triangle and _is_triangle(one_way, len(paired), height)

    if (column_of_row[observations.limited[:, 0]] == observations.limited[:, 1]).any():
        return Pairing(column_of_row, row_of_column, True, None) if is_symmetric else None
    if len(diagonal):
        is_usual = 2 * np.count_nonzero(cells.values[off] == diagonal[0]) > off.sum()
        shared = float(diagonal[0]) if is_constant and not is_usual else None
        return Pairing(column_of_row, row_of_column, True, shared) if is_symmetric else None
    # In a table with few values, the diagonal may be blank by chance.
    chance = max(1 - off.sum() / (len(paired) * (len(paired) - 1)), 0) ** len(paired)
    if is_symmetric or (chance < 0.05 and not is_numbered):
        return Pairing(column_of_row, row_of_column, is_symmetric, np.nan)
    return None


def _is_triangle(edges: Indices, count: int, height: int) -> bool:
    """Whether the `count` things have an order that puts all cells (2, n), well filled, on one side of the diagonal."""
    if height > _MOST_LINES_FOR_TRIANGLE or edges.shape[1] < max(3, 0.3 * count * (count - 1)):
        return False
    follows = np.zeros((height, height), bool)
    follows[edges[0], edges[1]] = True
    waiting = follows.sum(0)
    while (free := waiting == 0).any():  # Kahn's topological sort
        waiting[free] = -1
        waiting -= follows[free].sum(0)
    return bool((waiting < 0).all())


def find_orders(observations: Observations, structure: Structure) -> list[Order]:
    """An order of the columns that every row keeps to, and one of the rows that every column does."""
    if math.prod(observations.shape) > MOST_CELLS_FOR_ORDER:
        return []
    table = observations.triplets().to_dense()
    table[structure.rows.totals] = np.nan
    table[:, structure.columns.totals] = np.nan
    has_sequence = structure.rows.is_sequence or structure.columns.is_sequence
    found = []
    for side in SIDES:
        lines = structure.lines(side)
        fitted = np.flatnonzero(lines.fitted)
        if len(fitted) < 3 or (side == "columns" and structure.mixed_units) or (has_sequence and not lines.is_sequence):
            continue
        whole = table if side == "rows" else table.T
        if lines.steps is not None:
            steps = np.flatnonzero(lines.fitted | lines.empty_steps)
            steps = steps[np.argsort(lines.steps[steps])]
            orders = [steps, steps[::-1]]
        elif _cross(whole[fitted[np.argsort(-lines.count[fitted])[:_LINES_FOR_CROSSING]]]):
            continue
        else:
            labels = observations.dimension(side).labels
            orders = [fitted[order] for order in _guessed_orders(whole[fitted], [labels[line] for line in fitted])]
        fewest = _FEWEST_RISES * (1 if lines.is_sequence else 3)
        found += [Order(side, order, k == 1) for k, order in enumerate(orders) if _never_fall(whole[order], fewest)][:1]
    return found


def _cross(table: Floats) -> bool:
    """Whether some row lies above another in one column and below it in a second, which no order allows."""
    is_above = (table[:, None] > table).any(2)
    return bool((is_above & is_above.T).any())


def _guessed_orders(table: Floats, labels: Sequence[str]) -> list[Indices]:
    """Orders of the rows to try: that of the numbers in their labels, as in "P10" and "P25", and that of their size."""
    orders = [np.argsort(nan_mean(table - nan_median(table), 1), kind="stable")]
    numbers = [re.findall(r"\d{1,15}", label) for label in labels[:_MOST_LINES_FOR_TRIANGLE]]
    if len(numbers) == len(labels) and all(numbers):
        numbered = np.argsort([int(found[-1]) for found in numbers], kind="stable")
        orders = [numbered, numbered[::-1], *orders]
    return orders


def _never_fall(table: Floats, fewest_rises: int) -> bool:
    """Whether each column's known values never fall from row to row, and rise often enough for that to be a rule."""
    if (table[1:] < table[:-1]).any():
        return False
    changes = table[1:] - np.fmax.accumulate(table)[:-1]
    rises = changes > 0
    is_common = rises.sum() >= max(fewest_rises, (changes == 0).sum() / 2) and rises.any(0).sum() >= 3
    return bool(is_common and not (changes < 0).any())


def find_shares(cells: Triplets, sides: Sequence[Side]) -> list[Shares]:
    """Those of the `sides` whose lines are shares of a whole. `cells` leaves out the totals."""
    if not len(cells) or cells.values.min() < 0 or cells.values.max() > 100:
        return []
    found = (_tested_shares(side, cells if side == "rows" else cells.transposed()) for side in sides)
    return [shares for shares in found if shares]


def _tested_shares(side: Side, cells: Triplets) -> Shares | None:
    """The rows as shares, if nine full columns in ten add up to rounding, and vary too much for that to be chance."""
    lines = np.flatnonzero(cells.rows.count)
    is_full = cells.columns.count == len(lines)
    if len(lines) < 2 or is_full.sum() < 3:
        return None
    sums = cells.columns.sum(cells.values)
    whole = 100.0 if median(sums[is_full]) > 10 else 1.0
    step = resolution(cells.values)
    tolerance = min(step * min(len(lines) / 2, np.sqrt(len(lines))), 0.03 * whole) + 1e-9 * whole
    misfits = np.abs(sums - whole)
    holds = is_full & (misfits <= tolerance)
    against = (is_full & ~holds) | (sums > whole + tolerance)
    if 9 * against.sum() > holds.sum() or step >= whole:
        return None
    slack = float(misfits.max(where=holds & (misfits > 1e-9 * whole), initial=0))
    held = cells.take(holds[cells.columns.index])
    spread = np.sqrt(((held.values - held.rows.mean(held.values)[held.rows.index]) ** 2).sum() / (holds.sum() - 1))
    bits = holds.sum() * np.log2(max(2 * spread / max(slack, step / 2, 1e-9 * whole), 1))
    return Shares(side, lines, whole, slack, float(tolerance)) if bits >= _LEAST_BITS else None


def find_products(cells: Triplets, total_lines: dict[Side, Flags]) -> list[Product]:
    """The lines that are the product of two others, such as an amount of a price and a quantity."""
    found = []
    for side in SIDES:
        as_rows = cells if side == "rows" else cells.transposed()
        lines = np.flatnonzero(as_rows.rows.count >= 3)
        if not 3 <= len(lines) <= _MOST_LINES_FOR_PRODUCTS:
            continue
        if total_lines[opposite(side)].any():
            as_rows = as_rows.take(~total_lines[opposite(side)][as_rows.columns.index])
        sample = as_rows.fullest_columns(24)[lines]
        triples = _triples(len(lines))
        logs = np.log(np.where(sample > 0, sample, np.nan))
        factors = logs[triples[:, 2]] - logs[triples[:, 0]] - logs[triples[:, 1]]
        misfits = np.abs(factors - nan_median(factors, 1)[:, None])
        near = (misfits < 0.01).sum(1)
        explained: set[int] = set()
        for triple in triples[(near >= 3) & (near >= 0.8 * (misfits >= 0).sum(1))][:50]:
            if not explained.issuperset(triple) and (product := _tested_product(side, as_rows, lines[triple])):
                explained.update(triple)
                found.append(product)
    return found


def _tested_product(side: Side, cells: Triplets, lines: Indices) -> Product | None:
    """The three rows as a product, if it holds to rounding in nine columns of ten, and each of the three varies."""
    table = np.full((3, cells.shape[1]), np.nan)
    for place, line in enumerate(lines):
        row = cells.in_rows(line[None])
        table[place, row.columns.index] = row.values
    wrong_zeros = (~np.isnan(table).any(0) & ((table[:2] == 0).any(0) != (table[2] == 0))).sum()
    table = table[:, (table > 0).all(0)]
    logs = np.log(table)
    factors = logs[2] - logs[0] - logs[1]
    rounding = sum(resolution(row) / 2 / row for row in table)
    # Percentages and thousands give a power of ten, which is surer than any estimate of it.
    usual = median(factors)
    decade = np.log(10) * np.round(usual / np.log(10))
    for factor, fewest, most in ((decade, 3, 0.02), (usual, 6, 0.003)):
        misfits = np.abs(factors - factor)
        holds = misfits <= np.minimum(rounding, most) + 1e-9
        if holds.sum() < max(fewest, 0.9 * (len(holds) + wrong_zeros) - 0.5):
            continue
        # Small whole numbers often multiply out by chance.
        if -np.log2(resolution(table[2]) / np.unique(table[2, holds]) + 1e-9).sum() < _LEAST_BITS:
            continue
        slack = float(misfits.max(where=holds & (misfits > 1e-9), initial=0))
        if logs[:, holds].std(1).min() > (10 + 100 / holds.sum()) * slack / 2 + 1e-6:
            return Product(side, lines, float(np.exp(factor)), slack)
    return None


@cache
def _triples(count: int) -> Indices:
    """(n, 3): every pair of lines, with every other line."""
    return np.array(
        [(*pair, last) for pair in combinations(range(count), 2) for last in range(count) if last not in pair]
    )
