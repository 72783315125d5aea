import html
import json
import re
import secrets

import numpy as np
import pytest

from core import complete
from tests.support import eventually, generated
from tests.web.test_pages import levels, opened, set_setting

ODD_TABLES = [
    ",A,B\na,1,2\nb,3,4",
    ",A,B\na,0,0\nb,0,",
    ",A\na,7",
    ",A,B\na,,\nb,,",
    ",A,B\na,-1e99,1e-99\nb,5,",
    ",A,B,Total\na,,,3\nb,,,5\nTotal,,,",
    ",A,B,C\nn,70,,80\ns,66,,\ne,,,",
    ",A,B,C,D\nr1,1,2,,\nr2,2,3,,\nr3,,,50,60\nr4,,,55,66",
    ",Pay,Share\na,$40000,2.0%\nb,$50000,2.5%\nc,12o,3.0%\nd,$70000,\ne,$80000,4.0%",
]
QUESTIONS = [
    *(
        f"heatmap?view={view}&colour={colour}"
        for view in ("entered", "uncertainty", "surprise")
        for colour in ("table", "column")
    ),
    *(f"heatmap?order={order}" for order in ("average", "label", "similar", "nonsense")),
    *(
        f"ranking?rank={what}&cells={cells}"
        for what in ("row", "column", "rows", "columns")
        for cells in ("all", "estimated")
    ),
    *(f"checks?aim={aim}" for aim in ("table", "row", "column", "found", "settle-row", "settle-column")),
    "ranking?rank=similar",
    "ranking?rank=column&first=lowest",
    "methods?inside=svd",
    "methods?inside=sgd",
]


def finished(server, url):
    def ask():
        text = server.http.get(url).raise_for_status().text
        return "data-pending" not in text and text

    return eventually(ask, 90)


def figure(server, url):
    return json.loads(re.search(r'id="figure">(.*)</script>', finished(server, url))[1])


def texts(page, pattern):
    return [html.unescape(text) for text in re.findall(pattern, page)]


def mark(server, url, **fields):
    server.http.post(
        f"{url}/edits", data={"edits": json.dumps([{"id": secrets.token_hex(4), **fields}])}
    ).raise_for_status()


@pytest.mark.parametrize("text", ODD_TABLES)
def test_every_tab_answers_for_an_odd_table(server, text):
    if re.search(r"\d", text):
        url = server.http.post("/api/sheets", files={"file": ("odd.csv", text)}).json()["edit_url"]
    else:
        url = server.http.post("/sheets/blank").headers["Location"]
    server.table(url)
    height, width = text.count("\n"), text.partition("\n")[0].count(",")
    cells = [(1, height + 1), (height, height + width), (height - 1, height + width), (0, height + 1), (-1, -1)]
    for row, column in cells:
        of_cell = [f"why?sway={row}-{column}", "ranking?cells=estimated", "ranking?rank=column"]
        for question in of_cell + QUESTIONS * ((row, column) == cells[0]):
            page = finished(server, f"{url}/{question}&row={row}&column={column}")
            said = re.sub(r'"(levels|estimates)": "[^"]*"', "", page)
            assert not re.search(r"\b(nan|inf|Infinity)\b|could not be worked out", said, re.IGNORECASE), question


def test_the_page_and_the_library_give_the_same_answers(server):
    body = generated(14, 9)
    url, result = server.create(body)[1], complete(**body)
    row, column = result.collect_next(1)[0]
    cell = f"row={row + 1}&column={column + 15}"
    linked = r'class="goes"[^>]*>([^<]+)<'

    picks = [f"{body['rows'][i]} / {body['columns'][j]}" for i, j in result.collect_next(10)]
    assert texts(finished(server, f"{url}/checks"), linked) == picks
    assert texts(finished(server, f"{url}/ranking?rank=rows"), linked) == [
        body["rows"][i] for i in result.rank_effects().index
    ]
    i, j = result.sway(row, column).cell
    assert texts(finished(server, f"{url}/why?{cell}&sway={row + 1}-{column + 15}"), linked) == [
        *(body["rows"][other] for other, _ in result.why(row, column).similar),
        f"{body['rows'][i]} / {body['columns'][j]}",
    ]
    assert figure(server, f"{url}/heatmap?order=similar")["rows"]["ids"] == [i + 1 for i in result.order()]


