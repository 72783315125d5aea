"""From records to a model: set the totals aside, choose a scale, learn a mixed model, and test it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...combining import run_starts
from ..accuracy import Accuracy, verdict_of
from ..numerics.arrays import NORMAL_REACH, Flags, Floats, Indices
from ..numerics.runtime import Progress, stage
from ..numerics.triplets import Grouping, Triplets
from ..observations import Observations
from ..settings import Settings
from ..structure import Structure, find_structure, notes
from ..structure.bounds import find_bounds
from ..structure.relations import Relations
from ..structure.units import units_run_by_row
from .lines import Records, cell_codes, cell_keys, find_keys
from .mixed.learning import Learned, Limited, learn, truncate
from .mixed.summary import UNKNOWN_VARIANCE, ScaledLines
from .mixed.views import Axis
from .model import Checks, RecordsModel
from .pooling import Inventory
from .posterior import Informed, Posterior
from .totals import Totals, find_record_totals
from .unfolding import LeftOut, second_opinion

_MEDIAN_ERROR = 0.6745  # Of a normal distribution, in standard deviations.
_MANY_ANSWERS = 10
_FURTHEST_PULL = 1.5  # In standard errors.
_TRIED_GAPS = 200
_FEWEST_CELLS = 8  # For ranges; or else this many answers beyond one a cell.


class _Tested(NamedTuple):
    """Each measured cell's score as estimated without it, and the variance of its true score about that."""

    z: Floats
    variances: Floats


def fit_records(observations: Observations, settings: Settings, progress: Progress) -> RecordsModel:
    """The model of records that have a value to fit."""
    records = observations.records
    assert records is not None
    found = find_record_totals(records)
    totals = Totals.of(records.shape, found)
    in_view = [replace(total, side="columns" if axis else "rows") for axis, total in found if axis < 2]
    structure, _ = find_structure(observations, settings, relations=Relations(in_view, [], None))
    structure = replace(structure, totals_include_gaps=None)  # They bind nothing, so there is nothing to assume.
    mixed_axis = 0 if units_run_by_row(observations) else 1 if structure.mixed_units else -1
    model, trusted = _fit(records, structure, totals, mixed_axis, progress, is_plain=False)

    # What a cell's figure can be shows in its lines, and not in the pooled view.
    percent = observations.line_units("columns") == "%"
    row_steps, column_steps = (each.steps if each.is_sequence else None for each in (structure.rows, structure.columns))
    bounds = find_bounds(trusted, percent, structure.mixed_units, (row_steps, column_steps), settings)
    structure = replace(structure, bounds=bounds)
    names = [records.dimensions[axis].labels[total.line] for axis, total in found]
    remarks = [
        *notes.about_records(names, model.has_ranges),
        *notes.about_structure(observations, structure),
    ]
    return replace(model, structure=structure, notes=tuple(remarks))


def fit_with_facts(observations: Observations, structure: Structure, progress: Progress) -> RecordsModel:
    """The model of a plain table with facts. Its totals, typos and limits are for the plain path to handle."""
    rows = observations.rows
    columns = observations.columns
    inner = observations.take(~structure.in_total(observations.row_codes, observations.column_codes))
    records = Records.build(
        (rows, columns),
        [rows.given[inner.row_codes], columns.given[inner.column_codes]],
        inner.values,
        confirmed=np.ones(len(inner), bool),
        absent=np.column_stack([rows.given[inner.absent[:, 0]], columns.given[inner.absent[:, 1]]]),
    )
    totals = Totals.of(records.shape, [])
    model, _ = _fit(records, structure, totals, 1 if structure.mixed_units else -1, progress, is_plain=True)
    estimable = model.inventory.estimable & ~np.append(structure.rows.totals, structure.columns.totals)
    return replace(model, inventory=replace(model.inventory, estimable=estimable))


