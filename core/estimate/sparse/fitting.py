"""Run a method on a sparse table's parts, and test it on cells that it did not see."""

from dataclasses import replace
from importlib import import_module
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices, Tick
from ..bounds import Bounds
from ..settings import Settings
from .cells import Cells
from .estimator import Estimator
from .job import Job
from .probe import doubted, reaches, scattered, with_runs
from .scale import Scale
from .steps import with_empty_steps
from .support import Support
from .surface import Surface
from .trail import Trail


class Fit(NamedTuple):
    final: Estimator
    trial: Estimator  # The same without the probe
    probe: Indices  # Empty if there are too few values to test.


def fit(cells: Cells, support: Support, scale: Scale, bounds: Bounds, settings: Settings, tick: Tick) -> Fit:
    z = cells.holding(scale.forward(cells.values, cells.columns.index))
    # With a sequence on both sides, the longer one has the nearer neighbours.
    steps = max(support.columns, support.rows, key=lambda side: 0 if side.places is None else len(side.places))
    places, turned = steps.places if settings.method == "auto" else None, steps is support.rows
    probe = scattered(z)
    hidden = probe if places is None else with_runs(z.turned if turned else z, places, probe)
    job = Job(z, hidden, scale.confined, scale.floor, scale.zero)
    tick(0)
    surfaces: tuple[Surface, Surface] = import_module(f".{settings.method}", __package__).learn(job, settings, tick)
    if len(probe):
        surfaces = doubted(*surfaces, _misses(z.only(probe), surfaces[0], scale))
    trial, final = (
        Estimator(_whole(surface, support), None, scale, support, (0, 0, 0), bounds.floor, bounds.upper)
        for surface in surfaces
    )
    if not len(probe):
        return Fit(final, trial, probe)
    if places is not None:
        trial, final = _with_trails(trial, final, job, places, turned)
    tested = z.only(probe)
    mean, spread = trial.opinion(tested.rows.index, tested.columns.index)
    return Fit(replace(final, reach=reaches(scale.missed(tested.values, mean) / spread)), trial, probe)


def _misses(cells: Cells, surface: Surface, scale: Scale) -> Cells:
    return cells.holding(scale.missed(cells.values, surface.mean(cells.rows.index, cells.columns.index)))


def _whole(surface: Surface, support: Support) -> Surface:
    return Surface(with_empty_steps(surface.rows, support.rows), with_empty_steps(surface.columns, support.columns))


def _with_trails(
    trial: Estimator, final: Estimator, job: Job, places: Floats, turned: bool
) -> tuple[Estimator, Estimator]:
    cells = job.cells
    before, after = (_misses(cells, estimator.surface, final.scale) for estimator in (trial, final))
    hidden, seen = before.only(job.probe), before.only(np.delete(np.arange(len(cells)), job.probe))
    tuned = Trail.of(seen, places, turned).tuned(hidden, trial.surface.spread(hidden.rows.index, hidden.columns.index))
    whole = Trail.of(after, places, turned)
    return replace(trial, trail=tuned), replace(final, trail=replace(tuned, cells=whole.cells, misses=whole.misses))
