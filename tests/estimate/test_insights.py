import re

import numpy as np
import pytest

from core import InputError, complete
from tests.support import ROOT

ARTICLE = ",A,B,C,D / n,,12000,10000,8000 / e,14000,11000,,7000 / s,13000,10000,8000,6000"


def names(noun, count):
    """Out of sorted order, so that an index which is not mapped back shows."""
    return [f"{noun} {chr(122 - k)}" for k in range(count)]


@pytest.fixture
def pay(salaries):
    truth, given = salaries()
    return truth, given, complete(given, names("school", 25), names("major", 12))


@pytest.mark.parametrize("units", [np.ones(12), 10.0 ** np.arange(-6, 6)], ids=["one unit", "mixed units"])
def test_the_parts_of_every_cell_add_up_to_it(salaries, units):
    result = complete(salaries()[1] * units)
    for (row, column), value in np.ndenumerate(result.values):
        why = result.why(row, column)
        assert why.level + why.row_effect + why.column_effect + why.particular == pytest.approx(value, rel=1e-12)
        assert value - why.particular == pytest.approx(result.expected()[row, column])


def test_an_additive_table_is_explained_by_its_effects_alone(fill):
    why = fill(ARTICLE).why(0, 0)
    assert (why.level, why.row_effect, why.column_effect, why.particular) == pytest.approx(
        (10250, 1000, 3750, 0), abs=5
    )
    assert (why.similar, why.in_row, why.in_column) == ([(1, 14000), (2, 13000)], 3, 2)


def test_the_swaying_cell_is_the_one_whose_removal_moves_the_estimate_most(salaries):
    given, labels = salaries(6, 5)[1], (names("school", 6), names("major", 5))
    result, gap = complete(given, *labels), tuple(np.argwhere(np.isnan(given))[0])
    without = {}
    for cell in map(tuple, np.argwhere(~np.isnan(given))):
        rest = given.copy()
        rest[cell] = np.nan
        without[cell] = complete(rest, *labels).values[gap]
    most = max(without, key=lambda cell: abs(without[cell] - result.values[gap]))
    sway = result.sway(*gap, refits=100)
    assert (sway.cell, sway.without, sway.tried) == (most, without[most], len(without))
    assert result.sway(*gap, refits=3).cell == most


@pytest.mark.parametrize("is_turned", [False, True])
def test_a_large_tables_swaying_cell_is_found_with_no_refit(salaries, is_turned):
    given = salaries(900, 50)[0]
    given[7, 4:] = np.nan
    given[7, 2] *= 1.4
    step = -1 if is_turned else 1
    result = complete(given.T if is_turned else given)
    gap = (7, 30)[::step]
    quick = result.sway(*gap)
    sure = result.sway(*gap, refits=1)
    assert (quick.tried, sure.tried) == (0, 1)
    assert quick.cell == sure.cell == (7, 2)[::step]
    assert 0.5 < (quick.without - result.values[gap]) / (sure.without - result.values[gap]) < 2


def test_a_gap_that_mirrors_a_value_is_swayed_by_it():
    places = np.random.default_rng(0).random((30, 2))
    distances = np.hypot(*(places[:, None] - places).T).round(3)
    distances[3, 20] = np.nan
    assert complete(distances, names("town", 30), names("town", 30)).sway(3, 20, refits=1).cell == (20, 3)


def test_without_its_rows_only_value_there_is_no_estimate(fill):
    sway = fill(",A,B,C / a,1,2,3 / b,2,3,4 / c,5,,").sway(2, 1)
    assert sway.cell == (2, 0)
    assert np.isnan(sway.without)


def test_a_line_is_ranked_from_high_to_low(pay):
    _, given, result = pay
    ranking = result.rank_column(3)
    assert (
        ranking.values.tolist() == sorted(result.values[:, 3], reverse=True) == result.values[ranking.index, 3].tolist()
    )
    assert (ranking.estimated == np.isnan(given[ranking.index, 3])).all()
    assert set(result.rank_row(0, estimated_only=True).index) == set(np.flatnonzero(np.isnan(given[0])))


