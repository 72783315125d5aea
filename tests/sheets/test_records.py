"""Editing a sheet whose cells are made of lines: answers, layers and facts."""

import random

import pytest

from core import sheets
from core.errors import InputError
from core.formats import ABSENT

SURVEY = """school,major,year,sector,gender,pay
North,Law,2023,public,f,70
North,Law,2023,public,m,80
North,Law,2023,public,f,120
North,Law,2024,public,m,90
North,Art,2024,public,f,50
East,Law,2023,private,m,66
East,Law,2023,private,f,68
East,Art,2024,private,f,
"""
ROLES = {"layout": "long", "row_labels": "school", "column_labels": "major", "values": "pay"}
IN_2023 = {"layers": {"year": "2023"}}
IN_2024 = {"layers": {"year": "2024"}}


@pytest.fixture
def survey(new_desk):
    return new_desk(SURVEY, **ROLES, layers="year", facts="sector")


def answers(desk, row, column):
    key = desk.id(row), desk.id(column)
    return {line.entry.value: line_id for line_id, line in desk.table.lines_at([key])[key].items() if line.entry}


def add(desk, row, column, text, **more):
    return desk.edit(
        "put_answer", answer=random.getrandbits(47), row=desk.id(row), column=desk.id(column), text=text, **more
    )


def test_a_layer_shows_its_own_lines_and_all_pools_them(survey):
    assert survey.text() == "school,Law,Art / North,90,50 / East,67,"
    assert survey.text(year="2024") == "school,Law,Art / North,90,50 / East,,"
    survey.edit("setting", name="statistic", text="median")
    assert survey.text(year="2023") == "school,Law,Art / North,80, / East,67,"


def test_an_empty_layer_writes_its_numbers_as_the_others_do(new_desk):
    desk = new_desk(",Law,Art\nNorth,$70,$50\nEast,$66,\n")
    desk.edit("add_layer", name="year", text="2023")
    desk.edit("set_label", name="year", label="", text="2024")
    assert desk.table.viewed(sheets.View(("2024",))).style_at((desk.id("East"), desk.id("Art"))).unit == "$"


def test_typing_lands_in_the_chosen_layer(survey):
    change = survey.type("East", "Law", "71", **IN_2024)
    assert change.summary == "Changed East / Law / 2024 from a gap to 71"
    survey.type("North", "Law", "95", **IN_2024)
    assert survey.text(year="2024") == "school,Law,Art / North,95,50 / East,71,"
    assert survey.text(year="2023") == "school,Law,Art / North,90, / East,67,"


def test_typing_with_no_layer_chosen_is_refused_unless_the_cell_has_one_line(survey):
    assert "first choose which “year”" in survey.type("East", "Law", "1").remark
    assert "has no “2030”" in survey.type("East", "Law", "1", layers={"year": "2030"}).remark
    survey.type("North", "Art", "55")
    assert survey.text(year="2024") == "school,Law,Art / North,90,55 / East,,"


def test_a_figure_over_several_answers_says_so_and_can_be_undone(survey):
    change = survey.type("North", "Law", "75", **IN_2023)
    assert change.remark == "75 takes the place of 3 answers at North / Law / 2023."
    survey.undo(change)
    assert set(answers(survey, "North", "Law")) == {70, 80, 90, 120}


def test_answers_are_added_corrected_left_out_and_removed(survey):
    assert add(survey, "East", "Law", "76", **IN_2023).summary == "Added 76 to East / Law / 2023"
    survey.edit("correct_answer", answer=answers(survey, "East", "Law")[76], text="73")
    survey.edit("mark_answers", answers=[answers(survey, "North", "Law")[120]], mark="left_out")
    assert survey.text(year="2023") == "school,Law,Art / North,75, / East,69,"
    gone = answers(survey, "East", "Law")[73]
    survey.edit("remove_answers", answers=[gone])
    assert "has been removed" in survey.edit("correct_answer", answer=gone, text="1").remark
    assert "not a number" in add(survey, "East", "Law", "lots", **IN_2023).remark
    assert "its count, “-2”" in add(survey, "East", "Law", "5", count="-2", **IN_2023).remark
    assert survey.text(year="2023") == "school,Law,Art / North,75, / East,67,"


def test_a_figure_with_its_error_or_count_turns_a_plain_sheet_into_lines(desk):
    before = desk.table
    change = desk.type("East", "Art", "48 ± 3")
    assert [line.error for line in desk.table.lines_by_id(answers(desk, "East", "Art").values()).values()] == [3]
    assert desk.text() == ",Law,Art / North,70,50 / East,66,48 / South,,41"
    desk.undo(change)
    assert desk.table.same_as(before)
    add(desk, "North", "Law", "80", count="3")
    assert desk.text().startswith(",Law,Art / North,77.5,50")


