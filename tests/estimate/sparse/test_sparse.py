"""Tables past the dense limit that are not ratings, through `estimate`."""

from dataclasses import replace

import numpy as np
import pytest

from bench import ratings_generated
from core import InputError
from core.estimate import METHODS, REASONS, Model, Settings, estimate
from core.estimate.insights import top
from tests.estimate.tables import numbered, observe, observe_table

QUICK = Settings(effort=2)


def held_out(cells, word="item", spare=(0, 0)):
    """Observations with a tenth of `cells` hidden and `spare` empty lines added, and the hidden cells."""
    rows, columns, values = cells
    hidden = np.arange(len(values)) % 10 == 0
    hidden &= np.isin(rows, rows[~hidden]) & np.isin(columns, columns[~hidden])
    down = numbered("row", rows.max() + 1 + spare[0])
    across = numbered(word, columns.max() + 1 + spare[1])
    return observe(down, across, *(array[~hidden] for array in cells)), [array[hidden] for array in cells]


def sparsely(observations, settings=QUICK):
    return estimate(observations, settings, sparse=True)


def having(observations, *cells, **more):
    old = observations.row_codes, observations.column_codes, observations.values
    arrays = map(np.append, old, zip(*cells, strict=True))
    return observe(observations.rows.labels, observations.columns.labels, *arrays, **more)


@pytest.fixture(scope="module")
def pay():
    """2,003 x 1,003, with the last three lines of each side empty."""
    return held_out(ratings_generated.pay(2000, 1000, 30_000), spare=(3, 3))[0]


@pytest.mark.parametrize(
    ("kind", "word"), [("ratings", "film"), ("pay", "job"), ("panel", "week"), ("measures", "item"), ("counts", "item")]
)
def test_the_sparse_path_is_about_as_good_as_the_dense_one_and_its_ranges_hold(kind, word):
    observations, (rows, columns, truth) = held_out(getattr(ratings_generated, kind)(1000, 40, 24_000), word)
    unit = np.array([np.median(np.abs(truth[columns == column])) + 1e-9 for column in range(40)])[columns]
    unit = unit if kind == "measures" else 1 + truth
    models = sparsely(observations, Settings()), estimate(observations, Settings(), sparse=False)
    sparse, dense = (model.predict(rows, columns) for model in models)
    assert np.mean(np.abs(sparse.values - truth) / unit) < 1.06 * np.mean(np.abs(dense.values - truth) / unit)
    assert 0.87 < np.mean((sparse.low <= truth) & (truth <= sparse.high)) < 0.94
    assert models[0].accuracy.mixed_units == (kind == "measures")
    assert models[0].accuracy.miss == pytest.approx(models[1].accuracy.miss, rel=0.3) or kind == "counts"


def test_a_small_table_of_ratings_gets_estimates_between_the_points_and_a_true_typical_error():
    observations, (rows, columns, truth) = held_out(ratings_generated.ratings(100, 30, 1500), "film")
    model = estimate(observations, Settings())
    values = model.predict(rows, columns).values
    assert np.mean(np.abs(values - values.round()) < 0.15) < 0.4
    assert model.accuracy.miss == pytest.approx(np.median(np.abs(values - truth)), rel=0.15)


@pytest.mark.parametrize(("method", "tolerance"), [("average", 1e-4), ("svd", 1e-3), ("sgd", 0.05)])
def test_the_other_methods_mean_the_same_on_either_path(method, tolerance):
    random = np.random.default_rng(0)
    table = 50 + random.normal(size=(200, 2)) @ random.normal(size=(2, 30)) + random.normal(0, 0.1, (200, 30))
    cells = np.nonzero(random.random(table.shape) < 0.7)
    observations, (rows, columns, _) = held_out((*cells, table[cells]))
    sparse, dense = sparsely(observations, Settings(method)), estimate(observations, Settings(method))
    assert np.abs(sparse.predict(rows, columns).values - dense.predict(rows, columns).values).mean() < tolerance


@pytest.mark.parametrize("method", METHODS)
def test_progress_only_rises_and_its_callback_can_cancel(pay, method):
    def progress(fraction):
        if 0.3 < fraction < 0.9:
            raise TimeoutError

    seen, settings = [], Settings(method, steps=20, effort=1)
    assert estimate(pay, settings, seen.append).is_sparse
    assert len(seen) > 10
    assert np.diff(seen).min() > -1e-9
    assert (seen[0], seen[-1]) == (0, 1)
    with pytest.raises(TimeoutError):
        estimate(pay, settings, progress)


