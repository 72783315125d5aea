"""From records to a model: set the totals aside, choose a scale, learn a mixed model, and test it."""

import numpy as np

from ..accuracy import Accuracy, verdict_of
from ..model import Model
from ..numerics.arrays import Flags, Indices
from ..numerics.runtime import Progress
from ..numerics.triplets import Grouping
from ..observations import Observations
from ..settings import Settings
from ..structure import find_structure
from ..structure.units import units_run_by_row
from .learning import Learned, learn
from .lines import Records, cell_keys, find_keys, run_starts
from .model import Checks, RecordsModel
from .pooling import Inventory
from .posterior import Informed, Posterior
from .summary import UNKNOWN_VARIANCE, ScaledLines
from .views import steps_of

_NORMAL_REACH = 1.645
_MEDIAN_ERROR = 0.6745  # Of a normal distribution, in standard deviations.


def fit_records(observations: Observations, settings: Settings, progress: Progress) -> Model:
    """The model of records that have a value to fit."""
    records = observations.records
    assert records is not None
    shape = records.shape
    offsets = np.cumsum([0, *shape[:-1]])
    structure, _ = find_structure(observations, settings)
    totals = np.concatenate([structure.rows.totals, structure.columns.totals, np.zeros(sum(shape[2:]), bool)])
    fitted = np.flatnonzero(~totals[records.codes + offsets].any(1))
    unit_axis = 0 if units_run_by_row(observations) else 1 if structure.mixed_units else -1
    lines, additive = ScaledLines.of(records, fitted, unit_axis)

    inner_limits = ~totals[records.limited + offsets].any(1)
    limited = records.limited[inner_limits]
    with np.errstate(invalid="ignore"):
        limits = lines.scale_at(limited).forward(records.limits[inner_limits].T).T.clip(-1e3, 1e3)
    learned = learn(lines, additive, records.dimensions, records.confirmed[fitted], limited, limits, progress)
    posterior, checks = _conclude(learned, lines, records, fitted)

    starts = run_starts(records.keys)
    keys = cell_keys(records.limited, shape)
    is_gap = ~find_keys(records.keys, keys)[0]
    limit_starts = run_starts(keys[is_gap])
    inventory = Inventory(
        shape=shape,
        statistic=records.statistic,
        measured=records.keys[starts],
        counts=np.add.reduceat(records.weights, starts),
        limited=keys[is_gap][limit_starts],
        limits=np.column_stack(
            [
                np.minimum.reduceat(records.limits[is_gap, 0], limit_starts),
                np.maximum.reduceat(records.limits[is_gap, 1], limit_starts),
            ]
        ),
        listed=None if records.listed is None else cell_keys(records.listed, shape),
        absent=cell_keys(records.absent, shape),
        estimable=_estimable(records, learned.cells) & ~totals,
        totals=totals,
        effects=np.concatenate(additive.effects),
    )
    model = RecordsModel(
        structure=structure,
        accuracy=Accuracy.untested(shape[1], unit_axis >= 0),
        notes=(),
        posterior=posterior,
        inventory=inventory,
        checks=checks,
        total_ratios=np.empty(0),
        has_ranges=lines.owner.length >= 8 or len(fitted) - lines.owner.length >= 5,
        has_answers=bool(np.mean(lines.weights == 1) > 0.5 and lines.owner.count.max() > 1),
        choice=(),
    )
    return model.layer(())


def _estimable(records: Records, cells: Indices) -> Flags:
    """Which labels have a value or a limit, a fact, or a place between steps that have values."""
    found = []
    for dimension, codes in zip(records.dimensions, cells.T, strict=True):
        known = np.bincount(codes, minlength=len(dimension)) > 0
        if not known.all() and (steps := steps_of(dimension, known)) is not None:
            known |= (steps > np.nanmin(steps[known])) & (steps < np.nanmax(steps[known]))
        for _, texts in dimension.facts:
            known |= np.array(texts) != ""
        found.append(known)
    return np.concatenate(found)


def _conclude(learned: Learned, lines: ScaledLines, records: Records, fitted: Indices) -> tuple[Posterior, Checks]:
    solution = learned.solution
    count = lines.owner.length
    residuals, uncertainty = solution.leave_one_out()
    has_say = solution.noise[:count] < UNKNOWN_VARIANCE
    scores = (np.abs(residuals) / np.sqrt(uncertainty + solution.noise))[:count][has_say]
    reach = (len(scores) * np.quantile(scores, 0.9) + 100 * _NORMAL_REACH) / (len(scores) + 100) * (1 + 3 / len(scores))

    share = learned.own / solution.noise
    keys = cell_keys(learned.cells, records.shape)
    keys, first = np.unique(keys, return_index=True)
    informed = Informed(
        keys, (share * solution.residuals)[first], (1 - share)[first], (learned.own * (1 - share))[first]
    )
    posterior = Posterior(
        shape=records.shape,
        terms=learned.terms,
        variances=learned.variances,
        means=np.append(solution.coefficients[:, 0], 0),
        errors=np.pad(solution.errors.astype(np.float32), ((0, 1), (0, 0))),
        noise=learned.noise,
        informed=informed,
        scale=lines.scale,
        unit_axis=lines.unit_axis,
        reach=float(reach),
    )

    scale = lines.scale_at(lines.cells)
    estimates = scale.inverse((learned.z - residuals)[:count])
    figures = scale.inverse(learned.z[:count])
    expected_errors = _MEDIAN_ERROR * np.sqrt(uncertainty + learned.own)[:count] * scale.slope(estimates) * scale.sd
    columns = Grouping(lines.cells[:, 1], records.shape[1])
    others = np.maximum(columns.sum(has_say)[columns.index] - has_say, 1)
    averages = (columns.sum(figures * has_say)[columns.index] - figures * has_say) / others
    unit = scale.sd * scale.divisor if lines.unit_axis >= 0 else 1
    verdict = verdict_of((np.abs(figures - estimates) / unit)[has_say], (np.abs(figures - averages) / unit)[has_say])

    measured = records.keys[run_starts(records.keys)]
    places = np.searchsorted(measured, cell_keys(lines.cells, records.shape))
    by_cell = np.full((3, len(measured)), np.nan)
    by_cell[:, places] = expected_errors, np.hypot(averages - estimates, expected_errors), estimates
    wild_cells = lines.owner.index[learned.wild.lines]
    sizes = lines.owner.count[wild_cells]
    checks = Checks(
        expected_errors=by_cell[0],
        expected_average_errors=by_cell[1],
        sizes=by_cell[2],
        is_better=verdict == "tested",
        wild_lines=fitted[learned.wild.lines],
        wild_cells=places[wild_cells],
        wild_implied=learned.wild.implied / (sizes if records.statistic == "sum" else 1),
        wild_alone=sizes == 1,
    )
    return posterior, checks
