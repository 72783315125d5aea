"""The exports of a sheet with layers, counts and facts, and their way back."""

import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

from core import pivot
from core.formats import Choices, examine
from core.sheets import Table
from core.sheets.fitted.listing import list_cells
from tests.support import ROOT, run_command

SURVEY = ROOT / "web/routes/examples/survey.csv"
ROLES = {"row_labels": "Job", "column_labels": "Level", "values": "Salary", "layers": "Region,Year", "facts": "Field"}
ROLES["statistic"] = "median"
LAYER = {"layer.Region": "Lakes", "layer.Year": "2026"}
FIGURES = """school,major,degree,sector,family,n,se,pay
North,Math,MA,=Public,,12,,$95
North,Law,BA,=Public,Arts,10,2.5,$70
North,Law,MA,=Public,Arts,30,,$90.5
East,Art,BA,Private,,,,
East,Law,BA,Private,Arts,8,,$66
East,Math,BA,Private,,9,,<$60
South,Math,BA,,,7,,$71
South,Art,MA,,,,,closed
South,Law,MA,,Arts,,3,$88
West,,,Private,,,,
"""
OF_FIGURES = {"row_labels": "school", "column_labels": "major", "values": "pay", "layers": "degree", "count": "n"}
OF_FIGURES |= {"errors": "se", "facts": "sector,family"}


def create(server, content, **choices):
    response = server.http.post("/api/sheets", files={"file": ("pay.dat", content)}, data=choices)
    assert response.status_code == 201, response.text
    return response.json()


def get(server, url, name, **query):
    return server.http.get(f"{url}/{name}", params=query).raise_for_status()


@pytest.fixture(scope="module")
def survey(server):
    return create(server, SURVEY.read_bytes(), **ROLES)


def test_http_the_command_and_pivot_give_the_same_numbers(server, survey):
    served = get(server, survey["edit_url"], "table.json", **LAYER, show="best").json()
    options = [f"--{name.replace('_', '-')}={value}" for name, value in ROLES.items()]
    layer = ["--layer", "Region=Lakes", "--layer", "Year=2026", "--best"]
    written = json.loads(run_command("fill", SURVEY, *options, *layer, "--format", "json", check=True).stdout)
    at_once = server.http.post("/api/complete", params=ROLES | LAYER | {"show": "best"}, content=SURVEY.read_bytes())
    model = pivot(pd.read_csv(SURVEY), "Job", "Level", "Salary", ["Region", "Year"], facts="Field", statistic="median")
    cells = pd.DataFrame(
        [(job, level) for job in served["rows"] for level in served["columns"]], columns=["Job", "Level"]
    )
    found = model.predict(cells.assign(Region="Lakes", Year=2026))
    for key, of_pivot in (("best", found.values), ("best_low", found.low), ("best_high", found.high)):
        for other in (written[key], at_once.json()[key], of_pivot.reshape(12, 5)):
            np.testing.assert_allclose(other, served[key], rtol=1e-9)
    assert (served["values"], served["layer"]) == (served["best"], {"Region": "Lakes", "Year": "2026"})
    assert np.all(served["estimated"])


def test_long_csv_holds_every_layer_with_the_numbers_of_its_table(server, survey):
    table = get(server, survey["edit_url"], "table.json", **LAYER).json()
    assert table["layers"] == {"Region": ["Coast", "Lakes", "Plains"], "Year": ["2025", "2026"]}
    cells = pd.read_csv(io.BytesIO(get(server, survey["edit_url"], "long.csv").content))
    assert (len(cells), cells.n.sum(), "Company size" in cells) == (12 * 5 * 6, 420, False)
    layer = cells.query("Region == 'Lakes' and Year == 2026").fillna({"n": 0})
    for column, key in {"value": "values", "estimated": "estimated", "n": "n", "best": "best"}.items():
        np.testing.assert_allclose(layer[column], np.ravel(table[key]), rtol=1e-8)
    assert layer.Field.tolist()[::5] == table["row_facts"]["Field"]


