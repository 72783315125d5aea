import io
import json
import re
import secrets

import openpyxl
import pytest

from core import complete
from tests.support import run_command
from tests.web.test_tabs import finished

TABLE = """School,Law,Art,Math,Music
North,70000,50000,80000,41000
East,66000,<30k,77000,39000
South,40-50k,41000,69000,
West,75000,55000,>150k,45000
Lake,68000,,79000,40000
Hill,62000,44000,72000,36000"""


def create(server, content, name="pay.csv", **parameters):
    answer = server.http.post("/api/sheets", files={"file": (name, content)}, params=parameters)
    return answer.raise_for_status().json()["edit_url"]


def edit(server, url, **fields):
    edits = json.dumps([{"id": secrets.token_hex(4), **fields}])
    return server.http.post(f"{url}/edits", data={"edits": edits}).raise_for_status().text


@pytest.fixture
def url(server):
    return create(server, TABLE)


@pytest.mark.parametrize("name", ["entered.csv", "long.csv", "table.json", "table.xlsx"])
def test_limits_survive_an_export_and_an_import(server, url, name):
    again = create(server, server.http.get(f"{url}/{name}").content, name)
    assert server.entered(again) == TABLE.splitlines()[1:]


def test_the_grid_shows_a_limit_as_written_with_its_estimate(server, url):
    table = server.table(url)
    page = server.http.get(url).text
    assert page.count('class="limit"') == page.count("data-about=") == 3
    assert ">&lt;30k<" in page
    assert "aria-invalid" not in page
    assert not any("Not read" in note for note in table["notes"])
    assert "<b>40-50k</b> as entered" in server.http.get(f"{url}/cell?row=3&column=7").text


def test_every_export_has_the_estimate_of_a_limit(server, url):
    value = server.table(url)["values"][2][0]
    assert float(server.http.get(f"{url}/table.csv").text.splitlines()[3].split(",")[1]) == pytest.approx(value)
    book = openpyxl.load_workbook(io.BytesIO(server.http.get(f"{url}/table.xlsx").content))
    assert (book["Table"]["B4"].value, book["Limits"]["B4"].value) == ("40-50k", pytest.approx(value))


def test_the_selected_gaps_get_a_limit_and_numbers_stay(server, url):
    edit(server, url, kind="limit_gaps", rows=[3, 4], columns=[9, 10], text="<20k")
    assert server.entered(url)[2:5] == ["South,40-50k,41000,69000,<20k", *TABLE.splitlines()[4:6]]
    assert "Write a limit" in edit(server, url, kind="limit_gaps", rows=[5], columns=[8], text="20")


def test_a_script_is_told_what_is_wrong_with_a_limit(server, url):
    assert server.write(url, "Lake", "Art", "≥ 60").is_success
    assert "backwards" in server.write(url, "Lake", "Art", "50-40k").text
    for body, words in [({"withheld": 5}, "Write a limit"), ({"luck": 1}, "no setting"), ([], "JSON object")]:
        answer = server.http.post(f"{url}/settings", json=body)
        assert (answer.status_code, words in answer.text) == (400, True)


def test_the_setting_for_all_gaps_is_the_same_through_every_interface(server, url, tmp_path):
    server.http.post(f"{url}/settings", json={"withheld": "<35k"}).raise_for_status()
    table = server.table(url)
    (tmp_path / "pay.csv").write_text(TABLE)
    written = json.loads(run_command("fill", tmp_path / "pay.csv", "--withheld", "<35k", "--format", "json").stdout)
    assert table["values"] == server.table(create(server, TABLE, withheld="<35k"))["values"] == written["values"]
    assert [table["limits"][4][1], table["limits"][3][2]] == ["<35k", ">150k"]
    assert "Every other gap is taken to be withheld for being <35k." in table["notes"]


def test_estimates_and_ranges_keep_to_their_limits(server, url):
    server.set(url, withheld="<35k")
    table = server.table(url)
    limits = {(1, 1): (0, 30e3), (2, 0): (40e3, 50e3), (3, 2): (150e3, 1e9), (2, 3): (0, 35e3), (4, 1): (0, 35e3)}
    for (i, j), (least, most) in limits.items():
        assert least <= table["low"][i][j] < table["values"][i][j] < table["high"][i][j] <= most


