"""Which rows count as edited since a fit, and what is shown in them."""

import numpy as np
import pytest

from core import sheets
from core.estimate import estimate
from tests.support import generated


def csv_of(body):
    lines = [["", *body["columns"]]] + [
        [label, *(f"{value:.0f}" if value else "" for value in line)]
        for label, line in zip(body["rows"], body["values"], strict=True)
    ]
    return "\n".join(map(",".join, lines))


def model_of(table):
    task = sheets.Task.of(table)
    return estimate(task.observations, task.settings)


class Meanwhile:
    """A desk whose fit stays that of its first table."""

    def __init__(self, desk):
        self.desk = desk
        self.fitted = desk.table
        self.model = model_of(self.fitted)

    def block(self, **layers):
        table = self.desk.table
        table = table.viewed(sheets.View.of(table.layers, layers))
        return sheets.Block.whole(table, sheets.ProvisionalEstimates.between(self.fitted, self.model, table))

    def rows(self, **layers):
        block = self.block(**layers)
        return [label for label, marks in zip(block.table.rows.labels, block.provisional, strict=True) if marks.any()]

    def columns(self, row, are_gaps):
        is_gap = np.isnan(sheets.Block.whole(self.fitted, None).measured[row])
        return [label for label, gap in zip(self.fitted.columns.labels, is_gap, strict=True) if gap == are_gaps]


@pytest.fixture
def pay(new_desk):
    return Meanwhile(new_desk(csv_of(generated(30, 12, known=0.5))))


def test_an_edited_row_moves_toward_its_refit_and_no_other_moves(pay):
    before = pay.block().estimated.values
    for column in pay.columns(2, are_gaps=False):
        old = pay.block().measured[2, pay.fitted.columns.labels.index(column)]
        pay.desk.type("School AAC", column, f"{1.3 * old:.0f}")
    block = pay.block()
    table = pay.desk.table
    refit = sheets.Block.whole(table, sheets.Estimates.shown_in(table, model_of(table))).estimated.values
    assert (block.provisional[2] == np.isnan(block.measured[2])).all()
    assert np.nanmean(abs(block.estimated.values - refit)[2]) < 0.4 * np.nanmean(abs(before - refit)[2])
    np.testing.assert_array_equal(np.delete(block.estimated.values, 2, 0), np.delete(before, 2, 0))


def test_rows_are_provisional_for_as_long_as_their_values_differ(pay):
    desk = pay.desk
    first = desk.type("School AAB", "Major AAA", "61000")
    desk.paste("School AAD", "Major AAA", "52000\t47000\n55000\t")
    assert pay.rows() == ["School AAB", "School AAD", "School AAE"]
    desk.undo(first)
    desk.edit("sort", side="rows", by=0, descending=True)
    desk.type("School AAF", "", "Renamed")
    assert pay.rows() == ["School AAE", "School AAD"]


def test_a_cleared_cell_and_a_new_row_get_estimates_and_an_empty_row_gets_none(pay):
    desk = pay.desk
    cleared = pay.columns(0, are_gaps=False)[0]
    desk.type("School AAA", cleared, "")
    desk.edit("type", row=701, column=desk.id("Major AAA"), text="70000", new_rows=[701, 702])
    block = pay.block()
    assert block.provisional[0, desk.table.columns.labels.index(cleared)]
    assert block.provisional[-2].tolist() == [False] + [True] * 11
    assert np.isnan(block.estimated.values[-1]).all()


def test_what_the_fit_would_not_use_is_not_folded_in(pay):
    desk = pay.desk
    desk.edit("type", row=desk.id("School AAA"), column=703, text="5", new_columns=[703])
    desk.type("School AAB", pay.columns(1, are_gaps=True)[0], "lots")
    desk.type("School AAC", "Major AAA", "61000")
    desk.edit("mark_lines", side="rows", ids=[desk.id("School AAC")], left_out=True)
    assert pay.rows() == []
    kept = desk.id(pay.columns(3, are_gaps=False)[0])
    desk.edit("mark_cells", rows=[desk.id("School AAD")], columns=[kept], mark="left_out")
    assert pay.rows() == ["School AAD"]


def test_no_provisional_estimate_passes_a_limit(pay):
    first, second, *_ = pay.columns(0, are_gaps=True)
    pay.desk.type("School AAA", pay.columns(0, are_gaps=False)[0], "50500")
    places = [pay.fitted.columns.labels.index(label) for label in (first, second)]
    values = pay.block().estimated.values[0, places].round()
    pay.desk.type("School AAA", first, f"<{values[0] - 500:.0f}")
    pay.desk.type("School AAA", second, f"<{values[1] + 500:.0f}")
    block = pay.block()
    assert block.provisional[0, places].tolist() == [False, True]
    assert block.estimated.high[0, places[1]] == values[1] + 500


