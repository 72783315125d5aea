"""The known cells that a fit is tested on, and what their misses say about the width of its ranges."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Indices
from .cells import Cells
from .surface import Surface

MOST, LEAST = 5000, 20
TAIL = 0.05  # On each side of a range


def scattered(cells: Cells) -> Indices:
    """About a thirtieth of the cells, or none if that is too few to tell anything. No line gives up its only value."""
    wanted = min(max(len(cells) // 30, min(len(cells) // 8, 1000)), MOST)
    drawn = np.random.default_rng(0).choice(len(cells), min(4 * wanted, len(cells)), replace=False)
    spare = (cells.rows.count[cells.rows.index[drawn]] > 1) & (cells.columns.count[cells.columns.index[drawn]] > 1)
    return np.sort(drawn[spare][: wanted if min(spare.sum(), wanted) >= LEAST else 0])


def with_runs(cells: Cells, places: Floats, probe: Indices) -> Indices:
    """`probe`, and a run of steps from some rows: gaps in a sequence come in runs, and those are harder."""
    random, count = np.random.default_rng(1), cells.rows.count
    chosen = (random.random(len(count)) < min(0.3, 20 * MOST / len(cells))) & (count > 3)
    some = np.flatnonzero(chosen[cells.rows.index])
    rows, steps = cells.rows.index[some], np.argsort(np.argsort(places))[cells.columns.index[some]]
    order = np.argsort(rows << 32 | steps)
    some, rows = some[order], rows[order]
    along = (np.arange(len(rows)) - np.searchsorted(rows, rows) + 0.5) / count[rows]
    length = 0.6 * random.random(len(count)) ** 2
    start = np.clip(random.uniform(-0.5, 1.5, len(count)), 0, 1) * (1 - length)
    return np.union1d(probe, some[(along > start[rows]) & (along < (start + length)[rows])]) if len(probe) else probe


def doubted(trial: Surface, final: Surface, misses: Cells) -> tuple[Surface, Surface]:
    """Both surfaces, with their doubts weighed against their noise so as to suit the trial's `misses` best."""
    at, sizes = (misses.rows.index, misses.columns.index), np.abs(misses.values)

    def scaled(surface: Surface, factor: float) -> Surface:
        # A chain's spreads drift as it settles. Only the trial's were tested, so both keep their overall level.
        rows, columns = (
            replace(side, noise=_levelled(side.noise, tested.noise), doubt=factor * _levelled(side.doubt, tested.doubt))
            for side, tested in ((surface.rows, trial.rows), (surface.columns, trial.columns))
        )
        return Surface(rows, columns)

    best = min((1, 0.5, 2, 4, 8), key=lambda factor: surprise(sizes, scaled(trial, factor).spread(*at)))
    return scaled(trial, best), scaled(final, best)


def _levelled(variances: Floats, like: Floats) -> Floats:
    return variances * (float(like.mean()) / float(variances.mean()))


def surprise(misses: Floats, spreads: Floats) -> float:
    """Minus the log likelihood of Laplace misses, given spreads that are right up to a factor. Typos are capped."""
    scores = misses / spreads
    return float(np.log(np.minimum(scores, 10 * scores.mean()).mean() + 1e-12) + np.log(spreads).mean())


def reaches(scores: Floats) -> tuple[float, float, float]:
    """From signed misses in spreads: how many reach down to a range's low end, up to its high end, and half way."""
    low, high = np.quantile(scores, [TAIL, 1 - TAIL]) * (1 + 3 / len(scores))
    return max(-float(low), 0), max(float(high), 0), float(np.median(np.abs(scores)))