def test_a_layer_is_added_to_a_plain_sheet_by_hand(desk):
    typed = desk.type("North", "Law", "71")
    desk.edit("add_layer", name="degree", text="BA")
    desk.edit("set_label", name="degree", label="", text="MA")
    desk.type("North", "Law", "91", layers={"degree": "MA"})
    desk.edit("set_label", name="degree", label="MA", text="Master")
    desk.edit("rename_dimension", name="degree", text="level")
    assert desk.text(level="Master") == ",Law,Art / North,91, / East,, / South,,"
    assert "already has" in desk.edit("set_label", name="level", label="", text="BA").remark
    desk.edit("set_label", name="level", label="Master", text="")
    desk.undo(typed)
    assert desk.text() == ",Law,Art / North,70,50 / East,66, / South,,41"


def test_facts_are_typed_and_follow_their_lines(desk):
    desk.edit("add_fact", side="rows", name="sector")
    desk.edit("set_facts", name="sector", ids=[desk.id("North"), desk.id("East")], texts=["public", " private"])
    desk.undo(desk.edit("delete", side="rows", ids=[desk.id("East")]))
    desk.edit("transpose")
    assert desk.table.to_source().facts == (("sector", "columns", {0: "public", 1: "private"}),)
    assert desk.table.records is None
    desk.undo(desk.edit("remove_fact", name="sector"))
    assert len(desk.table.fact("sector").values) == 2


def test_any_dimension_can_take_another_role(survey):
    survey.edit("pivot", roles={"year": "columns", "major": "layer"})
    assert survey.text(major="Law") == "school,2023,2024 / North,90,90 / East,67,"
    survey.edit("pivot", roles={"gender": "rows", "school": "spare"})
    assert survey.text() == "gender,2023,2024 / f,86,50 / m,73,90"
    assert sheets.roles_of(survey.table)["sector"] == "spare"
    assert "“sector” cannot be a fact" in survey.edit("pivot", roles={"sector": "fact"}).remark
    assert "Exactly one" in survey.edit("pivot", roles={"school": "rows"}).remark
    survey.edit("pivot", roles={"school": "rows", "gender": "spare", "sector": "fact"})
    assert survey.table.to_source().facts[0].values == {0: "public", 1: "private"}


def test_a_line_that_was_left_out_stays_out_when_it_becomes_a_layer(survey):
    survey.edit("mark_lines", side="rows", ids=[survey.id("East")], left_out=True)
    survey.edit("pivot", roles={"year": "rows", "school": "layer"})
    assert survey.text() == "year,Law,Art / 2023,90, / 2024,90,50"


def test_clearing_keeps_a_cell_in_existence(survey):
    survey.edit("setting", name="absent", text="do-not-exist")
    key = survey.id("North"), survey.id("Law")
    survey.edit("clear", rows=[key[0]], columns=[key[1]])
    assert [line.entry for line in survey.table.lines_at([key])[key].values()] == [None, None]
    survey.edit("mark_cells", rows=[key[0]], columns=[key[1]], mark="absent", **IN_2023)
    assert survey.table.viewed(sheets.View(("2023",))).texts == {key: ABSENT}


def test_gaps_are_limited_and_put_back_in_the_chosen_layer_alone(survey):
    east = {"rows": [survey.id("East")], "columns": [survey.id("Law"), survey.id("Art")]}
    survey.edit("limit_gaps", **east, text="<40", **IN_2023)
    survey.edit("mark_cells", **east, mark="absent", **IN_2024)
    assert survey.text(year="2024").endswith("East,does not exist,does not exist")
    assert survey.edit("put_back_gaps", **IN_2024).summary == "Put back 2 gaps"
    assert survey.text(year="2024").endswith("East,,")
    assert survey.text(year="2023").endswith("East,67,<40")


def test_an_old_correction_yields_to_a_colleagues_newer_one(survey):
    answer = answers(survey, "North", "Law")[70]
    survey.edit("correct_answer", answer=answer, text="71", page="colleague")
    late = survey.edit("correct_answer", answer=answer, text="72", seen=0, age=60_000)
    assert late.remark == "Your change of North / Law / 2023 to 72 was not saved: Colleague has since made it 71."


def test_history_lists_the_answers_that_changed(survey):
    change = survey.edit("delete", side="rows", ids=[survey.id("East")])
    lines, _ = sheets.list_differences(survey.table, change.steps, 10)
    assert ("East / Law / 2023", "66", "a gap") in lines


