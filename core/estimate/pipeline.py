"""From observations to a model: find the table's structure, choose a path, and run the method on it.

The dense path holds every cell. The sparse path holds only the known ones, and a short vector for each line.
"""

import hashlib
import math
from dataclasses import replace
from functools import cache, partial

import numpy as np

from ..errors import InputError
from .accuracy import Accuracy
from .constraints.obey import is_constrained, obey
from .dense.fit import fit_dense
from .foldin.prepare import with_row_model
from .foldin.samples import fit_keeping_ensemble, suits_ensemble
from .methods import METHODS, load_estimator
from .model import BlankModel, Model
from .numerics.arrays import Floats, Indices
from .numerics.runtime import Progress, may_need_torch, no_progress, one_blas_thread, stage
from .numerics.triplets import SIDES, Triplets
from .observations import Dimension, Observations
from .records.totals import find_record_totals
from .settings import Settings
from .sparse.fit import fit_sparse
from .structure import Structure, find_structure, notes
from .structure.bounds import scale_ends
from .structure.relations import Relations
from .structure.suspects import find_suspects
from .structure.totals import MOST_VALUES_FOR_RUNS, find_totals
from .structure.units import units_run_by_row
from .turned import TurnedModel

VERSION = 22  # Raise it with any change that moves a number or a model's fields: stored fits are keyed by it.
MAX_CELLS = 2_000_000  # Rows times columns, on the dense path.
RATINGS_CELLS = 200_000  # From this size, and this many values, ratings are fitted as well sparsely as densely.
RATINGS_VALUES = 10_000
_FOR_RECORDS = "records.fit:fit_records"


def estimate(
    observations: Observations,
    settings: Settings,
    progress: Progress = no_progress,
    *,
    sparse: bool | None = None,
    with_ranges: bool = True,
) -> Model:
    """Fit a table. The same observations and settings always give the same model.

    `progress` may raise to cancel the fit. `sparse` forces a path, so that the two can be compared. Unless
    `with_ranges`, a simple method may skip its cross-validation, and only the model's estimates can be used.
    """
    progress(0)
    observations.check_finite()
    unused = []
    if observations.records is not None:
        if _needs_records_model(observations, settings):
            with one_blas_thread():
                of_records: Model = load_estimator(_FOR_RECORDS)(observations, settings, progress)
            progress(1)
            return of_records
        has_facts = observations.rows.facts or observations.columns.facts
        if not METHODS[settings.method].adaptive and (has_facts or not observations.records.is_plain):
            unused.append(f"The method {settings.method} takes one figure a cell, and uses no counts or facts.")
        observations = _as_plain(observations)
    with one_blas_thread(), may_need_torch(settings.method):
        if units_run_by_row(observations):
            model: Model = TurnedModel.of(
                _fit(observations.transposed(), settings, progress, sparse, with_ranges, is_turned=True)
            )
        else:
            model = _fit(observations, settings, progress, sparse, with_ranges)
        if with_ranges:
            model = with_row_model(model, observations)
    progress(1)
    remarks = [*unused, *model.notes, *notes.about_structure(observations, model.structure)]
    if model.accuracy.verdict == "too_few" and not model.is_sparse and model.structure.rows.fitted.any():
        remarks.append(notes.about_too_few(observations, model.structure))
    return replace(model, notes=tuple(remarks))


def estimate_samples(observations: Observations, mixed_units: bool) -> Model:
    """Fit a table whose rows are unnamed samples, for the sake of folding in more of them. No line is a total.

    Where it can, the model keeps the ensemble. That estimates a new row as well as a refit, but cannot be stored.
    """
    observations.check_finite()
    settings = Settings()
    with one_blas_thread(), may_need_torch(settings.method):
        trusted, structure, cells, *_ = _without_typos(observations, settings, mixed_units, Relations([], [], None))
        if len(cells) and not suits_sparse(structure, cells, settings) and suits_ensemble(structure):
            return fit_keeping_ensemble(trusted, structure, _with_signs(settings, structure))
        model = _fit_trusted(trusted, structure, cells, no_progress, settings, sparse=None, with_ranges=True)
        return with_row_model(model, trusted)


def _fit(
    observations: Observations,
    settings: Settings,
    progress: Progress,
    sparse: bool | None,
    with_ranges: bool,
    is_turned: bool = False,
) -> Model:
    """The model of a table whose units, if they differ, run by column."""
    relations = Relations.of(observations, settings)
    trusted, structure, cells, positions, expected = _without_typos(observations, settings, is_turned, relations)
    with_ranges = with_ranges or is_constrained(trusted, structure, relations, settings)
    fit = partial(_fit_trusted, settings=settings, sparse=sparse, with_ranges=with_ranges)
    first = 0.5 if relations.totals or len(observations.limited) else 1  # They may call for a second fit.
    model = fit(trusted, structure, cells, stage(progress, 0, first))
    model = obey(model, observations, trusted, relations, settings, fit, stage(progress, first, 1), is_turned)
    if not len(positions):
        return model
    estimates = model.predict(*positions.T).values
    implied = np.where(np.isnan(estimates), expected, estimates)
    is_entered, _ = observations.cells.find(*positions.T)  # A typo's mirror image is left out with it.
    return replace(model, suspects=positions[is_entered], implied=implied[is_entered])


