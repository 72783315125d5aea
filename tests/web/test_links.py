import hmac
import html
import json
import re
import socket
import sqlite3
from contextlib import closing

import pytest

from app import create_app
from tests.support import PAY, eventually, generated

EDIT = json.dumps([{"id": "a", "kind": "transpose"}])


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    """From the app's own map, so that a new route is covered too."""
    app = create_app(data=tmp_path_factory.mktemp("routes"))
    app.extensions["gapsheet"].close()
    return list(app.url_map.iter_rules())


@pytest.fixture
def every_route(rules, routes, edit_url):
    """Every (method, URL) of the app."""
    found = [(method, edit_url + path) for method, path in routes]
    for rule in rules:
        if "token" not in rule.arguments:
            found += [(method, re.sub("<.+?>", "small", rule.rule)) for method in rule.methods - {"HEAD", "OPTIONS"}]
    assert {("POST", "/api/complete"), ("POST", "/sheets/examples/small"), ("GET", "/")} < set(found)
    return found


@pytest.fixture(scope="module")
def routes(rules):
    """Every (method, path) under a link."""
    found = []
    for rule in rules:
        if "token" in rule.arguments:
            path = rule.rule.partition("<token>")[2]
            paths = [f"/{name}" for name in re.findall("'(.+?)'", path)] or [path]
            found += [(method, path) for method in rule.methods - {"HEAD", "OPTIONS"} for path in paths]
    assert {("POST", "/cells"), ("GET", "/table.csv"), ("GET", "")} < set(found)
    return found


def share_links(server, url, query=""):
    page = server.http.get(f"{url}/share?{query}").text
    return {name: html.unescape(link) for name, link in re.findall(r'id="(\w+)-link" value="(.+?)"', page)}


def latest_pin(server, edit_url):
    """The query that pins a link to the present version. A version link of 0.2 is a view link with such a query."""
    with closing(sqlite3.connect(server.data / "sheets.sqlite")) as database:
        query = "SELECT revision, secret FROM sheets WHERE edit_token = ?"
        revision, secret = database.execute(query, [edit_url[-32:]]).fetchone()
    return f"at={revision}-{hmac.new(secret.encode(), f'revision {revision}'.encode(), 'sha256').hexdigest()[:20]}"


def everything_shown(server, routes, url):
    """All that GET gives under a link, with each view of each tab and each cell selected."""
    queries = [f"row={row}&column={column}&since=0" for row in range(9) for column in (0, 5, 6, 7)]
    queries += [f"view={view}" for view in ("values", "surprise", "uncertainty")]
    paths = [path for method, path in routes if method == "GET" and "." not in path]
    return "".join(server.http.get(f"{url}{path}?{query}").text for path in paths for query in queries)


def test_a_view_link_cannot_write_by_any_route(server, routes, edit_url, view_url):
    before = share_links(server, edit_url)
    for method, path in routes:
        if method != "GET" and path != "/copy":
            assert server.http.request(method, view_url + path, data={"edits": EDIT}).status_code == 403, path
    assert share_links(server, edit_url) == before  # The same tokens, and the same revision.


def test_a_view_token_opens_no_edit_route(server, routes, view_url):
    for method, path in routes:
        assert server.http.request(method, view_url.replace("/view/", "/edit/") + path).status_code == 404, path


def test_no_answer_to_a_viewer_holds_the_edit_token(server, routes, edit_url, view_url):
    server.write(edit_url, "North", "Law", 71)
    token, pin = edit_url.rpartition("/")[2], latest_pin(server, edit_url)
    for method, path in [*routes, ("GET", "/nowhere")]:
        for query in ("row=1&column=5&since=0", pin):
            for headers in ({}, {"Accept": "text/html"}, {"HX-Request": "true"}):
                answer = server.http.request(
                    method, f"{view_url}{path}?{query}", headers=headers, follow_redirects=True
                )
                assert answer.status_code < 500, path
                assert token not in f"{answer.url}{answer.headers}{answer.content}", path


def test_a_viewer_sees_no_past_but_the_version_that_was_sent(server, edit_url, view_url):
    server.write(edit_url, "North", "Law", 71)
    pin = latest_pin(server, edit_url)
    server.write(edit_url, "North", "Law", 72)
    assert server.http.get(f"{view_url}/table.json?{pin}").json()["values"][0][0] == 71
    assert server.http.get(f"{view_url}/table.json?{pin.replace('at=1', 'at=0')}").status_code == 404
    assert server.http.get(f"{view_url}/history").status_code == 403


def test_a_version_link_shows_that_version_alone(server, routes, edit_url, view_url):
    server.write(edit_url, "North", "Law", 7654321)
    earlier = latest_pin(server, edit_url)
    server.write(edit_url, "North", "Law", 71)
    link = share_links(server, edit_url)["pinned"]
    assert share_links(server, edit_url, latest_pin(server, edit_url)) == {"view": link}
    server.write(edit_url, "North", "Law", 1234567)

    for query in ("", earlier, latest_pin(server, edit_url)):
        assert server.http.get(f"{link}/table.json?{query}").json()["values"][0][0] == 71
    assert server.entered(server.http.post(f"{link}/copy").headers["Location"])[0] == "North,71,50,80"
    assert share_links(server, link) == {"view": link}
    shown = link + everything_shown(server, routes, link)
    for hidden in (view_url[-32:], edit_url[-32:], "1,234,567", "7,654,321", "See the latest"):
        assert hidden not in shown
    for method, path in routes:
        if method != "GET" and path != "/copy":
            assert server.http.request(method, link + path, data={"edits": EDIT}).status_code == 403, path
    for altered in (link.replace("-2-", "-3-"), link.replace("-2-", "-02-"), link.replace("/view/", "/edit/")):
        assert server.http.get(altered).status_code == 404


