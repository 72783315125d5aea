"""One test finds typos. What it flags is left out of the fit, and nothing else is."""

from dataclasses import replace

import numpy as np
import pytest

from bench import suspects as bench
from core import InputError, complete, fit
from core.estimate import METHODS, Model, Settings, estimate

from ..tables import every_cell, observe_table

YEARS = [str(year) for year in range(2019, 2025)]
EVERYWHERE = [(method, sparse) for method in METHODS for sparse in (False, True)]


@pytest.fixture(scope="module")
def films():
    return dict(bench.in_folder(bench.EXAMPLES, ("films",)))["films"]


def with_value(observations, index, value, confirmed=False):
    chosen = np.arange(len(observations)) == index
    return replace(observations, values=np.where(chosen, value, observations.values), confirmed=chosen & confirmed)


def smooth_rows():
    return np.round(np.outer([20, 35, 50, 14, 80, 42], 1.03 ** np.arange(6)), 1)


def cars(random):
    size = random.normal(size=(32, 1))
    logs = size * [-0.27, 0.5, 0.42, 0.29, -0.05] + random.normal(size=(32, 5)) * [0.11, 0.17, 0.2, 0.11, 0.08]
    table = np.round([20, 190, 130, 3.1, 17.8] * np.exp(logs), 1)
    table[random.random(table.shape) < 0.15] = np.nan
    return table


@pytest.mark.parametrize(("method", "sparse"), EVERYWHERE)
def test_a_typo_is_flagged_and_fitted_as_a_gap_under_every_method(films, method, sparse):
    settings = Settings(method, steps=20, effort=1)
    model = estimate(with_value(films, 7, 40), settings, sparse=sparse)
    without = estimate(films.take(np.arange(len(films)) != 7), settings, sparse=sparse)
    row = films.row_codes[7]
    column = films.column_codes[7]
    assert model.suspects.tolist() == [[row, column]]
    expected = without.predict(*every_cell(films)).values
    assert model.implied.tolist() == [pytest.approx(expected[row, column])]
    expected[row, column] = np.nan
    found = Model.from_bytes(model.to_bytes()).predict(*every_cell(films))
    np.testing.assert_array_equal(found.values, expected)
    assert np.nanmax(found.values) <= 5
    assert model.ranking_scores(np.array([row]))[0, column] == -np.inf


@pytest.mark.parametrize(("method", "sparse"), EVERYWHERE)
def test_a_confirmed_value_is_no_suspect_and_moves_its_row(salaries, method, sparse):
    observations = observe_table(salaries(30, 8)[1])
    row = observations.row_codes[9]
    large = 10 * observations.values[9]
    doubted, confirmed = (
        estimate(with_value(observations, 9, large, said), Settings(method, steps=60, effort=1), sparse=sparse)
        for said in (False, True)
    )
    assert (len(doubted.suspects), len(confirmed.suspects)) == (1, 0)
    before, after = (np.nansum(model.predict(row, np.arange(8)).values) for model in (doubted, confirmed))
    assert abs(after / before - 1) > 0.005


def test_a_confirmed_value_counts_in_full_in_an_average():
    table = [[10, 12, 14, 11], [11, 13, 15, 12], [9, 11, 13, 10], [100, 12, 14, None]]
    doubted = complete(table, method="average")
    confirmed = complete(table, method="average", confirmed=doubted.suspects())
    assert (doubted.suspects(), confirmed.suspects()) == ([(3, 0)], [])
    assert (doubted.values[3, 3], confirmed.values[3, 3]) == pytest.approx((11, 41), abs=0.01)


@pytest.mark.parametrize("cells", [[(0, 9)], [(0, 1)], [3], [("a", "b")]])
def test_only_a_cell_with_a_number_can_be_confirmed(cells):
    with pytest.raises(InputError, match="confirmed"):
        complete([[1, None], [2, 3]], confirmed=cells)


def test_triples_name_their_suspects_and_take_confirmations(salaries):
    _, table = salaries(12, 8, 0)
    table[3, 4] *= 10
    rows, columns = np.indices(table.shape).reshape(2, -1)
    assert fit(rows, columns, table.ravel()).suspects() == [(3, 4)]
    assert fit(rows, columns, table.ravel(), confirmed=table.ravel() == table[3, 4]).suspects() == []


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("confirmed", [False, True])
@pytest.mark.parametrize(
    ("row", "truth"), [([10, 10, 11, 110, np.nan, 120], 115), ([300, 310, 320, 30, np.nan, 32], 31)]
)
def test_neighbours_that_agree_are_a_step(row, truth, confirmed, turned):
    table = np.vstack([smooth_rows(), row])
    cells = [(6, 3), (6, 5)] * confirmed
    if turned:
        result = complete(table.T, rows=YEARS, confirmed=[cell[::-1] for cell in cells])
    else:
        result = complete(table, columns=YEARS, confirmed=cells)
    assert result.suspects() == []
    assert result.values[result.estimated] == pytest.approx(truth, abs=0.05 * abs(row[3] - row[2]))  # The step's height


