import base64
import json
import re
import subprocess
import sys

import numpy as np
import pytest

from tests.support import ROOT, generated


def opened(server, text):
    url = server.http.post("/sheets", data={"text": text}).headers["Location"]
    server.table(url)
    return url


def words(response):
    return " ".join(re.sub(r"<[^>]+>", "", re.sub(r"data-\w+='.*?'", "", response.text)).split())


def figure(server, url, query=""):
    return json.loads(re.search(r'id="figure">(.*)</script>', server.http.get(f"{url}/heatmap?{query}").text)[1])


def levels(drawn):
    found = np.frombuffer(base64.b64decode(drawn["levels"]), np.uint8).reshape(len(drawn["rows"]["ids"]), -1)
    return np.where(found == 255, np.nan, found / 254)


def set_setting(server, url, name, text):
    edits = json.dumps([{"id": f"{name.replace('_', '')}{len(text)}", "kind": "setting", "name": name, "text": text}])
    server.http.post(f"{url}/edits", data={"edits": edits}).raise_for_status()


@pytest.mark.parametrize("name", ["small", "salaries", "survey", "films"])
def test_each_example_opens_labelled_as_made_up(server, name):
    table = server.table(server.http.post(f"/sheets/examples/{name}").headers["Location"])
    assert table["description"].startswith("Made-up")
    assert np.any(table["estimated"])


def test_the_method_is_a_setting_of_the_sheet(server):
    url = server.http.post("/sheets/examples/small").headers["Location"]
    set_setting(server, url, "method", "svd")
    values = server.table(url)["values"]
    assert (values[0][0], values[1][2]) == pytest.approx((9898.5, 9571.95), abs=0.05)


def test_bounds_are_set_and_lifted(server):
    url = opened(server, ",Junior,Senior\na,20000,60000\nb,40000,80000\nc,60000,100000\nd,,15000")
    set_setting(server, url, "method", "average")
    for lower, holds in (("", lambda v: v >= 0), ("none", lambda v: v < 0), ("12k", lambda v: v == 12_000)):
        set_setting(server, url, "lower", lower)
        assert holds(server.table(url)["values"][3][0])


def test_a_weak_estimate_is_marked_with_its_reason_or_left_blank(server):
    url = opened(server, ",A,B,C,D\nu1,5,4,4,5\nu2,2,1,2,2\nu3,4,3,3,\nu4,2,,,")
    assert server.http.get(url).text.count('class="weak"') == 3
    assert "Weak: It rests on one value in its row." in words(server.http.get(f"{url}/cell?row=4&column=8"))
    set_setting(server, url, "blank_weak", "true")
    table = server.table(url)
    assert (table["values"][3], table["estimated"][2][3]) == ([2, None, None, None], True)
    assert "one value" in table["weak"][3][3]


def test_with_too_few_values_it_says_what_to_type_in_place_of_a_range(server):
    said = words(server.http.get(opened(server, ",A,B\na,1,2\nb,3,") + "/cell?row=2&column=4"))
    assert "too few values to check" in said
    assert "likely" not in said


def test_selecting_a_column_gives_its_own_figure(server):
    url = server.create(generated(20, 8))[0]
    server.table(url)
    assert re.search(
        r"In this column, estimates are typically off by \d", words(server.http.get(f"{url}/cell?row=0&column=21"))
    )


def test_misses_between_percentages_are_in_points(server):
    url = opened(server, ",A,B,C\na,10%,20%,95%\nb,12%,,99%\nc,8%,15%,\nd,11%,22%,97%")
    sentence = server.table(url)["notes"][0]
    assert re.search(r"typically off by [\d.]+ points\.", sentence)
    assert "%" not in sentence


def test_a_typo_is_flagged_and_kept_off_the_colour_scale(server):
    body = generated(12, 8, known=0.9)
    body["values"][0][0] *= 10
    url = server.create(body)[0]
    assert "School AAA / Major AAA" in " ".join(server.table(url)["notes"])
    assert server.http.get(url).text.count('class="suspect"') == 1
    assert np.nanmedian(levels(figure(server, url))) > 0.2


def test_totals_are_kept_off_the_colour_scale(server):
    url = opened(server, ",A,B,C,Total\na,1,2,3,6\nb,2,4,6,12\nc,3,6,9,18\nd,4,8,12,24\ne,2,4,,")
    assert levels(figure(server, url))[3, 2] == 1


@pytest.mark.parametrize("text", [",A,B\na,1,2\nb,3,4", ",A,B\na,0,0\nb,0,", ",A\na,7", ",A,B\na,-1e99,1e-99\nb,5,"])
def test_odd_tables_draw_and_export(server, text):
    url = opened(server, text)
    assert not np.isnan(levels(figure(server, url))).all()
    for path in ("", "/methods", "/ranking", "/checks", "/table.xlsx", "/long.csv", "/cell?row=1&column=3"):
        assert server.http.get(url + path).status_code == 200


@pytest.mark.parametrize("shape", [(3, 3), (200, 40)])
def test_the_heatmap_marks_every_estimate_at_any_size(server, shape):
    url = server.create(generated(*shape))[0]
    estimated = np.array(server.table(url)["estimated"])
    marks = np.unpackbits(np.frombuffer(base64.b64decode(figure(server, url)["estimates"]), np.uint8))
    assert (marks[: estimated.size] == estimated.ravel()).all()


def test_a_large_table_sends_only_the_window_in_view(server):
    url = server.create(generated(300, 40))[0]
    fragment = server.http.get(f"{url}/live?rows=200-208,250&columns=5-8").text
    assert fragment.count('role="gridcell"') == 40
    assert 'aria-rowindex="202"' in fragment


def test_scripts_may_be_kept_and_sheets_may_not(server, view_url):
    script = re.search(r'type="module"[^>]* src="([^"]+)"', server.http.get(view_url).text)[1]
    assert "max-age=31536000" in server.http.get(script).headers["Cache-Control"]
    for path in ("", "/table.csv", "/table.xlsx", "/entered.csv", "/top.csv"):
        assert server.http.get(view_url + path).headers["Cache-Control"] == "no-store"


def test_a_poll_with_nothing_new_is_empty(server, view_url):
    server.table(view_url)
    state = json.loads(re.search(r"data-state='(.*?)'", server.http.get(view_url).text)[1])
    assert server.http.get(f"{view_url}/live", params={"since": 0, "fit": state["fit"]}).status_code == 204


def test_the_server_process_never_imports_torch(tmp_path):
    script = f"""
import re, sys
from pathlib import Path
from app import create_app
app = create_app(data=Path({str(tmp_path)!r}))
client = app.test_client()
url = client.post("/sheets/examples/small").location
client.post(url + "/edits", data={{"edits": '[{{"id": "a", "kind": "setting", "name": "method", "text": "sgd"}}]'}})
assert client.get(url + "/table.json").json["estimated"][0][0]
ends_the_link = lambda rule: rule.rule.endswith(("/delete", "/links/edit"))
for rule in sorted(app.url_map.iter_rules(), key=ends_the_link):
    path = re.sub("^/<.*<token>", url, rule.rule)
    for path in [url + "/" + name for name in re.findall("'(.+?)'", path)] or [path]:
        answer = client.open(path, method=min(rule.methods - {{"OPTIONS"}}), json={{"values": [[1, None]]}})
        assert answer.status_code < 500
assert "torch" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 0
