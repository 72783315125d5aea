"""A gap's known limits are kept to, and inform the other gaps."""

import numpy as np
import pytest
from pytest import approx

from core import InputError, complete, fit
from core.estimate import Reason
from tests.estimate.tables import amounts, solve

GAP = np.nan
BOTH_PATHS = pytest.mark.parametrize("sparse", [False, True])


@BOTH_PATHS
@pytest.mark.parametrize(("name", "sign", "share"), [("at_least", 1, 0.8), ("at_most", -1, 0.2)])
def test_withheld_values_are_estimated_past_their_limit(sparse, name, sign, share):
    truth, table = amounts(60, 14, 0.15)
    cut = np.quantile(truth, share)
    withheld = sign * (truth - cut) > 0
    others = np.isnan(table) & ~withheld
    table[withheld] = GAP
    found = solve(table, sparse=sparse, draws=200, **{name: np.where(withheld, cut, GAP)})
    for numbers in (found.values, found.low, found.high, found.draws):
        assert (sign * (numbers[..., withheld] - cut) >= 0).all()
    assert found.draws.min() >= 0
    holds = (found.low <= truth) & (truth <= found.high)
    assert 0.8 <= holds[withheld].mean() <= 0.99
    assert holds[others].mean() >= 0.75
    assert ((found.low <= found.draws) & (found.draws <= found.high))[:, withheld].mean() == approx(0.9, abs=0.02)

    plain = solve(table, sparse=sparse).values
    clipped = np.where(sign * (plain - cut) > 0, plain, cut)
    assert np.abs(found.values - truth)[withheld].mean() < 0.85 * np.abs(clipped - truth)[withheld].mean()


@BOTH_PATHS
def test_limits_inform_the_other_gaps_of_their_row(sparse):
    truth, table = amounts(40, 8, 0.1)
    table[0] = GAP
    table[0, 0] = np.median(truth[:, 0])
    floors = np.full(table.shape, GAP)
    floors[0, 1:7] = 2 * np.median(truth[:, 1:7], 0)
    assert solve(table, sparse=sparse, at_least=floors).values[0, 7] > 1.3 * solve(table, sparse=sparse).values[0, 7]


def test_a_limit_that_says_nothing_new_changes_nothing():
    _, table = amounts(20, 8)
    assert np.array_equal(complete(table, at_least=0).high, complete(table).high)


@BOTH_PATHS
def test_a_table_of_bands_alone_is_estimated(sparse):
    truth, _ = amounts(30, 8)
    floors = truth // 200 * 200
    found = solve(np.full(truth.shape, GAP), sparse=sparse, at_least=floors, at_most=floors + 200)
    assert ((floors <= found.low) & (found.low < found.high) & (found.high <= floors + 200)).all()
    assert np.abs(found.values - truth).mean() < np.abs(floors + 100 - truth).mean()


def test_a_row_of_limits_alone_is_weak():
    _, table = amounts(12, 5, 0)
    table[0] = GAP
    found = solve(table, at_least=3000)
    assert (found.low[0] >= 3000).all()
    assert (found.reason[0] == Reason.ONLY_LIMITS).all()


@pytest.mark.parametrize(("at_least", "at_most"), [(6, None), (None, -1), (None, 0.5), (4, 9), (7, 7)])
def test_a_limit_overrules_an_implied_bound(at_least, at_most):
    ratings = [[5, 5, 4, 5], [4, 5, 3, GAP], [2, 3, 1, 3], [1, 2, 1, 2], [3, 4, 2, 5]]
    result = complete(ratings, at_least=at_least, at_most=at_most)
    numbers = [result.low[1, 3], result.high[1, 3], *result.draws(50)[:, 1, 3]]
    assert (at_least or -20) <= min(numbers) <= max(numbers) <= (at_most or 12)
    assert (min(numbers) == max(numbers)) == (at_least == at_most)


def test_fit_takes_limits_beside_its_values():
    _, table = amounts(12, 5, 0)
    table[0, 0] = GAP
    rows, columns = np.indices(table.shape).reshape(2, -1)
    model = fit(rows, columns, table.ravel(), at_least=np.where(np.isnan(table), 5000, GAP).ravel())
    assert model.predict(0, 0).low >= 5000
    assert model.draws(20, 0, [0, 1]).min(0).tolist() >= [5000, table[0, 1]]


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"at_least": 5, "at_most": 4}, "'Row 2', 'Column 2' cannot be at least 5 and at most 4"),
        ({"at_least": [1, 2, 3]}, r"at_least must be one number, or have the values' shape \(2, 2\)"),
        ({"at_most": "few"}, "at_most must hold numbers"),
        ({"totals": "yes"}, "choose one of auto, include-gaps, known-only"),
    ],
)
def test_bad_arguments_are_named(limits, message):
    with pytest.raises(InputError, match=message):
        complete([[1, 2], [3, None]], **limits)
