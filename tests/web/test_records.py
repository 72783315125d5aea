"""A sheet of records over HTTP."""

import io

import numpy as np
import pandas as pd
import pytest

from core import pivot

ROLES = {"layout": "long", "row_labels": "job", "column_labels": "level", "values": "pay", "layers": "year"}


def survey(lines=300, seed=0):
    random = np.random.default_rng(seed)
    job, level, year = random.integers(0, [8, 4, 2], (lines, 3)).T
    pay = 50_000 * np.exp(0.1 * job + 0.2 * level + 0.05 * year + random.normal(0, 0.15, lines))
    columns = {"job": [f"Job {'ABCDEFGH'[j]}" for j in job], "level": [f"L{each}" for each in level]}
    frame = pd.DataFrame(columns | {"year": 2023 + year, "family": np.where(job < 4, "x", "y"), "pay": pay.round(-2)})
    return frame[(job != 0) | (level != 0)]


def create(server, frame, **choices):
    files = {"file": ("pay.csv", frame.to_csv(index=False))}
    return server.http.post("/api/sheets", data=ROLES | choices, files=files).raise_for_status().json()["edit_url"]


def filled(server, url, **query):
    return pd.read_csv(
        io.StringIO(server.http.get(f"{url}/table.csv", params=query).raise_for_status().text), index_col=0
    )


def test_a_layers_estimates_are_those_of_pivot(server):
    frame = survey()
    url = create(server, frame, facts="family", statistic="median")
    fitted = pivot(
        frame, rows="job", columns="level", values="pay", layers=["year"], facts=["family"], statistic="median"
    )
    expected = fitted.predict(pd.DataFrame({"job": ["Job A"], "level": ["L0"], "year": [2024]})).values[0]
    table = server.http.get(f"{url}/table.json", params={"layer.year": "2024"}).json()
    assert table["values"][table["rows"].index("Job A")][table["columns"].index("L0")] == pytest.approx(
        expected, rel=1e-9
    )


def test_a_script_writes_into_a_layer(server):
    url = create(server, survey())
    cell = {"row": "Job A", "column": "L0", "value": 51_000}
    refusal = server.http.post(f"{url}/cells", json=[cell])
    assert refusal.status_code == 400
    assert "which “year”" in refusal.json()["error"]
    later = [cell | {"layers": {"year": 2025}, "n": 12}]
    assert "has no “2025”" in server.http.post(f"{url}/cells", json=later).json()["error"]
    server.http.post(f"{url}/cells?add=true", json=later).raise_for_status()
    assert filled(server, url, **{"layer.year": "2025"}).loc["Job A", "L0"] == 51_000
    assert 'data-n="12"' in server.http.get(url, params={"layer.year": "2025"}).text


def test_a_file_of_a_layer_that_does_not_exist_is_refused_and_a_page_pools_it(server):
    url = create(server, survey())
    assert server.http.get(f"{url}/table.csv?layer.year=1999").status_code == 400
    assert server.http.get(f"{url}?layer.year=1999").status_code == 200


def test_unlisted_cells_can_be_said_not_to_exist(server):
    frame = survey()
    listed = pd.DataFrame({"job": ["Job A"], "level": ["L0"], "year": [2024]})
    url = create(server, pd.concat([frame, listed]), absent="do-not-exist")
    assert filled(server, url, **{"layer.year": "2024"}).loc["Job A", "L0"] > 30_000
    assert np.isnan(filled(server, url, **{"layer.year": "2023"}).loc["Job A", "L0"])


def test_limits_hold_in_a_layer(server):
    url = create(server, survey())
    cell = {"row": "Job A", "column": "L0", "value": ">90k", "layers": {"year": "2024"}}
    server.http.post(f"{url}/cells", json=[cell]).raise_for_status()
    server.set(url, withheld="<20k")
    for year, is_inside in (("2024", lambda pay: pay >= 90_000), ("2023", lambda pay: pay <= 20_000)):
        table = server.http.get(f"{url}/table.json", params={"layer.year": year}).json()
        assert is_inside(table["values"][table["rows"].index("Job A")][table["columns"].index("L0")])
