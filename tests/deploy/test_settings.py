import os

import pytest

from core import InputError
from tests.support import PAY, Server, free_port, run_command
from web.config import Config


def test_variables_set_up_the_server(tmp_path):
    variables = {"GAPSHEET_BASE_URL": "https://sheets.example/Team/", "GAPSHEET_MAX_SHEETS_PER_MINUTE": "1"}
    with Server(tmp_path, env=os.environ | variables) as server:
        assert server.create()[0].startswith("https://sheets.example/Team/edit/")
        assert server.http.post("/api/sheets", json=PAY).status_code == 429


def test_a_flag_outranks_a_variable_wherever_it_stands(server):
    server.create()
    variables = os.environ | {"GAPSHEET_DATA": str(server.data), "GAPSHEET_PORT": "1"}
    for before, after, port in (((), (), 1), (("--port", 2), (), 2), ((), ("--port", 3), 3)):
        printed = run_command(*before, "sheets", "links", 1, *after, env=variables, text=True).stdout
        assert printed.startswith(f"Edit: http://127.0.0.1:{port}/edit/")


@pytest.mark.parametrize(
    ("given", "origin", "prefix"),
    [
        ("HTTPS://Sheets.Example:443/", "https://sheets.example", ""),
        ("http://[::1]:8000/Team/gap-sheet/", "http://[::1]:8000", "/Team/gap-sheet"),
    ],
)
def test_a_base_url_is_read_as_a_browser_writes_it(given, origin, prefix):
    config = Config(base_url=given)
    assert (config.base_url, config.prefix) == (origin, prefix)


@pytest.mark.parametrize("url", ["sheets.example", "ftp://a.example", "http://a.example/?b", "http://a.example/../b"])
def test_a_base_url_that_cannot_work_is_refused(url):
    with pytest.raises(InputError, match="--base-url"):
        Config(base_url=url)


def test_a_database_that_cannot_be_used_is_named_without_its_password(tmp_path):
    for url in (f"postgresql://me:hush@/sheets?host={tmp_path}", "mysql://me:hush@/sheets"):
        result = run_command("--database", url, "--port", free_port(), "--data", tmp_path, text=True)
        assert (result.returncode, result.stderr.count("\n"), "hush" in result.stderr) == (2, 1, False)
        assert "postgres" in result.stderr.lower()