def test_a_spike_in_a_series_is_a_suspect():
    assert complete(np.vstack([smooth_rows(), [10, 10, 11, 110, np.nan, 12]]), columns=YEARS).suspects() == [(6, 3)]


@pytest.mark.parametrize(
    "others", [[330, 214, 145, 126, 84, 68, 67, 59, 52, 47, 38], [5, 9, 10, 17, 26, 38, 47, 59, 67, 83, 125]]
)
def test_a_giant_among_small_values_is_data(others):
    working = np.round(others * np.random.default_rng(0).normal(0.5, 0.03, 11), 1)
    result = complete(np.column_stack([[1410, *others], [np.nan, *working]]), columns=["Population", "Labour force"])
    assert result.suspects() == []
    assert result.low[0, 1] < 700 < result.high[0, 1]
    assert result.values[0, 1] == pytest.approx(700, rel=0.3)


def test_a_row_that_is_large_in_some_of_its_columns_is_data(salaries):
    _, table = salaries(20, 6, 0)
    table[4, :2] *= 12
    assert complete(table).suspects() == []


@pytest.mark.parametrize("seed", range(3))
def test_a_slip_among_columns_of_different_units_is_listed_and_nothing_else_is_discounted(seed):
    table = cars(np.random.default_rng(seed))
    row = np.nanargmin(np.abs(table[:, 1] - 167.6))
    table[row, 1] = 1676
    result = complete(table)
    table[row, 1] = np.nan
    assert result.suspects() == [(row, 1)]
    np.testing.assert_array_equal(result.values[result.estimated], complete(table).values[result.estimated])


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize(("usual", "rare"), [(0, 1), (1, 0), (1, 2), (5, 1), (0, 250)])
def test_a_rare_value_is_data(usual, rare, sparse):
    random = np.random.default_rng(0)
    table = np.where(random.random((40, 12)) < 0.05, rare, usual).astype(float)
    table[random.random(table.shape) < 0.2] = np.nan
    assert not len(estimate(observe_table(table), Settings("average"), sparse=sparse).suspects)


def test_a_row_whose_only_value_is_a_suspect_is_estimated_as_a_usual_row(salaries):
    truth, table = salaries(25, 12, 0)
    table[3] = [100 * truth[3, 0], *[np.nan] * 11]
    result = complete(table)
    assert result.suspects() == [(3, 0)]
    assert result.values[3, 1:] == pytest.approx(np.median(truth, 0)[1:], rel=0.15)


def test_a_wrong_sign_and_several_slips_at_once_are_found(salaries):
    _, table = salaries(25, 12, 0)
    wrong = {(1, 1): -1, (5, 2): 10, (5, 7): 0.1, (9, 2): 1000, (14, 9): 10, (20, 0): 0.01}
    for cell, factor in wrong.items():
        table[cell] *= factor
    assert set(complete(table).suspects()) == set(wrong)


def test_tenfold_slips_are_caught_in_pay_marks_and_ratings():
    counts = sum(bench.measure(observations, 4) for _, observations in bench.generated())
    caught, made, flagged, untouched = counts
    assert caught / made > 0.95
    assert flagged / untouched < 0.002


def test_a_step_down_is_data_across_a_gap():
    smooth = np.outer([12, 20, 33, 8, 15, 26], 1.04 ** np.arange(6)).round(1)
    result = complete(np.vstack([smooth, [110, 112, 115, 12, np.nan, 13]]), columns=YEARS)
    assert result.suspects() == []
    assert result.values[-1, 4] == pytest.approx(12.5, abs=2.5)


@pytest.mark.parametrize("height", [2, 3])
def test_a_giant_may_be_a_column(height):
    people = np.array([5, 10, 38, 67, 83, 47, 60, 17, 11, 9, 126, 1410])
    table = people * np.c_[[1, 0.5, 45]] * np.random.default_rng(0).uniform(0.9, 1.1, (3, 12))
    table[1, -1] = np.nan
    result = complete(table[:height].round(1))
    assert result.suspects() == []
    assert result.values[1, -1] == pytest.approx(700, rel=0.2)
