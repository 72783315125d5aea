"""Finding the table in a file. In these, / ends a line."""

import pytest

from core import InputError
from tests.formats.support import drawn, read

PAY = "School,Math,Art / North,70,50 / South,66,"


@pytest.mark.parametrize(
    "text",
    [
        PAY,
        ",Math,Art,Law / North,70,50,80 / South,66,48, / East,,,",
        ",A,B,C / r1,1,,3 / r2,2,,5 / r3,3,,",
        "Year,Jan,Feb / 1949,112,118 / 1950,115,",
        ",1,2,10,11+ / a,0,,3,4 / b,5,6,7,8",
        ",2020,2021 / a,2000,2010 / b,1990,2005",
        ",Pay,Grade / a,40000,2 / b,50000,2.5 / c,60000,",
        "Name,Score / Ann,5 / Bo,",
        ",A,B / a,, / b,,",
        "Name,A,B / Ann,1,2 / Bo,3,4 / Ann (2),5,6",
        "Question,Yes,No / Like it,12,30 / Use it,40,2 / Pay,7,35",
        "City,Rent index,Staff no. / Oslo,120,131 / Rome,80,95 / Riga,45,70",
        "Tool,Lines of code,Bugs / a,120,3 / b,800,9 / c,45,7",
        "Land,2020,2021*,2022[1] / a,1,2,3 / b,4,5,",
        "Firm,A,B,C / a,500,-99,12 / b,320,-80,40",
        "Firm,A,B,C / a,500,-99,12 / b,320,7,40",
    ],
)
def test_a_clean_table_needs_no_preview(text):
    reading = read(text)
    assert (drawn(reading.table()), reading.is_clean) == (text, True)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Pay survey,, / ,, / School,Math,Art / North,70,50 / South,66", "Skipped 1 line above"),
        (f"Pay survey, 2026 /  / {PAY}", "Skipped 1 line above"),
        (f"Source:,Census / Year:,2026 / {PAY}", "Skipped 2 lines above"),
        (f"# made by a script, on Monday, at noon / {PAY}", "Skipped 1 line above"),
        (f"{PAY} /  / Provisional", "Skipped 1 line below"),
        (f"{PAY} / Source: a survey,, / Updated:,2026,", "Skipped 2 lines below"),
        (f"{PAY} / * fewer than five answers", "Skipped 1 line below"),
        ("School,Math,Art / North,70,50 / School,Math,Art / South,66,", "header is repeated"),
        ("School,Math,Art / ,(£),(£) / North,70,50 / South,66,", "Rows 1 to 2"),
        ("School,Math,Art / Unit,pounds,pounds / North,70,50 / South,66,", "Rows 1 to 2"),
        ("School,Math,Art / ,-,- / North,70,50 / South,66,", "Rows 1 to 2"),
        (",Pay, / School,Math,Art / North,70,50 / South,66,", "Rows 1 to 2"),
        ("Code,School,Math,Art / 17,North,70,50 / 4,South,66,", "Skipped the column “Code”"),
        ("School,ISO,Math,Art / North,NOR,70,50 / South,SOU,66,", "Skipped the column “ISO”"),
        (",School,Math,Art / 0,North,70,50 / 1,South,66,", "Skipped the column “A”"),
        ("School,Math,Art,Remark / North,70,50,rising / South,66,,closed in May", "Skipped the column “Remark”"),
        ("School,Math,MOE,Art,MOE / North,70,2,50,3 / South,66,1,,", "Skipped the column “MOE”"),
        ("School,Math,Art,Art!!Margin of Error / North,70,50,±3 / South,66,,", "Skipped the column “Art!!Margin"),
        ("School,Pupil no.,Math,Art / North,20260017,70,50 / South,20260004,66,", "Skipped the column “Pupil no.”"),
        (f"Pay, in pounds / Year: 2026 / {PAY}", "Skipped 2 lines above"),
        ("School,Math,Art / North,70 ± 2,**50** / South,66 [60-71],", "first number of cells such as “66 [60-71]”"),
        ("School,Math,Art / North,70 (0.5),50[note 1] / South,66 (35%),", "first number"),
        ("School,State FIPS,Math,Art / North,48,70,50 / South,48,66,", "Skipped the column “State FIPS”"),
        ("School,Math,Art / North,70²,50 1) / South,66,", "Dropped the flags"),
        ("Math,School,Art / 70,North,50 / 66,South,", "not in the first column"),
        ("Math,Art,School / 70,50,North / 66,,South", "not in the first column"),
        ("School,Math,Art / North,70 p,50* / South,66 [e],: c", "Dropped the flags"),
        (f"{PAY} /  / Staff / School,Men,Women / North,3,4", "another table"),
    ],
)
def test_what_surrounds_a_table_is_skipped_and_said(text, said):
    reading = read(text)
    assert drawn(reading.table()) == PAY
    assert said in " ".join(reading.remarks)


