"""A sparse fit's accuracy, on a sample of the gaps."""

import numpy as np

from ..accuracy import Accuracy, pooled_median, relative_error, verdict_of
from ..numerics.arrays import Floats, Indices, weighted_median
from ..numerics.triplets import SAMPLE_SIZE, Triplets, sample_indices
from ..structure import Structure
from .model import Predictor

_SAMPLED_GAPS = 4000


def assess(
    structure: Structure, cells: Triplets, final: Predictor, validation: Predictor, holdout: Indices
) -> Accuracy:
    """The accuracy of `final`. The verdict comes from `validation`, which has not seen the `holdout` cells."""
    columns = cells.columns
    count = columns.count
    largest = float(np.abs(cells.values).max()) or 1.0
    gaps_by_column = _gap_counts(count, cells.rows.count)

    # The leave-one-out errors of a column average, weighted by each column's gaps so that they compare with ours.
    average_errors = np.abs(cells.values - columns.mean(cells.values)[columns.index])
    average_errors *= (count / np.maximum(count - 1, 1) / largest)[columns.index]
    column_average_miss = np.where(count > 1, largest * columns.median(average_errors), np.nan)
    average_errors[(count == 1)[columns.index]] = np.nan
    sample = sample_indices(len(cells))
    weights = (gaps_by_column / np.maximum(count, 1))[columns.index[sample]]
    average_miss = largest * weighted_median(average_errors[sample], weights)

    used = np.flatnonzero(count)
    rows = _representative_rows(structure, final, np.clip(SAMPLE_SIZE // len(used), 5, 200))
    column_miss = np.full(columns.length, np.nan)
    column_miss[used] = pooled_median(final.errors(structure, rows[:, None], used)[1])

    gap_rows = _representative_rows(structure, final, _SAMPLED_GAPS)
    gap_columns = np.random.default_rng(0).choice(len(count), _SAMPLED_GAPS, p=gaps_by_column / gaps_by_column.sum())
    estimates, median_errors = final.errors(structure, gap_rows, gap_columns)

    tested = cells.take(holdout)
    errors = np.abs(validation.ranges(structure, *tested.positions)[0] - tested.values) / largest
    unit = final.scale.at(tested.columns.index).divisor / largest if structure.mixed_units else 1
    return Accuracy(
        verdict=verdict_of(errors / unit, average_errors[holdout] / unit),
        miss=float(pooled_median(median_errors)),
        relative_miss=relative_error(cells.values, estimates, median_errors, structure.mixed_units),
        average_miss=None if np.isnan(average_miss) else average_miss,
        mixed_units=structure.mixed_units,
        column_miss=column_miss,
        column_average_miss=column_average_miss,
    )


def _gap_counts(count: Indices, crossing_count: Indices) -> Floats:
    """How many gaps each fitted line has. It is never quite 0, so that a full table can be sampled too."""
    return np.asarray((np.count_nonzero(crossing_count) - count + 1e-6) * (count > 0))


def _representative_rows(structure: Structure, predictor: Predictor, wanted: int) -> Indices:
    """`wanted` rows, evenly from the surest to the least sure, each as likely as it has gaps."""
    gaps = _gap_counts(structure.rows.count, structure.columns.count)
    fullest_column = np.asarray(structure.columns.count.argmax())
    _, errors = predictor.errors(structure, np.arange(len(gaps)), fullest_column)
    order = np.argsort(errors, kind="stable")
    cumulative = gaps[order].cumsum()
    return np.asarray(order[np.searchsorted(cumulative, (np.arange(wanted) + 0.5) / wanted * cumulative[-1])])
