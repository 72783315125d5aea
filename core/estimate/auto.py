"""The default method: a panel of members, blended by their misses, then judged gap by gap by a small network."""

from dataclasses import replace

import numpy as np

from . import network
from .arrays import Floats, Tick, part
from .evidence import Evidence
from .grid import Grid, Guess
from .members import MAX_WIDTH
from .panel import Panel, convene
from .settings import Settings
from .typos import without_typos
from .units import units_differ

GAPS_AT_ONCE = 4096
# Corrections for real tables, which differ from generated ones: to the network's shift, reaches and miss.
TRUST, WIDEN, SHARPEN = 0.85, 1.03, 0.93


def guess(grid: Grid, settings: Settings, tick: Tick) -> Guess:
    grid = replace(grid, values=without_typos(grid.values))
    upright, unit_axis, turned = orient(grid)
    evidence = Evidence(convene(upright, unit_axis, part(tick, 0, 0.7)))
    found = _judge(evidence, part(tick, 0.7, 1))
    if settings.lower is None:
        _stay_positive(found, evidence.panel)
    return _keeping_constants(grid, Guess(*(found.mT if turned else found)))


def orient(grid: Grid) -> tuple[Grid, int | None, bool]:
    """Members learn how columns relate from many rows, so make the columns the sequence or the shorter side.

    Returns the grid, the axis along which its cells share a unit (None if all do), and whether it was turned.
    """
    height, width = grid.values.shape
    down, across = grid.row_places is not None, grid.column_places is not None
    if grid.mixed_units or (across and not down):
        turned = width > max(height, MAX_WIDTH)
    else:
        turned = width > height or (down and not across and height <= MAX_WIDTH)
    if not turned:
        return grid, 0 if grid.mixed_units else None, False
    mixed = not grid.mixed_units and not down and units_differ(grid.values.T)
    upright = Grid(grid.values.T.copy(), grid.columns, grid.rows, grid.column_places, grid.row_places, mixed)
    return upright, 1 if grid.mixed_units else 0 if mixed else None, True


def _judge(evidence: Evidence, tick: Tick) -> Floats:
    """The four arrays of a guess. Known cells get what the cautious members say without them."""
    grid = evidence.panel.grid
    found = np.empty((4, *grid.known.shape))
    value, spread = evidence.left_out()
    found[:, grid.known] = value, value - 3 * spread, value + 3 * spread, spread
    gaps, piles = np.argwhere(~grid.known), _piles(grid.values)
    for start in range(0, len(gaps), GAPS_AT_ONCE):
        tick(start / len(gaps))
        rows, columns = gaps[start : start + GAPS_AT_ONCE].T
        case = evidence.case(rows, columns)
        shift, reaches = network.judge(network.trained(), case.features, case.candidates, case.prior)
        value, (below, above, miss) = case.blend + TRUST * shift * case.spread, reaches.T * case.spread
        low, high = value - WIDEN * below, value + WIDEN * above
        # A range that stops a hair short of a value that many cells hold, such as 0, would miss them all.
        floor, ceiling = piles[:, columns]
        low = np.where(low - case.spread / 2 < floor, np.fmin(low, floor), low)
        high = np.where(high + case.spread / 2 > ceiling, np.fmax(high, ceiling), high)
        found[:, rows, columns] = value, low, high, SHARPEN * miss
    return found


def _piles(values: Floats) -> Floats:
    """(2, columns): each column's least and largest value, or NaN unless a tenth of its cells, and two, hold it."""
    ends = np.array([np.nanmin(values, 0), np.nanmax(values, 0)])
    enough = np.maximum(2, 0.1 * (~np.isnan(values)).sum(0))
    return np.where((values == ends[:, None]).sum(1) >= enough, ends, np.nan)


def _stay_positive(found: Floats, panel: Panel) -> None:
    """Where every value is positive, an estimate that is not gives way to row and column effects on logs."""
    impossible = found[0] <= 0
    if impossible.any() and np.nanmin(panel.grid.values) > 0:
        # Two of the three scales are in use, and both the log and the logit stay above 0.
        by_ratios = next(scale for scale in panel.members.scales if scale.transform.kind != "plain").by_effects
        found[0, impossible] = by_ratios[impossible]
        found[2, impossible] = np.maximum(found[2], 2 * by_ratios)[impossible]


def _keeping_constants(grid: Grid, guess: Guess) -> Guess:
    """A column that is mostly known and never varies is taken at its word; its range still allows for doubt."""
    least = np.nanmin(grid.values, 0)
    constant = (least == np.nanmax(grid.values, 0)) & (grid.known.sum(0) >= max(3, len(grid.values) / 2))
    values = np.where(constant, least, guess.values)
    return Guess(values, np.minimum(guess.low, values), np.maximum(guess.high, values), guess.miss)