def test_the_verdict_counts_those_that_could_be_first(fill):
    result = fill(",A,B,C,D / a,90,50,51,20 / b,92,53,50,22 / c,,52,53,21 / d,89,49,52, / e,91,,50,19")
    assert result.rank_row(2).tied == 1
    ranking = result.rank_column(0)
    assert ranking.contenders.sum() == ranking.tied > 1
    assert ranking.chance.sum() == pytest.approx(1)
    assert set(ranking.index[ranking.chance > 0]) == {1, 2}


def test_a_lead_by_a_hair_in_a_noisy_column_is_no_clear_lead():
    random = np.random.default_rng(0)
    yields = (2500 + random.normal(0, 150, (12, 6))).round()
    yields[:2, 0] = 3055, 3050
    assert complete(yields).rank_column(0).tied == 2


def test_why_on_years_starts_from_the_rows_own_neighbours():
    random = np.random.default_rng(0)
    series = 100 * np.exp(random.normal(0, 1, (10, 1)) + random.normal(0, 0.1, (10, 1)) * np.arange(8))
    series[3, 5] = np.nan
    why = complete(series, columns=range(2001, 2009)).why(3, 5)
    assert (why.parts[0].kind, why.parts[0].lines, why.evidence) == ("neighbours", (4, 6), (3, 4, 6, 7))
    assert sum(part.amount for part in why.parts) == pytest.approx(why.value)
    assert why.parts[0].amount == pytest.approx(why.value, rel=0.03)


def test_why_on_mixed_units_names_the_columns_that_drive_the_estimate():
    fat, salt, sugar = np.random.default_rng(0).uniform(1, 2, (3, 40)) * np.array([[10], [0.01], [5]])
    fat[0] = 20
    table = np.column_stack([salt, 900 * fat + 400 * sugar, sugar, fat])
    table[0, 1] = np.nan
    _, *drivers, rest = complete(table, columns=["salt", "energy", "sugar", "fat"]).why(0, 1).parts
    assert [part.lines for part in drivers[:2]] == [(3,), (2,)]
    assert abs(rest.amount) < 0.1 * drivers[0].amount


def test_units_that_run_by_row_are_never_compared_with_each_other():
    result = complete(
        [
            ["$100", "$400", "$300", "$200", "$250"],
            ["40%", "10%", "20%", None, "25%"],
            ["$11", "$39", "$31", "$19", "$26"],
            ["2%", "8%", "6%", "4%", "5%"],
        ],
        columns=["North", "East", "South", "West", "Lake"],
    )
    assert result.rank_column(0).index[0] == 1
    assert not len(result.rank_effects("rows").index)
    assert result.order("rows", "average") == [0, 1, 2, 3]
    assert result.why(1, 3).level == pytest.approx(24, abs=3)


def test_effects_are_fair_to_a_row_that_reports_only_its_high_columns(fill):
    result = fill(",A,B,C,D / honest,100,90,40,30 / shy,90,80,, / middling,95,85,35,25 / poor,70,60,10,5")
    assert result.rank_effects("rows").index.tolist() == [0, 2, 1, 3]


def test_totals_are_in_no_ranking_and_are_never_collected(fill):
    result = fill(",A,B,C,Total / a,1,2,3,6 / b,2,4,6,12 / c,3,6,9,18 / d,4,8,12,24 / e,2,4,,")
    assert 3 not in [*result.rank_row(0).index, *result.rank_effects("columns").index]
    assert result.collect_next(5) == [(4, 2)]
    with pytest.raises(InputError, match="total"):
        result.why(0, 3)


def test_collect_next_lists_each_gap_once_and_keeps_to_those_allowed(pay):
    _, given, result = pay
    picks = result.collect_next(1000)
    assert sorted(picks) == [tuple(cell) for cell in np.argwhere(np.isnan(given))]
    assert result.collect_next(7) == picks[:7]
    among = np.zeros(given.shape, bool)
    among[:, 2] = True
    assert {column for _, column in result.collect_next(3, among)} == {2}


def test_collect_next_starts_where_least_is_known(fill):
    assert fill(",A,B,C,D / u1,5,4,4,5 / u2,2,1,2,2 / u3,4,3,3, / u4,2,,,").collect_next(1)[0][0] == 3
    assert fill(",A,B,C / n,70,50,80 / s,66,48, / w,60,41,69 / e,,,").collect_next(1)[0][0] == 3
    assert fill(",A,B / a,1,2 / b,3,4").collect_next(3) == []