def _fit(
    records: Records, structure: Structure, totals: Totals, mixed_axis: int, progress: Progress, is_plain: bool
) -> tuple[RecordsModel, Triplets]:
    """The model, and the values that it trusts."""
    offsets = np.cumsum([0, *records.shape[:-1]])
    fitted = np.flatnonzero(~totals.is_total[records.codes + offsets].any(1))
    lines, additive = ScaledLines.of(records, fitted, mixed_axis)
    inner = ~totals.is_total[records.limited + offsets].any(1)
    limited = records.limited[inner]
    limits = lines.scale_at(limited).forward(records.limits[inner].T).T.clip(-1e3, 1e3)
    used = [
        np.bincount(codes, minlength=size) > 0
        for codes, size in zip(np.vstack([lines.cells, limited]).T, records.shape, strict=True)
    ]
    axes = [
        Axis.of(axis, records.dimensions[axis], used[axis], is_total)
        for axis, is_total in enumerate(np.split(totals.is_total, offsets[1:]))
    ]
    learned = learn(lines, additive, axes, Limited(limited, limits), stage(progress, 0, 0.7))
    posterior, tested = _posterior(learned, lines, axes, is_plain, stage(progress, 0.7, 1))
    estimable = np.concatenate([_estimable(axis, flags) for axis, flags in zip(axes, used, strict=True)])
    inventory = _inventory(records, estimable, np.concatenate(additive.effects), totals)
    model = RecordsModel(
        structure=structure,
        accuracy=Accuracy.untested(records.shape[1], mixed_axis >= 0),
        notes=(),
        posterior=posterior,
        inventory=inventory,
        checks=_checks(learned, lines, tested, _hardness(posterior, inventory, lines, tested), inventory, fitted),
        has_ranges=max(lines.owner.length, len(fitted) - lines.owner.length) >= _FEWEST_CELLS,
        has_answers=bool(np.mean(lines.weights == 1) > 0.5 and not lines.is_census),
        choice=(None,) * len(records.layers),
    )
    trusted = np.delete(np.arange(len(fitted)), learned.wild.lines)
    rows, columns = (Grouping(records.codes[fitted[trusted], axis], records.shape[axis]) for axis in (0, 1))
    return model.assessed(), Triplets(rows, columns, lines.values[trusted])


def _estimable(axis: Axis, used: Flags) -> Flags:
    """Which labels have a value or a limit, a fact, or a place between steps that have values."""
    known = used.copy()
    if axis.steps is not None:
        known |= (axis.steps > np.nanmin(axis.steps[used])) & (axis.steps < np.nanmax(axis.steps[used]))
    for _, texts in axis.dimension.facts:
        known |= np.array(texts) != ""
    return known


def _inventory(records: Records, estimable: Flags, effects: Floats, totals: Totals) -> Inventory:
    """A gap with the limits of several answers lies somewhere within the widest."""
    starts = run_starts(records.keys)
    keys = cell_keys(records.limited, records.shape)
    is_gap = ~find_keys(records.keys, keys)[0]
    limit_starts = run_starts(keys[is_gap])
    least = np.minimum.reduceat(records.limits[is_gap, 0], limit_starts)
    most = np.maximum.reduceat(records.limits[is_gap, 1], limit_starts)
    return Inventory(
        shape=records.shape,
        statistic=records.statistic,
        measured=records.keys[starts],
        counts=np.add.reduceat(records.weights, starts),
        limited=keys[is_gap][limit_starts],
        limits=np.column_stack([least, most]),
        listed=None if records.listed is None else cell_keys(records.listed, records.shape),
        absent=cell_keys(records.absent, records.shape),
        estimable=estimable,
        effects=effects,
        totals=totals,
    )


def _posterior(
    learned: Learned, lines: ScaledLines, axes: Sequence[Axis], is_plain: bool, progress: Progress
) -> tuple[Posterior, _Tested]:
    """Blend in a second opinion, and set the ranges' reach by the errors on cells left out."""
    solution = learned.solution
    shape = tuple(len(axis.dimension) for axis in axes)
    count = lines.owner.length
    residuals, uncertainty = solution.leave_one_out()
    leaks = residuals - solution.residuals
    variances = uncertainty + solution.noise
    sampling = solution.noise - learned.own
    said = np.flatnonzero(solution.noise[:count] < UNKNOWN_VARIANCE)
    left_out = LeftOut(learned.cells[said], learned.z[said], residuals[said], variances[said], sampling[said])
    unfolded = second_opinion(lines, axes, left_out, is_plain, progress)
    share = learned.own / solution.noise  # Of a cell's residual, the part that is true of it.
    shifts = share * solution.residuals
    true_variances = uncertainty + learned.own
    if unfolded:
        moved, stretch = unfolded.blend(learned.cells, shape, learned.z - residuals, true_variances)
        residuals = residuals - moved
        shifts += moved * sampling / variances
        true_variances *= stretch**2
    kept = 1 - share
    private = learned.own * kept
    # A cell's own part has heavier tails than the sampling error of many answers, so such a figure is pulled only so
    # far (limited translation: Efron and Morris 1972).
    pulls = (shifts - solution.residuals)[:count]
    is_solid = (lines.owner.sum(lines.weights) >= _MANY_ANSWERS) & (solution.noise[:count] < UNKNOWN_VARIANCE)
    furthest = np.where(is_solid, _FURTHEST_PULL * np.sqrt(sampling[:count].clip(0)), np.inf)
    excess = pulls - pulls.clip(-furthest, furthest)
    shifts[:count] -= excess
    private[:count] += np.minimum(excess**2, sampling[:count])
    if len(learned.limits):  # Their stand-ins are a round old, and may leave an estimate past its limit.
        within_limits, left = truncate((learned.z - residuals)[count:], true_variances[count:], learned.limits)
        shifts[count:] = within_limits - (learned.z - solution.residuals)[count:]
        kept[count:] = 0
        private[count:] = left * true_variances[count:]
    scores = (np.abs(residuals) / np.sqrt(true_variances + sampling))[said]
    # Few cells say little of the reach, and leave the variances themselves unsure.
    reach = (
        (len(said) * np.quantile(scores, 0.9) + 100 * NORMAL_REACH) / (len(said) + 100) * (1 + 0.8 / len(said) ** 0.5)
    )

    keys, first = np.unique(cell_keys(learned.cells, shape), return_index=True)
    posterior = Posterior(
        shape=shape,
        terms=learned.terms,
        variances=learned.variances,
        means=np.append(solution.coefficients[:, 0], 0),
        errors=np.pad(solution.errors.astype(np.float32), ((0, 1), (0, 0))),
        noise=learned.noise,
        informed=Informed(keys, shifts[first], leaks[first], kept[first], private[first]),
        unfolded=unfolded,
        scale=lines.scale,
        unit_axis=lines.unit_axis,
        reach=float(reach),
    )
    return posterior, _Tested((learned.z - residuals)[:count], true_variances[:count])


