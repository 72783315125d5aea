"""The quick summaries agree with the plain ways to work them out."""

import numpy as np
import pytest

from core.estimate.numerics.arrays import median, nan_median, quantile, resolution, weighted_median
from core.estimate.numerics.marginals import Marginals


@pytest.mark.parametrize("count", [1, 2, 7, 500])
def test_medians_and_quantiles_are_those_of_numpy(count):
    random = np.random.default_rng(count)
    values = random.normal(size=count).round(1)
    weights = random.random(count)
    assert median(values) == pytest.approx(np.median(values))
    assert quantile(values, 0.75) == pytest.approx(np.quantile(values, 0.75))
    assert weighted_median(values, weights) == np.quantile(values, 0.5, weights=weights, method="inverted_cdf")


@pytest.mark.filterwarnings("ignore:All-NaN")
@pytest.mark.parametrize("axis", [0, 1, -1])
def test_a_median_skips_gaps_along_any_axis(axis):
    values = np.random.default_rng(0).normal(size=(4, 5, 3))
    values[values < 0] = np.nan
    np.testing.assert_allclose(nan_median(values, axis), np.nanmedian(values, axis))


def test_a_late_value_decides_the_resolution():
    assert resolution(np.full(99, 3000.0)) == 1000
    assert resolution(np.append(np.full(99, 3000.0), 2.5)) == 0.1


def test_a_marginal_is_the_same_with_or_without_its_slopes():
    marginals = Marginals.of(np.array([[5.0, 1], [3, 0], [9, 4]]), np.array([-np.inf, 0]), np.array([10, np.inf]))
    scores = np.linspace(-9, 9, 50)[:, None]
    np.testing.assert_allclose(marginals.at(scores), marginals.with_slopes(scores)[0], atol=1e-12)
