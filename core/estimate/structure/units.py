"""Tell whether each column, or each row, has a unit of its own."""

import numpy as np

from ..numerics.arrays import MAD_TO_SD, median
from ..numerics.triplets import Triplets
from ..observations import Observations

_MANY_COLUMNS = 200
_FEW_ROWS = 6
_FEWEST_RATIOS = 4


def magnitudes_differ(cells: Triplets) -> bool:
    """Whether the columns' median magnitudes differ far more than the cells within a column do, on logs."""
    sample = cells.sample(cells.columns if cells.columns.length > 1000 else cells.rows)
    sample = sample.take(sample.values != 0)
    if cells.columns.length > _MANY_COLUMNS:  # Columns of one or two values would make it seem that none varies.
        sample = sample.take(sample.columns.count[sample.columns.index] >= 3)
    if np.count_nonzero(sample.columns.count) < 2:
        return False
    logs = np.log(np.abs(sample.values))
    logs -= logs.min()
    medians = sample.columns.median(logs)
    within = MAD_TO_SD * median(np.abs(logs - medians[sample.columns.index]))
    differ = medians[sample.columns.count > 0].std() > max(1.0, 1.3 * within)
    return bool(differ) and not _are_things_of_many_sizes(sample.with_values(logs))


def _are_things_of_many_sizes(logs: Triplets) -> bool:
    """Whether a few rows keep their ratios across many columns, as population and labour force do across countries."""
    height = int(np.count_nonzero(logs.rows.count))
    if not 2 <= height <= min(_FEW_ROWS, np.count_nonzero(logs.columns.count) / 2):
        return False
    table = logs.to_dense()[np.ix_(logs.rows.count > 0, logs.columns.count > 1)]
    first, second = np.triu_indices(height, 1)
    ratios = table[first] - table[second]
    ratios = ratios[np.isfinite(ratios).sum(1) >= _FEWEST_RATIOS]
    if not len(ratios):
        return False
    usual = np.nanmedian(ratios, 1, keepdims=True)
    return bool(np.median(np.abs(usual)) > 2 * MAD_TO_SD * np.nanmedian(np.abs(ratios - usual)))


def units_run_by_row(observations: Observations) -> bool:
    """Whether rows tell the written units better than columns do, as with revenue in $ over a margin in %."""
    if not observations.unit_codes.any():
        return False
    written = np.array(observations.units)[observations.unit_codes]
    by_row = observations.line_units("rows")[observations.row_codes] == written
    by_column = observations.line_units("columns")[observations.column_codes] == written
    return bool(by_row.sum() > by_column.sum()) and len(observations.columns) > 1
