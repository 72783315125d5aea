import numpy as np
import pytest

from core import InputError
from core.estimate import Dimension, Model, Observations, Reason, Settings, estimate
from tests.estimate.records.surveys import SHAPE, answers, labels, observed, truth, whole


@pytest.fixture(scope="module")
def survey():
    observations = observed(*answers())
    return observations, estimate(observations, Settings())


def test_best_estimates_beat_the_measured_figures_and_their_ranges_hold(survey):
    observations, model = survey
    found = [whole(model.layer([code]).best) for code in range(3)]
    values, low, high = (np.dstack([getattr(each, name) for each in found]) for name in ("values", "low", "high"))
    measured = np.dstack([observations.layer([code]).triplets().to_dense() for code in range(3)])
    assert np.abs(np.log(values / truth())).mean() < 0.5 * np.nanmean(np.abs(np.log(measured / truth())))
    assert 0.8 < ((low <= truth()) & (truth() <= high)).mean() < 0.99


def test_a_layer_predicts_only_its_gaps(survey):
    observations, model = survey
    gaps = np.isnan(observations.layer([1]).triplets().to_dense())
    layer = model.layer([1])
    np.testing.assert_allclose(whole(layer.predict).values, np.where(gaps, whole(layer.best).values, np.nan))
    assert (np.isnan(layer.draws(2, *np.indices(gaps.shape))) == ~gaps).all()
    assert layer.accuracy.verdict == "tested"


def test_a_stored_model_gives_the_same_numbers(survey):
    _, model = survey
    restored = Model.from_bytes(model.to_bytes())
    for codes in ([None], [2]):
        np.testing.assert_array_equal(whole(restored.layer(codes).best).high, whole(model.layer(codes).best).high)


def test_the_order_of_lines_and_labels_does_not_matter(survey):
    cells, values = answers()
    order = np.random.default_rng(0).permutation(len(values))
    rows, columns, layer = (Dimension.of(labels(axis, size)[::-1]) for axis, size in enumerate(SHAPE))
    flipped = (np.array(SHAPE) - 1 - cells)[order]
    other = Observations.build(
        rows, columns, *flipped.T[:2], values[order], layers=[layer], layer_index=flipped[:, 2:], statistic="median"
    )
    assert other.digest() == survey[0].digest() != observed(cells, values, statistic="mean").digest()
    np.testing.assert_array_equal(whole(estimate(other, Settings()).best).values, whole(survey[1].best).values)


def test_records_that_say_no_more_than_a_plain_table_get_its_estimates():
    cells = np.argwhere(np.random.default_rng(0).random(SHAPE[:2]) < 0.7)
    values = truth()[*cells.T, 0]
    records = observed(cells, values, SHAPE[:2], counts=np.full(len(values), np.nan))
    plain = Observations.build(records.rows, records.columns, *cells.T, values)
    found, expected = (whole(estimate(each, Settings()).predict) for each in (records, plain))
    np.testing.assert_array_equal(found.values, expected.values)


def test_only_listed_cells_exist():
    cells, values = answers()
    kept = (cells[:, 0] > 1) | (cells[:, 1] > 0)
    model = estimate(observed(cells[kept], values[kept], listed=[(0, 0, 1)]), Settings())
    assert model.layer([1]).predict(0, 0).values == model.predict(0, 0).values > 0
    assert model.layer([0]).predict(0, 0).reason == model.predict(1, 0).reason == Reason.ABSENT
    assert np.isnan(model.best(1, 0).values)


def test_the_simple_methods_refuse_layers_and_fit_pooled_answers(survey):
    with pytest.raises(InputError, match="cannot fit a table with layers"):
        estimate(survey[0], Settings("svd"))
    cells, values = answers(100)
    model = estimate(observed(cells[:, :2], values, SHAPE[:2]), Settings("average"))
    assert np.nanmin(whole(model.predict).values) > 0
