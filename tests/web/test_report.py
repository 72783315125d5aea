import html
import re

import pytest

from tests.support import eventually, generated, run_command
from tests.web.test_pages import figure, levels
from tests.web.test_tabs import ODD_TABLES


def section(page, name):
    return html.unescape(re.sub(r"<[^>]+>", " ", re.search(f'(?s)<section id="{name}".*?</section>', page)[0]))


@pytest.fixture(scope="module")
def survey(server):
    url = server.url + server.http.post("/sheets/examples/survey").headers["Location"]
    server.table(url)
    return url


def test_the_report_has_every_cell_and_no_link(server):
    body = generated(70, 14) | {"title": "Pay <b>", "description": "By school"}
    body["rows"][0] = "<script>one</script>"
    links = server.create(body)
    table = server.table(links[0])
    for url in links:
        page = server.http.get(f"{url}/report.html").raise_for_status().text
        assert not any(link.rpartition("/")[2] in page for link in links)
        assert not re.search(r"<script|https?:|src=|url\(|@import", page)
    assert "<h1>Pay &lt;b&gt;</h1>" in page
    assert table["notes"][0].partition(". ")[2] in html.unescape(page)
    cells = section(page, "table")
    assert len(re.findall(r"≈ [\d,]+†? +\([\d,]+ to [\d,]+\)", cells)) == sum(map(sum, table["estimated"]))
    assert all(f"{value:,.0f}" in cells for row in body["values"] for value in row if value)
    assert cells.count(body["rows"][0]) == page.count('<table class="cells"') > 1
    assert page.count("h.01") == sum(map(sum, table["estimated"]))


def test_a_cells_text_stays_text_in_the_report(server):
    text = ",A,B,C\na,<i>soon</i>,<40,3\nb,40,50,6\nc,70,80,9\nd,20,30,4\n"
    url = server.http.post("/api/sheets", content=text).raise_for_status().json()["view_url"]
    page = server.http.get(f"{url}/report.html").text
    assert '<td class="text">&lt;i&gt;soon&lt;/i&gt;</td>' in page
    assert "<small>given &lt;40" in page


def test_the_report_follows_find_the_ranking_and_the_decimals(server):
    url = server.create(generated(30, 4))[1]
    page = server.http.get(f"{url}/report.html?find_rows=School AB&rank=column&cell=1-32&decimals=1").text
    assert "4 of 30 rows" in page
    assert "for Major AAB" in section(page, "ranking")
    assert "School AAA" not in page
    assert ",".join(re.findall(r"\d(\.\d+)", section(page, "table"))).count(".") >= 16
    assert server.http.get(f"{url}/report.html?find_rows=nothing").status_code == 400


@pytest.mark.parametrize("text", [text for text in ODD_TABLES if re.search(r"\d", text)])
def test_an_odd_table_has_a_report(server, text):
    url = server.http.post("/api/sheets", files={"file": ("odd.csv", text)}).json()["edit_url"]
    page = server.http.get(f"{url}/report.html").raise_for_status().text
    assert not re.search(r"\b(nan|inf|None)\b", page)


def test_a_layers_report_names_it_and_gives_counts(server, survey):
    page = server.http.get(f"{survey}/report.html?layer.Region=Coast").text
    counts = server.http.get(f"{survey}/table.json?layer.Region=Coast").json()["n"]
    assert "Region: Coast" in page
    table = page.partition('id="table"')[2]
    assert sum(map(int, re.findall(r"n = (\d+)", table))) == sum(n for row in counts for n in row if n)
    assert server.http.get(f"{survey}/report.html?layer.Region=Moon").status_code == 400


def test_layers_stand_side_by_side_on_one_scale(server, survey):
    drawn = figure(server, survey, "beside=Region&group=Field&show=best")
    regions = server.table(survey)["layers"]["Region"]
    assert [name for name, _, _ in drawn["columns"]["groups"]] == [f"Region: {region}" for region in regions]
    assert [name for name, _, _ in drawn["rows"]["groups"]] == ["Data", "Engineering", "Product", "Sales"]
    pairs = []
    for region, (_, start, end) in zip(regions, drawn["columns"]["groups"], strict=True):
        table = server.http.get(f"{survey}/table.json?layer.Region={region}").json()
        best = dict(zip(table["rows"], table["best"], strict=True))
        for label, row in zip(drawn["rows"]["labels"], levels(drawn), strict=True):
            pairs += zip(best[label], row[start:end], strict=True)
    in_order = [level for _, level in sorted(pairs)]
    assert in_order == sorted(in_order)
    assert all(text.startswith("≈") for row in drawn["texts"]["shown"] for text in row)
    assert re.search(r"measured as \$[\d,]+, n = \d", str(drawn["texts"]["hover"]))


def test_the_command_writes_a_report(tmp_path):
    (tmp_path / "pay.csv").write_text(",A,B,C\nn,70,50,80\ne,66,48,\ns,,41,69\nw,75,55,88")
    run_command("fill", tmp_path / "pay.csv", "--method", "average", "-o", tmp_path / "pay.html", check=True)
    page = (tmp_path / "pay.html").read_text()
    assert section(page, "table").count("≈ ") == 3  # Two gaps, and the key.
    assert "least squares" in section(page, "method")


def test_the_home_page_shows_real_estimates(server):
    page = eventually(lambda: "<small>$" in (text := server.http.get("/").text) and text)
    example = server.url + server.http.post("/sheets/examples/salaries").headers["Location"]
    server.table(example)
    figures = re.findall(r'class="filled">(\S+)', page)
    assert figures
    assert all(f'class="estimate">{text}<' in server.http.get(example).text for text in figures)


def test_the_key_says_when_its_scale_leaves_out_a_suspect(server):
    body = generated(20, 8, known=1)
    body["values"][3][3] *= 100
    url = server.create(body)[1]
    server.table(url)
    for path in ("heatmap", "report.html"):
        assert "The scale leaves out 1 suspect value." in server.http.get(f"{url}/{path}").text
    assert "The scale leaves out" not in server.http.get(f"{url}/heatmap?view=uncertainty").text
