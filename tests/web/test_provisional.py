"""Who sees provisional estimates, and where, while a fit is held up."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.support import Server, eventually, generated
from tests.web.test_surveys import import_survey


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data")) as server:
        yield server


def marked_rows(server, url):
    rows = re.findall(r"<span>(.*?)</span></th>(.*?)</tr>", server.http.get(url).text.partition("<tbody")[2], re.S)
    return [label for label, cells in rows if "data-provisional" in cells]


def settled(server, body):
    links = server.create(body)
    server.table(links[0])
    eventually(lambda: "<progress" not in server.http.get(f"{links[0]}/live").text)
    return links


def test_only_an_editors_page_has_them_and_a_file_waits_for_the_fit(server):
    body = generated(20, 8)
    url, view_url = settled(server, body)
    body["values"][1][0] = 75_000
    with ThreadPoolExecutor() as threads:
        with server.holding_fits():
            server.write(url, "School AAB", "Major AAA", 75_000)
            assert marked_rows(server, url) == ["School AAB"]
            assert "data-estimate" not in server.http.get(view_url).text
            assert "data-not-ready" in server.http.get(f"{view_url}/ranking?row=2&column=21").text
            export = threads.submit(server.table, url)
            gap = 21 + body["values"][1].index(None)
            assert "Provisional" in server.http.get(f"{url}/cell?row=2&column={gap}").text
            assert not export.done()
        assert export.result()["values"] == server.table(server.create(body)[0])["values"]
    eventually(lambda: marked_rows(server, url) == [])


def test_a_guarded_surveys_viewers_see_no_change(server):
    url, view_url, *_ = import_survey(server, 70_000)
    for link in (url, view_url):
        eventually(lambda link=link: "<progress" not in server.http.get(f"{link}/live").text)
    before = server.http.get(f"{view_url}/live").text
    cell = {"row": "Job B", "column": "L1", "layers": {"year": "2024"}, "value": None}
    with server.holding_fits():
        server.http.post(f"{url}/cells", json=[cell]).raise_for_status()
        assert marked_rows(server, f"{url}?layer.year=2024") == ["Job B"]
        assert server.http.get(f"{view_url}/live").text == before
        assert marked_rows(server, f"{view_url}?layer.year=2024") == []


def test_a_new_user_gets_picks_to_their_taste_before_the_fit(server):
    random = np.random.default_rng(0)
    taste = np.outer(random.choice([-1, 1], 60), [1] * 6 + [-1] * 6)
    stars = np.clip(np.round(3 + 1.5 * taste + random.normal(0, 0.6, taste.shape)), 1, 5)
    values = np.where(random.random(taste.shape) < 0.6, stars, None).tolist()
    films = [f"{kind} {letter}" for kind in ("Drama", "Farce") for letter in "abcdef"]
    url, _ = settled(server, {"rows": generated(60, 1)["rows"], "columns": films, "values": values})
    ratings = {"Drama a": 1, "Drama b": 2, "Farce a": 5, "Farce b": 5}
    with server.holding_fits():
        cells = [{"row": "Newcomer", "column": film, "value": rating} for film, rating in ratings.items()]
        server.http.post(f"{url}/cells?add=true", json=cells).raise_for_status()
        server.http.get(url)  # It waits for a quick fit, in vain.
        tab = server.http.get(f"{url}/ranking?find_rows=newcomer").text
    assert "Top picks for Newcomer" in tab
    assert "Provisional, judging by 4 ratings" in tab
    assert tab.count("data-provisional") == 8
    assert re.findall("(Drama|Farce) [c-f]<", tab) == ["Farce"] * 4 + ["Drama"] * 4
