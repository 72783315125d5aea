import numpy as np
import pytest

from core import complete, fit
from core.estimate import Settings, estimate
from tests.estimate.tables import observe_table

RATINGS = [[5, 5, 4, 5], [4, 5, 3, np.nan], [2, 3, 1, 3], [1, 2, np.nan, 2]]
SCORES = [[60, 70, 95], [50, 60, 85], [40, 50, 75], [85, 95, np.nan]]


def fitted(values, percent=(), **settings):
    table = np.array(values, float)
    unit_codes = np.broadcast_to(percent or False, table.shape)[~np.isnan(table)]
    model = estimate(observe_table(table, unit_codes=unit_codes, units=("", "%")), Settings(**settings))
    return model.bounds, model.predict(*np.nonzero(np.isnan(table)))


@pytest.mark.parametrize(
    ("values", "percent", "expected"),
    [
        (SCORES, (), (0, np.inf)),
        (SCORES, (True,) * 3, (0, 100)),
        (np.multiply(SCORES, 2), (True,) * 3, (0, np.inf)),
        (np.negative(SCORES), (), (-np.inf, 0)),
        (np.subtract(SCORES, 55), (), (-np.inf, np.inf)),
        (RATINGS, (), (1, 5)),
        (np.vstack([SCORES, np.flip(SCORES)]) / 100, (), (0, 1)),
    ],
)
def test_the_values_imply_bounds(values, percent, expected):
    bounds, gaps = fitted(values, percent)
    assert bounds == expected
    assert expected[0] <= gaps.low.min() <= gaps.high.max() <= expected[1]


def test_one_percent_column_is_bounded_alone():
    bounds, gaps = fitted(SCORES, (False, False, True), method="average")
    assert bounds == (0, np.inf)
    assert gaps.high.max() == 100


def test_bounds_can_be_set_and_lifted():
    assert fitted(SCORES, (True,) * 3, upper=np.inf)[1].values[0] > 110
    _, gaps = fitted(SCORES, upper=90)
    assert gaps.low[0] < gaps.values[0] == gaps.high[0] == 90


def test_a_set_bound_overrules_an_implied_one():
    bounds, gaps = fitted(RATINGS, lower=6)
    assert bounds == (6, np.inf)
    assert gaps.low.min() == 6


@pytest.mark.parametrize("sparse", [False, True])
def test_many_values_show_the_ends_of_any_scale_unless_they_are_a_series(sparse):
    table = np.random.default_rng(0).uniform(-10, 10, (400, 30)).round(1)
    assert estimate(observe_table(table), Settings("average"), sparse=sparse).bounds == (-10, 10)
    by_year = observe_table(table, columns=[str(year) for year in range(1990, 2020)])
    assert estimate(by_year, Settings("average"), sparse=sparse).bounds == (-np.inf, np.inf)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (",Sep,Oct,Nov,Dec / a,40,34,28,23 / b,35,29,23,18 / c,52,46,40,35 / d,28,22,16,11 / e,13,7,1,", -4),
        (",Sep,Oct,Nov,Dec / a,40,35,30,25 / b,35,29,23,17 / c,52,46,41,35 / d,28,22,17,12 / e,13,7,1,", -4),
        (",A,B,C,D / a,40,34,28,23 / b,35,29,23,18 / c,52,46,40,35 / d,28,22,16,11 / e,13,7,1,", -4),
        (",1,2,3,4,5 / a,.2,.4,.6,.8,1 / b,.1,.2,.3,.4,.5 / c,.15,.3,.45,.6,.75 / d,.18,.36,.54,.72,.9 / "
         "e,.24,.48,.72,.96,", 1.2),
    ],
)  # fmt: skip
def test_an_implied_bound_gives_way_to_a_close_pattern(fill, text, expected):
    result = fill(text)
    assert result.low[-1, -1] < expected < result.high[-1, -1]
    assert result.draws(200)[:, -1, -1].min() < expected < result.draws(200)[:, -1, -1].max()


def test_a_bound_that_values_lie_on_stays(fill):
    result = fill(",Sep,Oct,Nov,Dec / a,40,34,28,22 / b,18,12,6,0 / c,52,46,40,34 / d,18,12,6,0 / e,13,7,1,")
    assert result.low[-1, -1] == 0


def test_opinions_from_minus_one_to_one_keep_to_that_scale():
    random = np.random.default_rng(0)
    users, items = np.nonzero(random.random((10, 8)) < 0.45)
    found = fit(users, items, random.choice([-1, 0.5, 1, 1], len(users))).predict(*np.indices((10, 8)).reshape(2, -1))
    assert (found.low.min(), found.high.max()) == (-1, 1)


@pytest.mark.parametrize("scale", [1, 0.05])
def test_a_short_column_of_0_and_1_keeps_to_that_scale(scale):
    table = np.array([[110, 21, 1], [93, 23, 0], [175, 48, 0], [245, 34, 1], [62, 44, np.nan], [95, 52, 0]])
    result = complete(table * [scale, scale * 2, 1])
    assert 0 <= result.low[4, 2] < result.high[4, 2] <= 1


@pytest.mark.parametrize("method", ["auto", "average", "svd"])
@pytest.mark.parametrize("sparse", [False, True])
def test_all_zeros_give_zero(method, sparse):
    table = np.where(np.random.default_rng(0).random((9, 7)) < 0.6, np.nan, 0)
    found = estimate(observe_table(table), Settings(method), sparse=sparse).predict(*np.nonzero(np.isnan(table)))
    assert set(found.values[~np.isnan(found.values)]) == {0}
