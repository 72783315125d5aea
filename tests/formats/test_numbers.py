import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.formats import UNITS, Number, Style, Text, read_entry, show_number


@pytest.mark.parametrize(
    ("text", "value", "shown"),
    [
        ("61000", 61000, "61,000"),
        ("61,000", 61000, "61,000"),
        (" 61 000 ", 61000, "61,000"),
        ("12,34,567", 1234567, "1,234,567"),
        ("$61k", 61000, "$61,000"),
        ("$1.2M", 1200000, "$1,200,000"),
        ("1.1k", 1100, "1,100"),
        ("1.5万", 15000, "15,000"),
        ("12%", 12, "12%"),
        ("1.50", 1.5, "1.50"),
        (".5", 0.5, "0.5"),
        ("0", 0, "0"),
        ("−3", -3, "-3"),
        ("(1,200)", -1200, "-1,200"),
        ("$ (1,200)", -1200, "-$1,200"),
        ("(12)%", -12, "-12%"),
        ("$ -", 0, "$0"),
        ("-$5", -5, "-$5"),
        ("$-5", -5, "-$5"),
        ("5 €", 5, "€5"),
        ("１２３．５％", 123.5, "123.5%"),
        ("1e-9", 1e-9, "1e-09"),
    ],
)
def test_numbers_are_read_as_people_type_them(text, value, shown):
    entry = read_entry(text)
    assert (entry.value, show_number(entry)) == (value, shown)


@pytest.mark.parametrize(("text", "value"), [("1,5", 1.5), ("1.200,5", 1200.5), ("61.000", 61000), ("7", 7)])
def test_a_decimal_comma_sheet_reads_its_own_way(text, value):
    assert read_entry(text, ",").value == value


@pytest.mark.parametrize("text", ["", " ", "NA", "n/a", "?", "-", "—", "..", ":", "#N/A", "NaN"])
def test_gap_markers_are_gaps(text):
    assert read_entry(text) is None


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("12o", "not a number"),
        ("61²", "not a number"),
        ("5m", "not a number"),
        ("$5%", "not a number"),
        ("1,2,3", "not a number"),
        ("(5", "not a number"),
        ("1,5", "decimal comma"),
        ("0,500", "decimal comma"),
        ("inf", "finite"),
        ("1e999", "larger than"),
        ("1e-999", "closer to zero"),
        ("=1+1", "Formulas"),
    ],
)
def test_other_text_is_kept_with_its_reason(text, reason):
    entry = read_entry(text)
    assert isinstance(entry, Text)
    assert entry.text == text
    assert reason in entry.reason


@given(
    st.floats(1e-99, 1e99) | st.integers(0, 10**18).map(float) | st.decimals(0, 10**6, places=3).map(float),
    st.sampled_from(["", "-"]),
    st.sampled_from(UNITS),
    st.sampled_from(".,"),
)
def test_what_the_grid_shows_reads_back_as_the_same_number(value, sign, unit, decimal):
    entry = read_entry(f"{sign}{value!r}{unit}")
    again = read_entry(show_number(entry, decimal), decimal)
    assert (again.value, again.unit) == (float(f"{sign}{value!r}"), unit)


@given(st.text("0123456789.,-+e$%k() ", max_size=8), st.sampled_from(".,"))
def test_any_text_is_a_number_a_gap_or_marked(text, decimal):
    assert isinstance(read_entry(text, decimal), Number | Text | None)


@pytest.mark.parametrize(
    ("style", "numbers", "estimate", "span"),
    [
        (Style("$", 0), (61234.5, 54100, 69300), "$61,000", "$54,000 to $69,000"),
        (Style("", 0), (14999.7, 14999.1, 15000.2), "15,000", "14,999 to 15,000"),
        (Style("", 0), (3.6421, 2.41, 4.88), "3.6", "2.4 to 4.9"),
        (Style("%", 1, ","), (12.345, 10.1, 14.9), "12,3%", "10,1% to 14,9%"),
        (Style("", 0), (42.4, 0, 9000), "42", "0 to 9,000"),
        (Style("", 2), (-0.00003, -1, 1), "0.00", "-1.00 to 1.00"),
    ],
)
def test_an_estimate_is_rounded_to_what_its_range_supports(style, numbers, estimate, span):
    assert (style.estimate(*numbers), style.span(*numbers)) == (estimate, span)