def _without_typos(
    observations: Observations, settings: Settings, mixed_units: bool, relations: Relations
) -> tuple[Observations, Structure, Triplets, Indices, Floats]:
    """The observations to fit, their structure and cells; and where the likely typos are, with what belongs there."""
    trusted = relations.to_fit(observations)
    structure, cells = find_structure(trusted, settings, mixed_units, relations)
    suspects = find_suspects(trusted, cells, structure)
    positions = np.column_stack([trusted.row_codes[suspects.indices], trusted.column_codes[suspects.indices]])
    if len(positions):  # A typo may have hidden some structure, such as the top of a rating scale.
        trusted = suspects.left_out_of(trusted, cells)
        structure, cells = find_structure(trusted, settings, mixed_units, relations)
    return trusted, structure, cells, positions, suspects.expected


def _fit_trusted(
    observations: Observations,
    structure: Structure,
    cells: Triplets,
    progress: Progress,
    settings: Settings,
    sparse: bool | None,
    with_ranges: bool,
) -> Model:
    """The model of a table in which every value is believed."""
    method = METHODS[settings.method]
    if not len(cells):
        return _blank_model(observations, structure)
    settings = _with_signs(settings, structure)
    has_facts = method.adaptive and bool(observations.rows.facts or observations.columns.facts)
    if suits_sparse(structure, cells, settings) if sparse is None else sparse:
        model = fit_sparse(observations, structure, cells, load_estimator(method.sparse), settings, progress)
        return replace(model, notes=(*model.notes, notes.FACTS_UNUSED)) if has_facts else model
    if has_facts:
        with_facts: Model = load_estimator("records.fit:fit_with_facts")(observations, structure, progress)
        return with_facts
    estimator = load_estimator(method.dense)
    if not (with_ranges or method.adaptive):
        estimator = partial(estimator, with_ranges=False)
    return fit_dense(observations, structure, estimator, settings, progress)


def _with_signs(settings: Settings, structure: Structure) -> Settings:
    """Where the table implies no lower bound, the method is to assume no sign either."""
    is_unbounded = settings.lower is None and np.isneginf(structure.bounds.lower).all()
    return replace(settings, lower=-np.inf) if is_unbounded else settings


def beyond_simple_methods(observations: Observations) -> str:
    """What kind of table it is, if only the method `auto` can fit it; or else ""."""
    records = observations.records
    if records is None:
        return ""
    if any(len(layer) > 1 for layer in records.layers):
        return "a table with layers"
    lists_few = records.listed is not None and math.prod(observations.shape) > MAX_CELLS
    return "so large a table, where only the listed cells exist" if lists_few else ""


def _needs_records_model(observations: Observations, settings: Settings) -> bool:
    """Whether records say more than a plain table would. The simple methods take one figure a cell, and no layers."""
    records = observations.records
    assert records is not None
    kind = beyond_simple_methods(observations)
    if METHODS[settings.method].adaptive:
        return len(records) > 0 and bool(kind or not records.is_plain)
    if kind:
        raise InputError(f"The method {settings.method} cannot fit {kind}. Choose the method auto.")
    return False


def _as_plain(observations: Observations) -> Observations:
    """The pooled view of records, in which the pairs that they do not list are absent."""
    records = observations.records
    assert records is not None
    if records.listed is None or math.prod(observations.shape) > MAX_CELLS:
        return replace(observations, records=None)
    exists = np.zeros(observations.shape, bool)
    for cells in (records.codes, records.listed, records.limited):
        exists[cells[:, 0], cells[:, 1]] = True
    exists[tuple(observations.absent.T)] = False
    return replace(observations, records=None, absent=np.argwhere(~exists))


def suits_sparse(structure: Structure, cells: Triplets, settings: Settings) -> bool:
    """Every table past the dense limit does. Below it, large tables of ratings do, for a method that may choose."""
    height, width = structure.shape
    if height * width > MAX_CELLS:
        return True
    if not METHODS[settings.method].adaptive or height * width < RATINGS_CELLS or len(cells) < RATINGS_VALUES:
        return False
    has_sequence = structure.rows.is_sequence or structure.columns.is_sequence
    return not has_sequence and not structure.mixed_units and scale_ends(cells.values) is not None


def fingerprint(observations: Observations) -> str:
    """A hash of all in a table that its fit depends on. The order of the lines counts only by the totals it shows."""
    if observations.records is not None and not observations.records.is_plain:
        totals = find_record_totals(observations.records)
    else:
        found = find_totals(observations) if len(observations) <= MOST_VALUES_FOR_RUNS else []
        totals = [(SIDES.index(total.side), total) for total in found]
    groups = sorted((axis, total.line, total.parts.tolist()) for axis, total in totals)
    return hashlib.sha256(f"{observations.digest()}{groups}".encode()).hexdigest()


@cache
def warm_up(method: str = "auto") -> None:
    """Fit a tiny table, so that the method's modules are loaded before its first real fit."""
    rows, columns = np.nonzero(~np.eye(4, dtype=bool))
    values = np.sqrt(1.0 + rows + columns)
    estimate(
        Observations.build(Dimension.of("abcd"), Dimension.of("1234"), rows, columns, values), Settings(method, steps=1)
    )
    load_estimator(_FOR_RECORDS)


def _blank_model(observations: Observations, structure: Structure) -> BlankModel:
    return BlankModel(
        structure=structure,
        accuracy=Accuracy.untested(len(observations.columns), mixed_units=False),
        notes=(notes.NO_VALUES,),
        absent=observations.absent_cells,
    )