def _hardness(posterior: Posterior, inventory: Inventory, lines: ScaledLines, tested: _Tested) -> float:
    """How much larger the errors of some likely gaps are than those of measured cells left out."""
    random = np.random.default_rng(0)
    if inventory.listed is not None and len(inventory.listed):
        cells = cell_codes(random.choice(inventory.listed, _TRIED_GAPS), inventory.shape)
    else:
        cells = lines.cells[random.integers(len(lines.cells), size=_TRIED_GAPS)]
        for axis in (0, 1):
            cells[:, axis] = random.choice(np.unique(lines.cells[:, axis]), _TRIED_GAPS)
    measured, _ = find_keys(inventory.measured, cell_keys(cells, inventory.shape))
    cells = cells[~measured & inventory.exists(cells)]
    if not len(cells):
        return 1.0
    scores = posterior.at(cells, np.zeros(cells.shape, bool))
    variances = np.mean(scores.errors**2, 1) + scores.shared + scores.private
    return float(np.sqrt(np.median(variances) / np.median(tested.variances)))


def _checks(
    learned: Learned, lines: ScaledLines, tested: _Tested, hardness: float, inventory: Inventory, fitted: Indices
) -> Checks:
    """Compare the estimates of cells left out with the average of the rest of their column."""
    count = lines.owner.length
    has_say = learned.solution.noise[:count] < UNKNOWN_VARIANCE
    scale = lines.scale_at(lines.cells)
    estimates = scale.inverse(tested.z)
    figures = scale.inverse(learned.z[:count]) * has_say
    slopes = scale.slope(estimates) * scale.sd * np.ones(count)
    errors = hardness * _MEDIAN_ERROR * np.sqrt(tested.variances) * slopes
    columns = Grouping(lines.cells[:, 1], inventory.shape[1])
    others = columns.sum(has_say)[columns.index] - has_say
    averages = np.where(
        others > 0, (columns.sum(figures)[columns.index] - figures) / np.maximum(others, 1), figures.mean()
    )
    unit = slopes if lines.mixed_axis >= 0 else 1
    verdict = verdict_of((np.abs(figures - estimates) / unit)[has_say], (np.abs(figures - averages) / unit)[has_say])

    places = np.searchsorted(inventory.measured, cell_keys(lines.cells, inventory.shape))
    by_cell = np.full((3, len(inventory.measured)), np.nan)
    by_cell[:, places] = errors, np.hypot(averages - estimates, errors), estimates
    wild_cells = lines.owner.index[learned.wild.lines]
    sizes = lines.owner.count[wild_cells]
    return Checks(
        expected_errors=by_cell[0],
        expected_average_errors=by_cell[1],
        sizes=by_cell[2],
        is_better=verdict == "tested",
        wild_lines=fitted[learned.wild.lines],
        wild_cells=places[wild_cells],
        wild_implied=learned.wild.implied / (sizes if lines.statistic == "sum" else 1),
        wild_alone=sizes == 1,
    )
