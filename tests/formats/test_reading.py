from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import InputError
from core.formats import Source, read_file, read_text
from tests.formats.support import values


@pytest.mark.parametrize("delimiter", [",", "\t", ";", "|"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_clean_table_is_read(delimiter, line_end):
    source = read_text("School,Math,Art\nNorth,70,0\nSouth,66,\n".replace(",", delimiter).replace("\n", line_end))
    assert (source.corner, source.rows, source.columns) == ("School", ["North", "South"], ["Math", "Art"])
    assert values(source) == [[70, 0], [66, None]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_labels_survive_their_encoding(encoding):
    source = read_file(",数学,Économie\n北校,70,\n南校,65,60\n".encode(encoding))
    assert (source.corner, source.rows, source.columns) == ("", ["北校", "南校"], ["数学", "Économie"])


@pytest.mark.parametrize(
    ("text", "rows", "columns", "expected"),
    [
        (",Q1,Q2\nmar-12,1,2\n007,3,\n1-2,5,6", ["mar-12", "007", "1-2"], ["Q1", "Q2"], [[1, 2], [3, None], [5, 6]]),
        ("Region,2021,2022\nNorth,5,6\nSouth,3,", ["North", "South"], ["2021", "2022"], [[5, 6], [3, None]]),
        ("year,Jan,Feb\n1949,112,118\n1950,115,", ["1949", "1950"], ["Jan", "Feb"], [[112, 118], [115, None]]),
        ("\tA\tB\na\t820,000\t12,500,000\nb\t$61,000\t", ["a", "b"], ["A", "B"], [[82e4, 125e5], [61e3, None]]),
        (";A;B\na;1,5;2,25\nb;1.200,5;", ["a", "b"], ["A", "B"], [[1.5, 2.25], [1200.5, None]]),
        (",A,B\nNA,1,2\nEU,NA,0", ["NA", "EU"], ["A", "B"], [[1, 2], [None, 0]]),
        (",Math,Art,Math\nNorth,1,2,3", ["North"], ["Math", "Art", "Math (2)"], [[1, 2, 3]]),
        (',"A, B",C\n"two\nlines",1,2\nz,3,4', ["two\nlines", "z"], ["A, B", "C"], [[1, 2], [3, 4]]),
        (
            "?,12,10\n14,11,?",
            ["Row 1", "Row 2"],
            ["Column 1", "Column 2", "Column 3"],
            [[None, 12, 10], [14, 11, None]],
        ),
        ("x,y\n1.5,2\n2.5,", ["Row 1", "Row 2"], ["x", "y"], [[1.5, 2], [2.5, None]]),
        (",A,B\na,1,inf\nb,12o,", ["a", "b"], ["A", "B"], [[1, "inf"], ["12o", None]]),
        (",,A,B\n,a,1,2\n,b,3,", ["a", "b"], ["A", "B"], [[1, 2], [3, None]]),
        (
            ",A,B\na,1,inf\nb,2,1e999\nc,3,6\nd,12o,",
            [*"abcd"],
            ["A", "B"],
            [[1, "inf"], [2, "1e999"], [3, 6], ["12o", None]],
        ),
        (
            "Region,2021,2022,2023\nNorth,5,6,7\nSouth,3,,5",
            ["North", "South"],
            ["2021", "2022", "2023"],
            [[5, 6, 7], [3, None, 5]],
        ),
        ("\tA\na\t1\t2", ["a"], ["A", "Column 2"], [[1, 2]]),
    ],
)
def test_labels_and_numbers_are_told_apart(text, rows, columns, expected):
    source = read_text(text)
    assert (source.rows, source.columns, values(source)) == (rows, columns, expected)


def test_lines_above_the_header_become_the_title():
    source = read_text("Pay survey,,\nIn dollars,,\n,,\nSchool,Math,Art\nNorth,70,50\nSouth,66,")
    assert (source.title, source.description, source.rows) == ("Pay survey", "In dollars", ["North", "South"])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b",A,B\n" + b"abc,1,2\n" * 50 + b"a\0,1,2", "NUL|not CSV"),
        (b"just some words", "no table"),
        (b"School,Math,Art\n", "no cells"),
        (b"PK\x03\x04" + bytes(range(256)) * 4, "not CSV or TSV"),
        (b",A\n" + b"a,1\n" * 200_001, "200,001 rows"),
        (b",A\n" + b"a" * 501 + b",1", "501 characters"),
        (b',A,B\na,1,2\n"b,3,4\nc,5,6\n', "quote"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_file(data)


@settings(max_examples=600)
@given(
    st.binary(max_size=200)
    | st.lists(st.sampled_from([*'ab12.,,,;"\t\n\n\n :', "2020", "NA", "id"])).map("".join).map(str.encode)
)
def test_any_bytes_give_a_table_or_a_clear_error(data):
    with suppress(InputError):
        assert isinstance(read_file(data), Source)
