"""Where PyTorch has no build, all that does not need it runs, and the rest says why."""

import os
import subprocess
import sys

import pytest

from tests.support import ROOT, Server, eventually, run_command

WHY = "needs PyTorch"
TABLE = ",Law,Art,Math\nNorth,70,50,80\nEast,66,48,\nSouth,,41,69\nWest,75,55,88\n"
LARGE = "user,item,rating\n" + "".join(f"u{k // 3},i{k // 3 + k % 3},{1 + k % 5}\n" for k in range(4500))


@pytest.fixture
def environment(tmp_path):
    """Every Python started with it, workers included, fails to import torch as if it were not installed."""
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['torch'] = None\n")
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)])}


def test_the_command_fills_a_small_table_and_says_what_a_large_one_needs(environment):
    assert "East,66,48,7" in run_command("fill", "-", input=TABLE, text=True, env=environment).stdout
    refused = run_command("recommend", "-", "--method", "sgd", input=LARGE, text=True, env=environment)
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    assert WHY in refused.stderr


def test_the_library_says_what_a_large_table_needs(environment):
    script = "import core; core.fit(range(1500), range(1500), range(1500), method='sgd')"
    ended = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert f"InputError: The method sgd {WHY}" in ended.stderr


def test_the_page_compares_every_method_and_says_what_a_large_table_needs(environment, tmp_path):
    with Server(tmp_path / "data", env=environment) as server:
        url = server.create()[0]
        assert server.table(url)["estimated"][1][2]

        def is_settled():
            tab = server.http.get(f"{url}/methods", params={"inside": "sgd"}).raise_for_status().text
            return (tab.count("<small>Typically off by"), tab.count(WHY)) == (4, 0)

        eventually(is_settled)
        url = server.http.post("/api/sheets", files={"file": ("ratings.csv", LARGE)}).json()["edit_url"]
        server.set(url, method="sgd")
        eventually(lambda: WHY in server.http.get(url).text)
        assert WHY in server.http.get(f"{url}/top.csv").text
