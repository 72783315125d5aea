"""Symmetry, a blank diagonal, an order and a product are recognised, said and kept to."""

import numpy as np
import pytest
from pytest import approx

from core import complete
from core.estimate import Reason
from tests.estimate.tables import amounts, solve

GAP = np.nan
BOTH_PATHS = pytest.mark.parametrize("sparse", [False, True])
CITIES = ["London", "Paris", "Berlin", "Madrid", "Rome", "Vienna"]
KILOMETRES = [344, 932, 878, 1263, 1053, 1869, 1434, 1106, 1184, 1365, 1235, 1034, 524, 1810, 765]


def triangle():
    table = np.full((6, 6), GAP)
    table[np.tril_indices(6, -1)] = KILOMETRES
    return table


def distances(count, hidden, seed=0):
    random = np.random.default_rng(seed)
    places = random.uniform(0, 1000, (count, 2))
    truth = np.linalg.norm(places[:, None] - places, axis=2).round()
    return truth, np.where(random.random(truth.shape) < hidden, GAP, truth), [f"Town {k}" for k in range(count)]


@BOTH_PATHS
def test_a_triangle_of_distances_is_mirrored(sparse):
    found = solve(triangle(), CITIES, CITIES, sparse)
    assert found.values[0, 2] == found.low[0, 2] == found.high[0, 2] == 932
    assert found.reason[0, 2] == Reason.FROM_MIRROR
    assert np.isnan(found.values.diagonal()).all()
    assert (found.reason.diagonal() == Reason.DIAGONAL).all()
    assert "symmetric" in found.notes
    assert found.model.structure.shapes == ("symmetric", "blank diagonal")
    assert np.isnan(found.model.predict(*found.cells).values[~np.isnan(triangle())]).all()


def test_a_triangle_may_lack_its_first_row_and_last_column():
    assert complete(triangle()[1:, :-1], CITIES[1:], CITIES[:-1]).values[0, 2] == 878


def test_shape_can_be_turned_off():
    result = complete(triangle() + np.diag([0] * 6), CITIES, CITIES, shape="none")
    assert result.values[1, 2] != 878
    assert not np.isnan(result.values[1, 1])


@BOTH_PATHS
def test_a_pair_of_gaps_has_one_estimate(sparse):
    truth, table, towns = distances(30, 0.45)
    found = solve(table, towns, towns, sparse)
    for numbers in (found.values, found.low, found.high, found.draws):
        assert np.array_equal(numbers, numbers.swapaxes(-1, -2))
    assert (found.values.diagonal() == 0).all()
    pairs = np.isnan(table) & np.isnan(table.T) & (truth > 0)
    assert ((found.low <= truth) & (truth <= found.high))[pairs].mean() >= 0.8


def test_what_stands_opposite_a_typo_or_an_absent_cell_is_left_alone():
    truth, _, towns = distances(12, 0)
    table = (truth + 500).astype(object)
    table[[1, 5], [2, 4]] *= 100
    table[[6, 9], [7, 8]] = "does not exist"
    found = solve(table, towns, towns)
    assert "symmetric" in found.notes
    assert np.isnan(found.model.predict(*found.cells).values).all()
    assert (found.reason[[6, 9], [7, 8]] == Reason.ABSENT).all()


def test_flows_are_not_symmetric_but_their_diagonal_stays_blank():
    _, table = amounts(8, 8, 0.2)
    np.fill_diagonal(table, GAP)
    found = solve(table, list("abcdefgh"), list("abcdefgh"))
    assert found.model.structure.shapes == ("blank diagonal",)
    assert np.isnan(found.values).sum() == 8


def test_correlations_keep_to_their_scale():
    random = np.random.default_rng(0)
    truth = np.corrcoef(random.normal(size=(8, 40)) + 3 * random.normal(size=40)).round(2)
    table = np.where(np.tri(8, dtype=bool), truth, GAP)
    table[[4, 5, 7], [4, 1, 2]] = GAP
    result = complete(table, list("abcdefgh"), list("abcdefgh"))
    assert result.values[4, 4] == result.high.max() == 1


def test_a_triangle_of_years_is_not_symmetric():
    _, table = amounts(6, 6, 0)
    years = range(2015, 2021)
    assert "symmetric" not in solve(np.where(np.tri(6, k=-1) > 0, GAP, table), years, years).notes


@BOTH_PATHS
@pytest.mark.parametrize("columns", [range(2010, 2022), None])
@pytest.mark.parametrize("sign", [1, -1])
def test_cumulative_rows_keep_their_order(sparse, columns, sign):
    random = np.random.default_rng(0)
    truth = (1000 + sign * random.exponential(20, (50, 12)).cumsum(1)).round()
    found = solve(np.where(random.random(truth.shape) < 0.4, GAP, truth), None, columns, sparse, draws=200)
    for numbers in (found.values, found.low, found.high, found.draws):
        assert (sign * np.diff(numbers) >= 0).all()
    assert f"Every row {'rises' if sign > 0 else 'falls'} from" in found.notes
    gaps = found.low < found.high
    assert ((found.low <= truth) & (truth <= found.high))[gaps].mean() >= 0.83
    assert ((found.low <= found.draws) & (found.draws <= found.high))[:, gaps].mean() >= 0.88


