"""The answer link, and what each of the three links gives away."""

import html
import io
import json
import re
import secrets
import sqlite3
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException

import httpx
import numpy as np
import pytest

from app import create_app
from tests.support import Server, eventually

ROLES = {"layout": "long", "row_labels": "job", "column_labels": "level", "values": "pay", "layers": "year"}
PLANTED = 7_654_321
NEW_SURVEY = {
    "title": "Pay",
    "question": "What do you earn?",
    "name": ["Job", "Level", "Area"],
    "labels": ["Nurse\r\nPorter", "Junior\tSenior", "N\nS"],
    "typical": "$60,000",
}
NURSE = {"row": "Nurse", "column": "Junior", "layers": {"Area": "N"}}


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    """Every path that can be read under a link. From the app's own map, so that a new route is covered too."""
    app = create_app(data=tmp_path_factory.mktemp("routes"))
    app.extensions["gapsheet"].close()
    rules = [rule for rule in app.url_map.iter_rules() if "token" in rule.arguments and "GET" in rule.methods]
    tails = [rule.rule.partition("<token>")[2] for rule in rules]
    found = [path for tail in tails for path in [f"/{name}" for name in re.findall("'(.+?)'", tail)] or [tail]]
    assert {"", "/live", "/table.xlsx"} < set(found)
    assert not [path for path in found if "<" in path], "Fill in this route's arguments here."
    return found


def import_survey(server, lone):
    """The links of a survey in which Job A / L0 has the one answer `lone`, and a layer of Job B / L1 has it too."""
    random = np.random.default_rng(0)
    cells = [(job, level, year) for job in range(4) for level in range(3) for year in (2023, 2024)]
    cells = [cell for cell in cells if cell[:2] != (0, 0) and cell != (1, 1, 2024)]
    lines = [f"Job A,L0,2024,{lone},{lone}", f"Job B,L1,2024,{lone},x"] + [
        f"Job {'ABCD'[job]},L{level},{year},{random.normal(50 + 9 * job + 7 * level, 5):.1f}e3,{'xy'[at % 2]}"
        for job, level, year in cells
        for at in range(6)
    ]
    files = {"file": ("pay.csv", "\n".join(["job,level,year,pay,team", *lines]))}
    links = server.http.post("/api/sheets", data=ROLES, files=files).raise_for_status().json()
    return (
        links["edit_url"],
        links["view_url"],
        server.http.post(f"{links['edit_url']}/answer-link").json()["answer_url"],
    )


def start_survey(server, **more):
    edit_url = server.url + server.http.post("/surveys", data=NEW_SURVEY | more).headers["Location"].partition("#")[0]
    return edit_url, share_links(server, edit_url)["answer"]


def share_links(server, url):
    page = server.http.get(f"{url}/share").text
    return {name: html.unescape(link) for name, link in re.findall(r'id="(\w+)-link" value="(.+?)"', page)}


def everything(server, paths, url):
    """All that GET gives, once it has settled, without the link itself."""

    def settled(address):
        answer = server.http.get(address)
        assert answer.status_code < 500, address
        text = answer.text
        if answer.content.startswith(b"PK"):
            workbook = zipfile.ZipFile(io.BytesIO(answer.content))
            text = "".join(workbook.read(name).decode() for name in workbook.namelist() if name.startswith("xl/"))
        text = re.sub(r'[\d-]*[0-9a-f]{32}|"storageKey": "\w+"|[Vv]ersion \d+', "", text)
        return "<progress" not in text and f"{answer.status_code} {text}"

    server.http.get(f"{url}/table.json")
    queries = [
        "row=1&column=5&since=0",
        "row=2&column=6&layer.year=2024&view=surprise",
        "rows=0-3&columns=0-2&show=best",
    ]
    addresses = [f"{path}?{query}" for path in paths for query in queries]
    return {address: eventually(lambda address=address: settled(url + address)) for address in addresses}


def holding_the_figure(pages):
    return [address for address, text in pages.items() if re.search(r"7,?654,?321|7,6\d\d,\d00|7\.65\d*[Me]", text)]


def differing(one, other):
    return [address for address in one if one[address] != other[address]]


def answers_in(server, edit_url):
    with closing(sqlite3.connect(server.data / "sheets.sqlite")) as database:
        query = "SELECT summary FROM changes JOIN sheets ON sheets.id = sheet_id WHERE edit_token = ? ORDER BY 1"
        return [summary for (summary,) in database.execute(query, [edit_url[-32:]])]


