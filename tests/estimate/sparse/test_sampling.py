"""The sampler's two ways to draw a side, and its threads. Limits are lowered, so that small tables pass them."""

import numpy as np
import pytest
import torch

from bench import ratings_generated
from bench.ratings import split
from core import fit
from core.estimate import Settings, estimate
from core.estimate.numerics.runtime import allowing_threads
from core.library.reading.inputs import read_table


@pytest.fixture
def as_if_large(monkeypatch):
    def lower_limits():
        for name, value in {
            "fit._MANY_RATINGS": 0,
            "fit._VALUES_FOR_THREADS": 0,
            "blocks._CELLS_AT_ONCE": 8000,
            "blocks._NUMBERS_IN_A_TILE": 4000,
            "prior._LINES_AT_ONCE": 256,
            "regression._LINES_AT_ONCE": 256,
        }.items():
            monkeypatch.setattr(f"core.estimate.gibbs.{name}", value)

    return lower_limits


def stars():
    return ratings_generated.ratings(1000, 250, 40_000)


def percentages():
    """With so little noise that the lines' equations are ill-conditioned."""
    random = np.random.default_rng(0)
    rows, columns, _ = stars()
    scores = (random.normal(size=(1000, 4))[rows] * random.normal(size=(250, 4))[columns]).sum(1)
    return rows, columns, np.round(100 / (1 + np.exp(-scores - random.normal(0, 0.2, len(rows)))))


def predicted(cells, **settings):
    model = fit(cells["rows"], cells["columns"], cells["values"], **settings)
    return model.predict(cells["asked_rows"], cells["asked_columns"])


@pytest.mark.parametrize("make", [stars, percentages])
def test_conjugate_gradients_do_as_well_as_exact_draws(make, as_if_large):
    cells = split(*make())
    truth = cells["truth"]
    exact = predicted(cells)
    as_if_large()
    found = predicted(cells)
    assert not np.array_equal(found.values, exact.values)
    assert np.linalg.norm(found.values - truth) < 1.015 * np.linalg.norm(exact.values - truth)
    assert 0.875 < np.mean((found.low <= truth) & (truth <= found.high)) < 0.95
    assert np.median(found.high - found.low) == pytest.approx(np.median(exact.high - exact.low), rel=0.08)


def test_conjugate_gradients_bear_empty_lines_and_lines_that_agree(as_if_large):
    rows, columns, values = stars()
    values = np.where((rows % 50 == 0) | (columns == 249), np.nan, np.where(rows % 7, values, 5))
    as_if_large()
    found = (
        fit(rows, columns, values, effort=2).predict(np.arange(7, 350, 7).repeat(200), np.tile(range(200), 49)).values
    )
    assert np.isfinite(found).all()
    assert found.mean() > 4.7


@pytest.mark.parametrize("kind", ["ratings", "pay", "counts"])
def test_the_numbers_are_the_same_on_any_number_of_threads(kind, as_if_large):
    cells = split(*getattr(ratings_generated, kind)(2500, 900, 60_000))
    as_if_large()
    found = []
    for threads in (1, 2, 5):
        with allowing_threads(lambda threads=threads: threads), torch.inference_mode(threads == 5):
            prediction = predicted(cells, effort=2)
        found.append(np.array([prediction.values, prediction.low, prediction.high]).tobytes())
    assert found[0] == found[1] == found[2]


def test_columns_of_yes_and_no_do_not_shrink_the_noise_without_end():
    random = np.random.default_rng(0)
    levels = random.integers(0, 20, (1500, 3))
    amounts = random.normal(size=20)[levels].sum(1) + random.normal(0, 0.3, 1500)
    truth = np.column_stack([amounts, np.eye(20)[levels].reshape(1500, -1)])
    hidden = random.random(truth.shape) < 0.1
    observations = read_table(np.where(hidden, np.nan, truth), None, None)
    found = estimate(observations, Settings(), sparse=True).predict(
        observations.rows.codes, observations.columns.codes[0]
    )
    assert np.nanmean(np.abs(found.values - amounts)) < 0.65 * amounts.std()
