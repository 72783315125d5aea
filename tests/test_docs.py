"""The examples in the pages for scripts are run as they stand."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT


def examples(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.DOTALL | re.MULTILINE)
    assert found
    return "".join(found)


def run_shell(script, folder):
    program = f'gapsheet() {{ {shlex.join([sys.executable, str(ROOT / "app.py")])} "$@"; }}\n'
    curl = 'curl() { command curl --fail-with-body --noproxy "*" "$@"; }\n'
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = ["bash", "-euo", "pipefail", "-c", program + curl + script]
    ended = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


def test_the_commands_examples_run(tmp_path):
    printed = run_shell(examples("commands.md", "sh"), tmp_path)
    assert "North,70,50,80" in printed
    assert "row,rank,column,estimate" in printed
    assert (tmp_path / "pay.xlsx").read_bytes().startswith(b"PK")


def test_the_guide_to_records_makes_its_pay_table():
    assert run_shell(examples("records.md", "sh"), ROOT).startswith("Job,Junior,Mid,Senior,Lead,Director")


def test_the_http_examples_run(server, tmp_path):
    printed = run_shell(examples("http.md", "sh").replace("localhost:8000", server.url), tmp_path)
    assert '"revision":2' in printed
    assert '"estimated":[[' in printed


@pytest.mark.parametrize("page", [p.name for p in (ROOT / "docs").glob("*.md") if "```python" in p.read_text()])
def test_the_python_examples_run(page, tmp_path):
    script = examples(page, "python").replace("gapsheet.core", "core")
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    ended = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert ended.returncode == 0, ended.stderr


def test_every_link_between_pages_leads_to_a_heading():
    broken = []
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor and target.exists() else []
            anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
            if not target.exists() or (anchor and anchor not in anchors):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