@pytest.mark.parametrize(
    "text",
    [
        " / ,,,, / ,School,Math,,Art / ,,,, / ,North,70,,50 /  / ,South,66,, / ,,,,",
        "sep=; / School;Math;Art / North;70;50 / South;66;",
        "```csv / School,Math,Art / North,70,50 / South,66, / ```",
        "| School | Math | Art | / |:--|--:|---| / | North | 70 | 50 | / | South | 66 | |",
        "School  Math  Art / North     70   50 / South     66   NA",
        'School, Math, Art / "North", "US$70", "50 kr" / South, 66.0, PrivacySuppressed',
    ],
)
def test_other_ways_of_writing_it_give_the_same_table(text):
    assert drawn(read(text).table()) == PAY


@pytest.mark.parametrize(
    ("text", "table"),
    [
        (
            ",2020,,2021, / ,Men,Women,Men,Women / a,1,2,3,4",
            ",2020 | Men,2020 | Women,2021 | Men,2021 | Women / a,1,2,3,4",
        ),
        ("Car,Mass,Speed / ,[kg],[mph] / a,900,80 / b,1200,95", "Car,Mass (kg),Speed (mph) / a,900,80 / b,1200,95"),
        (
            "Region,Sex,2020,2021 / N,m,1,2 / ,f,3,4 / S,m,5,6 / ,f,7,",
            "Region | Sex,2020,2021 / N | m,1,2 / N | f,3,4 / S | m,5,6 / S | f,7,",
        ),
        ("North,70,80,90 / South,66,68,75", ",Column 1,Column 2,Column 3 / North,70,80,90 / South,66,68,75"),
        ("Math\tArt / North\t70\t50 / South\t66\t48", ",Math,Art / North,70,50 / South,66,48"),
        (",A,B / a,?5,?5 / b,7,8 / c,9,10", ",A,B / a,?5,?5 / b,7,8 / c,9,10"),
        (
            "Title,Jobless / Code,MGSX / Unit,% / Released,in May / 1971,4.1 / 1972,4.3",
            ",Column 1 / 1971,4.1 / 1972,4.3",
        ),
        (
            "Period,2021,2022,2023 / ,Percent,, / a,8.1,5.6E,5 / b,6,F,4",
            "Period,2021,2022,2023 / a,8.1,5.6,5 / b,6,F,4",
        ),
        (
            "Title,GDP,Jobless / Code,ABMI,MGSX / Unit,m,% / Count,52,52 / Notes,, / 1971,9,4.1 / 1972,8,",
            "Title,GDP,Jobless / 1971,9,4.1 / 1972,8,",
        ),
        (
            "Year,Quarter,A,B / 2020,3,5,6 / 2020,4,7,8 / 2021,1,9,",
            "Year | Quarter,A,B / 2020 | 3,5,6 / 2020 | 4,7,8 / 2021 | 1,9,",
        ),
        (
            "year,month,day,A / 2020,1,31,5 / ,2,1,7 / ,2,2,9",
            "year | month | day,A / 2020 | 1 | 31,5 / 2020 | 2 | 1,7 / 2020 | 2 | 2,9",
        ),
        (",A,B,C / a,3.2,-99.9,5 / b,1,2,-9999", ",A,B,C / a,3.2,,5 / b,1,2,"),
        (",A,B,C / a,3000,-99,-99 / b,10,2,-99 / c,0,0,0", ",A,B,C / a,3000,, / b,10,2, / c,0,0,0"),
        (",A,B / a,$ (3.50),$ -  / b,$ 4,", ",A,B / a,-3.5,0 / b,4,"),
        ("Model,128,256 / a,21.5,45.1 / b,19.1,", "Model,128,256 / a,21.5,45.1 / b,19.1,"),
        ("Plan,$10,$20,$50 / a,5,6,7 / b,4,,2", "Plan,$10,$20,$50 / a,5,6,7 / b,4,,2"),
        ("Area,Town,Pay / 10180,Ash,5 / 10420,Elm,4 / 10500,Oak,7", "Town,Pay / Ash,5 / Elm,4 / Oak,7"),
        (
            "State,Land,1/22/20,1/23/20 / ,A,0,1 / x,B,2,3 / y,B,4,5 / ,C,6,7",
            "State | Land,1/22/20,1/23/20 / A,0,1 / x | B,2,3 / y | B,4,5 / C,6,7",
        ),
        ("Math,Art / 70,50 / 66,48", ",Math,Art / Row 1,70,50 / Row 2,66,48"),
        (",12,10 / 14,11, / ,9,8", ",Column 1,Column 2,Column 3 / Row 1,,12,10 / Row 2,14,11, / Row 3,,9,8"),
        ("Dose,1,2,5,10 / a,9,4,7,3 / b,8,5,6,2", "Dose,1,2,5,10 / a,9,4,7,3 / b,8,5,6,2"),
        (";A;B / a;1,5;2,25 / b;1.200,5;", ",A,B / a,1.5,2.25 / b,1200.5,"),
    ],
)
def test_a_guess_at_labels_or_numbers_is_previewed(text, table):
    reading = read(text)
    assert (drawn(reading.table()), reading.is_clean) == (table, False)


