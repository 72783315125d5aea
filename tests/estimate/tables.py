"""Observations for tests that go below the library. Labels sort as given, so a line's code is its position."""

from types import SimpleNamespace

import numpy as np

from core.estimate import Dimension, Model, Observations, Settings, estimate
from core.library.reading.inputs import read_table


def numbered(word, count):
    return [f"{word} {k:06}".strip() for k in range(count)]


def observe(rows, columns, row_index, column_index, values, **more):
    assert (list(rows), list(columns)) == (sorted(rows), sorted(columns))
    return Observations.build(Dimension.of(rows), Dimension.of(columns), row_index, column_index, values, **more)


def observe_table(table, rows=None, columns=None, **more):
    table = np.asarray(table, float)
    known = ~np.isnan(table)
    rows = numbered("row", table.shape[0]) if rows is None else rows
    columns = numbered("item", table.shape[1]) if columns is None else columns
    return observe(rows, columns, *np.nonzero(known), table[known], **more)


def every_cell(observations):
    return np.ix_(*map(range, observations.shape))


def solve(table, rows=None, columns=None, sparse=False, at_least=None, at_most=None, draws=40, **settings):
    """Fit on either path, store the model and read it back, and give the whole table in the order given."""
    observations = read_table(table, rows, columns, at_least=at_least, at_most=at_most)
    model = estimate(observations, Settings(effort=1, **settings), sparse=sparse)
    model = Model.from_bytes(model.to_bytes())
    cells = observations.rows.codes[:, None], observations.columns.codes
    return SimpleNamespace(
        **vars(model.complete(observations, *cells)),
        draws=model.complete_draws(observations, draws, *cells),
        notes=" ".join(model.notes),
        model=model,
        cells=cells,
    )


def amounts(height, width, hidden=0.25, seed=0):
    """Whole numbers with row and column effects that multiply: (truth, the same with gaps)."""
    random = np.random.default_rng(seed)
    logs = random.normal(0, 0.5, (height, 1)) + random.normal(0, 0.4, width) + random.normal(0, 0.15, (height, width))
    truth = np.round(800 * np.exp(logs))
    return truth, np.where(random.random(truth.shape) < hidden, np.nan, truth)
