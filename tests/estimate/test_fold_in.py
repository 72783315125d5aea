"""A fitted model estimates a new or edited row from that row's own values."""

import subprocess
import sys

import numpy as np
import pytest

from bench import ratings_generated
from core.estimate import METHODS, Dimension, Model, Observations, Reason, Settings, estimate
from core.estimate.numerics.arrays import nan_mean
from core.library.reading.inputs import read_table
from tests.estimate.records import surveys
from tests.estimate.tables import amounts, every_cell, numbered, observe, observe_table
from tests.support import ROOT

nan = np.nan


def fitted(observations, sparse=None, **settings):
    return Model.from_bytes(estimate(observations, Settings(effort=1, **settings), sparse=sparse).to_bytes())


def parts(found):
    return np.array([found.values, found.low, found.high])


def measures(height, width, seed=0):
    """Related columns, each in a unit of its own."""
    random = np.random.default_rng(seed)
    z = random.normal(size=(height, 2)) @ random.normal(size=(2, width)) + random.normal(0, 0.3, (height, width))
    truth = (z + 12) * 10.0 ** (np.arange(width) % 5)
    return truth, np.where(random.random(truth.shape) < 0.25, nan, truth)


TABLES = {"amounts": amounts(100, 12), "wide": amounts(60, 90), "mixed units": measures(120, 10)}
KINDS = [
    *(("amounts", method, sparse) for method in METHODS for sparse in (False, True)),
    ("wide", "auto", False),
    ("mixed units", "auto", False),
    ("mixed units", "auto", True),
]


@pytest.fixture(scope="module", params=KINDS, ids=str)
def case(request):
    """The last 40 rows are new."""
    name, method, sparse = request.param
    truth, table = TABLES[name]
    observations = observe_table(table[:-40])
    return fitted(observations, sparse, method=method, steps=60), observations, table, truth


def test_new_rows_beat_the_columns_averages_and_their_ranges_hold(case):
    model, _, table, truth = case
    found = model.fold_in(table[-40:])
    gaps = np.isnan(table[-40:])
    assert (np.isnan(parts(found)) == ~gaps).all()
    errors = [np.abs(guess / truth[-40:] - 1)[gaps].mean() for guess in (found.values, nan_mean(table[:-40]))]
    assert errors[0] < 0.7 * errors[1]
    assert 0.78 < ((found.low <= truth[-40:]) & (truth[-40:] <= found.high))[gaps].mean() <= 0.99
    assert np.nanmin(found.low) >= 0


def test_a_row_does_not_depend_on_the_others(case):
    model, _, table, _ = case
    together = model.fold_in(table[[-1, 3, -2]], [-1, 3, -1], table[[-1, 3, -2]])
    np.testing.assert_allclose(parts(together)[:, :1], parts(model.fold_in(table[[-1]])), rtol=1e-7)
    np.testing.assert_array_equal(parts(together)[:, 1:2], parts(model.fold_in(table[[3]], [3], table[[3]])))


def test_an_unchanged_row_keeps_its_settled_numbers(case):
    model, observations, table, _ = case
    rows = np.arange(len(table) - 40)
    settled = model.predict(*every_cell(observations))
    np.testing.assert_allclose(parts(model.fold_in(table[rows], rows, table[rows])), parts(settled), rtol=1e-4)


def test_a_row_with_no_values_is_the_typical_one(case):
    model, _, table, _ = case
    found = model.fold_in(np.full((1, table.shape[1]), nan))
    assert np.median(np.abs(found.values[0] / np.nanmedian(table[:-40], 0) - 1)) < 0.2
    assert (found.reason == Reason.EMPTY_ROW).all()


@pytest.mark.parametrize("name", TABLES)
def test_edited_rows_come_closer_to_the_next_fit(name):
    _, table = TABLES[name]
    rows = np.arange(0, len(table), 15)
    edited = table.copy()
    edited[rows, ::2] *= 1.1 if name == "mixed units" else 1.3
    model = fitted(observe_table(table))
    cells = rows[:, None], np.arange(table.shape[1])
    target = fitted(observe_table(edited)).predict(*cells).values
    provisional, stale = (
        np.nanmean(np.abs(each.values / target - 1))
        for each in (model.fold_in(edited[rows], rows, table[rows]), model.predict(*cells))
    )
    assert provisional < 0.6 * stale


@pytest.fixture(scope="module")
def pay():
    _, table = amounts(40, 12)
    return table, fitted(observe_table(table))


