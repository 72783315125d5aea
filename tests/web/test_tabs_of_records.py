"""The tabs on a sheet of records."""

import html
import io
import json
import re
import secrets

import numpy as np
import pandas as pd
import pytest

from tests.support import eventually, generated
from tests.web.test_records import create, filled, survey

YEAR = {"layer.year": "2024"}


def lucky_survey():
    """Job B earns little, but its two answers for L1 in 2024 are the highest there. One answer has a zero too many."""
    frame = survey(500)
    frame = frame[~((frame.job == "Job B") & (frame.level == "L1") & (frame.year == 2024))]
    more = [
        ("Job B", "L1", 2024, "x", 140_000),
        ("Job B", "L1", 2024, "x", 142_000),
        ("Job C", "L2", 2024, "x", 950_000),
    ]
    return pd.concat([frame, pd.DataFrame(more, columns=frame.columns)])


@pytest.fixture
def url(server):
    return create(server, lucky_survey(), facts="family", statistic="median")


def tab(server, url, name, **query):
    def finished():
        text = server.http.get(f"{url}/{name}", params=query).raise_for_status().text
        return "data-pending>" not in text and "data-not-ready" not in text and text

    return eventually(finished)


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", page)).split())


def at(server, url, row, column):
    state = json.loads(re.search(r"data-state='(.*?)'", server.http.get(url).text)[1])
    ids = [
        state["ids"][side][state["labels"][side].index(label)] for side, label in (("rows", row), ("columns", column))
    ]
    return {"row": ids[0], "column": ids[1]}


def edit(server, url, **fields):
    edits = json.dumps([{"id": secrets.token_hex(8), **fields}])
    server.http.post(f"{url}/edits", data={"edits": edits}).raise_for_status()


def ranking(server, url, **query):
    return pd.read_csv(io.StringIO(server.http.get(f"{url}/ranking.csv", params=query).raise_for_status().text))


def figures(page):
    found = re.findall(r'<li( class="sum)?[^>]*>.*?class="figure">(.*?)<', page.split("</ol>")[0], re.S)
    return [(bool(is_sum), float(text.replace(",", "").replace("−", "-"))) for is_sum, text in found]


def test_a_thin_cell_does_not_lead_by_its_noise(server, url):
    query = YEAR | at(server, url, "Job B", "L1") | {"rank": "column"}
    measured = ranking(server, url, **query).set_index("job")
    best = ranking(server, url, show="best", **query).set_index("job")
    assert measured.value.idxmax() == "Job B"
    assert measured.loc["Job B", ["value", "n"]].tolist() == [141_000, 2]
    assert measured.loc["Job B", "chance_first"] < 0.05
    assert (
        0 < measured.chance_first.iloc[1] < measured.chance_first.iloc[0] < 1
    )  # Measured cells too are left to chance.
    assert best.value.is_monotonic_decreasing
    assert best.index.tolist() == measured.index.tolist()
    assert best.value.to_dict() == pytest.approx(filled(server, url, show="best", **YEAR).L1.to_dict(), rel=0.01)
    for name in ("ranking", "report.html"):
        page = words(tab(server, url, name, show="best", **query))
        assert f"Best job for L1 (year: 2024) {best.index[0]} " in page
        assert "Job B has the highest measured figure, 141,000, with n = 2." in page
        assert "measured 141,000, n = 2" in page


def test_a_ranking_is_filtered_and_grouped_by_facts(server, url):
    query = {"rank": "rows"}
    assert ranking(server, url, **query, **{"fact.family": "x"}).job.tolist() == ["Job D", "Job C", "Job B", "Job A"]
    grouped = ranking(server, url, group="family", first="lowest", **query)
    assert grouped.group.tolist() == list("xxxxyyyy")
    assert grouped.n.sum() == len(lucky_survey())
    page = tab(server, url, "ranking", group="family", places=2, **query)
    assert re.findall(r'<h3>(.*?)</h3>.*?class="place ?\w*">(\d)', page, re.S) == [
        ("family: y", "1"),
        ("family: x", "5"),
    ]
    assert "group=family" in page