def test_a_merge_replaces_the_lines_of_the_files_cells(survey):
    text = "school,major,year,pay\nnorth,Law,2023,70\nnorth,Law,2023,74\nWest,Art,2025,40\nEast,Law,2023,\n"
    plan = survey.merge(text, **ROLES, layers="year")
    assert plan.overwritten(5) == [("North / Law / 2023", "3 answers", "2 answers")]
    assert survey.text(year="2023") == "school,Law,Art / North,72, / East,67, / West,,"
    assert survey.text(year="2025") == "school,Law,Art / North,, / East,, / West,,40"
    assert not survey.merge(text, **ROLES, layers="year").added


def test_further_answers_are_added_once(survey):
    text = "school,major,year,pay\nEast,Law,2023,66\nEast,Law,2023,80\nEast,Art,2023,30\n"
    survey.merge(text, appends=True, **ROLES, layers="year")
    assert survey.text(year="2023") == "school,Law,Art / North,90, / East,70,30"
    with pytest.raises(InputError, match="already has every one"):
        survey.merge(text, appends=True, **ROLES, layers="year")


def test_a_cells_own_figure_does_not_replace_its_answers(survey):
    before = survey.table
    survey.merge(
        "school,major,year,n,pay\nNorth,Law,2023,3,90\nEast,Law,2023,2,67\n", **ROLES, layers="year", count="n"
    )
    survey.merge("school,Law,Art\nNorth,90,\nEast,67,\n", into={"year": "2023"})
    assert survey.table.same_as(before)


def test_a_merge_needs_to_know_the_layer(survey, desk):
    with pytest.raises(InputError, match="first choose which “year”"):
        survey.merge("school,Law,Art\nNorth,1,2\nEast,3,4\n")
    with pytest.raises(InputError, match="has the layer “year”, and the sheet has not"):
        desk.merge(SURVEY, **ROLES, layers="year")


@pytest.mark.parametrize("seed", range(6))
def test_any_edits_are_stored_whole_and_undone_in_turn(survey, seed):
    choose = random.Random(seed).choice

    def edit():
        table = survey.table
        row, column = choose(table.rows.ids or [1]), choose(table.columns.ids or [1])
        lines = table.records.lines["id"].tolist() or [0]
        name = choose(list(sheets.roles_of(table)))
        other = choose(list(sheets.roles_of(table)))
        kind, fields = choose(
            [
                ("type", {"row": row, "column": column, "text": choose(["5", "", "tbc", "7 ± 1"])}),
                ("put_answer", {"answer": random.getrandbits(47), "row": row, "column": column, "text": "9"}),
                ("remove_answers", {"answers": [choose(lines)]}),
                ("mark_cells", {"rows": [row], "columns": [column], "mark": choose(["left_out", "absent", "none"])}),
                ("delete", {"side": "rows", "ids": [row]}),
                ("transpose", {}),
                ("add_layer", {"name": choose("abc"), "text": "x"}),
                ("set_label", {"name": name, "label": choose(["", "2023"]), "text": choose(["", "y"])}),
                ("set_facts", {"name": name, "ids": [row, column], "texts": ["p", ""]}),
                ("pivot", {"roles": {name: sheets.roles_of(table)[other], other: sheets.roles_of(table)[name]}}),
                ("setting", {"name": "statistic", "text": choose(["sum", "median"])}),
            ]
        )
        return survey.edit(kind, layers={layer.name: choose(layer.labels) for layer in table.layers}, **fields)

    history = [(survey.table, edit()) for _ in range(25)]
    assert survey.reloaded().same_as(survey.table)
    for before, change in reversed(history):
        assert not survey.undo(change).remark
        assert survey.table.same_as(before), change.summary + change.remark
    assert survey.reloaded().same_as(survey.table)


def test_a_further_answer_that_is_a_limit_is_kept_beside_numbers(survey):
    survey.merge("school,major,year,pay\nNorth,Law,2023,80-90\nEast,Law,2023,60\n", True, **ROLES, layers="year")
    assert [text.text for text in survey.table.records.texts.values()] == ["80-90"]


def test_a_column_of_answers_joins_the_one_whose_label_it_is_given(survey):
    before = survey.table
    change = survey.type("", "Art", "Law")
    assert survey.text() == "school,Law / North,82 / East,67"
    survey.undo(change)
    assert survey.table.same_as(before)


def test_published_figures_are_not_joined_by_a_rename(new_desk):
    desk = new_desk("school,major,n,pay\nN,Law,9,70\nN,Law,8,60\nE,Law,7,66\n", **ROLES, count="n")
    assert "N (2)" in desk.type("E", "", "N").remark
