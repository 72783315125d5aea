import numpy as np
import pytest

from core.estimate import Settings, estimate
from core.estimate.insights import Insights, after_answers, break_down, wild_answers
from tests.estimate.records.surveys import SHAPE, answers, observed, truth, whole


def amounts(breakdown):
    return {each.fact or each.source: each.amount for each in breakdown.contributions}


@pytest.mark.parametrize("statistic", ["mean", "median", "sum"])
def test_a_wild_answer_is_named_and_left_out_until_it_is_confirmed(statistic):
    cells, values = answers(1000)
    line = 123
    typed = values.copy()
    typed[line] *= 30
    observations = observed(cells, typed, statistic=statistic)
    model = estimate(observations, Settings())
    wild = wild_answers(observations, model)
    assert wild.lines.tolist() == [line]
    assert wild.values == typed[line] and wild.implied == pytest.approx(values[line], rel=0.5)

    observations = observed(cells, typed, statistic=statistic, confirmed=np.arange(1000) == line)
    confirmed = estimate(observations, Settings())
    assert line not in wild_answers(observations, confirmed).lines
    clean = estimate(observed(cells, values, statistic=statistic), Settings())
    left_out, believed, without = (
        each.layer(cells[line, 2:]).best(*cells[line, :2]).values for each in (model, confirmed, clean)
    )
    assert left_out == pytest.approx(without, rel=0.1)
    assert believed > 1.05 * left_out or statistic == "median"


def test_confirming_lines_that_are_not_flagged_changes_nothing():
    cells, values = answers()
    doubted, believed = (
        estimate(observed(cells, values, confirmed=np.full(len(values), flag)), Settings()) for flag in (False, True)
    )
    np.testing.assert_allclose(whole(doubted.best).values, whole(believed.best).values, rtol=1e-3)


def test_a_cell_of_one_wild_line_is_a_suspect_in_its_layer():
    table = truth()
    table[3, 2, 1] /= 10
    model = estimate(observed(np.argwhere(table), table.ravel()), Settings())
    layer = model.layer([1])
    assert layer.suspects.tolist() == [[3, 2]]
    assert layer.implied[0] == pytest.approx(10 * table[3, 2, 1], rel=0.15)
    assert layer.best(3, 2).values == pytest.approx(10 * table[3, 2, 1], rel=0.15)
    assert not len(model.layer([0]).suspects) and not len(model.suspects)


def test_rare_ones_are_not_wild():
    cells, _ = answers(1000)
    observations = observed(cells, 1.0 * (np.random.default_rng(0).random(1000) < 0.02), statistic="mean")
    assert not len(wild_answers(observations, estimate(observations, Settings())).lines)


def test_a_breakdown_adds_up_and_credits_each_source():
    shape = (40, 6, 3)
    cells, values = answers(3000, shape, sd=0.1)
    values *= np.where(cells[:, 0] % 2, 3, 1) * np.where((cells == [1, 2, 0]).all(1), 1.4, 1)
    facts = {"sector": ["public", "private"] * 20}
    model = estimate(observed(cells, values, shape, facts), Settings())
    for view in (model, model.layer([0])):
        found = break_down(view, 1, 2)
        assert found.typical + sum(amounts(found).values()) == pytest.approx(view.best(1, 2).values)
    assert amounts(found)["sector"] > 0.3 * found.typical
    assert amounts(found)["own"] > 0.04 * found.best
    by_layer = [amounts(break_down(model.layer([code]), 4, 4))["layers"] for code in range(3)]
    assert np.argmax(by_layer) == truth(shape).mean((0, 1)).argmax()


def test_more_answers_narrow_a_thin_cell_more_than_a_full_one():
    cells = np.argwhere(np.ones(SHAPE))
    counts = np.where(cells[:, 1] == cells[:, 0], 2, 500)
    values = truth().ravel() * np.exp(np.random.default_rng(0).normal(0, 0.3 / np.sqrt(counts)))
    layer = estimate(observed(cells, values, counts=counts), Settings()).layer([0])
    now, few, many = (each.high - each.low for each in (after_answers(layer, 0, [0, 1], n) for n in (0, 20, 2000)))
    np.testing.assert_allclose(now, layer.best(0, [0, 1]).high - layer.best(0, [0, 1]).low)
    assert (many < few).all() and (few < now).all()
    assert few[0] / now[0] < few[1] / now[1]


def test_the_other_insights_read_a_layer_like_any_table():
    observations = observed(*answers(150))
    insights = Insights(observations.layer([1]), estimate(observations, Settings()).layer([1]))
    row, column = np.argwhere(np.isnan(insights.observations.triplets().to_dense()))[0]
    assert insights.why(row, column)
    assert len(insights.rank_cells("columns", column).index) == SHAPE[0]