def test_a_value_that_was_expected_or_is_a_typo_moves_little(pay):
    table, model = pay
    row = np.isnan(table).sum(1).argmax()
    settled = model.predict(row, np.arange(12)).values
    confirmed, mistyped = table[[row, row]]
    confirmed[np.isnan(confirmed).argmax()] = settled[np.isnan(confirmed).argmax()]
    mistyped[np.isnan(mistyped).argmin()] *= 100
    moves = np.abs(model.fold_in([confirmed, mistyped], [row, row], table[[row, row]]).values / settled - 1)
    assert np.nanmax(moves[0]) < 1e-4
    assert np.nanmax(moves[1]) < 0.1


def test_a_deleted_value_is_estimated_and_not_remembered():
    truth, table = amounts(40, 12)
    table[0, 0] = 1.4 * truth[0, 0] + 0.123
    model = fitted(observe_table(table))
    assert table[0, 0].tobytes() not in model.to_bytes()
    found = model.fold_in([np.append(nan, table[0, 1:])], [0], table[:1])
    assert found.low[0, 0] < found.values[0, 0] < 0.9 * table[0, 0]


def test_a_suspect_stays_out_until_it_is_corrected():
    truth, table = amounts(40, 12)
    table[0, 0] = 1000 * truth[0, 0]
    model = fitted(observe_table(table))
    assert model.suspects.tolist() == [[0, 0]]
    settled = model.predict(0, np.arange(12)).values
    found = model.fold_in([table[0], np.append(1.2 * model.implied, table[0, 1:])], [0, 0], table[[0, 0]]).values
    np.testing.assert_allclose(found[0], settled)
    assert np.nanmean(found[1] / settled) > 1.001


def test_an_empty_column_is_blank_and_a_value_in_it_says_nothing(pay):
    model = fitted(observe_table(np.column_stack([pay[0], np.full(40, nan)])))
    found = model.fold_in([[900, *[nan] * 12], [900, *[nan] * 11, 5]])
    assert found.reason[0, -1] == Reason.EMPTY_COLUMN
    np.testing.assert_allclose(found.values[0], found.values[1])


def test_totals_are_blank_and_what_a_total_binds_stays():
    truth, table = amounts(30, 6)
    table = np.column_stack([table, truth.sum(1)])
    model = fitted(observe_table(table, columns=[*"ABCDEF", "Total"]))
    found = model.fold_in([[900, *[nan] * 6]])
    assert np.isnan(found.values[0]).tolist() == [True, *[False] * 5, True]
    assert found.reason[0, -1] == Reason.LONE_TOTAL
    row = np.flatnonzero(np.isnan(table[:, :6]).sum(1) == 2)[0]
    edited = model.fold_in(table[[row]] * [*[1.1] * 6, 1], [row], table[[row]])
    np.testing.assert_array_equal(edited.values[0, :6], model.predict(row, np.arange(6)).values)


def test_an_edit_keeps_a_gap_within_its_limit():
    truth, table = amounts(30, 8)
    table[0, 0] = nan
    at_most = np.full(table.shape, nan)
    at_most[0, 0] = truth[0, 0]
    model = fitted(read_table(table, numbered("row", 30), numbered("item", 8), at_most=at_most))
    found = model.fold_in(2 * table[:1], [0], table[:1])
    assert model.predict(0, 0).values < found.values[0, 0] <= found.high[0, 0] <= truth[0, 0]


@pytest.mark.parametrize("sparse", [False, True])
def test_rows_with_units_of_their_own(sparse):
    random = np.random.default_rng(0)
    size = random.uniform(0.7, 1.3, 60)
    truth = np.outer([12000, 8000, 70, 12, 30], size)
    table = np.where(random.random(truth.shape) < 0.2, nan, truth)
    rows, columns = np.nonzero(~np.isnan(table))
    labels = Dimension.of("abcde"), Dimension.of([chr(0x4E00 + j) for j in range(60)])
    units = {"unit_codes": np.array([1, 1, 2, 0, 0])[rows], "units": ("", "$", "%")}
    model = fitted(Observations.build(*labels, rows, columns, table[rows, columns], **units), sparse)
    assert np.nanmax(np.abs(model.fold_in([table[0] / 30]).values / (truth[0] / 30) - 1)) < 0.1
    assert np.nanmax(np.abs(model.fold_in([table[3] * 1.2], [3], table[[3]]).values / (truth[3] * 1.2) - 1)) < 0.1
    assert np.nanmax(model.fold_in([table[2] * 1.3], [2], table[[2]]).high) <= 100


