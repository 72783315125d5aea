from xml.etree import ElementTree

import numpy as np

from core import complete, fit, pivot

PAY = [["$52k", "$61k", None], ["$48k", "$55k", "$66k"], ["$45k", "$50k", "$58k"], ["$57k", "$66k", "$79k"]] * 3
MARKUP = '<img src=x onerror="alert(1)"> & co'


def shown(result):
    """Each line's cells, as their text and whether they look like estimates."""
    page = ElementTree.fromstring(result._repr_html_().replace("<br>", " "))
    assert page.find(".//img") is None
    return [[("".join(cell.itertext()), "italic" in cell.get("style")) for cell in line] for line in page.iter("tr")]


def test_estimates_are_marked_and_have_ranges_and_labels_stay_text():
    header, first, *_ = shown(complete(PAY, [MARKUP, *"bcdefghijkl"], ["Law", MARKUP, "Art"]))
    assert [text for text, _ in header] == ["", "Law", MARKUP, "Art"]
    assert first[:3] == [(MARKUP, False), ("$52,000", False), ("$61,000", False)]
    text, is_marked = first[3]
    assert (is_marked, text.count("$"), " to " in text) == (True, 3, True)


def test_a_large_table_shows_its_corners():
    result = complete(np.arange(4000).reshape(100, 40), method="average")
    lines = shown(result)
    assert (len(lines), {len(line) for line in lines}, lines[-1][-1][0]) == (22, {14}, "3,999")
    assert repr(result).startswith("<Completion: 100 rows × 40 columns, 4,000 known cells")


def test_every_result_has_a_table_and_a_short_repr():
    lines = {"a": [MARKUP, MARKUP, "y", "z", "z"], "b": [1, 2, 1, 1, 2], "v": [1, 2, 3, 4, 6], MARKUP: list("ppqpq")}
    model = fit(lines["a"], lines["b"], lines["v"])
    layered = pivot(lines, "a", "b", "v", layers=MARKUP)
    for result in (model, model.predict(lines["a"], 2), layered, layered.table({MARKUP: "p"}), layered.predict(lines)):
        cells = [cell for line in shown(result) for cell in line]
        assert (MARKUP, False) in cells
        assert any(is_marked for _, is_marked in cells)
        assert len(repr(result)) < 160


def test_the_legend_promises_ranges_only_where_there_are_some():
    assert "90%" not in complete([[1, 2], [2, None]])._repr_html_()
