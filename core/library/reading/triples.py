"""Read the arguments of `fit`: three lists with one entry a cell, or a sparse matrix."""

from typing import Any

import numpy as np

from ...errors import InputError
from ...estimate import Observations
from ...formats import UNITS, check_lines
from .cells import as_numbers, read_entries
from .inputs import read_limits
from .labels import LabelIndex, as_label_array, as_line
from .layout import name_of
from .sparse import stored_cells


def read_triples(
    row_labels: Any, column_labels: Any, values: Any, confirmed: Any, at_least: Any, at_most: Any
) -> tuple[LabelIndex, LabelIndex, Observations]:
    """The rows, the columns and the cells."""
    if column_labels is None or values is None:
        raise InputError(
            'Pass three columns, as in `fit(frame["user"], frame["item"], frame["rating"])`, or a SciPy sparse matrix. '
            "For a table of rows and columns, use `complete`."
        )
    row_array = as_label_array(row_labels)
    column_array = as_label_array(column_labels)
    cells = as_line(values)
    if not row_array.shape == column_array.shape == cells.shape:
        raise InputError("The row labels, column labels and values must be three lists of equal length.")
    entries = read_entries(cells, lambda place, bad: f"The value at index {place} is {bad.text!r:.40}. {bad.reason}")
    is_confirmed = np.zeros(cells.shape, bool) if confirmed is None else as_numbers(confirmed) > 0
    if is_confirmed.shape != cells.shape:
        raise InputError("`confirmed` must be true or false for each of the values.")
    rows, row_index = LabelIndex.factorise("row", row_array)
    columns, column_index = LabelIndex.factorise("column", column_array)
    rows.name = name_of(row_labels, rows.name)
    columns.name = name_of(column_labels, columns.name)
    limited, limits = read_limits(entries, at_least, at_most)
    limits = np.column_stack([row_index[limited], column_index[limited], limits])
    absent = np.column_stack([row_index[entries.absent], column_index[entries.absent]])
    known = ~np.isnan(entries.values)  # Indexing by it copies, so the caller's later changes do not reach the model.
    row_index = row_index[known]
    column_index = column_index[known]
    observations = Observations.build(
        rows.dimension,
        columns.dimension,
        row_index,
        column_index,
        entries.values[known],
        confirmed=is_confirmed[known],
        unit_codes=entries.unit_codes[known],
        units=UNITS,
        absent=absent,
        limits=limits,
    )
    return rows, columns, observations


def read_matrix(matrix: Any, unstored: str | None) -> tuple[LabelIndex, LabelIndex, Observations]:
    """The stored cells of a sparse matrix. Its rows and columns are labelled 0, 1, 2 and so on, the empty ones too."""
    if unstored not in (None, "gaps"):
        raise InputError(
            f'`fit` estimates the unstored cells, so unstored must be "gaps", not {unstored!r:.40}. '
            'If they are zeros, use `complete(matrix, unstored="zeros")`.'
        )
    row_index, column_index, values = stored_cells(matrix, unstored)
    check_lines(*matrix.shape)
    rows = LabelIndex("row", range(matrix.shape[0]))
    columns = LabelIndex("column", range(matrix.shape[1]))
    known = ~np.isnan(values)
    cells = row_index[known], column_index[known], values[known]
    return rows, columns, Observations.build(rows.dimension, columns.dimension, *cells, units=UNITS)
