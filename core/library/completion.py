"""`complete`: an array or a DataFrame, filled."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..estimate import REASONS, Accuracy, Settings, estimate
from ..estimate.arrays import Flags, Floats
from .exploring import Exploring
from .inputs import read_matrix


@dataclass(frozen=True, eq=False)
class Completion(Exploring):
    """A filled table. Every array is (rows, columns), in the order given."""

    values: Floats
    low: Floats
    high: Floats
    estimated: Flags
    weak: NDArray[np.object_]  # Why an estimate is weak or a gap stays blank; else None.
    notes: tuple[str, ...]
    accuracy: Accuracy


def complete(
    values: ArrayLike,
    rows: Iterable[Hashable] | None = None,
    columns: Iterable[Hashable] | None = None,
    method: str = "auto",
    *,
    rank: int | None = None,
    rate: float | None = None,
    steps: int | None = None,
    lower: float | None = None,
    upper: float | None = None,
    effort: int | None = None,
) -> Completion:
    """Fill the gaps of `values` (rows, columns), which are NaN or None. A DataFrame brings its own labels."""
    settings, given = Settings(method, rank, rate, steps, lower, upper, effort), read_matrix(values, rows, columns)
    table, down, across = given.values, given.down, given.across
    model = estimate(given.problem, settings)
    found, accuracy = model.predict(down[:, None], across), model.accuracy
    return Completion(
        given,
        settings,
        model,
        found.values,
        found.low,
        found.high,
        estimated=np.isnan(table) & ~np.isnan(found.values),
        weak=np.array([None, *REASONS[1:]], dtype=object)[found.reason],
        notes=model.notes,
        accuracy=replace(
            accuracy, column_miss=accuracy.column_miss[across], column_average_miss=accuracy.column_average_miss[across]
        ),
    )
