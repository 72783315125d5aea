"""`complete`: an array or a frame, filled."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..estimate import DERIVATIONS, WEAKNESSES, Accuracy, Settings, estimate
from ..estimate.insights import Insights
from ..estimate.numerics.arrays import Flags, Floats
from .reading.inputs import as_table, draw_count
from .reading.layout import Layout
from .results.exploring import Exploring
from .results.frames import table_frame
from .results.notebook import summary, table_html


@dataclass(frozen=True, eq=False, repr=False)
class Completion(Exploring):
    """A filled table. Every array is (rows, columns), in the order given."""

    values: Floats  # Known cells are unchanged; NaN where there is no estimate.
    low: Floats  # The 90% range
    high: Floats
    estimated: Flags
    weak: NDArray[np.object_]  # Why an estimate is weak or a gap stays blank; else None.
    follows: NDArray[np.object_]  # What an estimate follows from, where other cells determine it; else None.
    notes: tuple[str, ...]
    accuracy: Accuracy
    _layout: Layout

    def draws(self, n: int) -> Floats:
        """(n, rows, columns): whole tables that might be the true one. They are the same on every call."""
        return self._model.complete_draws(self._observations, draw_count(n), *self._every_cell)

    def to_frame(self, part: str = "values", *, backend: str | None = None) -> Any:
        """One of the arrays, by its name, under the caller's labels. "long" gives one line a cell, with its range.

        The frame is of the kind that came in, or else pandas'. `backend` may be "pandas", "polars" or "pyarrow".
        """
        long = ("values", "estimated", "low", "high", "weak")
        return table_frame(
            self._layout, part, {name: getattr(self, name) for name in (*long, "follows")}, long, backend
        )

    def __repr__(self) -> str:
        return f"<Completion: {summary(self._observations, self.accuracy)}>"

    def _repr_html_(self) -> str:
        estimates = partial(self._model.complete, self._observations)
        return table_html(self._observations, estimates, self.accuracy, self.notes)


def complete(
    values: Any,
    rows: Iterable[Hashable] | Hashable | None = None,
    columns: Iterable[Hashable] | None = None,
    method: str = "auto",
    *,
    rank: int | None = None,
    rate: float | None = None,
    steps: int | None = None,
    lower: float | None = None,
    upper: float | None = None,
    effort: int | None = None,
    totals: str = "auto",
    shape: str = "auto",
    at_least: ArrayLike | None = None,
    at_most: ArrayLike | None = None,
    confirmed: Iterable[tuple[int, int]] = (),
    unstored: str | None = None,
) -> Completion:
    """Fill the gaps of `values` (rows, columns), which are NaN or None. A frame brings its own labels.

    A frame's row labels are its index, its leading columns of text, or the columns that `rows` names. For a SciPy
    sparse matrix, `unstored` says whether the cells that it does not store are "gaps" or "zeros".

    Text is read as on the page, so a cell may hold "$61k", "12%" or "does not exist". Raises InputError, naming the
    cause, for anything that cannot be read. `confirmed` lists the (row index, column index) of values that are no
    typos, as `suspects()` does. `at_least` and `at_most` hold the gaps' known limits, with NaN where there is none.
    """
    settings = Settings(method, rank, rate, steps, lower, upper, effort, totals, shape)
    table = as_table(values, rows, columns, unstored)
    observations = table.observations(confirmed, at_least, at_most)
    model = estimate(observations, settings)
    row_codes = observations.rows.codes[:, None]
    column_codes = observations.columns.codes
    found = model.complete(observations, row_codes, column_codes)
    entered = ~np.isnan(observations.triplets().to_dense())[row_codes, column_codes]
    return Completion(
        _insights=Insights(observations, model),
        _settings=settings,
        _layout=table.layout,
        values=found.values,
        low=found.low,
        high=found.high,
        estimated=~entered & ~np.isnan(found.values),
        weak=WEAKNESSES[found.reason],
        follows=DERIVATIONS[found.reason],
        notes=(*table.notes, *model.notes),
        accuracy=replace(
            model.accuracy,
            column_miss=model.accuracy.column_miss[column_codes],
            column_average_miss=model.accuracy.column_average_miss[column_codes],
        ),
    )
