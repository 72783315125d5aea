import io

import numpy as np
import openpyxl
import pytest

from core.formats import Choices, Fact, Layer, examine, limits
from core.formats.read.layout import long

from .support import drawn, read

PAY = (
    "school,major,degree,sector,family,n,pay / North,Law,BA,Public,Arts,10,70 / North,Law,MA,Public,Arts,30,90"
    " / North,Math,BA,,Science,5,80 / East,Law,BA,Private,Arts,8,66 / East,Math,MA,Private,Science,,"
)
ROLES = {"row_labels": "school", "column_labels": "major", "values": "pay"}


def lines_of(source):
    """Each line's row, column, other labels, value, count and standard error."""
    lines = source.records.unpacked(source.records.in_layer(())).values()
    return [
        (source.rows[x.row], source.columns[x.column], *x.labels, x.entry and x.entry[0], x.weight, x.error)
        for x in lines
    ]


def test_layers_counts_and_facts_are_read_with_the_lines():
    reading = read(PAY, **ROLES, layers="degree", count="n", facts="sector,family", absent="do-not-exist")
    source = reading.table()
    assert drawn(source) == "school,Law,Math / North,85,80 / East,66,"
    assert source.records.layers == (Layer("degree", ("BA", "MA")),)
    assert lines_of(source)[-2:] == [("East", "Law", "BA", 66, 8, None), ("East", "Math", "MA", None, None, None)]
    assert source.facts == (
        Fact("sector", "rows", {0: "Public", 1: "Private"}),
        Fact("family", "columns", {0: "Arts", 1: "Science"}),
    )
    assert (source.absent, source.records.names, reading.listed_gaps) == ("do-not-exist", tuple(ROLES.values()), 1)


def test_with_no_such_choice_the_cells_are_means_and_a_column_that_tells_lines_apart_is_kept():
    source = read(PAY, **ROLES).table()
    assert drawn(source) == "school,Law,Math / North,80,80 / East,66,"
    assert (source.records.layers, source.facts) == ((), ())
    assert [spare.name for spare in source.records.spare] == ["degree", "sector", "family"]


@pytest.mark.parametrize(("statistic", "figure"), [("mean", 4), ("median", 2), ("sum", 12)])
def test_answers_combine_by_the_statistic(statistic, figure):
    source = read("a,b,value / x,p,1 / x,p,2 / x,p,9 / y,q,3", layout="long", statistic=statistic).table()
    assert source.dense()[0, 0] == figure


def test_ratings_with_a_few_repeats_and_a_timestamp_stay_a_plain_table():
    lines = [f"u{k % 97},i{k % 11},{k % 5 + 1},{1_600_000_000 + k}" for k in range(97 * 11 + 6)]
    for proposes in (False, True):
        source = examine("\n".join(["user,item,rating,timestamp", *lines]), proposes=proposes).table()
        assert (source.records, source.facts, len(source.numbers)) == (None, (), 97 * 11)


@pytest.mark.parametrize("choice", [{"count": "Std. error"}, {"errors": "D"}])
def test_a_column_of_standard_errors_is_told_by_its_name_or_by_a_choice(choice):
    source = read("school;major;pay;Std. error / North;Law;70;0,5 / East;Art;66;2", **ROLES, **choice).table()
    assert lines_of(source) == [("North", "Law", 70, None, 0.5), ("East", "Art", 66, None, 2)]


@pytest.mark.parametrize("cell", ["2333 ± 125", "2333+/-125", "$2,333 ± $125", "2333 ± 125 ab", "2333 (±125)"])
def test_a_value_may_be_written_with_its_standard_error(cell):
    source = read(f"→Law→Art / North→{cell}→50 / East→66→", decimal="point").table()
    assert lines_of(source)[:2] == [("North", "Law", 2333, None, 125), ("North", "Art", 50, None, None)]


def test_a_line_with_facts_and_no_value_adds_its_row():
    source = read(f"{PAY} / West,,,Public,,,", **ROLES, layers="degree", facts="sector").table()
    assert (source.rows[2], source.facts[0].values[2], source.records.layers[0].labels) == (
        "West",
        "Public",
        ("BA", "MA"),
    )