@pytest.mark.parametrize(
    ("text", "table"),
    [
        ("user,item,rating / u1,A,2 / u1,A,4 / u2,A,5 / u2,B,3", "user,A,B / u1,3, / u2,5,3"),
        ("u1,A,2 / u1,B,4 / u2,A,5 / u2,C,NA", ",A,B,C / u1,2,4, / u2,5,,"),
        ("RATING,MovieID,UserID,time / 4,10,1,978300760 / 5,9,2,978300761", "UserID,9,10 / 1,,4 / 2,5,"),
        ("Year,Land,GDP / 2021,A,1 / 2020,A,2 / 2021,B,3 / 2020,C,4", "Land,2020,2021 / A,2,1 / B,,3 / C,4,"),
        ("Who,,Figures / school,major,pay / N,Law,7 / N,Art,5 / S,Law,6", "school,Law,Art / N,7,5 / S,6,"),
        ("u1,é,1 / u1,e\u0301,2 / u1,é,2 / u2,É,5", ",é,É / u1,1.666667, / u2,,5"),
        (
            "Land,Code,Year,Life / A,AA,2020,1 / A,AA,2021,2 / All,,2020,3 / Some,,2021,4 / All,,2021,4",
            "Land,2020,2021 / A,1,2 / All,3,4 / Some,,4",
        ),
        ("User-ID,ISBN,Book-Rating / 1,034X,5 / 2,0155,3 / 2,034X,4", "User-ID,034X,0155 / 1,5, / 2,4,3"),
        ("Pay,School,Major / 70,N,Law / 50,N,Art / 66,S,Law", "School,Law,Art / N,70,50 / S,66,"),
        ("School,Major,Pay / N,Law,7 / ,Art,5 / S,Law,6 / ,Art,4", "School,Law,Art / N,7,5 / S,6,4"),
        ("Land,Code,Year,GDP / A,AA,2020,1 / A,AA,2021,2 / B,BB,2020,3", "Land,2020,2021 / A,1,2 / B,3,"),
    ],
)
def test_a_long_table_is_turned_into_a_wide_one(text, table):
    reading = read(text)
    assert drawn(reading.table()) == table
    assert any("long table" in remark for remark in reading.remarks)


def test_a_repeated_pair_is_reported_with_the_rule():
    remarks = read("user,item,rating / u1,A,2 / u1,A,4 / u2,A,5 / u2,B,3").remarks
    assert "1 pair of row and column came more than once, 1 with different values, and got the average" in remarks[-1]


@pytest.mark.parametrize("delimiter", [",", "\t", "::", " "])
@pytest.mark.parametrize("with_time", [False, True])
def test_ratings_with_no_header_and_only_numbers_are_long(delimiter, with_time):
    lines = [
        [user, item, 1 + user * item % 5, 978300760 + user] for user in range(1, 9) for item in range(user % 3, 12, 2)
    ]
    source = read(" / ".join(delimiter.join(map(str, line[: 3 + with_time])) for line in lines)).table()
    assert (source.shape, len(source.numbers)) == ((8, 12), len(lines))


def test_the_number_of_a_replicate_is_not_guessed_to_be_the_value():
    plots = [f"G{g},E{e},{rep},{g}.{e}{rep}" for g in (1, 2) for e in (1, 2) for rep in (1, 2)]
    assert (
        drawn(read(" / ".join(["gen,env,rep,yield", *plots])).source) == "gen,E1,E2 / G1,1.115,1.215 / G2,2.115,2.215"
    )


def test_small_whole_numbers_in_three_columns_stay_wide():
    answers = [f"{1 + n % 5},{1 + n * n % 3},{1 + n % 4}" for n in range(40)]
    assert read(" / ".join(["Q1,Q2,Q3", *answers])).table().shape == (40, 3)