def test_weak_and_blank_cells_say_why(pay):
    usual, full = np.bincount(pay.row_codes).argmax(), np.bincount(pay.column_codes).argmax()
    gap = np.setdiff1d(pay.column_codes, pay.column_codes[pay.row_codes == usual])[0]
    model = estimate(having(pay, (2000, full, 5e4), (2001, 1001, 5e4), absent=((usual, gap),)), QUICK)
    found = model.predict([2000, 2001, 2002, usual, usual], [gap, full, full, 1002, gap])
    assert [REASONS[reason] for reason in found.reason] == [
        "It rests on one value in its row.",
        "No values link its row to its column.",
        "Its row has no values.",
        "Its column has no values.",
        "It is marked as not existing.",
    ]
    assert np.isnan(found.values).tolist() == [False, False, True, True, True]
    assert found.high[1] / found.low[1] > 2 * found.high[0] / found.low[0]
    assert any("blocks that share no row or column" in note for note in model.notes)
    assert gap not in top(model, [usual], 1003)


def test_a_typo_is_a_suspect_and_moves_little():
    down, across, values = ratings_generated.pay(300, 40, 8000)
    observations, (rows, columns, _) = held_out((down, across, values))
    slipped, _ = held_out((down, across, values * np.where(np.arange(len(values)) == 8, 1000, 1)))
    before, after = sparsely(observations), sparsely(slipped)
    assert after.suspects[0].tolist() == [down[8], across[8]]
    assert after.implied[0] == pytest.approx(values[8], rel=0.3)
    np.testing.assert_allclose(after.predict(rows, columns).values, before.predict(rows, columns).values, rtol=0.15)


@pytest.mark.parametrize("label", ["Total", "Everything"])
def test_a_total_is_left_out_and_its_gaps_are_sums(salaries, label):
    truth, table = salaries(400, 8, 0.1)
    table = np.column_stack([table, np.where(np.arange(400) % 4, truth.sum(1), np.nan)])
    observations = observe_table(table, columns=[*(f"{k}a" for k in range(8)), label])
    model = sparsely(observations)
    assert np.flatnonzero(model.total_columns).tolist() == [8]
    assert label in model.notes[0]
    np.testing.assert_allclose(model.complete(observations, np.arange(400), 8).values, truth.sum(1), rtol=0.08)
    ordinary = replace(observations.columns, ordinary=model.total_columns)
    assert not sparsely(replace(observations, columns=ordinary)).total_columns.any()


def test_a_sequence_has_its_empty_steps_filled_and_its_ends_marked():
    rows, columns, values = ratings_generated.panel(300, 40, 11_000)
    kept = (columns != 20) & ((rows != 0) | (columns < 25))
    model = sparsely(held_out((rows[kept], columns[kept], values[kept]), "week")[0])
    between = model.predict(rows[columns == 20], 20)
    assert np.median(np.abs(between.values / values[columns == 20] - 1)) < 0.04
    assert {REASONS[reason] for reason in between.reason} == {REASONS[3]}
    beyond = model.predict(0, [26, 39])
    assert {REASONS[reason] for reason in beyond.reason} == {"It lies after the last value in its row."}
    assert np.diff(beyond.high / beyond.low) > 0


def test_bounds_are_kept(pay):
    model = estimate(pay, replace(QUICK, lower=50_000, upper=70_000))
    found = model.predict(np.arange(100)[:, None], np.arange(1000))
    estimated = found.low < found.high
    assert model.bounds == (50_000, 70_000) == (found.low[estimated].min(), found.high[estimated].max())


def test_a_model_is_small_and_a_cell_is_the_same_however_it_is_asked_for(pay):
    stored = estimate(pay, QUICK).to_bytes()
    model, rows, columns = Model.from_bytes(stored), np.arange(30), np.arange(40)
    assert 8 * model.size < len(stored) < 1e6
    grid = model.predict(rows[:, None], columns).values
    np.testing.assert_allclose(model.predict(rows, columns[:, None]).values.T, grid, rtol=1e-12)
    np.testing.assert_allclose(model.predict(rows, columns[:30]).values, grid.diagonal(), rtol=1e-12)
    np.testing.assert_allclose(model.predict(3, columns).values, grid[3], rtol=1e-12)


def test_bad_cells_are_named(pay):
    with pytest.raises(InputError, match="'row 002000', 'item 000005' is given two different values"):
        estimate(having(pay, (2000, 5, 1), (2000, 5, 2)), QUICK)
    with pytest.raises(InputError, match="'row 002000', 'item 000005' is not a finite number"):
        estimate(having(pay, (2000, 5, np.inf)), QUICK)