def test_a_selection_has_a_sum_and_a_mean_with_ranges(server, url):
    table = server.table(url)

    def figures(query):
        found = re.findall(r"<b[^>]*>([^<]+)</b>", server.http.get(f"{url}/cell?{query}").text)
        return [float(word.replace(",", "")) for text in found for word in text.split(" to ")]

    assert figures("rows=0-1,5-5&columns=0-0") == [198_000, 66_000]
    total, low, high, mean, *_ = figures("rows=0-5&columns=1-1")
    ends = [sum(line[1] for line in table[name]) for name in ("low", "values", "high")]
    assert total == pytest.approx(ends[1], rel=0.01) == pytest.approx(6 * mean, rel=0.02)
    assert ends[0] < low < total < high < ends[2]


def test_the_library_reads_limits_in_text_as_the_page_does(server, url):
    header, *lines = (line.split(",") for line in TABLE.splitlines())
    result = complete([line[1:] for line in lines], [line[0] for line in lines], header[1:])
    assert result.values.tolist() == server.table(url)["values"]


def test_limits_pasted_into_a_blank_sheet_are_no_labels(server):
    url = server.http.post("/sheets/blank").headers["Location"]
    block = {"text": "<5\t<5\n<5\t7\n<5\t9", "height": 1, "width": 1, "decimal": ""}
    edit(server, url, kind="paste", rows=[1, 2, 3], columns=[9, 10], **block)
    assert server.entered(url) == ["Row 1,<5,<5", "Row 2,<5,7", "Row 3,<5,9"]


def test_a_limit_that_the_bounds_rule_out_is_pointed_out(server, url):
    server.set(url, upper=150_000)
    assert any("“>150k” at West / Math cannot lie within the bounds" in note for note in server.table(url)["notes"])


def test_several_answers_that_are_limits_combine_and_those_beside_numbers_are_counted(server):
    answers = [f"{school},{major},{pay}" for school in "ABC" for major in "xy" for pay in (40_000, 52_000, 47_000)]
    answers = ["A,x,20-30k", "A,x,80-90k", *answers[3:], "B,y,>150k"]
    table = server.table(create(server, "\n".join(["school,major,pay", *answers])))
    assert 50_000 <= table["low"][0][0] <= table["high"][0][0] <= 60_000
    assert "A cell with numbers leaves out its answers that are only limits: 1 in all." in table["notes"]


def test_the_kind_of_totals_and_the_shape_are_said_and_can_be_changed(server, tmp_path):
    text = ",A,B,C,Total\na,10,20,30,60\nb,11,21,29,61\nc,9,18,31,58\nd,12,22,33,67\ne,10,20,,90"
    url = create(server, text)
    assert server.table(url)["values"][4][2] == pytest.approx(60)
    said = server.http.get(f"{url}/cell?row=5&column=8").text
    assert "It follows from the total." in said
    assert "likely" not in said
    assert "1 of 20 cells estimated. Each follows from other cells." in server.table(url)["notes"][0]
    assert "It follows from the total." in finished(server, f"{url}/why?row=5&column=8")
    assert "<b>include the gaps</b>" in finished(server, f"{url}/methods")
    server.http.post(f"{url}/settings", json={"totals": "known-only", "shape": "none"}).raise_for_status()
    value = server.table(url)["values"][4][2]
    assert value < 40
    assert "<b>sum the known cells only</b>" in finished(server, f"{url}/methods")
    (tmp_path / "sums.csv").write_text(text)
    written = run_command(
        "fill", tmp_path / "sums.csv", "--totals", "known-only", "--shape", "none", "--format", "json"
    )
    assert json.loads(written.stdout)["values"][4][2] == value
    assert "include-gaps" in server.http.post(f"{url}/settings", json={"totals": "some"}).text


def test_below_zero_is_negative_in_a_table_of_amounts(server, url):
    server.write(url, "Lake", "Art", "<0").raise_for_status()
    assert server.table(url)["values"][4][1] < 0


def test_a_sum_says_when_a_suspect_is_in_it(server):
    url = create(server, TABLE.replace("<30k", "480000"))
    server.table(url)
    assert "With 1 suspect value." in server.http.get(f"{url}/cell?rows=0-3&columns=1-1").text
    assert "suspect" not in server.http.get(f"{url}/cell?rows=2-3&columns=1-1").text


def test_totals_are_not_among_the_values_that_an_estimate_rests_on(server):
    url = create(server, ",A,B,C,Total\na,10,20,30,60\nb,11,21,29,61\nc,9,18,31,58\nd,12,22,33,67\ne,10,,,62")
    server.table(url)
    assert "Rests on 1 value in this row and 4 in this column." in server.http.get(f"{url}/cell?row=5&column=8").text
