"""The command and the library, beside the page."""

import io
import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from core import complete
from tests.support import ROOT, generated, run_command

SURVEY = "school,major,pay,answers\nNorth,Law,70,9\nNorth,Art,50,8\nEast,Law,66,7\n"
SHARES = "School,Pay,Hired,Stayed\nW,$61k,98%,91%\nN ,$52k,,80%\nE,$70k,99%,\nS,,90%,76%\nA,$66k,97%,93%\nB,$75k,,99%\n"


def test_an_ambiguous_file_is_refused_with_the_options_that_settle_it():
    refused = run_command("fill", "-", input=SURVEY, text=True)
    assert (refused.returncode, refused.stdout, refused.stderr.count("\n")) == (2, "", 1)
    assert "--row-labels, --column-labels and --values" in refused.stderr
    filled = run_command("fill", "-", "--values", "pay", input=SURVEY, text=True, check=True)
    assert filled.stdout.splitlines()[:2] == ["school,Law,Art", "North,70,50"]
    assert "Skipped the column “answers”" in filled.stderr


def test_the_input_is_never_overwritten_with_estimates(tmp_path):
    (file := tmp_path / "pay.csv").write_text(SHARES)
    assert run_command("fill", file, "-o", file).returncode == 2
    assert file.read_text() == SHARES


def test_long_work_shows_a_progress_bar_on_a_terminal(tmp_path):
    pty = pytest.importorskip("pty")
    (file := tmp_path / "pay.json").write_text(json.dumps(generated(250, 100)))
    screen, terminal = pty.openpty()
    command = [sys.executable, ROOT / "app.py", "fill", file, "-o", tmp_path / "out.csv", "--method", "average"]
    subprocess.run(command, stderr=terminal, check=True)
    shown = os.read(screen, 100_000).decode()
    os.close(screen)
    os.close(terminal)
    assert "Estimating" in shown
    assert "100%" in shown


def test_a_data_frame_gives_the_same_numbers_as_the_page(server):
    page = server.http.post("/api/complete", content=SHARES).json()
    result = complete(pd.read_csv(io.StringIO(SHARES), index_col=0))
    for name in ("values", "low", "high"):
        np.testing.assert_array_equal(getattr(result, name), page[name])


def test_a_data_frame_with_its_labels_in_a_column_gives_the_same_numbers():
    in_column, in_index = (complete(pd.read_csv(io.StringIO(SHARES), index_col=place)) for place in (None, 0))
    np.testing.assert_array_equal(in_column.values, in_index.values)


def test_filling_loads_nothing_of_the_server():
    traced = run_command(
        "fill", ROOT / "web/routes/examples/small.csv", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    )
    assert b"core.sheets" in traced.stderr
    assert b"flask" not in traced.stderr
    assert b"sqlalchemy" not in traced.stderr