def test_a_sum_of_best_estimates_has_a_range(server, url):
    def total(**query):
        return words(tab(server, url, "cell", rows="2-5", columns="1-2", **YEAR, **query))

    server.table(url)
    assert "likely" not in total()
    assert re.search(r"Sum about [\d,]+, likely [\d,]+ to [\d,]+", total(show="best"))


@pytest.mark.parametrize("cell", [("Job B", "L1"), ("Job A", "L0")])
def test_why_adds_up_to_the_figure_that_the_grid_shows(server, url, cell):
    for view in ({}, YEAR, YEAR | {"show": "best"}):
        page = tab(server, url, "why", **view, **at(server, url, *cell))
        total = 0
        for is_sum, figure in figures(page):
            assert not is_sum or figure == total
            total += figure * (not is_sum)
        assert total == pytest.approx(filled(server, url, **view).loc[cell], rel=0.01)
        assert "family x" in words(page)
        assert "sway" not in page
    assert ("Its own answers (n = 2)" in page) == (cell == ("Job B", "L1"))


def test_a_wild_answer_is_confirmed_alone(server, url):
    page = tab(server, url, "checks")
    assert "Job C / L2 / 2024950,000" in words(page)
    answer = int(re.search(r'data-answer="(\d+)"', page)[1])
    edit(server, url, kind="mark_answers", answers=[answer], mark="confirmed")
    page = tab(server, url, "checks", **YEAR)
    assert re.search(r"950,000(\.0)? is confirmed", page)
    assert f'data-marks="none" data-answer="{answer}"' in page
    assert "is confirmed" not in tab(server, url, "checks", **{"layer.year": "2023"})


def test_collect_next_lists_thin_cells_and_none_that_does_not_exist(server, url):
    gap = 'pick-{row}-{column}"'.format(**at(server, url, "Job A", "L0"))
    query = YEAR | at(server, url, "Job A", "L0") | {"aim": "row"}
    page = tab(server, url, "checks", **query)
    assert gap in page
    margins = re.findall(r"n = \d+; its own range would go from ±([\d,]+) to ±([\d,]+)", page)
    assert len(margins) == 3
    assert all(int(now.replace(",", "")) >= int(after.replace(",", "")) > 0 for now, after in margins)
    server.set(url, absent="do-not-exist")
    assert gap not in tab(server, url, "checks", **query)


def test_methods_offers_only_what_can_fit_layers_with_the_summarys_figure(server, url):
    page = tab(server, url, "methods", **YEAR)
    assert re.findall(r'id="method-(\w+)"', page) == ["auto"]
    figure = re.search(r"Typically off by</small><b>(.*?)</b>", page)[1]
    assert f"typically off by {figure} " in words(server.http.get(url, params=YEAR).text)


@pytest.mark.parametrize("statistic", ["median", "sum"])
def test_every_tab_opens_on_an_empty_layer(server, statistic):
    listed = pd.DataFrame({"job": ["Job A"], "level": ["L0"], "year": [2030]})
    url = create(server, pd.concat([survey(), listed]), statistic=statistic)
    query = {"layer.year": "2030"} | at(server, url, "Job B", "L1")
    assert "Its layer has no values" in tab(server, url, "why", **query)
    assert "Nothing to rank" in tab(server, url, "ranking", **query)
    assert tab(server, url, "checks", **query).count('id="pick-') == 10
    assert "Typically off by" not in tab(server, url, "methods", **query)


def test_a_plain_table_with_a_fact_is_explained_by_it(server):
    table = generated(10, 6)
    url = server.create(table)[0]
    edit(server, url, kind="add_fact", side="rows", name="Sector")
    edit(server, url, kind="set_facts", name="Sector", ids=list(range(1, 11)), texts=list("aaaaabbbbb"))
    row, column = np.argwhere(~np.isnan(np.array(table["values"], float)))[0]
    page = tab(server, url, "why", **at(server, url, table["rows"][row], table["columns"][column]))
    *parts, (_, total) = figures(page)
    assert sum(figure for _, figure in parts) == total == table["values"][row][column]
    assert "Sector a" in words(page)
