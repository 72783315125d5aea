"""How lines combine into cells."""

import numpy as np
import pandas as pd
import pytest

from core.formats import ABSENT, NUMBERS, Layer, Line, Mark, Number, Records, Text, read_with_error, show_number
from core.formats.entries import unpacked

YEARS = (Layer("year", ("2023", "2024")),)


def records_of(*lines):
    empty = Records.of(np.empty(0, NUMBERS), np.empty((0, 1)), layers=YEARS)
    return empty.with_lines(dict(enumerate(lines)))


def line(entry, year="2023", column=2, **rest):
    return Line(1, column, (year,), Number(entry, 0) if isinstance(entry, int) else entry, **rest)


@pytest.mark.parametrize("statistic", ["mean", "median", "sum"])
def test_cells_agree_with_a_pivot_table(statistic):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(0, [5, 4, 2, 1000], (150, 4)), columns=["row", "column", "year", "value"])
    numbers = np.array([(row, column, value, 0, 0, 0) for row, column, _, value in frame.to_numpy()], NUMBERS)
    records = Records.of(numbers, frame[["year"]].to_numpy(), layers=YEARS)
    for choice, part in (((), frame), (("2024",), frame[frame.year == 1])):
        cells = records.cells(statistic, choice)
        groups = part.groupby(["row", "column"]).value
        assert cells.numbers["value"] == pytest.approx(groups.agg(statistic).to_numpy())
        assert cells.counts.tolist() == groups.size().tolist()


def test_a_figure_counts_for_as_many_answers_as_it_rests_on():
    records = records_of(line(10, weight=9), line(20, "2024", weight=1))
    assert records.cells("mean").numbers["value"] == [11]
    assert records.cells("median").numbers["value"] == [10]
    assert records.cells("sum").counts == [10]


def test_a_combined_figure_shows_few_digits_and_keeps_the_rest():
    records = records_of(line(33720), line(33721), line(33721), line(3, column=3), line(4, column=3))
    cells = unpacked(records.cells("mean").numbers)
    assert [show_number(number) for number in cells.values()] == ["33,721", "3.5"]
    assert cells[1, 2].value == 33720.666667


def test_a_left_out_answer_does_not_count_among_others():
    wild = Number(900, 0, mark=Mark.LEFT_OUT)
    cells = records_of(line(10), line(wild), line(wild, column=3)).cells("mean")
    assert unpacked(cells.numbers) == {(1, 2): Number(10, 0), (1, 3): wild}


def test_text_in_one_layer_is_not_shown_for_all():
    text = Text("tbc", "It is not a number.")
    records = records_of(line(text), line(None, "2024"), line(text, column=3), line(ABSENT, "2024", column=3))
    assert records.cells("mean", ("2023",)).texts == {(1, 2): text, (1, 3): text}
    assert records.cells("mean").texts == {(1, 3): text}


def test_lines_come_back_as_they_were_put():
    lines = [line(10, weight=3.0), line(None, "2024"), line(ABSENT), line(Number(1.5, 1, "%"), error=0.2)]
    records = records_of(*lines)
    assert list(records.unpacked(records.in_layer(())).values()) == lines
    assert records.with_lines({0: None}).with_lines({0: lines[0]}).same_as(records)
    assert not records.with_lines({0: None}).same_as(records)
    assert not len(records_of().cells("median").numbers)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2333 ± 125", (Number(2333, 0), 125)),
        ("$2,000+/-5%", (Number(2000, 0, "$"), 100)),
        ("12% ± 2%", (Number(12, 0, "%"), 2)),
        ("a ± 2", None),
        ("3 ± -1", None),
    ],
)
def test_a_figure_with_its_standard_error(text, expected):
    assert read_with_error(text) == expected
