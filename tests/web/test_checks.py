"""Suspects and the accuracy figure are the same wherever the page shows them."""

import re

import numpy as np
import pytest

from tests.support import generated
from tests.web.test_pages import set_setting, words
from tests.web.test_records import create, survey
from tests.web.test_tabs import finished, mark, texts

ROW = 1
COLUMN = 13


@pytest.fixture
def slipped(server):
    """The edit link of a table whose first cell is ten times too large, beside a gap."""
    body = generated(12, 8, known=1)
    body["values"][0][0] *= 10
    body["values"][0][1] = None
    url = server.create(body)[0]
    server.table(url)
    return url


def flags(server, url):
    """Whether each place shows the first cell as a suspect."""
    cell = f"row={ROW}&column={COLUMN}"
    server.table(url)
    return {
        "grid": 'class="suspect"' in server.http.get(url).text,
        "summary": "so left out of the fit" in server.http.get(url).text,
        "checks": "10 times too large" in finished(server, f"{url}/checks"),
        "why": "Is it a typo?" in finished(server, f"{url}/why?{cell}"),
        "why of the gap": "may be a typo" in finished(server, f"{url}/why?row={ROW}&column={COLUMN + 1}"),
        "ranking": "a typo?" in finished(server, f"{url}/ranking?rank=row&{cell}"),
        "ranking of rows": "leaves out 1 suspect value" in finished(server, f"{url}/ranking?rank=rows&{cell}"),
    }


@pytest.mark.parametrize("method", ["auto", "average"])
def test_a_suspect_is_flagged_everywhere_until_it_is_confirmed(server, slipped, method):
    if method != "auto":
        set_setting(server, slipped, "method", method)
    shown = flags(server, slipped)
    assert shown == dict.fromkeys(shown, True)
    mark(server, slipped, kind="mark_cells", rows=[ROW], columns=[COLUMN], mark="confirmed")
    assert flags(server, slipped) == dict.fromkeys(shown, False)
    assert "is confirmed, and counts in full" in finished(server, f"{slipped}/checks")


def test_a_confirmed_value_counts_in_the_estimates_and_in_its_rows_average(server, slipped):
    def counts():
        ranking = finished(server, f"{slipped}/ranking?rank=rows")
        return sorted(int(count) for count in re.findall(r"plain average of its (\d+) values", ranking))

    set_setting(server, slipped, "method", "average")
    before = server.table(slipped)["values"][0][1]
    assert counts()[0] == 6
    mark(server, slipped, kind="mark_cells", rows=[ROW], columns=[COLUMN], mark="confirmed")
    assert server.table(slipped)["values"][0][1] > 1.5 * before
    assert counts()[0] == 7


def test_one_wild_answer_among_a_cells_others_is_listed(server):
    frame = survey()
    frame.iloc[5, -1] *= 100
    url = create(server, frame)
    server.table(url)
    assert "100 times too large" in finished(server, f"{url}/checks")


@pytest.mark.parametrize("units", [[1] * 6, [1, 1e-4, 1e-3, 10, 1e-2, 1e3]], ids=["one unit", "mixed units"])
def test_methods_gives_the_figure_of_the_summary(server, units):
    random = np.random.default_rng(0)
    values = np.exp(random.normal(8, 0.3, (20, 1)) + random.normal(size=(20, 6)) * [0.03, 0.03, 0.03, 0.03, 0.03, 0.6])
    values *= units
    values[:9, 5] = np.nan  # The gaps are far harder than the entered cells.
    url = server.create(generated(20, 6) | {"values": np.where(np.isnan(values), None, values).tolist()})[0]
    set_setting(server, url, "steps", "5")
    server.table(url)
    summary = re.search(r"like the known cells, estimates are typically off by ([\d,%]+)", words(server.http.get(url)))
    methods = finished(server, f"{url}/methods")
    assert texts(methods, r"Typically off by</small><b>([^<]+)")[0] == summary[1]
    assert methods.count(">111 cells<") == 4
