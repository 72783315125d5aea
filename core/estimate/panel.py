"""Every member's opinion of a table, each in its fixed seat, held compactly."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from .arrays import Floats, Singles, Tick
from .grid import Grid
from .members import SEATS, WORK_LIMITS, Members
from .scales import best_scales
from .units import column_units

FIRST_SEAT = dict(zip(SEATS, accumulate(SEATS.values(), initial=0), strict=False))
SEAT_COUNT = sum(SEATS.values())


@dataclass(frozen=True, eq=False)
class Panel:
    """Values are in `unit`s. An opinion is its offset from `anchor`, for which single precision is enough."""

    members: Members
    unit: Floats  # Broadcasts to (rows, columns).
    anchor: Floats  # (rows, columns)
    truth: Floats  # (known cells,): their own offsets
    seats: list[int]
    offsets: Singles  # (seats, rows, columns)
    spreads: Singles

    @property
    def grid(self) -> Grid:
        return self.members.grid


def convene(grid: Grid, unit_axis: int | None, tick: Tick, work_limits: tuple[float, float] = WORK_LIMITS) -> Panel:
    """Cells along `unit_axis` of the grid share a unit; all do if it is None."""
    unit = np.ones(1) if unit_axis is None else column_units(grid.values, unit_axis)
    scales = best_scales(grid.values, grid.known, unit_axis, unit)
    members, anchor = Members(grid, scales, work_limits), scales[0].by_effects / unit
    seats: list[int] = []
    offsets, spreads = np.empty((2, SEAT_COUNT, *anchor.shape), np.float32)
    least_spread = 1e-8 * np.abs(anchor) + 1e-18
    for member, opinions in members.ask(tick):
        for seat, (mean, spread) in enumerate(opinions, FIRST_SEAT[member]):
            offsets[len(seats)] = np.clip(mean / unit - anchor, -1e15, 1e15)
            spreads[len(seats)] = np.minimum(spread / unit + least_spread, 1e15)
            seats.append(seat)
    truth = (grid.values / unit - anchor)[grid.known]
    return Panel(members, unit, anchor, truth, seats, offsets[: len(seats)], spreads[: len(seats)])
