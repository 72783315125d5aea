"""Who is asked about a table, and on which scale."""

from collections.abc import Iterator

import numpy as np

from .arrays import Floats, Tick, median, part
from .conditional import Conditioner
from .covariance import Stages, similar_columns
from .effects import Effects, fit_effects
from .factors import low_rank
from .grid import Grid, Opinion
from .interpolation import Neighbours
from .mirror import mirrored
from .namesakes import namesakes
from .neighbours import similar_rows
from .scales import Scale

# How many opinions each member gives. The network knows them by place: change this, and it must be trained again.
SEATS = {
    "effects": 1,
    "columns": 4,
    "across": 2,
    "down": 2,
    "second effects": 1,
    "second columns": 3,
    "second across": 1,
    "second down": 1,
    "factors": 1,
    "rows": 2,
    "names": 1,
    "mirror": 2,
    "turned columns": 2,
    "turned rows": 2,
    "median": 1,
}
MAX_WIDTH = 64  # A side up to this long is always cheap enough to learn a covariance for.
WORK_LIMITS = (2e9, 1e8)  # Past these, similar columns is left out on the first and on the second scale.
Answer = tuple[str, list[Opinion]]


class Members:
    """Asks in turn every member that suits the table. Opinions come back in the grid's own units."""

    nearby: Floats  # (3, rows, columns), once all are asked: similar rows' misses, and shares at the column's ends

    def __init__(self, grid: Grid, scales: list[Scale], work_limits: tuple[float, float]) -> None:
        self.grid, self.scales, self._work_limits = grid, scales, work_limits
        known = 1.0 * grid.known
        self._conditioner = Conditioner(known)
        self.across = None if grid.column_places is None else Neighbours(known, grid.column_places)
        self.down = None if grid.row_places is None else Neighbours(known.T, grid.row_places)

    def ask(self, tick: Tick) -> Iterator[Answer]:
        first, second = self.scales
        for member, opinions in self._on_either_scale(1, ((2, 2), (0.3, 3)), part(tick, 0, 0.2)):
            name = f"second {member}"
            yield name, [second.back(opinion) for opinion in opinions[-SEATS[name] :]]
        for member, opinions in self._on_first_scale(first.effects, part(tick, 0.2, 1)):
            yield member, [first.back(opinion) for opinion in opinions]
        yield "median", [_column_median(self.grid.values)]

    def _on_either_scale(self, rank: int, stages: Stages, tick: Tick) -> Iterator[Answer]:
        effects = self.scales[rank].effects
        yield "effects", [effects.opinion]
        if self._conditioner.work <= self._work_limits[rank]:
            yield "columns", list(similar_columns(effects, self._conditioner, self.grid.column_places, stages, tick))
        if self.across:
            yield "across", self.across.opinions(effects.z, effects.column)
        if self.down:
            yield "down", _turned(self.down.opinions(effects.z.T, effects.row.T))

    def _on_first_scale(self, effects: Effects, tick: Tick) -> Iterator[Answer]:
        grid, values = self.grid, self.grid.values
        answers = dict(self._on_either_scale(0, ((4, 3), (0.7, 3), (0.1, 4)), part(tick, 0, 0.4)))
        answers["factors"] = [low_rank(effects, part(tick, 0.4, 0.7))]
        yield from answers.items()

        # The remaining members build on a cautious opinion, whose misses on known cells are the least flattering.
        prior, base = answers.get("columns", 2 * answers["factors"])[:2]
        ends = values == np.nanmin(values, 0), values == np.nanmax(values, 0)
        extras = np.array([np.minimum(np.abs(effects.z - base.mean) / base.spread, 4), *ends])
        by_rows, self.nearby = similar_rows(effects, extras, part(tick, 0.7, 1))
        yield "rows", by_rows
        yield "names", namesakes(effects, base, grid.rows)
        yield "mirror", mirrored(effects, prior, grid.rows, grid.columns)
        if len(values) <= MAX_WIDTH:
            turned, hold = fit_effects(effects.z.T.copy(), grid.known.T.copy()), part(tick, 1, 1)
            by_columns = similar_columns(turned, Conditioner(turned.known), grid.row_places, ((1.5, 2),), hold)
            yield "turned columns", _turned(list(by_columns))
            yield "turned rows", _turned(similar_rows(turned, extras.mT, hold)[0])


def _turned(opinions: list[Opinion]) -> list[Opinion]:
    return [Opinion(mean.T, spread.T) for mean, spread in opinions]


def _column_median(values: Floats) -> Opinion:
    """The median of each cell's column without that cell, or of the table where it is alone."""
    ordered, count, columns = np.sort(values, 0), (~np.isnan(values)).sum(0), np.arange(values.shape[1])
    left = count - ~np.isnan(values)
    middle = np.zeros(values.shape)
    for rank in (np.maximum(left - 1, 0) // 2, left // 2):
        middle += ordered[np.minimum(rank + (values <= ordered[rank, columns]), count - 1), columns] / 2
    if (count == 1).any():
        middle[left == 0] = median(values.ravel())
    misses = np.nan_to_num(np.abs(values - middle))
    others = misses.sum(0) * (1 + (left < 2)) - misses
    return Opinion(middle, (others + 0.1 * np.abs(middle) / count) / np.maximum(left, 1))
