from math import inf

import pytest

from core.formats import Limit, Style, Text, examine, limit_of, read_entry, read_text, reread, show_text


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("<5", (-inf, 5)),
        ("< $5", (-inf, 5)),
        ("<=0.5%", (-inf, 0.5)),
        ("<-2", (-inf, -2)),
        ("＜10", (-inf, 10)),
        ("fewer than 10", (-inf, 10)),
        ("10 or less", (-inf, 10)),
        (">150k", (150_000, inf)),
        ("≥ 60", (60, inf)),
        ("$250,000+", (250_000, inf)),
        ("40k-50k", (40_000, 50_000)),
        ("40-50k", (40_000, 50_000)),
        ("500-2k", (500, 2000)),
        ("0-50k", (0, 50_000)),
        ("$1-2m", (1e6, 2e6)),
        ("1-2m€", (1e6, 2e6)),
        ("$40,000–$50,000", (40_000, 50_000)),
        ("10 - 20%", (10, 20)),
        ("-5 to -2", (-5, -2)),
        ("-5--2", (-5, -2)),
        ("1.05-1.5", (1.05, 1.5)),
    ],
)
def test_a_limit_stays_as_written_and_has_two_ends(text, ends):
    entry = read_entry(text)
    assert show_text(entry) == text
    assert limit_of(entry)[:2] == ends


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("50-40k", "backwards"),
        ("60k-50k", "backwards"),
        ("2019-20", "backwards"),
        ("5-5", "equal ends"),
        ("<1,5", "decimal comma"),
        *((text, "not a number") for text in ("2019-01-05", "01-05", "<", "<abc", "$5-10%", "1-2m", "<5>3", "A-1")),
    ],
)
def test_what_is_no_limit_says_why(text, words):
    entry = read_entry(text)
    assert not limit_of(entry)
    assert words in entry.reason


def test_a_limit_means_the_same_under_either_decimal_mark():
    entry = read_entry("1.000,5-2.000", ",")
    assert entry == read_entry("1,000.5-2,000")
    assert show_text(entry, ",") == "1.000,5-2.000"
    assert reread(Text("1.000,5-2.000", "It is not a number."), ",") == entry


def test_rounding_never_leaves_a_limit():
    style = Style(decimals=0, limit=Limit(150_500, inf, is_strict=True))
    assert style.estimate(150_700, 150_510, 400_000) == "151,000"
    assert style.span(150_700, 150_510, 400_000) == "151,000 to 400,000"
    assert Style(decimals=0, limit=Limit(-inf, 500, is_strict=True)).estimate(499.7, 100, 500) == "499.7"


@pytest.mark.parametrize(
    ("text", "rows", "columns", "limits"),
    [
        ("Area,Rare,Common\nN,<5,120\nS,<5,130\nE,<5,90\nW,<5,70", "N S E W", "Rare Common", 4),
        ("Area,A,B,C\nN,<5,<5,<5\nS,7,130,9\nE,8,90,<5", "N S E", "A B C", 4),
        (",Law,Art\nN,40-50k,30-40k\nS,50-60k,\nE,60-70k,40-50k", "N S E", "Law Art", 5),
        ("Age,2019-20,2020-21\n<18,1,2\n18-24,3,<5\n25+,5,6", "<18 18-24 25+", "2019-20 2020-21", 1),
        ("Faith,<$10k,$10-20k,>20k\nA,27,34,60\nB,12,27,37", "A B", "<$10k $10-20k >20k", 0),
        ("faith,income,n\nA,<10k,1\nA,10-20k,2\nB,<10k,3\nB,10-20k,<5\nC,<10k,7", "A B C", "<10k 10-20k", 1),
        ("school,major,pay\nA,x,40-50k\nA,y,30-40k\nB,x,50-60k\nC,y,>90k\nC,x,61000", "A B C", "x y", 4),
        ("Team,Season,Won,Lost\nA,2019-2020,5,6\nB,2020-2021,7,8\nC,2018-2019,1,2", "A B C", "Won Lost", 0),
        ("Ort;A;B\nN;<0,5;2\nS;3;4\nE;5;6", "N S E", "A B", 1),
        (",A,B\nN,<5*,20\nS,30,40", "N S", "A B", 1),
    ],
)
def test_limits_among_values_are_told_from_bands_in_labels(text, rows, columns, limits):
    source = read_text(text)
    assert (source.rows, source.columns) == (rows.split(), columns.split())
    assert [bool(limit_of(entry)) for entry in source.texts.values()] == [True] * limits
    assert not any("Kept as text" in note for note in examine(text).notes)