def test_a_viewer_never_gets_the_lines(server, survey):
    assert server.http.get(f"{survey['view_url']}/lines.csv").status_code == 403
    assert "lines.csv" not in server.http.get(survey["view_url"]).text
    assert "lines.csv" in server.http.get(survey["edit_url"]).text


def test_the_lines_come_back_as_the_very_same_sheet(server, survey):
    lines = get(server, survey["edit_url"], "lines.csv").content
    again = create(server, lines)["edit_url"]
    assert get(server, again, "lines.csv").content == lines
    assert server.table(again) == server.table(survey["edit_url"])
    assert pd.read_csv(io.BytesIO(lines))["Company size"].nunique() == 3


@pytest.mark.parametrize("name", ["long.csv", "table.xlsx", "table.json"])
def test_best_estimates_never_come_back_as_entered(server, survey, name):
    again = create(server, get(server, survey["edit_url"], name, **LAYER, show="best").content)["edit_url"]
    before, after = (get(server, url, "table.json", **LAYER).json() for url in (survey["edit_url"], again))
    for key in ("rows", "columns", "measured", "n", "estimated", "statistic", "row_facts"):
        assert after[key] == before[key]


@pytest.mark.parametrize("name", ["table.csv", "long.csv", "table.xlsx", "table.json", "lines.csv"])
def test_merging_an_export_of_best_estimates_back_changes_no_line(server, survey, name):
    url = survey["edit_url"]
    lines = get(server, url, "lines.csv").content
    file = get(server, url, name, **LAYER, show="best").content
    server.http.post(f"{url}/import", params=LAYER, files={"file": (name, file)}).raise_for_status()
    assert get(server, url, "lines.csv").content == lines


@pytest.mark.parametrize("absent", ["gaps", "do-not-exist"])
@pytest.mark.parametrize("name", ["long.csv", "table.xlsx", "lines.csv"])
def test_published_figures_come_back_with_their_counts_errors_limits_and_facts(server, name, absent):
    url = create(server, FIGURES, **OF_FIGURES, absent=absent)["edit_url"]
    again = create(server, get(server, url, name).content)["edit_url"]
    assert get(server, again, "long.csv").content == get(server, url, "long.csv").content
    assert server.table(again)["column_facts"] == {"family": [None, "Arts", None]}


def test_a_workbook_whose_table_was_typed_into_asks_which_worksheet_to_read(server, survey):
    book = openpyxl.load_workbook(io.BytesIO(get(server, survey["edit_url"], "table.xlsx").content))

    def saved(**choices):
        book.save(file := io.BytesIO())
        return examine(file.getvalue(), Choices(**choices))

    gap = next(line[2] for line in book["Cells"].iter_rows(min_row=2) if line[2].value is None)
    gap.value = 123_456
    assert 123_456 in saved().table().records.lines["value"]
    book["Table"]["B2"] = 50_001
    assert list(saved().questions) == ["worksheet"]
    assert saved(worksheet="Table").table().dense()[0, 0] == 50_001


def test_standard_errors_stay_in_the_csv_of_entered_values(server):
    url = create(server, ",Law,Art\nNorth,70 ± 2.5,50\nEast,66 ± 1,")["view_url"]
    assert server.entered(url) == ["North,70 ± 2.5,50", "East,66 ± 1,"]


def test_an_unknown_layer_is_refused(server, survey):
    response = server.http.get(f"{survey['view_url']}/table.csv", params={"layer.Region": "Moon"})
    assert (response.status_code, "“Coast”" in response.json()["error"]) == (400, True)


@pytest.mark.parametrize(("most", "listed"), [(1000, 6 * 2 * 3), (20, 2 * 2 * 3), (10, 6)])
def test_fewer_gaps_are_listed_when_the_layers_have_too_many_cells(most, listed):
    text = "\n".join(["a,b,c,v", *(f"r{k},c{k % 2},l{k // 2},{k + 1}" for k in range(6))])
    source = examine(text, Choices(row_labels="a", column_labels="b", values="v", layers="c")).table()
    lines = list_cells(Table.from_source(source), None, most).records.lines
    assert (len(lines), np.nansum(lines["value"])) == (listed, 21)