def test_a_layer_of_records():
    observations = surveys.observed(*surveys.answers(250))
    layer = fitted(observations).layer([1])
    table = observations.layer([1]).triplets().to_dense()
    settled = surveys.whole(layer.predict).values
    np.testing.assert_allclose(layer.fold_in(table, np.arange(12), table).values, settled, rtol=1e-6)
    row = np.isnan(table).sum(1).argmax()
    assert 1.01 < np.nanmean(layer.fold_in(1.3 * table[[row]], [row], table[[row]]).values / settled[row]) < 1.3
    gap = np.isnan(table[row]).argmax()
    edited = table[[row]]
    edited[0, gap] = 1.3 * settled[row, gap]
    found = layer.fold_in(edited, [row], table[[row]])
    assert 1 < np.nanmean(found.values / settled[row]) < 1.1  # Other layers hold it back.
    truth = surveys.truth()[:, :, 1]
    found = layer.fold_in(np.where(np.arange(6) < 3, truth, nan))
    assert np.nanmean(np.abs(found.values / truth - 1)) < 0.15


def test_which_items_someone_chose_says_what_they_like():
    random = np.random.default_rng(0)
    is_own = np.arange(1500)[:, None] % 2 == np.arange(200) % 2
    rows, columns = np.nonzero(random.random(is_own.shape) < np.where(is_own, 0.2, 0.03))
    stars = (3 + np.where(is_own[rows, columns], 0.8, -0.8) + random.normal(0, 0.8, len(rows))).round().clip(1, 5)
    model = fitted(observe(numbered("", 1500), numbered("", 200), rows, columns, stars))
    row = np.full((1, 200), nan)
    row[0, :20:2] = np.mean(stars)  # The ratings themselves say next to nothing.
    found = model.fold_in(row).values[0]
    assert np.nanmean(found[::2]) > np.nanmean(found[1::2]) + 0.5


@pytest.mark.parametrize(
    "table",
    [
        [[nan, nan]],
        [[3, nan]],
        [[3, 4]],
        [[3], [4], [nan]],
        [[0, 0], [0, nan]],
        [[5, 5, 5], [5, nan, 5], [nan] * 3],
        [[1e-30, -1e30], [2e-30, nan], [nan, 3e30]],
    ],
    ids=str,
)
@pytest.mark.parametrize("sparse", [False, True])
def test_the_smallest_tables(table, sparse):
    table = np.array(table, float)
    model = fitted(observe_table(table), sparse)
    rows = np.arange(len(table))
    settled = model.predict(rows[:, None], np.arange(table.shape[1])).values
    found = model.fold_in(table, rows, table).values
    np.testing.assert_allclose(found[~np.isnan(settled)], settled[~np.isnan(settled)], rtol=1e-3)
    assert not np.isinf(parts(model.fold_in(table[::-1] + 1))).any()
    assert not np.isinf(parts(model.fold_in(np.nan_to_num(table, nan=1e100)[:, ::-1] + 0 * table, rows, table))).any()
    assert model.fold_in(table[:0]).values.shape == (0, table.shape[1])


@pytest.mark.parametrize("values", [[1.0] * 12, [[1.0] * 11], [[np.inf] * 12]])
def test_what_is_not_rows_of_the_table_is_refused(pay, values):
    with pytest.raises(ValueError, match="12 cells"):
        pay[1].fold_in(values)


def test_a_stored_model_folds_in_with_numpy_alone(pay, tmp_path):
    rows, columns, stars = ratings_generated.ratings(300, 12, 1500)
    ratings = fitted(observe(numbered("", 300), numbered("", 12), rows, columns, stars), sparse=True)
    records = fitted(surveys.observed(*surveys.answers(200, (8, 12, 2)), (8, 12, 2)))
    for name, model in enumerate((pay[1], ratings, records)):
        (tmp_path / str(name)).write_bytes(model.to_bytes())
    script = """
import pathlib, sys, numpy as np
from core.estimate import Model
for path in pathlib.Path(sys.argv[1]).iterdir():
    rows = np.array([[4] + [np.nan] * 11] * 2)
    found = Model.from_bytes(path.read_bytes()).fold_in(rows, [0, -1], rows)
    assert np.isfinite(found.high[:, 1:]).all()
assert not {"torch", "scipy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path], cwd=ROOT, check=True)
