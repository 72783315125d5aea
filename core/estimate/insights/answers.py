"""What a model of records can tell beyond its estimates: why, what more answers would do, and which look wrong."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...combining import combine, run_starts
from ..model import Model, Prediction
from ..numerics.arrays import Floats, Indices
from ..observations import Observations
from ..records.lines import Records, cell_keys, find_keys
from ..records.model import RecordsModel
from ..records.posterior import Posterior

Source = Literal["row", "column", "fact", "layers", "similar", "own"]
_ORDER: tuple[Source, ...] = ("fact", "row", "column", "layers", "similar", "own")


class Contribution(NamedTuple):
    """One step from the typical figure to a cell's best estimate.

    | Source  | What it is                                                                        |
    |---------|-----------------------------------------------------------------------------------|
    | fact    | What the rows or columns that share the fact have in common                       |
    | row     | The row's own level, beyond its facts; `column` likewise                          |
    | layers  | How this layer differs, and what the same row and column show in the other layers |
    | similar | How like rows fare in like columns                                                |
    | own     | The cell's own answers, or its limits                                             |
    """

    source: Source
    fact: str  # Its name, if the source is a fact
    amount: float  # In the table's units


class Breakdown(NamedTuple):
    """`typical` plus the contributions' amounts is `best`."""

    typical: float
    contributions: list[Contribution]
    best: float


class WildAnswers(NamedTuple):
    """The lines that the fit left out, the most doubtful first. Each array is (n,)."""

    lines: Indices  # Their positions among the values given to `Observations.build`
    values: Floats
    implied: Floats  # What the other lines imply of each


def break_down(model: Model, row: int, column: int) -> Breakdown | None:
    """Take apart the best estimate of a cell in the model's view. None for a plain table, a total, or a blank."""
    best = float(model.best(row, column).values)
    if not isinstance(model, RecordsModel) or np.isnan(best):
        return None
    inventory = model.inventory
    _, cells, weights = model.pool.parts(np.array([row]), np.array([column]))
    labels = cells + inventory.offsets
    usable = (inventory.estimable & ~inventory.totals.is_total)[labels].all(1)
    if not usable.any():
        return None
    cells = cells[usable]
    typical, steps = _steps(model.posterior, cells)
    sources = sorted(steps, key=lambda source: (_ORDER.index(source[0]), source[1]))
    scores = np.cumsum([typical, *(steps[source] for source in sources)], 0)
    path = model.posterior.scale_at(cells).inverse(scores) @ weights[usable]
    if inventory.statistic != "sum":
        path /= weights[usable].sum()
    amounts = dict(zip(sources, np.diff(path).tolist(), strict=True))
    # A pooled median is no weighted mean, and bounds or totals may have moved the estimate.
    last: Source = "own" if ("own", "") in steps else "layers" if len(cells) > 1 else "similar"
    amounts[last, ""] = amounts.get((last, ""), 0.0) + best - float(path[-1])
    return Breakdown(float(path[0]), [Contribution(*source, amount) for source, amount in amounts.items()], best)


def in_layers(records: Records, row: int, column: int) -> tuple[Indices, Floats, Floats]:
    """A row and column's measured cells: their codes in the layers (cells, layers), their figures and their counts."""
    lines = np.flatnonzero((records.codes[:, 0] == row) & (records.codes[:, 1] == column))
    starts = run_starts(records.keys[lines])
    weights = records.weights[lines]
    figures = combine(records.values[lines], weights, starts, records.statistic)
    return records.codes[lines[starts], 2:], figures, np.add.reduceat(weights, starts)


def after_answers(model: Model, row_index: ArrayLike, column_index: ArrayLike, answers: float = 1) -> Prediction:
    """The best estimates, with the ranges to expect once each cell has so many more `answers`.

    In a plain table one value settles a cell, so its range closes.
    """
    now = model.best(row_index, column_index)
    if not isinstance(model, RecordsModel):
        return Prediction(now.values, now.values, now.values, now.reason)
    rows, columns = (codes.ravel() for codes in np.broadcast_arrays(np.asarray(row_index), np.asarray(column_index)))
    found = model.read(rows % model.structure.shape[0], columns % model.structure.shape[1])
    variance = found.variance * found.within / np.maximum(found.within + answers * found.variance, 1e-300)
    values, low, high = found.ranges(model.posterior, variance).reshape(3, *now.values.shape)
    return Prediction(now.values, now.values - (values - low), now.values + (high - values), now.reason)


def wild_answers(observations: Observations, model: Model) -> WildAnswers:
    """The lines of records that look wrong. `model` is theirs, in any view."""
    records = observations.records
    if records is None:
        raise ValueError("A plain table has no lines. Its model's `suspects` name its doubtful cells.")
    lines, implied = wild_lines(observations, model)
    return WildAnswers(records.given[lines], records.values[lines], implied)


def wild_lines(observations: Observations, model: Model) -> tuple[Indices, Floats]:
    """As `wild_answers`, but by position among the sorted records."""
    if isinstance(model, RecordsModel) and len(model.checks.wild_lines):
        return model.checks.wild_lines, model.checks.wild_implied
    # Where the records went down the path for plain tables, it flagged whole cells.
    assert observations.records is not None
    pairs = cell_keys(observations.records.codes[:, :2], observations.shape)
    lines = np.flatnonzero(np.isin(pairs, cell_keys(model.suspects, observations.shape)))
    order = np.argsort(cell_keys(model.suspects, observations.shape))
    suspects = order[np.searchsorted(cell_keys(model.suspects, observations.shape)[order], pairs[lines])]
    by_doubt = np.argsort(suspects, kind="stable")
    return lines[by_doubt], model.implied[suspects[by_doubt]]


def _steps(posterior: Posterior, cells: Indices) -> tuple[Floats, dict[tuple[Source, str], Floats]]:
    """The typical score of each of the cells, and what each source adds to it."""
    terms = posterior.terms
    slots = terms.slots(cells)
    means = np.array([(weights * posterior.means[columns]).sum(0) for columns, weights in slots])
    errors = np.array([(weights[..., None] * posterior.errors[columns]).sum(0) for columns, weights in slots])
    informed, places = find_keys(posterior.informed.keys, cell_keys(cells, posterior.shape))
    # A cell's answers have moved each term as far as its error goes with the cell's. That part is theirs.
    moved = np.maximum((errors * errors.sum(0)).sum(2), 1e-300)[:, informed]
    means[:, informed] -= posterior.informed.leaks[places] * moved / moved.sum(0)

    steps: dict[tuple[Source, str], Floats] = {("row", ""): 0 * means[0], ("column", ""): 0 * means[0]}
    for term in range(1, len(terms)):
        views = terms.views_of(term)
        axes = terms.axes[views].tolist()
        fact = next(filter(None, (terms.facts[view] for view in views)), "")
        is_pair = [terms.kinds[view] for view in views] == ["label", "label"]
        source: Source = "similar"
        if fact:
            source = "fact"
        elif max(axes) >= 2 or is_pair:
            source = "layers"
        elif len(axes) == 1:
            source = "column" if axes[0] else "row"
        steps[source, fact] = steps.get((source, fact), 0) + means[term]
    whole = posterior.at(cells, np.zeros(cells.shape, bool)).mean
    without_own = means.sum(0)
    if posterior.unfolded:
        shift, _ = posterior.unfolded.blend(cells, posterior.shape, without_own, np.ones(len(cells)))
        steps["similar", ""] = steps.get(("similar", ""), 0) + shift
        without_own += shift
    if informed.any():
        steps["own", ""] = whole - without_own
    return means[0], steps