@pytest.mark.parametrize(
    ("text", "named", "choices", "table"),
    [
        (";A;B / a;1.200;3.400", "decimal", {"decimal": "comma"}, ",A,B / a,1200,3400"),
        (";A;B / a;1,200;3,400", "decimal", {"decimal": "comma"}, ",A,B / a,1.2,3.4"),
        ("\tA\tB / a\t1.250\t950", "decimal", {"decimal": "point"}, ",A,B / a,1.25,950"),
        ("Name,Pay / Ann,61,000 / Bo,900", "header_row", {"header_row": "1"}, "Name,Pay,Column 2 / Ann,61,0 / Bo,900,"),
        ("1,1,5 / 1,2,3 / 2,1,4 / 2,2,1", "layout", {"layout": "long"}, ",1,2 / 1,5,3 / 2,4,1"),
        (
            "School,Major,Pay,Count / N,Law,7,20 / N,Art,5,30 / S,Law,6,25",
            "layout",
            {"row_labels": "major", "column_labels": "$A", "values": "C"},
            "Major,N,S / Law,7,6 / Art,5,",
        ),
        (
            "School,Major,Pay,Count / N,Law,7,20 / N,Art,5,30 / S,Law,6,25",
            "layout",
            {"layout": "wide"},
            "School | Major,Pay,Count / N | Law,7,20 / N | Art,5,30 / S | Law,6,25",
        ),
        (
            "School,Major,Pay,Count / N,Law,7,20 / N,Art,5,30 / S,Law,6,25",
            "layout",
            {"values": "Count"},
            "School,Law,Art / N,20,30 / S,25,",
        ),
    ],
)
def test_what_is_ambiguous_is_refused_by_name_until_it_is_chosen(text, named, choices, table):
    with pytest.raises(InputError, match=named):
        read(text).table()
    assert drawn(read(text, **choices).table()) == table


@pytest.mark.parametrize(
    ("choices", "table"),
    [
        ({"header_row": "none", "skip_rows": "1"}, ",Column 1,Column 2 / North,70,50 / South,66,"),
        ({"header_row": "2"}, "North,70,50 / South,66,"),
        ({"body_rows": "3"}, "School,Math,Art / South,66,"),
        ({"gap_codes": "70, 66"}, "School,Math,Art / North,,50 / South,,"),
        ({"skip_columns": "Art"}, "School,Math / North,70 / South,66"),
        ({"row_labels": "none", "values": "B:C"}, ",Math,Art / Row 1,70,50 / Row 2,66,"),
        ({"row_labels": "School,Math"}, "School | Math,Art / North | 70,50 / South | 66,"),
    ],
)
def test_each_guess_can_be_changed(choices, table):
    assert drawn(read(PAY, **choices).table()) == table


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"header_row": "9"}, "no row '9'"),
        ({"values": "Salary"}, "no column 'Salary'.*“Math”"),
        ({"row_labels": "B", "values": "Math"}, "two things"),
        ({"gap_codes": "lots"}, "gap codes cannot be 'lots'"),
        ({"layout": "tall"}, "wide, long"),
        ({"layout": "long", "values": "B:C"}, "three columns|one column of values"),
        ({"delimiter": "tab"}, "no table"),
    ],
)
def test_a_choice_that_cannot_be_followed_says_why(choices, cause):
    with pytest.raises(InputError, match=cause):
        read(PAY, **choices).table()


def test_a_number_that_looks_like_a_code_for_a_gap_can_be_kept():
    text = ",A,B,C / a,3,-999,5 / b,1,2,4"
    assert "“-999” as a code for a gap, in 1 cell" in read(text).remarks[0]
    assert drawn(read(text, gap_codes="none").table()) == text


def test_titles_notes_and_constant_columns_become_the_title_and_description():
    source = read("Pay survey / In pounds / Year,School,Math / 2026,N,1 / 2026,S,2 / 2026,E,3 / Source: us").table()
    assert (source.title, source.description) == ("Pay survey", "In pounds\nYear: 2026\nSource: us")


def test_a_line_of_units_is_not_the_title():
    source = read(f"Pay, by school / Units: pounds / {PAY}").table()
    assert (source.title, source.description) == ("Pay, by school", "Units: pounds")


def test_a_row_labelled_further_out_is_a_subtotal():
    source = read(",Town,2020,2021 / North,,3,7 / ,Ash,1,3 / ,Elm,2,4 / ,Oak,2,4").table()
    assert (source.rows, source.left_out_rows) == (["North", "Ash", "Elm", "Oak"], (0,))


def test_prose_does_not_pass_for_an_empty_table():
    with pytest.raises(InputError, match="not a table"):
        read("Dear all, / Thanks for the note, and for the figures, I hope. / Best wishes, and see you").table()


def test_labels_without_numbers_are_a_table_to_type_into():
    assert drawn(read("School,Math,Art / North,, / South,,").table()) == "School,Math,Art / North,, / South,,"
    with_towns = read("School,Town,Math,Art / North,Ash,, / South,Elm,,", values="C:D")
    assert drawn(with_towns.table()) == "School,Math,Art / North,, / South,,"
