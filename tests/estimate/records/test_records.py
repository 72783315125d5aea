import numpy as np
import pytest

from core import InputError
from core.estimate import Dimension, Model, Observations, Reason, RecordsModel, Settings, estimate
from core.estimate.insights import wild_answers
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
    assert "uses no counts or facts" in model.notes[0]


def test_a_few_figures_that_happen_to_agree_do_not_make_a_thin_one_certain():
    cells = np.argwhere(np.ones((3, 2, 2)))[:-2]
    values = np.exp(cells @ [0.3, 0.1, 0.05])
    model = estimate(observed(cells, values, (3, 2, 2), counts=[4, *[40] * 9]), Settings())
    found = model.layer([0]).best(0, 0)
    assert found.high / found.low > 1.02


def test_a_thin_cell_is_pulled_and_a_well_measured_one_is_left_alone():
    cells = np.argwhere(np.ones(SHAPE))
    counts = np.where(cells.sum(1) % 2, 4, 4000)
    values = truth().ravel() * np.exp(np.random.default_rng(0).normal(0, 0.3 / np.sqrt(counts)))
    for precision in ({"counts": counts}, {"errors": values * 0.3 / np.sqrt(counts)}):
        model = estimate(observed(cells, values, **precision), Settings())
        best = np.dstack([whole(model.layer([code]).best).values for code in range(3)]).ravel()
        assert np.abs(best / values - 1)[counts > 4].max() < 0.01
        assert np.abs(best / truth().ravel() - 1)[counts == 4].mean() < 0.05


@pytest.mark.parametrize("statistic", ["mean", "median", "sum"])
def test_a_pooled_best_estimate_is_comparable_with_the_measured_figure(statistic):
    cells, values = answers(20_000, sd=0.6)
    # Rows differ in their mix of layers, and one pair has no lines.
    kept = ((cells[:, 2] != cells[:, 0] % 3) | (np.arange(len(cells)) % 8 == 0)) & cells[:, :2].any(1)
    full = observed(cells, values, statistic=statistic).triplets().to_dense()
    observations = observed(cells[kept], values[kept], statistic=statistic)
    ratios = whole(estimate(observations, Settings()).best).values / observations.triplets().to_dense()
    assert abs(np.nanmean(ratios) - 1) < 0.01
    assert np.nanmean(np.abs(ratios - 1)) < (0.005 if statistic == "sum" else 0.04)
    assert 0.55 < estimate(observations, Settings()).predict(0, 0).values / full[0, 0] < 1.3


def test_means_of_few_skewed_answers_are_not_biased_low():
    cells, values = answers(500, sd=0.8)
    model = estimate(observed(cells, values, statistic="mean"), Settings())
    assert 0.9 < np.mean(whole(model.layer([0]).best).values / (truth()[..., 0] * np.exp(0.32))) < 1.1


def test_values_may_be_zero_or_negative():
    cells, values = answers()
    model = estimate(observed(cells, np.log(values / 50_000).round(1), statistic="mean"), Settings())
    assert np.abs(whole(model.layer([0]).best).values - np.log(truth()[..., 0] / 50_000)).mean() < 0.07


@pytest.mark.parametrize(
    "as_text", [lambda level: "high" if level > 0 else "low", lambda level: f"{1e4 * 9**level:,.0f}"]
)
def test_a_row_with_only_facts_gets_a_weak_estimate(as_text):
    shape = (40, 6, 3)
    levels = np.log(truth(shape)).mean((1, 2)) - np.log(truth(shape)).mean()
    cells, values = answers(1500, shape)
    top = levels[:-1].argmax()
    kept = ~np.isin(cells[:, 0], [top, 39])
    facts = {"size": [*map(as_text, levels[:-1]), ""]}
    model = estimate(observed(cells[kept], values[kept], shape, facts), Settings()).layer([0])
    found = whole(model.best, shape)
    assert found.reason[top, 0] == Reason.ONLY_FACTS
    assert found.values[top, 0] > np.nanquantile(found.values[:, 0], 0.6)
    assert found.reason[39, 0] == Reason.EMPTY_ROW and np.isnan(found.values[39]).all()


def test_a_layer_with_no_values_stays_blank():
    cells, values = answers()
    found = estimate(observed(cells, values, (12, 6, 4)), Settings()).layer([3]).predict(0, 0)
    assert np.isnan(found.values) and found.reason == Reason.EMPTY_LAYER


