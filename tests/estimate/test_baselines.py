import numpy as np
import pytest
import torch
from pytest import approx

from core import complete
from core.estimate import Settings, estimate
from core.estimate.baselines.sgd import descend
from core.library.reading.inputs import read_table

SALARIES = np.array([[np.nan, 12000, 10000, 8000], [14000, 11000, np.nan, 7000], [13000, 10000, 8000, 6000]])
GAPS = np.isnan(SALARIES)


def test_svd_clings_to_the_mean():
    assert complete(SALARIES, method="svd").values[GAPS] == approx([9898.5, 9571.95], abs=0.01)


def test_svd_at_full_rank_gives_the_mean_back():
    assert complete(SALARIES, method="svd", rank=50).values[GAPS] == approx([9900, 9900])


@pytest.mark.parametrize(("method", "within"), [("auto", 0.01), ("sgd", 0.02), ("average", 1e-6)])
def test_the_other_methods_find_the_hidden_salaries(method, within):
    assert complete(SALARIES, method=method).values[GAPS] == approx([15000, 9000], rel=within)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e12])
def test_sgd_finds_them_from_any_start_in_any_unit(unit):
    # Each table of a stack has a random start of its own.
    found = descend(np.tile(SALARIES * unit, (200, 1, 1)), Settings("sgd"), lambda fraction: None).estimates
    np.testing.assert_allclose(found[:, GAPS] / unit, [[15000, 9000]] * 200, rtol=0.02)


def test_sgd_takes_zeros_as_data():
    table = SALARIES - 8000
    assert complete(table, method="sgd").values[GAPS] == approx([7000, 1000], abs=100)
    assert complete([[0, 0, 0], [0, 0, np.nan], [5, 5, 5], [9, 9, 9]], method="sgd").values[1, 2] == approx(0, abs=0.3)


def test_sgd_learns_factors_and_its_settings_matter():
    random = np.random.default_rng(0)
    truth = random.normal(size=(30, 3)) @ random.normal(size=(3, 15))
    table = np.where(random.random(truth.shape) < 0.2, np.nan, truth)

    def miss(**settings):
        return np.abs(complete(table, method="sgd", **settings).values - truth)[np.isnan(table)].mean()

    assert 3 * miss() < min(miss(rank=1), miss(steps=3), miss(rate=1e-5))


def test_sgd_leaves_torch_and_numpy_as_it_found_them():
    def state():
        randomness = torch.get_rng_state().tolist(), np.random.get_state()[1].tolist()
        return torch.get_num_threads(), torch.get_default_dtype(), torch.is_grad_enabled(), randomness

    with torch.no_grad():
        before = state()
        model = estimate(read_table(SALARIES, None, None), Settings("sgd"), sparse=True)
        assert state() == before
    assert model.predict(*np.nonzero(GAPS)).values == approx([15000, 9000], rel=0.02)


@pytest.mark.parametrize("method", ["average", "svd", "sgd"])
@pytest.mark.parametrize("has_total", [False, True])
def test_estimates_are_the_same_without_ranges(salaries, method, has_total):
    truth, given = salaries()
    last = truth.sum(0) if has_total else np.full(12, np.nan)
    observations = read_table(np.vstack([given, last]), [*"abcdefghijklmnopqrstuvwxy", "Total"], None)
    gaps = np.nonzero(np.isnan(observations.triplets().to_dense()))
    whole = estimate(observations, Settings(method))
    assert whole.total_rows.any() == has_total
    quick = estimate(observations, Settings(method), with_ranges=False)
    assert quick.predict(*gaps).values == approx(whole.predict(*gaps).values, rel=1e-5, nan_ok=True)