def test_an_order_and_totals_hold_together():
    random = np.random.default_rng(0)
    truth = random.exponential(20, (15, 8)).cumsum(1).round()
    table = np.vstack([np.where(random.random(truth.shape) < 0.3, GAP, truth), truth.sum(0)])
    found = solve(table, [*"abcdefghijklmno", "Total"], range(2010, 2018))
    for tables in (found.values, found.draws):
        assert tables[..., :-1, :].sum(-2) == approx(tables[..., -1, :])
        assert (np.diff(tables) >= 0).all()


def test_an_order_yields_to_a_limit_that_breaks_it():
    table = np.arange(1.0, 7) * np.c_[[10, 12, 15, 11]]
    table[0, 3] = GAP
    found = solve(table, None, range(2010, 2016), at_most=25)
    assert found.high[0, 3] <= 25
    assert "rises" not in found.notes


def invoice():
    prices = [12.5, 8, 30, 4.25, 19, 7.5, 22, 15, 9.75, 20]
    quantities = [4, 12, 3, 40, 7, 16, 2, 9, 24, 15]
    return np.column_stack([prices, quantities, np.multiply(prices, quantities)])


@BOTH_PATHS
@pytest.mark.parametrize("column", range(3))
def test_one_of_price_quantity_and_total_follows_from_the_others(sparse, column):
    table = invoice()
    table[-1, column] = GAP
    found = solve(table, None, ["Price", "Qty", "Total"], sparse)
    assert found.values[-1] == approx([20, 15, 300])
    assert found.reason[-1, column] == Reason.FROM_PRODUCT
    assert "“Total” is “Price” × “Qty”" in found.notes


def test_a_product_holds_among_gaps_and_beside_a_total():
    table = np.vstack([invoice(), [GAP, 132, invoice()[:, 2].sum()]])
    table[[1, 1, 2, 2, 3, 3], [0, 2, 1, 2, 0, 1]] = GAP
    found = solve(table, [*"abcdefghij", "Sum"], ["Price", "Qty", "Amount"])
    for tables in (found.values, found.draws):
        assert tables[..., :-1, 0] * tables[..., :-1, 1] == approx(tables[..., :-1, 2])
        assert tables[..., :-1, 1:].sum(-2) == approx(tables[..., -1, 1:])


def test_a_rounded_percentage_is_a_product_too():
    random = np.random.default_rng(0)
    sat = random.integers(80, 400, 12)
    passed = random.binomial(sat, random.uniform(0.4, 0.9, 12))
    table = np.column_stack([sat, passed, (100 * passed / sat).round(1)])
    table[0, 1] = GAP
    result = complete(table, columns=["Sat", "Passed", "Rate"])
    assert result.low[0, 1] - 0.1 <= passed[0] <= result.high[0, 1] + 0.1 < passed[0] + 1


def test_small_counts_that_multiply_out_by_chance_are_no_product():
    assert complete([[1, 2, 2], [2, 2, 4], [3, 1, 3], [0, 2, 0], [2, 1, None]]).notes == ()


@pytest.mark.parametrize("whole", [100, 1])
@pytest.mark.parametrize("is_turned", [False, True])
def test_shares_add_up_without_a_total(whole, is_turned):
    truth = np.random.default_rng(0).dirichlet([3, 3, 2, 2], 9).round(3) * whole
    table = truth.copy()
    table[0, 0] = table[3, 1] = table[3, 2] = GAP
    result = complete(table.T if is_turned else table)
    filled = np.vstack([result.values[None], result.draws(20)])
    np.testing.assert_allclose(filled.sum(1 if is_turned else 2)[:, [0, 3]], whole, rtol=1e-6)
    assert result.follows[0, 0]
    assert result.notes[0].startswith(f"Every full {'column' if is_turned else 'row'} adds up to {whole},")
    assert complete(table, shape="none").notes == ()


def test_a_gap_among_totals_of_100_is_100():
    shares = (np.random.default_rng(0).dirichlet([8, 5, 3, 2], 8) * 100).round()
    shares[:, 3] = 100 - shares[:, :3].sum(1)
    table = np.column_stack([shares, np.full(8, 100)])
    table[2, [1, 4]] = np.nan
    found = complete(table, columns=[*"ABCD", "Total"])
    assert found.values[2, [1, 4]] == pytest.approx([shares[2, 1], 100])


def test_values_that_are_merely_near_a_quarter_are_no_shares():
    table = np.random.default_rng(0).normal(25, 0.5, (12, 4)).round()
    table[0, 0] = GAP
    assert complete(table).notes == ()


@BOTH_PATHS
def test_shares_do_not_bind_a_line_that_is_over_the_whole(sparse):
    table = np.random.default_rng(1).dirichlet([3, 3, 2, 2], 30).round(3) * 100
    table[0] = [60, 55, GAP, 10]
    table[1] = [40, GAP, GAP, 10]
    found = solve(table, sparse=sparse)
    assert found.values[0, 2] > 0
    assert found.values[1].sum() == approx(100)