def test_a_value_with_a_blank_layer_is_kept_and_said():
    reading = read(PAY.replace("Math,BA", "Math,"), **ROLES, layers="degree")
    assert lines_of(reading.table())[2][:3] == ("North", "Math", "(blank)")
    assert "“degree” is blank beside 1 value, the first in line 4" in " ".join(reading.remarks)


@pytest.mark.parametrize(
    ("text", "choices", "message"),
    [
        (PAY.replace(",30,", ",-30,"), {"count": "n"}, "The count “-30” in the column “n”, line 3, is negative."),
        (PAY, {"count": "sector"}, "The count “Public” in the column “sector”, line 2, is not a number."),
        (PAY.replace(",5,", ",-5,"), {"errors": "n"}, "standard error “-5” in the column “n”, line 4, is negative."),
        (PAY, {"facts": "degree"}, "“degree” cannot be a fact, because it varies within the row “North”: it has “BA”"),
        (PAY, {"facts": "degree"}, "in line 2 and “MA” in line 3"),
        (PAY, {"layers": "major"}, "'major' is chosen for two things"),
        (PAY, {"count": "n,family"}, "one column of counts"),
        (PAY.replace("pay", "pay,more"), {"layers": "C:F,H"}, "5 layers; the limit is 4"),
    ],
)
def test_a_bad_role_is_refused_with_its_column_and_line(text, choices, message):
    assert message in read(text, **ROLES, **choices).problem


def test_a_layer_with_too_many_labels_is_refused():
    text = " / ".join(["school,major,id,pay", *(f"North,Law,k{k},70" for k in range(1001))])
    assert "1,001 labels; the limit is 1,000" in read(text, **ROLES, layers="id").problem


