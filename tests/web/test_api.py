import re

import numpy as np
import pytest

from core import complete
from tests.support import PAY, generated


def test_create_gives_two_independent_absolute_links(server):
    response = server.http.post("/api/sheets", json=PAY)
    assert response.status_code == 201
    tokens = {re.fullmatch(rf"{server.url}/\w+/([0-9a-f]{{32}})", url)[1] for url in response.json().values()}
    assert len(tokens) == 2


def test_create_takes_a_file(server):
    response = server.http.post(
        "/api/sheets", files={"file": ("pay_2026.tsv", "\t数学\tArt\n北校\t1\t2\nSouth\t3\t\n")}
    )
    table = server.table(response.json()["view_url"])
    assert (table["title"], table["rows"], table["columns"]) == ("pay 2026", ["北校", "South"], ["数学", "Art"])


def test_read_gives_entered_values_back_and_estimates_inside_their_ranges(server, view_url):
    table = server.table(view_url)
    given = np.array(PAY["values"], float)
    values, low, high, estimated = (np.array(table[name]) for name in ("values", "low", "high", "estimated"))
    assert (estimated == np.isnan(given)).all()
    assert (values[~estimated] == given[~estimated]).all()
    assert ((low < values) & (values < high))[estimated].all()
    assert table["notes"][0].startswith("2 of 12 cells estimated.")


def test_the_sheet_the_stateless_call_and_the_library_agree(server):
    body = generated(12, 7)
    body["rows"].reverse()
    stored, stateless = server.table(server.create(body)[0]), server.http.post("/api/complete", json=body).json()
    library = complete(np.array(body["values"], float), body["rows"], body["columns"])
    assert stored == stateless
    np.testing.assert_allclose(stored["values"], library.values, rtol=1e-9)


def test_an_empty_row_is_null_with_its_reason(server):
    table = server.http.post("/api/complete", json={"values": [[1, 2], [2, 4], [None, None]]}).json()
    assert (table["values"][2], table["estimated"][2]) == ([None, None], [False, False])
    assert "no values" in table["weak"][2][0]


def test_write_sets_and_clears_cells_and_read_waits_for_the_new_fit(server, edit_url):
    before = server.table(edit_url)
    cells = [{"row": "South", "column": "Law", "value": 0.1 + 0.2}, {"row": "North", "column": "Art", "value": None}]
    assert server.http.post(f"{edit_url}/cells", json=cells).json() == {"revision": 1}
    after = server.table(edit_url)
    assert (after["values"][2][0], after["estimated"][0][1]) == (0.1 + 0.2, True)
    assert after["values"][1][2] != before["values"][1][2]


def test_write_adds_an_unknown_label_only_when_asked(server, edit_url):
    cells = [{"row": "North", "column": "Law", "value": 1}, {"row": "Nroth", "column": "Law", "value": 2}]
    refused = server.http.post(f"{edit_url}/cells", json=cells)
    assert refused.status_code == 400
    assert "'Nroth'" in refused.json()["error"]
    assert server.entered(edit_url)[0] == "North,70,50,80"
    server.http.post(f"{edit_url}/cells?add=true", json=cells)
    assert server.entered(edit_url)[-1] == "Nroth,2,,"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("{", "not valid JSON"),
        ("[]", '"values"'),
        ('{"values": [[1, 2], [3]]}', "values[1] has 1 items"),
        ('{"values": [[1, "2"]]}', "values[0][1] must be a number"),
        ('{"values": [[true]]}', "must be a number"),
        ('{"values": [[Infinity]]}', "finite"),
        ('{"values": [[1]], "rows": ["a", "b"]}', '"rows" has 2 labels'),
        ('{"values": [[1]], "rows": [null]}', "rows[0] must be text"),
        ('{"values": [[1]], "rows": ["\\ud800"]}', "not valid in text"),
    ],
)
def test_a_bad_body_gets_a_json_error_that_names_its_cause(server, body, cause):
    response = server.http.post("/api/sheets", content=body)
    assert response.status_code == 400
    assert cause in response.json()["error"]