def test_limits_bind_their_cells_and_inform_the_rest():
    cells = np.argwhere(np.ones(SHAPE))
    values = truth().ravel()
    floor = np.quantile(values, 0.3)
    low = values < floor
    limits = np.column_stack([cells[low], np.full((low.sum(), 2), [np.nan, floor])])
    model = estimate(observed(cells[~low], values[~low], limits=limits), Settings())
    found = model.best_of_cells(cells[low], np.full(low.sum(), np.inf))
    assert (found.low <= found.values).all() and (found.values < found.high).all() and (found.high <= floor).all()
    assert np.median(np.abs(found.values / values[low] - 1)) < 0.06
    row, column, layer = cells[low][values[low].argmax()]
    assert model.layer([layer]).draws(50, row, column).max() <= floor


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_a_total_stays_out_of_the_fit_and_is_added_up(axis):
    table = np.concatenate([truth(), truth().sum(axis, keepdims=True)], axis)
    cells = np.argwhere(np.random.default_rng(0).random(table.shape) < 0.92)
    inner = cells[cells[:, axis] < SHAPE[axis]]
    with_total, without = (
        estimate(observed(each, table[*each.T], table.shape), Settings()).best_of_cells(
            np.argwhere(table), np.full(table.size, np.inf)
        )
        for each in (cells, inner)
    )
    parts, total = np.split(with_total.values.reshape(table.shape), [-1], axis)
    np.testing.assert_allclose(parts, np.delete(without.values.reshape(table.shape), -1, axis), rtol=0.01)
    np.testing.assert_allclose(total, parts.sum(axis, keepdims=True))


def test_a_plain_table_that_gains_a_fact_keeps_its_totals_and_its_typo_test():
    table = truth()[..., 0].round()
    table = np.column_stack([table, table.sum(1)])
    table[5, [2, -1]] = 10 * table[5, 2], np.nan
    cells = np.argwhere(~np.isnan(table))[1:]
    observations = observed(cells, table[*cells.T], table.shape, {"kind": list("ab" * 6)})
    model = estimate(observations, Settings())
    assert model.predict(0, 0).values == pytest.approx(table[0, 0])
    assert model.suspects.tolist() == [[5, 2]]
    assert model.predict(5, 6).values > table[5, :2].sum()
    assert wild_answers(observations, model).values.tolist() == [table[5, 2]]


def test_columns_keep_their_own_units():
    table = (np.log(truth()) - 10.8) * np.array([1, 1e3, 1e6, 1e-2, 50, 1e4])[:, None]
    known = np.random.default_rng(0).random(SHAPE) < 0.8
    model = estimate(observed(np.argwhere(known), table[known]), Settings())
    found = model.best_of_cells(np.argwhere(~known), np.full((~known).sum(), np.inf))
    assert model.accuracy.mixed_units
    assert np.mean(np.abs(found.values - table[~known]) / table.std((0, 2))[np.nonzero(~known)[1]]) < 0.25


@pytest.mark.parametrize("seed", range(40))
def test_any_small_records_give_ordered_ranges(seed):
    random = np.random.default_rng(seed)
    shape = tuple(random.integers(1, 6, random.integers(2, 7)))
    count = random.choice([1, 2, 5, 30, 200])
    cells = random.integers(shape, size=(count, len(shape)))
    kinds = [np.zeros(count), np.full(count, 7.0), random.integers(2, size=count), random.standard_cauchy(count)]
    values = [*kinds, random.lognormal(0, 5, count)][seed % 5] * random.choice([1e-90, 1, 1e80])
    sometimes = np.where(random.random(count) < 0.5, np.nan, random.choice([0, 0.5, 1e6], count))
    options = [{}, {"counts": sometimes}, {"errors": sometimes * np.abs(values)}, {"listed": cells[:1] * 0}][seed % 4]
    statistic = ["mean", "median", "sum"][seed % 3]
    with np.errstate(all="raise", under="ignore"):
        model = estimate(observed(cells, values, shape, statistic=statistic, **options), Settings())
        for view in (model, model.layer(cells[0, 2:])):
            found = whole(view.best, shape)
            assert not (found.low > found.values).any() and not (found.values > found.high).any()
            assert not np.isinf([found.low, found.high]).any()
            assert not isinstance(view, RecordsModel) or np.isfinite(found.values[*cells[0, :2]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"counts": [3, -1]}, "'rab', 'cab', 'lab' has a count of -1"),
        ({"limits": [(2, 0, 1, 5, 4)]}, "'rac', 'caa', 'lab' cannot be at least 5 and at most 4"),
    ],
)
def test_impossible_records_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        observed(np.array([[0, 0, 0], [1, 1, 1]]), [1, 2], **options)


def test_nothing_grows_with_the_product_of_the_dimensions():
    shape = (600, 600, 600, 600, 50, 50)
    cells = np.random.default_rng(0).integers(shape, size=(500, 6))
    model = estimate(observed(cells, 100.0 + cells[:, 4], shape), Settings())
    assert model.size < 2_000_000
    assert model.layer([None, None, cells[0, 4], None]).best(cells[1, 0], cells[2, 1]).values == pytest.approx(
        100 + cells[0, 4], rel=0.05
    )
