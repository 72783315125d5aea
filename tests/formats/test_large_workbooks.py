"""Cells are written and read many at a time. That must give what one at a time gives."""

import io
import re
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.formats import NUMBERS, Filled, Source, read_file
from core.formats.read.files.number_formats import number_format
from core.formats.write.workbook import write_workbook
from tests.formats.support import drawn

LABELS = ["<r><t>rich</t></r>", "=1+1", "a & <b>", "_x0041_", "x005F_", "bell\x07", "two\nlines", "007", "😀"]


def exported(rows, width):
    random = np.random.default_rng(0)
    truth = random.normal(size=(len(rows), width)) * 10.0 ** random.integers(-9, 20, width)
    is_gap = random.random(truth.shape) < 0.3
    numbers = np.zeros((~is_gap).sum(), NUMBERS)
    numbers["row"], numbers["column"] = np.nonzero(~is_gap)
    numbers["value"] = truth[~is_gap]
    numbers["decimals"] = -1
    source = Source(rows, [f"Major {j}" for j in range(width)], numbers)
    estimates = np.where(is_gap, truth, np.nan) * np.ones((3, 1, 1))
    return source, truth, write_workbook(Filled(source, estimates, np.full(truth.shape, None), []))


def test_a_workbook_of_several_batches_has_every_number_in_its_place():
    source, truth, data = exported([f"School {i}" for i in range(700)], 30)
    sheet = openpyxl.load_workbook(io.BytesIO(data), read_only=True)["Table"]
    assert sheet.calculate_dimension() == "A1:AE701"
    assert np.array_equal(list(sheet.iter_rows(min_row=2, min_col=2, values_only=True)), truth)
    assert np.array_equal(read_file(data).dense(), source.dense(), equal_nan=True)


def test_labels_stay_text_whatever_they_look_like():
    source, _, data = exported(LABELS, 3)
    cells = openpyxl.load_workbook(io.BytesIO(data))["Table"]["A"][1:]
    assert {cell.data_type for cell in cells} == {"s"}
    assert [cell.value for cell in cells[:4]] == LABELS[:4]
    assert read_file(data).rows == source.rows


def rewritten(change):
    book = openpyxl.Workbook()
    book.active.append([None, *"ABCDEF"])
    for i in range(1, 5):
        book.active.append([2020 + i, *(10 * i + j for j in range(6))])
    book.active["F3"] = "n/a"
    book.active["C4"].value = None
    book.active["C4"].number_format = "0.0"
    book.active.row_dimensions[4].hidden = True
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name).decode()) if "worksheets/" in name else old.read(name))
    return file.getvalue()


@pytest.mark.parametrize(
    "change",
    [
        str,
        lambda xml: xml.replace("<c ", "\n <c "),
        lambda xml: xml.replace('"', "'"),
        lambda xml: re.sub(r'<c r="[FG]\d"', "<c", xml),
        lambda xml: xml.replace('<row r="3"', "<row"),
        lambda xml: xml.replace("<v>42<", "<f>6*7</f><v>42<"),
        lambda xml: xml.replace("<v>42<", "<v><![CDATA[42]]><"),
        lambda xml: xml.replace("</sheetData>", '<!--<row r="9"><c r="B9"><v>1</v></c></row>--></sheetData>'),
    ],
    ids=["as saved", "indented", "apostrophes", "cells unplaced", "row unplaced", "formula", "CDATA", "comment"],
)
def test_a_worksheet_reads_the_same_however_its_xml_is_written(change):
    source = read_file(rewritten(change))
    lines = ["2021,10,11,12,13,14,15", "2022,20,21,22,23,,25", "2023,30,,32,33,34,35", "2024,40,41,42,43,44,45"]
    assert (drawn(source), source.left_out_rows) == (" / ".join([",A,B,C,D,E,F", *lines]), (2,))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.floats(-1e15, 1e15) | st.floats(-100, 100) | st.integers(-(10**6), 10**6).map(lambda n: n / 100)),
    st.sampled_from(["General", "0", "000", '"$"#,##0.00', "0.0%", "0.0#", "0.00E+00", "yyyy-mm-dd", '"Step "0']),
    st.booleans(),
)
def test_many_numbers_are_shown_as_each_is_alone(values, code, exact):
    form = number_format(code)
    texts, numbers = form.fields(np.array(values, float), False, exact)
    together = [text if np.isnan(number) else (text, number) for text, number in zip(texts, numbers, strict=True)]
    assert together == [form.field(value, False, exact) for value in values]
