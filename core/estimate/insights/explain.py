"""Why a cell holds the number that it does: its effects, its neighbouring steps or the lines that drive it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from ..numerics.arrays import Floats, Indices
from ..numerics.triplets import Side, Triplets, opposite
from .effects import Effects

_SIMILAR_ROWS = 5
_PRIOR_CELLS = 2  # Imagined cells at the usual distance, so that lines which share little do not look alike.
_NEIGHBOURS = 2  # On each side.
_MOST_DRIVERS = 4
_MOST_CANDIDATES = 100
_MOST_CASES = 1_000
_RIDGE = 0.3  # In cases.


class Part(NamedTuple):
    """One step from nothing to the cell's value, in its unit. Some kinds come from other `lines`."""

    kind: Literal["level", "typical", "row", "column", "neighbours", "movement", "driver", "particular"]
    amount: float
    lines: tuple[int, ...] = ()


@dataclass(frozen=True)
class Why:
    """`value` = `level` + `row_effect` + `column_effect` + `particular`, all in the cell's unit. So do `parts`."""

    value: float
    level: float  # The table's; the line's own where each has a unit of its own.
    row_effect: float
    column_effect: float
    particular: float
    similar: list[tuple[int, float]]  # The rows most like this one, with what is entered for them in this column.
    in_row: int  # How many entered values it rests on.
    in_column: int
    parts: list[Part]  # The most telling way to take it apart.
    side: Side = "columns"  # That of the lines in `parts` and `evidence`.
    evidence: tuple[int, ...] = ()  # The neighbouring steps, or the drivers: where its own line has entered values.


def explain(cells: Triplets, effects: Effects, row: int, column: int, value: float) -> Why:
    """Take `value` apart. Where effects multiply, each part is the change that it makes to the parts before it."""
    own = {"rows": effects.rows[row], "columns": effects.columns[column]}
    start = effects.level + (own.pop(effects.units) if effects.units else 0)
    totals = effects.to_values(np.cumsum([start, own.get("rows", 0), own.get("columns", 0)]), row, column)
    level, with_row, with_both = totals.tolist()
    parts = [Part("typical" if effects.units else "level", level)]
    parts += [Part("row", with_row - level)] * ("rows" in own)
    parts += [Part("column", with_both - with_row)] * ("columns" in own)

    rows, columns = cells.positions
    in_row = (rows == row) & (columns != column)
    in_column = (columns == column) & (rows != row)
    column_values = np.full(cells.rows.length, np.nan)
    if effects.units != "rows":
        column_values[rows[in_column]] = cells.values[in_column]
    distance = np.where(np.isnan(column_values), np.inf, distances(cells, effects, "rows", row, ignoring=column))
    return Why(
        value=value,
        level=level,
        row_effect=with_row - level,
        column_effect=with_both - with_row,
        particular=value - with_both,
        similar=[(int(other), float(column_values[other])) for other in nearest(distance, _SIMILAR_ROWS)],
        in_row=int(in_row.sum()),
        in_column=int(in_column.sum()),
        parts=_closed(parts, value),
    )


def by_neighbours(why: Why, cells: Triplets, effects: Effects, cell: tuple[int, int], side: Side, steps: Floats) -> Why:
    """Start from the line between the nearest known steps, and add how the other series bend there.

    `side` is the one whose labels are a sequence. Without a known step, `why` is returned as it is.
    """
    step, series = cell[::-1] if side == "columns" else cell
    along = cells.by(side).index
    own = np.flatnonzero((cells.by(opposite(side)).index == series) & (along != step) & ~np.isnan(steps[along]))
    if not len(own) or np.isnan(steps[step]):
        return why
    own = own[np.argsort(steps[along[own]])]
    after = int(np.searchsorted(steps[along[own]], steps[step]))
    ends = cells.take(own[max(after - 1, 0) : after + 1])
    at = steps[ends.by(side).index]
    score = np.interp(steps[step], at, effects.scores(ends.values, *ends.positions))
    bend = effects.of(side)[step] - np.interp(steps[step], at, effects.of(side)[ends.by(side).index])
    between, bent = effects.to_values(np.array([score, score + bend]), *cell).tolist()
    parts = [Part("neighbours", between, tuple(ends.by(side).index.tolist())), Part("movement", bent - between)]
    cited = along[own[max(after - _NEIGHBOURS, 0) : after + _NEIGHBOURS]]
    return replace(why, parts=_closed(parts, why.value), side=side, evidence=tuple(cited.tolist()))