def test_past_the_limit_on_lines_a_script_still_gets_its_averages(monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORDS", 4)
    monkeypatch.setattr(long, "MAX_RECORDS", 4)
    assert "5 lines; the limit is 4" in read(PAY, **ROLES, layers="degree").problem
    source = read(PAY, **ROLES).table()
    assert (source.records, source.dense()[0, 0]) == (None, 80)


def test_a_wide_file_has_facts_layers_and_counts_in_columns():
    text = "School,Sector,Year,n,Law,Art / North,Public,2024,9,70,50 / North,Public,2023,7,60,"
    text += " / East,Private,2024,4,,48"
    source = read(text, layers="Year", facts="Sector", count="n").table()
    assert (source.rows, source.columns) == (["North", "East"], ["Law", "Art"])
    assert lines_of(source)[2:] == [("North", "Law", "2023", 60, 7, None), ("East", "Art", "2024", 48, 4, None)]
    assert source.facts == (Fact("Sector", "rows", {0: "Public", 1: "Private"}),)


def test_a_workbook_has_one_worksheet_a_layer():
    book = openpyxl.Workbook()
    book.active.append(["About these figures"])
    tables = {
        "2023": [["School", "Sector", "Law", "Art"], ["North", "Public", 70, 50], ["East", "Private", 66, None]],
        "2024": [["School", "Sector", "Art", "Law"], ["West", "Public", 55, "<60"], ["north", "Public", 52, 72]],
    }
    for name, lines in tables.items():
        list(map(book.create_sheet(name).append, lines))
    book.save(file := io.BytesIO())
    reading = examine(file.getvalue(), Choices(layers="worksheets", facts="Sector"))
    source = reading.table()
    assert drawn(source) == "School,Law,Art / North,71,51 / East,66, / West,<60,55"
    assert source.records.layers == (Layer("Year", ("2023", "2024")),)
    assert source.facts[0].values == {0: "Public", 1: "Private", 2: "Public"}
    assert "Skipped “Sheet”" in " ".join(reading.remarks)


def survey(**more):
    """A form's export: who answered and when, some questions, and free text."""
    random = np.random.default_rng(0)
    columns = {
        "Timestamp": [f"3/{1 + k % 9}/2025 9:{k % 20:02}:00" for k in range(300)],
        "Contact": [f"p{k % 100}@example.com" for k in range(300)],
        "First name": random.choice(["Aa", "Bb", "Cc"], 300),
        "Gender": random.choice(["F", "M", "X"], 300),
        "Job title": (jobs := random.choice(["Nurse", "Doctor", "Coder", "Tester", "Clerk"], 300)),
        "Field": [{"Nurse": "Health", "Doctor": "Health", "Clerk": "Office"}.get(job, "IT") for job in jobs],
        "Seniority": random.choice(["Senior", "Junior", "Mid"], 300),
        "Country": random.choice(["US", "UK"], 300),
        "What is your salary?": random.integers(40, 200, 300) * 1000,
        "Bonus": random.integers(0, 9000, 300),
        "Comments": random.choice(["", "none", "thanks"], 300),
    } | more
    return "\n".join([",".join(columns), *(",".join(map(str, line)) for line in zip(*columns.values(), strict=True))])


def test_a_survey_is_proposed_as_a_pivot_table_that_keeps_nothing_personal():
    reading = examine(survey(), proposes=True)
    source = reading.table()
    assert (source.rows[0], source.columns, source.statistic) == ("Clerk", ["Junior", "Mid", "Senior"], "median")
    assert [layer.name for layer in source.records.dimensions] == ["Gender", "Country"]
    assert [fact.name for fact in source.facts] == ["Field"]
    assert "Dropped the columns “Timestamp”, “Contact”, “First name”, “Bonus” and “Comments”." in reading.remarks


def test_currencies_are_never_proposed_to_share_a_cell():
    source = examine(survey(Currency=["USD"] * 290 + ["JPY"] * 10), proposes=True).table()
    assert "Currency" in [layer.name for layer in source.records.layers]


def test_published_figures_are_proposed_with_their_count_and_every_layer():
    lines = [
        f"S{s},M{m},{degree},{year},{'Public' if s % 2 else 'Private'},{10 + s * m},{50_000 + 991 * s + 87 * m + year}"
        for s in range(6)
        for m in range(4)
        for degree in ("BA", "MA")
        for year in (2020, 2021)
    ]
    source = examine("\n".join(["school,major,degree,cohort,sector,graduates,earnings", *lines]), proposes=True).table()
    assert lines_of(source)[-1] == ("S5", "M3", "MA", "2021", 57_237, 25, None)
    assert source.facts[0].name == "sector"


def test_a_wide_table_with_categories_beside_its_names_gets_no_proposal():
    lines = [f"Land {k},{'AB'[k % 2]},{'xyz'[k % 3]},{1000 + 37 * k},{20 + k}" for k in range(40)]
    source = examine("\n".join(["Country,Region,Group,Wage,Price", *lines]), proposes=True).table()
    assert (source.shape, source.records, source.facts) == ((40, 2), None, ())


def test_a_fact_that_few_columns_have_is_not_taken_for_one_of_the_rows():
    source = read(PAY.replace("Science", ""), **ROLES, facts="family").table()
    assert source.facts == (Fact("family", "columns", {0: "Arts"}),)


def test_an_answer_left_blank_lists_no_gap_if_its_cell_has_others():
    assert read(f"{PAY} / North,Law,BA,,,,", **ROLES, layers="degree").listed_gaps == 1


def test_in_a_wide_file_with_layers_only_the_listed_rows_may_exist():
    text = "School,Year,Law,Art / North,2024,70,50 / North,2023,60,55 / East,2024,,48"
    source = read(text, layers="Year", absent="do-not-exist").table()
    assert (source.absent, lines_of(source)[4][:4]) == ("do-not-exist", ("East", "Law", "2024", None))


def test_a_first_line_with_units_is_not_mistaken_for_a_header():
    assert not read("value,country,n,Name,country / A,2021,$5,1,1 / A,2021,b,3 ± 1,1").problem


@pytest.mark.parametrize(
    ("more", "is_shared"), [("y,q,70k", True), ("y,q,€70000 / y,p,60k", False), ("staff,p,12 / staff,q,9", False)]
)
def test_bare_answers_take_the_currency_that_others_wrote(more, is_shared):
    source = read(f"a,b,value / x,p,$80000 / x,p,85k / x,p,82000 / x,q,91000 / {more}", layout="long").table()
    assert source.records.lines["unit"].all() == is_shared