@pytest.mark.parametrize(("path", "status"), [("/links/view", 404), ("/delete", 404), ("/links/edit", 200)])
def test_a_version_link_ends_with_the_view_link(server, edit_url, path, status):
    link = share_links(server, edit_url)["pinned"]
    server.http.post(edit_url + path)
    assert server.http.get(link).status_code == status


def test_a_viewer_sees_nothing_of_an_earlier_fit_even_after_a_restart(own_server, routes):
    server = own_server
    body = generated(400, 60, known=0.9)
    body["rows"][0] = "Total"
    body["values"][1][0] = 7654321
    body["values"][0] = [sum(filter(None, column)) for column in zip(*body["values"][1:], strict=True)]
    edit_url, view_url = server.create(body)
    server.table(edit_url)
    eventually(lambda: "data-estimate" in server.http.get(edit_url).text)
    server.set(edit_url, method="sgd", steps=10_000, rank=60)  # From here on, no fit ends in time.
    server.write(edit_url, body["rows"][1], body["columns"][0], None)

    for _ in ("before the restart", "after it"):
        assert "data-estimate" in server.http.get(edit_url).text  # The earlier fit is at hand.
        shown = everything_shown(server, routes, view_url)
        assert 'aria-label="Estimating"' in shown
        for hidden in ("data-estimate", "7,654,321", "7654321", "typically off", "is a total", "a total, and kept"):
            assert hidden not in shown
        server.stop()
        server.start()


def test_a_wrong_link_looks_like_a_deleted_sheet_on_every_route(server, routes, edit_url):
    server.http.post(f"{edit_url}/delete")
    for method, path in routes:
        for headers in ({}, {"Accept": "text/html"}, {"HX-Request": "true"}):
            urls = (edit_url, f"/edit/{'0' * 32}", edit_url[:-1])
            answers = [server.http.request(method, url + path, headers=headers) for url in urls]
            assert {(answer.status_code, answer.text) for answer in answers} == {(404, answers[0].text)}, path


def test_no_get_changes_anything(server, every_route):
    def stored():
        with closing(sqlite3.connect(server.data / "sheets.sqlite")) as database:
            return [database.execute(f"SELECT * FROM {table}").fetchall() for table in ("sheets", "changes")]

    before = stored()
    for _, url in every_route:
        assert server.http.get(url, params={"edits": EDIT, "row": 1, "column": 5}).status_code < 500, url
    assert stored() == before


def test_a_write_from_a_foreign_origin_is_refused(server, every_route):
    for url in [url for method, url in every_route if method != "GET"]:
        for origin in ("http://elsewhere.example", "null", "http://127.0.0.1:1"):
            assert server.http.post(url, json=PAY, headers={"Origin": origin}).status_code == 403, url
    assert server.http.post("/api/sheets", json=PAY, headers={"Origin": server.url}).status_code == 201


@pytest.mark.parametrize("host", ["localhost:1", "192.0.2.7:8000", "[::1]:8000", socket.gethostname()])
def test_this_machines_names_are_accepted(server, host):
    assert server.http.get("/", headers={"Host": host}).status_code == 200


def test_another_name_is_refused_with_the_setting_that_allows_it(server, every_route, edit_url):
    for method, url in set(every_route) - {("GET", "/healthz")}:
        response = server.http.request(method, url, headers={"Host": "elsewhere.example"})
        assert (response.status_code, "--base-url" in response.text) == (400, True), url
        assert edit_url[-32:] not in response.text


def test_every_answer_carries_the_content_policy(server, every_route):
    for url in ["/nowhere", *(url for method, url in every_route if method == "GET" and url != "/plotly.min.js")]:
        headers = server.http.get(url).headers
        assert headers["Content-Security-Policy"].startswith("default-src 'self'")
        assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
        assert "noindex" in headers["X-Robots-Tag"]
        assert (headers["Referrer-Policy"], headers["Cache-Control"]) == ("strict-origin", "no-store")


@pytest.mark.parametrize(("role", "other"), [("edit", "view"), ("view", "edit")])
def test_replacing_a_link_ends_the_old_one_and_leaves_the_other(server, edit_url, role, other):
    old = share_links(server, edit_url)
    answer = server.http.post(f"{edit_url}/links/{role}", follow_redirects=True)
    new = share_links(server, str(answer.url).partition("#")[0] if role == "edit" else edit_url)
    assert [server.http.get(url).status_code for url in (old[role], new[role])] == [404, 200]
    assert new[other] == old[other]


def test_a_viewers_copy_is_their_own_and_has_no_history(server, edit_url, view_url):
    server.write(edit_url, "North", "Law", 71)
    copy = server.http.post(f"{view_url}/copy").headers["Location"]
    assert "Wrote" not in server.http.get(f"{copy}/history").text
    server.write(copy, "North", "Art", 1)
    assert (server.entered(copy)[0], server.entered(edit_url)[0]) == ("North,71,1,80", "North,71,50,80")