def test_an_earlier_estimate_gives_way_to_a_new_limit(pay):
    first, second, *_ = pay.columns(0, are_gaps=True)
    places = [pay.fitted.columns.labels.index(label) for label in (first, second)]
    before = pay.block().estimated.values
    pay.desk.type("School AAA", first, "<20k")
    pay.desk.type("School AAA", second, f"<{before[0, places[1]] + 500:.0f}")
    found = pay.block().estimated
    assert found.high[0, places[1]] == round(before[0, places[1]] + 500)
    before[0, places[0]] = np.nan
    np.testing.assert_array_equal(found.values, before)


def test_a_suspect_stands_until_it_is_corrected(new_desk):
    desk = new_desk(csv_of(generated(30, 12, known=0.5)))
    desk.type("School AAC", "Major AAA", "520000")
    pay = Meanwhile(desk)
    earlier = sheets.Estimates.shown_in(pay.fitted, pay.model)

    def notes():
        return " ".join(sheets.report(desk.table, earlier, pay.block().estimates).notes)

    desk.type("School AAD", "Major AAA", "61000")
    assert list(pay.block().estimates.suspects()) == [(desk.id("School AAC"), desk.id("Major AAA"))]
    assert "520,000 at School AAC" in notes()
    desk.type("School AAC", "Major AAA", "52000")
    assert pay.block().estimates.suspects() == {}
    assert "Far from" not in notes()
    np.testing.assert_allclose(np.nanmean(pay.block().estimated.values[2]), np.nanmean(pay.block().measured[2]), 0.3)


def test_a_wild_answer_stands_until_its_row_goes(new_desk):
    random = np.random.default_rng(0)
    lines = [
        f"Job {'ABCDEFGH'[job]},L{level},{50 + 6 * job + 9 * level + random.normal():.1f}"
        for job, level, _ in np.ndindex(8, 4, 5)
    ]
    roles = {"layout": "long", "row_labels": "job", "column_labels": "level", "values": "pay"}
    jobs = Meanwhile(new_desk("\n".join(["job,level,pay", *lines, "Job B,L1,650"]), **roles))

    def doubted():
        return [line.entry.value for line, _ in jobs.block().estimates.doubted_lines(jobs.desk.table).values()]

    jobs.desk.edit("delete", side="rows", ids=[jobs.desk.id("Job A")])
    assert doubted() == [650]
    jobs.desk.edit("delete", side="rows", ids=[jobs.desk.id("Job B")])
    assert doubted() == []


def test_a_row_that_was_just_left_out_is_not_ranked(pay):
    row = pay.desk.id("School AAC")
    pay.desk.edit("mark_lines", side="rows", ids=[row], left_out=True)
    estimates = pay.block().estimates
    insights = estimates.insights(pay.fitted, sheets.Task.of(pay.fitted))
    answer = sheets.ranked(pay.desk.table, estimates, {"rank": "row", "of": str(row)}, insights=insights)
    assert "is not ranked" in answer.sentence


def test_a_sum_says_that_it_is_provisional_and_gives_no_range(pay):
    pay.desk.type("School AAA", "Major AAA", "61000")
    found = sheets.summed(pay.block(), [])
    assert "provisional estimates" in found.remark
    assert found.figures["Sum"][1] == ""


def test_an_edit_in_one_layer_shows_there_and_in_the_pooled_view(new_desk):
    random = np.random.default_rng(0)
    lines = [
        f"Job {'ABCDEFGH'[job]},L{level},Y{year},{50 + 6 * job + 9 * level + year + random.normal():.1f}"
        for job, level, year in np.ndindex(8, 4, 2)
        if (job + level) % 4
    ]
    roles = {"layout": "long", "row_labels": "job", "column_labels": "level", "values": "pay", "layers": "year"}
    jobs = Meanwhile(new_desk("\n".join(["job,level,year,pay", *lines]), **roles))
    before = jobs.block(year="Y1").estimated.values
    jobs.desk.type("Job A", "L1", "66", layers={"year": "Y1"})
    assert [jobs.rows(year="Y1"), jobs.rows(year="Y0"), jobs.rows()] == [["Job A"], [], ["Job A"]]
    assert np.nansum((jobs.block(year="Y1").estimated.values - before)[0]) > 0


@pytest.mark.parametrize(
    "text",
    [",A,B\na,,\nb,,", ",A\na,1\nb,", ",A,B,C\nx,1,2,\ny,3,,5\nTotal,4,6,", ",A,B,C\nx,$1,$2,\ny,3%,,5%\nz,$4,$6,$8"],
    ids=["no values", "one column", "a total", "units by row"],
)
def test_any_model_takes_an_edit(new_desk, text):
    odd = Meanwhile(new_desk(text))
    for row in odd.fitted.rows.labels:
        odd.desk.type(row, "A", "7")
    block = odd.block()
    assert not block.provisional[:, 0].any()
    assert not np.isinf(block.estimated.values).any()
