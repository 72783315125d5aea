"""Turn a table's totals, products and orders into statements about its gaps. A gap is named by its key in a CellSet."""

from dataclasses import dataclass, fields

import numpy as np

from ..numerics.arrays import Flags, Floats, Indices
from ..numerics.triplets import Side, Triplets
from ..observations import Observations
from ..structure import Structure
from ..structure.relations import Relations
from ..structure.shapes import Order, Product, Shares
from ..structure.totals import Total

MOST_TERMS = 2_000_000  # Past so many gaps in all, further totals bind nothing, and their own gaps stay blank.


@dataclass(frozen=True, eq=False)
class Statements:
    """Equations as in `Equations`, with all that is known of where they come from."""

    owners: Indices  # (terms,)
    keys: Indices
    coefficients: Floats
    is_head: Flags  # Whether the term is the total itself.
    targets: Floats  # (equations,)
    on_logs: Flags
    is_product: Flags
    slack: Floats  # How far each may truly be off,
    tolerance: Floats  # and how far rounding could put it off.
    heads: Indices  # The key of the total's cell, the product's, or the first gap among shares.
    counts: Indices  # The number of values in the line that it runs along.


@dataclass(frozen=True, eq=False)
class Runs:
    """The gaps of the lines that keep to an order, run by run."""

    side: Side  # That of the ordered lines.
    keys: Indices
    runs: Indices
    limits: Floats  # (2, gaps): the known values before and after.


def state_equations(known: Observations, relations: Relations, structure: Structure) -> tuple[Statements, bool]:
    """The equations that have a gap in them, and whether some were left out for their size."""
    parts = []
    room = MOST_TERMS
    is_cut = False
    for total in relations.totals:
        crossing = structure.lines("columns" if total.side == "rows" else "rows")
        wanted = np.ones(len(crossing.count), bool)
        wanted[total.contradicted] = False
        # Totals that skip the gaps need not agree at the corner, so one side alone works it out.
        if total.side == "columns" and not all(each.includes_gaps for each in relations.totals):
            wanted &= ~crossing.totals
        found, is_whole = _of_total(known, total, wanted, crossing.count, room)
        parts.append(found)
        room -= len(found.keys)
        is_cut |= not is_whole
    for product in relations.products:
        parts.append(_of_product(known, product, structure))
    for shares in relations.shares:
        parts.append(_of_shares(known, shares, structure))
    return _joined(parts), is_cut


def state_order(known: Observations, order: Order, structure: Structure) -> Runs:
    """The runs of gaps in the fitted lines that cross the ordered ones."""
    crossing = np.flatnonzero(structure.lines("columns" if order.side == "rows" else "rows").fitted)
    values, is_gap = _block(known, order.side, order.lines, crossing)
    before = np.nan_to_num(np.fmax.accumulate(values), nan=-np.inf)
    after = np.nan_to_num(np.fmin.accumulate(values[::-1])[::-1], nan=np.inf)
    across, along = np.nonzero(is_gap.T)
    runs = across * (len(order.lines) + 1) + (~np.isnan(values)).cumsum(0)[along, across]
    keys = _keys(known, order.side, order.lines[along], crossing[across])
    return Runs(order.side, keys, runs, np.array([before[along, across], after[along, across]]))


def _of_total(known: Observations, total: Total, wanted: Flags, counts: Indices, room: int) -> tuple[Statements, bool]:
    """The sum of the parts, less the total, is 0. While there is room, the lines with the fewest gaps come first."""
    cells = _as_rows(known, total.side)
    head = cells.in_rows(np.array([total.line]))
    if not total.includes_gaps:
        wanted[head.columns.index] = False
    missing = len(total.parts) + 1 - cells.in_rows(total.parts).columns.count - head.columns.count
    crossing = np.flatnonzero(wanted & (missing > 0))
    crossing = crossing[np.argsort(missing[crossing], kind="stable")]
    fits = missing[crossing].cumsum() <= room
    crossing = np.sort(crossing[fits])

    lines = np.append(total.parts, total.line)
    values, is_gap = _block(known, total.side, lines, crossing)
    exists = is_gap | ~np.isnan(values)
    weights = exists[:-1].sum(0) if total.is_mean else np.ones(len(crossing))
    coefficients = np.vstack([np.ones(values[:-1].shape), -weights])
    usable = is_gap.any(0) & exists[-1] & exists[:-1].any(0)
    owners, places = np.nonzero(is_gap.T[usable])
    columns = np.flatnonzero(usable)[owners]
    count = int(usable.sum())
    found = Statements(
        owners=owners,
        keys=_keys(known, total.side, lines[places], crossing[columns]),
        coefficients=coefficients[places, columns],
        is_head=places == len(total.parts),
        targets=-np.nansum(coefficients * values, 0)[usable],
        on_logs=np.zeros(count, bool),
        is_product=np.zeros(count, bool),
        slack=(total.slack * weights)[usable],
        tolerance=(total.tolerance * weights + 1e-9 * np.nansum(np.abs(values), 0))[usable],
        heads=_keys(known, total.side, lines[-1:], crossing[usable]),
        counts=counts[crossing[usable]],
    )
    return found, bool(fits.all())


