"""Read the ratings of someone who was not in the fit."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from narwhals.dependencies import is_pandas_series

from ...errors import InputError
from ...estimate import Model
from ...estimate.numerics.arrays import Flags, Floats
from ...estimate.observations import MAX_MAGNITUDE
from .cells import as_array, read_entries
from .frames import backend_of
from .labels import LabelIndex

_SLACK = 0.05  # Of a scale's length. The ends of a slider may lie a little past all the fitted values.


def read_ratings(ratings: Any, columns: LabelIndex, model: Model) -> Floats:
    """One row (columns,), with NaN for gaps, from a mapping or a pandas Series of column labels and values."""
    if is_pandas_series(ratings):
        labels = ratings.index.tolist()
        cells = as_array(ratings)
    elif isinstance(ratings, Mapping):
        labels = list(ratings)
        cells = as_array(np.fromiter(ratings.values(), object, len(labels)))
    else:
        kind = f"{backend_of(ratings) or ''} {type(ratings).__name__}".strip()
        raise InputError(f"The ratings must be a dict or a pandas Series, as in {{item: rating}}, not a {kind}.")

    def refuse(wrong: Flags, why: str) -> None:
        if wrong.any():
            raise InputError(f"{holding(int(wrong.argmax()), cells[wrong].tolist()[0])} {why}")

    def holding(place: int, value: object) -> str:
        return f"The rating of {labels[place]!r:.40} is {value!r:.40}."

    refuse(
        np.array([isinstance(cell, Collection) and not isinstance(cell, str) for cell in cells]),
        "It must be one number.",
    )
    entries = read_entries(cells, lambda place, bad: f"{holding(place, bad.text)} {bad.reason}")
    values = entries.values
    is_limit = ~np.isnan(entries.at_least) | ~np.isnan(entries.at_most)
    refuse(
        (np.abs(values) > MAX_MAGNITUDE) | is_limit | entries.absent,
        "It must be a finite number, or None for no rating.",
    )
    codes = columns.codes(labels)

    bounds = model.structure.bounds
    lower = bounds.lower[codes]
    upper = bounds.upper[codes]
    slack = _SLACK * (upper - lower)  # Infinite where there is no scale.
    is_off = ((values < lower - slack) | (values > upper + slack)) & ~model.total_columns[codes]
    if is_off.any():
        scale = f"{lower[is_off][0]:g} to {upper[is_off][0]:g}"
        refuse(is_off, f"The fitted scale runs from {scale}. If it is wider, pass `lower` and `upper` to `fit`.")

    given = ~np.isnan(values)
    row = np.full(len(bounds.lower), np.nan)
    row[codes[given]] = values[given]
    refuse(given & (row[codes] != values), "It is also given another.")
    return row
