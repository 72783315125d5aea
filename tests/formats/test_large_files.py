"""The ways in which a huge text file is held in little memory. Limits are lowered, so that small files pass them."""

import numpy as np
import pytest

from core import formats


def lower_limits(monkeypatch):
    monkeypatch.setattr("core.formats.read.fields._MANY_TEXTS", 0)
    monkeypatch.setattr("core.formats.read.tokens._TEXTS_AT_ONCE", 7)
    monkeypatch.setattr("core.formats.read.files.delimited._CHARACTERS_AT_ONCE", 5)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("aside", ["Zoë 🎬", '"two\r\nlines, and a comma"'])
def test_a_file_read_in_pieces_with_packed_texts_gives_the_same_table(line_end, aside, monkeypatch):
    values = ["4.5", "n/a", "3", "<2", "", "5", "1", "2", "4", "3"]
    lines = [f"u{k % 30},Zoë {k % 7},{values[k % 10]},{1_500_000_000 + k},x" for k in range(150)]
    lines[75] = lines[75].removesuffix("x") + aside
    text = line_end.join(["user,item,rating,timestamp,note", *lines])
    usual = formats.examine(text)
    lower_limits(monkeypatch)
    found = formats.examine(text)
    assert isinstance(found.fields.texts, np.ndarray)
    assert found.notes == usual.notes
    assert (found.source.rows, found.source.columns) == (usual.source.rows, usual.source.columns)
    assert found.source.texts == usual.source.texts
    assert found.source.numbers.tolist() == usual.source.numbers.tolist()
    assert len(found.source.numbers) == 105


def test_text_that_cannot_be_packed_is_still_refused_in_words(monkeypatch):
    lower_limits(monkeypatch)
    assert "not valid in text" in formats.examine(",A,B\nhalf \ud83c a pair,1,2\nb,3,4").problem
