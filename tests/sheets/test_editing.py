import pytest

from core import sheets


def test_typing_sets_a_cell_and_says_so(desk):
    change = desk.type("North", "Law", "61,000")
    assert desk.text() == ",Law,Art / North,61,000,50 / East,66, / South,,41"
    assert change.summary == "Changed North / Law from 70 to 61,000"


def test_text_that_is_no_number_stays_in_its_cell(desk):
    desk.type("North", "Law", "12o")
    assert "North,12o,50" in desk.text()
    assert len(desk.table.numbers) == 3


def test_a_bare_number_takes_its_columns_unit(new_desk):
    desk = new_desk(",Pay,Share\na,$5,1%\nb,$6,\nc,,")
    desk.paste("c", "Pay", "7\t3")
    desk.type("b", "Pay", "€8")
    assert desk.text() == ",Pay,Share / a,$5,1% / b,€8, / c,$7,3%"


def test_labels_are_never_blank_or_repeated(desk):
    desk.type("East", "", "North")
    desk.type("", "Art", "")
    assert desk.text().startswith(",Law,Column 2 / North,70,50 / North (2),66,")


def test_typing_in_the_spare_row_adds_it(desk):
    desk.edit("type", row=777, column=desk.id("Art"), text="9", new_rows=777)
    assert desk.text().endswith("South,,41 / Row 4,,9")


def test_an_edit_to_a_deleted_row_is_refused_with_its_text(desk):
    east = desk.id("East")
    desk.edit("delete", side="rows", ids=[east])
    change = desk.edit("type", row=east, column=desk.id("Art"), text="42")
    assert change.remark == "“42” was not saved: its row has been deleted."
    assert desk.text() == ",Law,Art / North,70,50 / South,,41"


def test_an_edit_finds_its_cell_after_a_transpose(desk):
    desk.edit("transpose")
    desk.type("East", "Art", "42")
    assert desk.text() == ",North,East,South / Law,70,66, / Art,50,42,41"


@pytest.mark.parametrize(
    ("row", "column", "text", "expected"),
    [
        ("North", "Law", "8\r\n9\r\n", ",Law,Art / North,8,50 / East,9, / South,,41"),
        ("North", "Law", "\n\n7", ",Law,Art / North,,50 / East,, / South,7,41"),
        ("East", "Law", "\t\t5", ",Law,Art,Column 3 / North,70,50, / East,,,5 / South,,41,"),
        ("North", "", '"two\nlines"\t1', ",Law,Art / two\nlines,1,50 / East,66, / South,,41"),
        ("South", "Art", "1\n2", ",Law,Art / North,70,50 / East,66, / South,,1 / Row 4,,2"),
        ("", "Law", "Art\tLaw", ",Art,Law / North,70,50 / East,66, / South,,41"),
        ("North", "Law", '"big" nail\n6', ',Law,Art / North,"big" nail,50 / East,6, / South,,41'),
    ],
)
def test_a_paste_lands_as_in_a_spreadsheet(desk, row, column, text, expected):
    desk.paste(row, column, text)
    assert desk.text() == expected


def test_one_value_pasted_over_a_range_fills_it(desk):
    desk.paste("East", "Law", "1", height=2, width=2)
    assert desk.text() == ",Law,Art / North,70,50 / East,1,1 / South,1,1"


def test_a_labelled_table_pasted_into_a_blank_sheet_becomes_the_sheet(new_desk):
    desk = new_desk("?,?\n?,?")
    desk.paste("Row 1", "Column 1", "School,Law\nNorth,70")
    assert desk.text() == "School,Law / North,70"


def test_lines_are_inserted_moved_and_deleted(desk):
    desk.edit("insert", side="rows", beside=desk.id("East"), after=False, ids=[777])
    desk.edit("move", side="rows", ids=[desk.id("North")], beside=desk.id("South"), after=True)
    desk.edit("delete", side="columns", ids=[desk.id("Law")])
    assert desk.text() == ",Art / Row 4, / East, / South,41 / North,50"


def test_sorting_puts_gaps_last_and_costs_no_refit(desk):
    key = sheets.Task.of(desk.table).key
    desk.edit("sort", side="rows", by=desk.id("Art"), descending=False)
    assert desk.table.rows.labels == ("South", "North", "East")
    desk.edit("sort", side="columns", by=0, descending=False)
    assert desk.table.columns.labels == ("Art", "Law")
    assert sheets.Task.of(desk.table).key == key


def test_labels_sort_as_people_count(new_desk):
    desk = new_desk(",A\nweek 10,1\n0.25,1\nWeek 2,1\n-5,1\n0.5,1")
    desk.edit("sort", side="rows", by=0, descending=False)
    assert desk.table.rows.labels == ("-5", "0.25", "0.5", "Week 2", "week 10")


@pytest.mark.parametrize(
    ("kind", "fields", "cause"),
    [
        ("setting", {"name": "method", "text": "magic"}, "no method"),
        ("setting", {"name": "rank", "text": "2.5"}, "whole number"),
        ("setting", {"name": "lower", "text": "lots"}, "not a number"),
        ("setting", {"name": "__class__", "text": "x"}, "no setting"),
        ("type", {"row": "1", "column": 4, "text": "1"}, "malformed"),
        ("type", {"row": 1, "column": 4, "text": "x" * 501}, "limit is 500"),
        ("insert", {"side": "rows", "beside": 0, "after": True, "ids": [1]}, "already"),
        ("insert", {"side": "rows", "beside": 0, "after": True, "ids": list(range(99, 200_099))}, "limit is 200,000"),
        ("restore", {"revision": 99}, "no version 99"),
        ("explode", {}, "no edit"),
    ],
)
def test_a_bad_edit_names_its_cause_and_changes_nothing(desk, kind, fields, cause):
    before = desk.table
    assert cause in desk.edit(kind, **fields).remark
    assert desk.reloaded().same_as(before)