def test_no_route_shows_a_viewer_or_a_respondent_anything_that_depends_on_a_lone_answer(server, paths):
    edit_url, view_url, answer_url = import_survey(server, PLANTED)
    assert {"?row=1&column=5&since=0", "/answers?row=1&column=5&since=0"} < set(
        holding_the_figure(everything(server, ["", "/answers", "/table.json"], edit_url))
    )
    seen = everything(server, paths, view_url)
    assert holding_the_figure(seen) == []
    assert differing(seen, everything(server, paths, import_survey(server, 41_000)[1])) == []
    for path in ("", "/cell", "/table.json"):
        assert "fewer than 5" in seen[f"{path}?row=1&column=5&since=0"]

    server.set(edit_url, may_add_labels="true")
    seen = everything(server, paths, view_url)
    for row, level, year in (("Job A", "L0", 2024), ("Job C", "L2", 2023), ("Job Z", "L9", 2099)):
        answer = {"row": row, "column": level, "layers": {"year": year}, "value": PLANTED}
        assert server.http.post(answer_url, json=answer).status_code == 201
    assert differing(seen, everything(server, paths, view_url)) == []
    state = json.loads(re.search(r"data-state='(.+?)'", server.http.get(view_url).text)[1])
    assert server.http.get(f"{view_url}/live?since={state['revision']}&fit={state['fit']}").status_code == 204

    copy_url = server.url + server.http.post(f"{view_url}/copy").headers["Location"]
    editors_copy = server.url + server.http.post(f"{edit_url}/copy").headers["Location"]
    for url in (share_links(server, edit_url)["pinned"], copy_url, share_links(server, editors_copy)["view"]):
        assert holding_the_figure(everything(server, paths, url)) == []
        assert server.entered(url)[0] == server.entered(view_url)[0]
    as_viewer = server.http.get(f"{edit_url}/as-viewer").headers["Location"]
    assert view_url.endswith(as_viewer)

    token = answer_url[-32:]
    for url in (answer_url, f"{server.url}/view/{token}", f"{server.url}/edit/{token}"):
        assert {server.http.get(url + path).status_code for path in paths if path or url != answer_url} == {404}
    assert server.http.get(f"{server.url}/answer/{view_url[-32:]}").status_code == 404
    server.set(edit_url, description="Only for viewers")
    form = httpx.get(answer_url, trust_env=False).text
    assert "Job Z" in form
    assert not re.search(
        rf"\d\d,?\d00\b|654,?321|Only for|{edit_url[-32:]}|{view_url[-32:]}", form.replace("/static", "")
    )
    assert token not in str(seen)


def test_a_script_answers_retries_corrects_and_withdraws(server):
    edit_url, url = start_survey(server)
    assert server.http.post(f"{edit_url}/answer-link").json()["answer_url"] == url
    answer = NURSE | {"value": "61k", "key": "a-key-of-mine"}
    assert [server.http.post(url, json=answer).status_code for _ in range(2)] == [201, 201]
    assert server.entered(edit_url)[0] == "Nurse,$61000,"
    server.http.put(url, json=answer | {"value": 62_000.5}).raise_for_status()
    server.http.post(url, json=answer)
    assert server.entered(edit_url)[0] == "Nurse,$62000.5,"
    assert server.http.request("DELETE", url, json=answer).status_code == 204
    server.http.post(url, json=answer)
    assert server.entered(edit_url)[0] == "Nurse,,"
    assert "no longer" in server.http.put(url, json=answer).json()["error"]
    assert len(answers_in(server, edit_url)) == 3


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"value": None}, "needs a number"),
        ({"value": True}, "not one number"),
        ({"value": "<5"}, "not one number"),
        ({"value": 10**200}, "larger than the limit"),
        ({"row": "Cook"}, "not among the choices for “Job”"),
        ({"row": "a\0"}, "not valid in text"),
        ({"layers": {}}, "Make a choice for “Area”"),
        ({"layers": {"Year": 1}}, "no layer “Year”"),
        ({"layers": [1]}, "must be an object"),
        ({"key": "short"}, "8 to 100"),
        ({"note": "x" * 60_000}, "limit of 0.05 MB"),
    ],
)
def test_a_bad_answer_is_refused_with_its_cause(server, change, words):
    edit_url, url = start_survey(server)
    assert words in server.http.post(url, json=NURSE | {"value": 1} | change).json()["error"]
    assert answers_in(server, edit_url) == []


def test_the_link_can_be_closed_reopened_and_replaced(server):
    edit_url, url = start_survey(server)
    key = server.http.post(url, json=NURSE | {"value": 1}).json()["key"]
    server.http.post(f"{edit_url}/answer-link/close").raise_for_status()
    assert server.http.post(url, json=NURSE | {"value": 2}).status_code == 403
    assert "was not saved" in server.http.post(url, data={"row": "Nurse", "value": "2"}).text
    assert server.http.request("DELETE", url, json={"key": key}).status_code == 204
    server.http.post(f"{edit_url}/answer-link")
    new_url = server.http.post(f"{edit_url}/answer-link/replace").json()["answer_url"]
    assert [server.http.post(each, json=NURSE | {"value": 3}).status_code for each in (url, new_url)] == [404, 201]
    assert "answer" not in share_links(server, share_links(server, edit_url)["view"])


