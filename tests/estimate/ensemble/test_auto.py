"""The default method finds each kind of pattern that it has a member for."""

import numpy as np
import pytest

from core import complete
from core.estimate.ensemble.members.conditioning import Conditioner
from core.estimate.numerics.cholesky import invert_definite
from core.estimate.numerics.runtime import allowing_threads

YEARS = np.arange(2000, 2020)


def gapped(truth, share=0.25):
    return np.where(np.random.default_rng(7).random(truth.shape) < share, np.nan, truth)


def miss(truth, *labels, **settings):
    result = complete(gapped(truth), *labels, **settings)
    return np.abs(result.values - truth)[result.estimated].mean()


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def walks(random):
    return 50 + random.normal(size=(12, len(YEARS))).cumsum(1)


@pytest.mark.parametrize("shape", [(60, 12), (12, 60), (10, 300)])
def test_factors(random, shape):
    truth = random.normal(size=(shape[0], 2)) @ random.normal(size=(2, shape[1])) + random.normal(0, 0.1, shape)
    assert miss(truth) < 0.25 * miss(truth, method="average")


def test_a_sequence_on_either_axis(walks):
    unordered = miss(walks)
    assert miss(walks, None, YEARS) < 0.85 * unordered
    assert miss(walks.T, YEARS) < 0.85 * unordered


def test_ranges_widen_beyond_a_rows_known_years(walks):
    walks[0, :5] = walks[0, 12:] = np.nan
    result = complete(walks, columns=YEARS)
    width = (result.high - result.low)[0]
    assert width[19] > width[15] > width[12]
    assert width[0] > width[4]
    assert result.weak[0, 4] == "It lies before the first value in its row."
    assert result.weak[0, 12] == "It lies after the last value in its row."


def test_flows_between_the_same_places(random):
    one_way = random.normal(size=(20, 20))
    truth, places = np.exp(5 + (one_way + one_way.T) / 3), [f"p{k}" for k in range(20)]
    assert miss(truth, places, places) < 0.6 * miss(truth, places)


def test_rows_with_like_names(random):
    makers = np.repeat(range(6), 12)
    truth = 20 + random.normal(size=(6, 3))[makers] + random.normal(0, 0.4, (72, 3))
    names = [f"{['Ash', 'Birch', 'Cedar', 'Elm', 'Fir', 'Oak'][maker]} {k}" for k, maker in enumerate(makers)]
    assert miss(truth, names) < 0.9 * miss(truth)


def test_a_unit_for_each_column(random):
    size = random.normal(size=(40, 1))
    truth = (5 + size * [1, -1, 1, -1, 1] + random.normal(0, 0.1, (40, 5))) * [1e-3, 1, 50, 1e4, 1e9]
    result = complete(gapped(truth))
    assert np.median(np.abs(result.values / truth - 1)[result.estimated]) < 0.03
    assert result.accuracy.mixed_units
    assert result.accuracy.relative_miss == pytest.approx(0.02, abs=0.01)
    assert (np.diff(result.accuracy.column_miss) > 0).all()


def test_counts_that_are_mostly_zero(random):
    truth = 1.0 * random.poisson(np.exp(random.normal(-2, 1.5, (50, 1)) + random.normal(0, 0.5, 15)))
    result = complete(gapped(truth))
    assert np.median(result.values[result.estimated & (truth == 0)]) < 0.1
    assert ((result.low <= truth) & (truth <= result.high))[result.estimated].mean() > 0.85


def test_ranges_lean_upward_where_the_values_do(random):
    truth = np.exp(random.normal(size=(40, 1)) + random.normal(0, 0.7, (40, 10)))
    result = complete(gapped(truth))
    above, below = (result.high - result.values)[result.estimated], (result.values - result.low)[result.estimated]
    assert np.median(above / below) > 1.5


@pytest.mark.parametrize("factor", [10, 0.1, 30])
@pytest.mark.parametrize("seed", range(3))
def test_a_typo_is_flagged_and_barely_moves_the_estimates(salaries, factor, seed):
    _, table = salaries(12, 8, 0.15, seed)
    clean, cell = complete(table), tuple(np.argwhere(~np.isnan(table))[17])
    table[cell] *= factor
    result = complete(table)
    assert np.abs(result.values / clean.values - 1)[clean.estimated].max() < 0.1
    assert result.values[cell] == table[cell]
    assert (clean.suspects(), result.suspects()) == ([], [cell])


def test_noise_is_seldom_taken_for_a_pattern(random):
    verdicts = [complete(gapped(random.normal(size=(30, 10)))).accuracy.verdict for _ in range(20)]
    assert verdicts.count("no_better") >= 16


def test_a_table_too_large_for_some_members(salaries, monkeypatch):
    truth, _ = salaries(150, 100)
    with_all = miss(truth)
    monkeypatch.setattr(Conditioner, "condition", None)
    monkeypatch.setattr("core.estimate.ensemble.fit.prepare.__defaults__", ((0, 0), False))
    assert miss(truth) == pytest.approx(with_all, rel=0.03)


def test_numbers_that_only_name_rows_are_no_sequence(random, walks):
    walks = np.hstack([walks, walks[:, -1:] + random.normal(size=walks.shape).cumsum(1)]).T
    walks[:3, 0] = np.nan
    assert complete(walks, rows=range(1, 41)).weak[0, 0] == "It lies before the first value in its column."
    assert not complete(walks, rows=random.permutation(40) + 1).weak.any()


@pytest.mark.parametrize("relation", [np.multiply, np.subtract, lambda a, b: a / b, lambda a, b: 4 * a + 9 * b])
@pytest.mark.parametrize("column", [0, 2])
def test_an_exact_relation_among_columns_is_followed(random, relation, column):
    first, second = random.integers(5, 60, (2, 12)).astype(float)
    truth = np.column_stack([first, second, relation(first, second)])
    table = truth.copy()
    table[3, column] = np.nan
    assert complete(table).values[3, column] == pytest.approx(truth[3, column], abs=0.03 * truth[:, column].std())


def test_a_gap_that_a_product_determines_is_the_very_number(random):
    price = random.integers(100, 400, 20) / 10
    quantity = random.integers(500, 900, 20)
    truth = np.column_stack([price, quantity, np.round(price * quantity, 1)])
    table = truth.copy()
    table[range(6), [0, 1, 2] * 2] = np.nan
    result = complete(table)
    assert ((result.low <= truth) & (truth <= result.high)).all()


def test_a_large_fit_gives_the_same_numbers_on_any_number_of_threads(random):
    values = np.exp(random.normal(size=(700, 2)) @ random.normal(size=(2, 90)) / 5 + random.normal(0, 0.05, (700, 90)))
    values[random.random(values.shape) < 0.5] = np.nan
    results = []
    for threads in (1, 3):
        with allowing_threads(lambda count=threads: count):
            result = complete(values)
        results.append([result.values, result.low, result.high])
    assert np.array_equal(*results)


@pytest.mark.parametrize("size", [5, 12, 21, 47])
def test_the_batched_inverse_is_as_exact_as_numpys_on_nearly_singular_matrices(random, size):
    factors = random.normal(size=(400, size, 3))
    matrices = factors @ factors.mT + 1e-6 * np.eye(size)
    assert np.abs(invert_definite(matrices) @ matrices - np.eye(size)).max() < 1e-6
    matrices[0] *= -1
    assert np.abs(invert_definite(matrices) @ matrices - np.eye(size)).max() < 1e-4