def by_drivers(
    why: Why, cells: Triplets, cell: tuple[int, int], side: Side, completed: Callable[[Indices, Indices], Floats]
) -> Why:
    """Regress the cell's measure on the few others that predict it best, of those entered for its case.

    The lines of `side` are the measures, each with its own unit, and the lines that cross them are the cases.
    `completed` gives the filled table (cases, measures). With too few cases, `why` is returned as it is.
    """
    measure, case = cell[::-1] if side == "columns" else cell
    measures = cells.by(side).index
    cases = cells.by(opposite(side)).index
    candidates = measures[(cases == case) & (measures != measure)][:_MOST_CANDIDATES]
    others = cases[(measures == measure) & (cases != case)][:_MOST_CASES]
    if len(others) < 3 or not len(candidates):
        return why
    table = completed(np.append(others, case), np.append(candidates, measure))
    centre = np.nanmean(table[:-1, -1])
    known = table[:, :-1]
    is_usable = ~np.isnan(known).any(0) & (np.ptp(known[:-1], axis=0) > 0)
    candidates = candidates[is_usable]
    known = known[:, is_usable]
    scores = (known - known[:-1].mean(0)) / known[:-1].std(0)
    chosen, slopes = _forward_selection(scores[:-1], table[:-1, -1] - centre)
    if not chosen:
        return why
    amounts = slopes * scores[-1, chosen]
    order = np.argsort(-np.abs(amounts))
    drivers = [Part("driver", float(amounts[k]), (int(candidates[chosen[k]]),)) for k in order]
    parts = _closed([Part("typical", float(centre)), *drivers], why.value)
    return replace(why, parts=parts, side=side, evidence=tuple(part.lines[0] for part in drivers))


def _forward_selection(scores: Floats, target: Floats) -> tuple[list[int], Floats]:
    """Columns of `scores` (cases, candidates) and their slopes. One joins while it lowers the corrected AIC."""
    count = len(target)

    def fitted(columns: list[int]) -> tuple[float, Floats]:
        design = scores[:, columns]
        slopes = np.linalg.solve(design.T @ design + _RIDGE * np.eye(len(columns)), design.T @ target)
        squares = float(np.square(target - design @ slopes).sum()) + 1e-300
        return count * np.log(squares) + 2 * len(columns) * count / (count - len(columns) - 1), slopes

    chosen: list[int] = []
    for _ in range(min(_MOST_DRIVERS, scores.shape[1], count - 2)):
        trials = ([*chosen, column] for column in range(scores.shape[1]) if column not in chosen)
        best = min(trials, key=lambda columns: fitted(columns)[0])
        if fitted(best)[0] >= fitted(chosen)[0]:
            break
        chosen = best
    return chosen, fitted(chosen)[1]


def _closed(parts: list[Part], value: float) -> list[Part]:
    """With what is left of the value as the last part."""
    return [*parts, Part("particular", value - sum(part.amount for part in parts))]


def distances(cells: Triplets, effects: Effects, side: Side, line: int, ignoring: int = -1) -> Floats:
    """(lines,): the mean squared difference from `line`, where both have values, on the effects' scale.

    It is infinite for the line itself, and where nothing is shared. `ignoring` is a crossing line that does not count.
    """
    lines = cells.by(side)
    crossing = cells.by(opposite(side))
    z = effects.scores(cells.values, *cells.positions)
    in_line = (lines.index == line) & (crossing.index != ignoring)
    own = np.full(crossing.length, np.nan)
    own[crossing.index[in_line]] = z[in_line]
    shared = ~np.isnan(own[crossing.index]) & (lines.index != line)
    squares = np.where(shared, z - own[crossing.index], 0) ** 2
    count = lines.sum(shared)
    usual = squares.sum() / max(shared.sum(), 1)
    return np.where(count > 0, (lines.sum(squares) + _PRIOR_CELLS * usual) / (count + _PRIOR_CELLS), np.inf)


def nearest(distance: Floats, n: int) -> Indices:
    """Up to `n` lines at a finite `distance`, the nearest first."""
    order = np.argsort(distance, kind="stable")[:n]
    return order[np.isfinite(distance[order])]