def _of_product(known: Observations, product: Product, structure: Structure) -> Statements:
    """On logs, the factors less the product are 0. Where a factor is 0, so is the product."""
    other = structure.lines("columns" if product.side == "rows" else "rows")
    crossing = np.flatnonzero(other.fitted)
    values, is_gap = _block(known, product.side, product.lines, crossing)
    is_zero = (values[:2] == 0).any(0) & is_gap[2]
    usable = is_zero | (is_gap.any(0) & (is_gap | (values > 0)).all(0))
    is_gap[:2, is_zero] = False
    signs = np.array([1.0, 1.0, -1.0])
    targets = -np.log(product.factor) - signs @ np.log(np.where(values > 0, values, 1))
    owners, places = np.nonzero(is_gap.T[usable])
    crossing = crossing[usable]
    on_logs = ~is_zero[usable]
    return Statements(
        owners=owners,
        keys=_keys(known, product.side, product.lines[places], crossing[owners]),
        coefficients=signs[places],
        is_head=np.zeros(len(owners), bool),
        targets=targets[usable] * on_logs,
        on_logs=on_logs,
        is_product=np.ones(len(crossing), bool),
        slack=product.slack * on_logs,
        tolerance=(2 * product.slack + 1e-9) * on_logs,
        heads=_keys(known, product.side, product.lines[2:], crossing),
        counts=other.count[crossing],
    )


def _of_shares(known: Observations, shares: Shares, structure: Structure) -> Statements:
    """The gaps add up to what the known shares leave of the whole. Where those exceed it, they bind nothing."""
    other = structure.lines("columns" if shares.side == "rows" else "rows")
    crossing = np.flatnonzero(other.fitted & (other.count < len(shares.lines)))[: MOST_TERMS // len(shares.lines)]
    values, is_gap = _block(known, shares.side, shares.lines, crossing)
    targets = shares.whole - np.nansum(values, 0)
    usable = is_gap.any(0) & (targets >= -shares.tolerance)
    owners, places = np.nonzero(is_gap.T[usable])
    crossing = crossing[usable]
    count = len(crossing)
    return Statements(
        owners=owners,
        keys=_keys(known, shares.side, shares.lines[places], crossing[owners]),
        coefficients=np.ones(len(owners)),
        is_head=np.zeros(len(owners), bool),
        targets=targets[usable],
        on_logs=np.zeros(count, bool),
        is_product=np.zeros(count, bool),
        slack=np.full(count, shares.slack),
        tolerance=np.full(count, shares.tolerance),
        heads=_keys(known, shares.side, shares.lines[is_gap.argmax(0)[usable]], crossing),
        counts=other.count[crossing],
    )


def _joined(parts: list[Statements]) -> Statements:
    if not parts:
        indices = np.empty(0, np.intp)
        numbers = np.empty(0)
        flags = np.empty(0, bool)
        return Statements(indices, indices, numbers, flags, numbers, flags, flags, numbers, numbers, indices, indices)
    joined = {field.name: np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Statements)}
    firsts = np.cumsum([0, *(len(part.targets) for part in parts)])[:-1]
    joined["owners"] += np.repeat(firsts, [len(part.owners) for part in parts])
    return Statements(**joined)


def _block(known: Observations, side: Side, lines: Indices, crossing: Indices) -> tuple[Floats, Flags]:
    """The values (lines, crossing), and which cells are gaps. One that does not exist is neither."""
    cells = _as_rows(known, side).in_rows(lines)
    down = np.full(cells.shape[0], -1)
    across = np.full(cells.shape[1], -1)
    down[lines] = np.arange(len(lines))
    across[crossing] = np.arange(len(crossing))
    # What lies outside the block is written to a spare row and column at the end.
    values = np.full((len(lines) + 1, len(crossing) + 1), np.nan)
    values[down[cells.rows.index], across[cells.columns.index]] = cells.values
    is_gap = np.isnan(values)
    absent = known.absent if side == "rows" else known.absent[:, ::-1]
    is_gap[down[absent[:, 0]], across[absent[:, 1]]] = False
    return values[:-1, :-1], is_gap[:-1, :-1]


def _as_rows(known: Observations, side: Side) -> Triplets:
    return known.triplets() if side == "rows" else known.triplets().transposed()


def _keys(known: Observations, side: Side, lines: Indices, crossing: Indices) -> Indices:
    rows, columns = (lines, crossing) if side == "rows" else (crossing, lines)
    return rows * len(known.columns) + columns