def test_a_double_tap_counts_once_and_nothing_of_the_browser_is_stored(server):
    edit_url, url = start_survey(server)
    with httpx.Client(headers={"User-Agent": "TellingBrowser"}, trust_env=False) as browser:
        key = re.search(r'name="key" value="(.+?)"', browser.get(url).text)[1]
        form = {"key": key, "row": "nurse", "column": "Junior", "layer.Area": "S", "value": "61 500", "author": "Zed Q"}
        with ThreadPoolExecutor(4) as pool:
            assert set(pool.map(lambda _: browser.post(url, data=form).status_code, range(4))) == {303}
        assert "Your answer is saved" in browser.get(url).text
        server.write(edit_url, "Nurse", "Junior", 70_707)
        assert "70,707" not in browser.get(url).text
    assert answers_in(server, edit_url)[:-1] == ["Someone answered $61,500 at Nurse / Junior / S"]
    stored = b"".join(file.read_bytes() for file in server.data.glob("sheets.sqlite*"))
    assert [word for word in ("TellingBrowser", "127.0.0.1", "Zed Q", key) if word.encode() in stored] == []


def test_whether_a_number_is_doubted_does_not_depend_on_hidden_answers(server):
    def doubts(url, value):
        form = {"row": "Job A", "column": "L0", "layer.year": "2024", "value": value}
        found = re.search("Did you mean (.+?)\\?", httpx.post(url, data=form, trust_env=False).text)
        return found and found[1]

    for lone in (PLANTED, 12):
        url = import_survey(server, lone)[2]
        assert [doubts(url, value) for value in ("85", "6,100,000", "-61000", "250k")] == [
            "85,000",
            "610,000",
            "61,000",
            None,
        ]


def test_a_survey_that_cannot_be_made_says_why_and_keeps_what_was_typed(server):
    page = server.http.post("/surveys", data=NEW_SURVEY | {"name": ["Job", "Job", "Area"]})
    assert (page.status_code, "name of its own" in page.text, "Porter" in page.text) == (400, True, True)


@pytest.mark.parametrize("kind", ["SQLite", "PostgreSQL"])
def test_200_people_answer_at_once_through_a_kill(tmp_path, request, kind):
    options = ("--database", request.getfixturevalue("new_postgresql_url")()) if kind == "PostgreSQL" else ()
    with Server(tmp_path, *options) as server:
        edit_url, url = start_survey(server, may_add_labels="true")
        answers = [NURSE | {"row": f"Job {at}", "value": 1000 + at, "key": secrets.token_hex(8)} for at in range(200)]
        acknowledged = []

        def send(answer):
            with suppress(OSError, HTTPException), closing(HTTPConnection("127.0.0.1", server.port)) as connection:
                connection.request("POST", url.removeprefix(server.url), json.dumps(answer))
                assert connection.getresponse().status == 201
                acknowledged.append(answer)
                if len(acknowledged) == 60:
                    server.process.kill()

        def send_all(chosen):
            with ThreadPoolExecutor(200) as pool:
                list(pool.map(send, chosen))

        def stored():
            return {line for line in server.entered(edit_url) if "$" in line}

        send_all(answers[:150])
        server.stop(kill=True)
        server.start()
        assert {f"{answer['row']},${answer['value']}," for answer in acknowledged} <= stored()
        acknowledged[:] = answers
        send_all(answers)
        assert stored() == {f"{answer['row']},${answer['value']}," for answer in answers}
        assert "200 answers came through the link" in server.http.get(f"{edit_url}/history").text
        assert "Answers so far: 200," in server.http.get(f"{edit_url}/share").text


def test_an_answer_in_another_unit_is_refused_and_changes_no_later_one(server):
    edit_url, url = start_survey(server)
    form = {"row": "Nurse", "column": "Junior", "layer.Area": "N"}
    assert "in $, and yours is in %" in server.http.post(url, data=form | {"value": "45%"}).text
    assert "Type a single figure" in server.http.post(url, data=form | {"value": "40-50k"}).text
    assert server.http.post(url, json=NURSE | {"value": "£45,000"}).status_code == 400
    server.http.post(url, json=NURSE | {"value": 50_000}).raise_for_status()
    assert answers_in(server, edit_url) == ["Someone answered $50,000 at Nurse / Junior / N"]
    assert "Ask whoever sent it" in server.http.get(url[:-4]).text