def test_a_typo_is_a_suspect_and_stays_out_of_the_effects(pay):
    _, given, result = pay
    cell = tuple(np.argwhere(~np.isnan(given))[40])
    typed = given.copy()
    typed[cell] *= 10
    slipped = complete(typed, names("school", 25), names("major", 12))
    assert (slipped.suspects(), slipped.implied()) == ([cell], [pytest.approx(given[cell], rel=0.25)])
    assert slipped.expected() == pytest.approx(result.expected(), rel=0.03)


def test_similar_rows_are_put_together_and_years_stay_in_order():
    random = np.random.default_rng(0)
    kinds = random.permutation(np.arange(30) % 3)
    result = complete(random.normal(50, 10, (3, 8))[kinds] + random.normal(0, 1, (30, 8)), columns=range(2001, 2009))
    assert np.count_nonzero(np.diff(kinds[result.order("rows", "similar")])) == 2
    assert result.order("rows", "average") == np.argsort(-result.values.mean(1)).tolist()
    assert result.order("columns", "average") == list(range(8))


def test_labels_are_ordered_as_people_count(fill):
    assert fill(",x10,X9,a / r,1,2,3").order("columns", "label") == [2, 1, 0]
    assert fill(",0.5,-5,0.25,-10 / r,1,2,3,4").order("columns", "label") == [3, 1, 2, 0]


def test_every_method_is_tested_on_the_same_cells(pay):
    _, given, result = pay
    trials = result.compare()
    for trial in trials.values():
        assert (trial.cells == trials["auto"].cells).all()
        assert (given[tuple(trial.cells.T)] == trial.truth).all()
    assert 1000 < trials["auto"].miss < trials["svd"].miss


def test_the_workings_shown_are_those_of_the_methods(fill, pay):
    filled = [[9900, 12000, 10000, 8000], [14000, 11000, 9900, 7000], [13000, 10000, 8000, 6000]]
    assert fill(ARTICLE).singular_values() == pytest.approx(np.linalg.svdvals(filled))
    given = pay[1]
    result = complete(given, names("school", 25), names("major", 12), "sgd")
    learning = result.learning()
    rows, columns = learning.row_vectors, learning.column_vectors
    rebuilt = np.nanmean(given) + np.nanstd(given) * (rows[:, :1] + columns[:, 0] + rows[:, 1:] @ columns[:, 1:].T)
    assert rebuilt[result.estimated] == pytest.approx(result.values[result.estimated], rel=0.01)
    assert learning.misses[-1] == pytest.approx(np.sqrt(np.nanmean((rebuilt - given) ** 2)), rel=0.01)


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda result: result.why(9, 0), "no row at index 9"),
        (lambda result: result.sway(0, 1), "holds no estimate"),
        (lambda result: result.sway(0, 0, refits=-1), "number of refits"),
        (lambda result: result.collect_next(-1), "cannot be -1"),
        (lambda result: result.collect_next(1, [True]), "shape"),
        (lambda result: result.order("rows", "luck"), "no order 'luck'"),
        (lambda result: result.rank_effects("both"), "'both'"),
    ],
)
def test_a_bad_question_names_its_cause(fill, ask, cause):
    with pytest.raises(InputError, match=cause):
        ask(fill(ARTICLE))


def test_the_documented_example_runs_and_gives_what_it_says():
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/insights.md").read_text("utf-8"), re.DOTALL)
    exec(code.replace("gapsheet.core", "core"), made := {})
    result, ranking = made["result"], made["ranking"]
    assert (result.suspects(), result.implied()) == ([(4, 1)], [pytest.approx(49, abs=1)])
    assert (ranking.index[0], ranking.tied) == (3, 1)


def test_collect_next_takes_one_of_two_gaps_that_a_total_ties_together(fill):
    result = fill(",A,B,C,Total / a,10,20,30,60 / b,11,21,29,61 / c,9,18,31,58 / d,12,,,67 / e,10,19,,")
    assert sorted(row for row, _ in result.collect_next(2)) == [3, 4]
