"""Describe each gap to the network, in numbers that carry no unit."""

from typing import NamedTuple

import numpy as np

from .arrays import Floats, Indices, Singles
from .blend import fit_blend
from .interpolation import Neighbours
from .panel import FIRST_SEAT, SEAT_COUNT, Panel
from .record import REACH, Record
from .support import blocks

# Members that some tables go without, and the seats of the least shrunken covariances.
OPTIONAL = [
    FIRST_SEAT[member] for member in ("columns", "second columns", "turned rows", "names", "mirror", "across", "down")
]
LOOSE = [FIRST_SEAT["columns"] + 3, FIRST_SEAT["second columns"] + 2]


class Case(NamedTuple):
    """Some gaps. The candidates are every seat's opinion, then the column's least and largest values."""

    features: Singles  # (gaps, features)
    candidates: Singles  # (gaps, candidates): in spreads from the blend
    prior: Singles  # (gaps, candidates): the log of each one's share before the network speaks
    blend: Floats  # (gaps,), in the grid's units
    spread: Floats


class Evidence:
    """A panel, its first blend, and their record on the known cells."""

    def __init__(self, panel: Panel) -> None:
        self.panel, self._blend = panel, fit_blend(panel)
        self._record = Record(panel, self._blend)
        self._unit, self._blocks = np.broadcast_to(panel.unit, panel.anchor.shape), blocks(panel.grid.known)
        kinds = [scale.transform.kind == kind for scale in panel.members.scales for kind in ("log", "logit")]
        seated = [seat in panel.seats for seat in OPTIONAL]
        self._of_table = np.array([*self._record.of_table, panel.unit.size > 1, *kinds, *seated])[:, None]

    def left_out(self) -> tuple[Floats, Floats]:
        """A value and a spread for each known cell, without the members whose misses there flatter them most."""
        panel, known = self.panel, self.panel.grid.known
        cautious = self._blend._replace(weights=self._blend.weights * ~np.isin(panel.seats, LOOSE)[:, None])
        offset, spread = cautious.at_known(panel)
        return (panel.anchor[known] + offset) * self._unit[known], spread * self._unit[known]

    def case(self, rows: Indices, columns: Indices) -> Case:
        panel, seats, record = self.panel, self.panel.seats, self._record
        offsets, spreads = panel.offsets[:, rows, columns], panel.spreads[:, rows, columns]
        shares, offset, spread = self._blend.at(offsets, spreads)
        blend = panel.anchor[rows, columns] + offset
        by_row, by_column = record.by_row[:, rows], record.by_column[:, columns]
        ends = (record.ends[:, columns] - blend) / spread
        candidates, prior = np.zeros((2, SEAT_COUNT + 2, len(rows)), np.float32)
        candidates[seats], candidates[-2:] = (offsets - offset) / spread, ends.clip(-REACH, REACH)
        candidates.clip(-REACH, REACH, out=candidates)
        prior[:] = -50
        prior[seats], prior[-2:] = np.log(shares + 0.03), np.where(np.abs(ends) < REACH, -6, -50)

        of_seats = np.zeros((6, SEAT_COUNT, len(rows)), np.float32)
        of_seats[0] = np.arcsinh(candidates[:-2])
        of_seats[1, seats] = np.log(self._blend.calibration * spreads / spread).clip(-3, 3)
        of_seats[2, seats] = 2 * np.sqrt(shares)
        of_seats[3, seats] = record.by_seat
        of_seats[4, seats], of_seats[5, seats] = by_row[: len(seats)], by_column[: len(seats)]
        counts = np.array([record.in_row[rows], record.in_column[columns]])
        of_cell = [
            *by_row[len(seats) :],
            *by_column[len(seats) :],
            *panel.members.nearby[:, rows, columns],
            *(np.log(counts) / 2 - 1),
            *(2 / counts),
            *np.arcsinh(ends).clip(-6, 6) / 2,
            np.arcsinh(blend / spread).clip(-6, 6) / 2,
            np.log(spread / record.usual_spread).clip(-4, 4),
            np.log(np.abs(shares * candidates[seats]).sum(0) + 0.05),
            self._blocks[0][rows] != self._blocks[1][columns],
            *_distances(panel.members.across, record.scores, rows, columns),
            *_distances(panel.members.down, record.scores.T, columns, rows),
        ]
        features = np.vstack(
            [of_seats.reshape(-1, len(rows)), of_cell, self._of_table.repeat(len(rows), 1)], dtype=np.float32
        )
        unit = self._unit[rows, columns]
        return Case(features.T, candidates.T, prior.T, blend * unit, spread * unit)


def _distances(neighbours: Neighbours | None, scores: Singles, lines: Indices, steps: Indices) -> Floats:
    """How loosely a line's known steps hold each gap, whether it lies beyond them, and the misses beside it."""
    if neighbours is None:
        return np.zeros((7, len(lines)))
    looseness, since, until = (a[lines, steps] for a in (neighbours.looseness, neighbours.since, neighbours.until))
    beyond = np.isinf([since, until])
    misses = np.arcsinh([scores[lines, step[lines, steps]] for step in (neighbours.before, neighbours.after)]) * ~beyond
    return np.array([np.log1p(np.minimum(looseness, 100)), *beyond, *misses / 2, *np.abs(misses) / 2])