def test_the_figures_shown_under_why_add_up_to_the_estimate_shown(server):
    body = generated(10, 6)
    url = server.create(body)[1]
    for row, column in np.argwhere(np.isnan(np.array(body["values"], float))):
        shown = texts(finished(server, f"{url}/why?row={row + 1}&column={column + 11}"), r'class="figure">([^<]+)')
        *steps, total = (int(text.replace(",", "").replace("−", "-")) for text in shown[:5])
        assert sum(steps) == total


def test_each_view_colours_its_own_cells(server):
    body = generated(12, 8)
    body["values"][2][3] = 1.4 * complete(**body).values[2, 3].round()
    url, gaps = server.create(body)[1], np.isnan(np.array(body["values"], float))
    server.table(url)
    entered, doubt, surprise, by_column = (
        levels(figure(server, f"{url}/heatmap?{question}"))
        for question in ("view=entered", "view=uncertainty", "view=surprise", "colour=column")
    )
    assert (np.isnan(entered) == gaps).all()
    assert (np.isnan(doubt) == ~gaps).all()
    assert (surprise[2, 3], np.median(surprise)) == pytest.approx((1, 0.5), abs=0.05)
    assert (np.ptp(by_column, axis=0) == 1).all()


def test_what_is_left_out_or_does_not_exist_is_in_no_ranking_and_on_no_scale(server):
    url = opened(server, ",A,B,C\na,10,20,30\nb,12,22,\nc,14,25,35\nd,11,21,32\nhuge,900,950,")
    mark(server, url, kind="mark_lines", side="rows", ids=[5], left_out=True)
    mark(server, url, kind="mark_cells", rows=[2], columns=[8], mark="absent")
    assert "no gap left" in finished(server, f"{url}/checks")
    ranked = finished(server, f"{url}/ranking?rank=column&row=1&column=8").partition("</ol>")[0]
    assert texts(ranked, r'class="goes"[^>]*>([^<]+)<') == ["c", "d", "a"]
    mark(server, url, kind="mark_cells", rows=[1], columns=[7], mark="left_out")
    ranked = finished(server, f"{url}/ranking?rank=row&row=1&column=8").partition("</ol>")[0]
    assert texts(ranked, r'class="goes"[^>]*>([^<]+)<') == ["C", "A"]
    assert levels(figure(server, f"{url}/heatmap"))[2, 2] == 1
    assert "is not ranked" in finished(server, f"{url}/ranking?rank=row&row=5&column=8")


def test_weak_estimates_that_are_left_blank_are_not_ranked(server):
    url = opened(server, ",A,B,C,D\nu1,5,4,4,5\nu2,2,1,2,2\nu3,4,3,3,\nu4,2,,,")
    assert finished(server, f"{url}/ranking?row=4&column=5").count('<li class="weak"') == 3
    set_setting(server, url, "blank_weak", "true")
    assert '<li class="weak"' not in finished(server, f"{url}/ranking?row=4&column=5")


def test_labels_stay_text_in_every_tab(server):
    url = opened(server, ",<i>A</i>,B,C\n<i>a</i>,1,2,\n<i>b</i>,2,3,5\nc,,4,6\nd,3,5,8")
    for question in ("heatmap?", "why?sway=1-7", "ranking?", "checks?", "methods?inside=sgd"):
        page = finished(server, f"{url}/{question}&row=1&column=7")
        assert "i\\u003ea" in page or "i&gt;a" in page
        assert "<i>" not in page


def test_the_heatmap_and_the_grid_sort_labels_alike(server):
    table = {"rows": ["0.5", "-5", "0.25", "-10"], "columns": ["A", "B"], "values": [[1, 2], [2, 3], [3, 4], [4, None]]}
    url = server.http.post("/api/sheets", json=table).json()["edit_url"]
    drawn = figure(server, f"{url}/heatmap?order=label")["rows"]["labels"]
    mark(server, url, kind="sort", side="rows", by=0, descending=False)
    assert drawn == server.table(url)["rows"] == ["-10", "-5", "0.25", "0.5"]


def test_a_large_tables_swaying_value_comes_roughly_and_is_then_checked(server):
    body = generated(900, 50, known=0.1)
    url = server.create(body)[1]
    server.table(url)
    column = 901 + body["values"][0].index(None)
    question = f"{url}/why?row=1&column={column}&sway=1-{column}"
    first = eventually(lambda: "swayed most" in (text := server.http.get(question).text) and text)
    assert "a rough reckoning" in first
    assert "Checking it by more fits" in first
    assert "The 8 likeliest of" in finished(server, question)
