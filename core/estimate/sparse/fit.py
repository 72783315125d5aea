"""Run an estimator on a table's known cells, then calibrate and test it on some that it did not see."""

from dataclasses import replace

import numpy as np

from ..accuracy import Accuracy
from ..methods import METHODS
from ..numerics.arrays import Floats, Indices
from ..numerics.runtime import Progress, stage
from ..numerics.triplets import Triplets
from ..observations import Observations
from ..settings import Settings
from ..structure import Structure, notes
from .diagnostics import assess
from .factors import FactorModel, SparseEstimator, TrainingSet
from .holdout import Calibration, balance_variances, holdout_runs, scattered_holdout
from .kriging import Kriging, with_empty_steps
from .model import Predictor, SparseModel
from .scaling import Response, choose_response


def fit_sparse(
    observations: Observations,
    structure: Structure,
    cells: Triplets,
    estimator: SparseEstimator,
    settings: Settings,
    progress: Progress,
) -> SparseModel:
    """The model of a table that has `cells` to fit."""
    progress(0.02)
    response = choose_response(cells, structure.mixed_units, may_transform=METHODS[settings.method].adaptive)
    holdout = scattered_holdout(cells)
    confirmed = np.empty(0, np.intp)
    if observations.confirmed.any():
        confirmed = np.flatnonzero(observations.confirmed[observations.cells.find(*cells.positions)[1]])
    validation, final = _fit_predictors(
        structure, cells, response, holdout, confirmed, estimator, settings, stage(progress, 0.03, 0.95)
    )
    if len(holdout):
        accuracy = assess(structure, cells, final, validation, holdout)
    else:
        accuracy = Accuracy.untested(len(observations.columns), structure.mixed_units)
    return SparseModel(
        structure=structure,
        accuracy=accuracy,
        notes=() if len(holdout) else (notes.TOO_SCATTERED,),
        predictor=final,
        observed=observations.cells,
        absent=observations.absent_cells,
    )


def _fit_predictors(
    structure: Structure,
    cells: Triplets,
    response: Response,
    holdout: Indices,
    confirmed: Indices,
    estimator: SparseEstimator,
    settings: Settings,
    progress: Progress,
) -> tuple[Predictor, Predictor]:
    """A predictor that has not seen the holdout, and a calibrated one that has seen every cell."""
    scores = cells.with_values(response.scores(cells))
    steps, steps_are_rows = _longer_sequence(structure)
    hidden = holdout
    if not METHODS[settings.method].adaptive or not len(holdout):
        steps = None
    if steps is not None:
        hidden = np.union1d(holdout, holdout_runs(scores.transposed() if steps_are_rows else scores, steps))

    def residuals(known: Triplets, factors: FactorModel) -> Triplets:
        return known.with_values(response.residuals(known.values, factors.mean(*known.positions)))

    def predictor(factors: FactorModel) -> Predictor:
        rows = with_empty_steps(factors.rows, structure.rows)
        columns = with_empty_steps(factors.columns, structure.columns)
        return Predictor(FactorModel(rows, columns), response.scale, None, Calibration())

    # Only `svd` needs the score of 0, and it has a linear scale.
    zero = 0.0 if structure.mixed_units else float(-response.scale.centre / response.scale.sd)
    progress(0)
    training = TrainingSet(scores, hidden, response.is_rating, response.censored_at, zero, confirmed)
    fits = estimator(training, settings, progress)
    if not len(holdout):
        return predictor(fits.validation), predictor(fits.final)

    tested = scores.take(holdout)
    fits = balance_variances(fits, residuals(tested, fits.validation))
    validation = predictor(fits.validation)
    final = predictor(fits.final)
    if steps is not None:
        unseen = residuals(scores, validation.factors)
        kriging = Kriging.of(unseen.without(hidden), steps, steps_are_rows)
        kriging = kriging.tuned(unseen.take(hidden), validation.factors.sd(*scores.take(hidden).positions))
        whole = Kriging.of(residuals(scores, final.factors), steps, steps_are_rows)
        validation = replace(validation, kriging=kriging)
        final = replace(final, kriging=replace(kriging, cells=whole.cells, residuals=whole.residuals))
    mean, sd = validation.standard(structure, *tested.positions)
    return validation, replace(final, calibration=Calibration.of(response.residuals(tested.values, mean) / sd))


def _longer_sequence(structure: Structure) -> tuple[Floats | None, bool]:
    """The steps to follow, if any, and whether they are the rows. The longer side has the nearer neighbours."""
    height, width = structure.shape
    if structure.rows.is_sequence and (height > width or not structure.columns.is_sequence):
        return structure.rows.steps, True
    return structure.columns.steps if structure.columns.is_sequence else None, False
