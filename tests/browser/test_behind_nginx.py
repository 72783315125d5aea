import re
import ssl
import subprocess
from itertools import repeat
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from core import formats
from tests.programs import IS_ROOT, is_listening, program, running
from tests.support import PAY, ROOT, Server, eventually, free_port


def documented_config(folder, port, server):
    """The block in the docs, with our own addresses and files."""
    block = re.search(r"```nginx\n(.+?)```", (ROOT / "docs/deploy.md").read_text(), re.S)[1]
    ours = {
        "listen 443": f"listen 127.0.0.1:{port}",
        "http://127.0.0.1:8000": server.url,
        "/etc/ssl/example.org": f"{folder}/site",
        "/var/log/nginx": str(folder),
    }
    for theirs in ours:
        assert theirs in block
        block = block.replace(theirs, ours[theirs])
    paths = "".join(f"{name}_temp_path {name};" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    return f"{'user root;' * IS_ROOT} daemon off; pid pid; events {{}} http {{ {paths} access_log all.log; {block} }}"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    nginx, folder, port = program("nginx"), tmp_path_factory.mktemp("nginx"), free_port()
    request = "req -x509 -newkey rsa:2048 -nodes -keyout site.key -out site.crt -subj /CN=sheets.test"
    subprocess.run([program("openssl"), *request.split()], cwd=folder, check=True, capture_output=True)
    trust = ssl.create_default_context(cafile=folder / "site.crt")
    trust.check_hostname, url = False, f"https://sheets.test:{port}/sheets"
    server = Server(folder / "data", "--base-url", url)
    (folder / "nginx.conf").write_text(documented_config(folder, port, server))
    name = {"Host": f"sheets.test:{port}"}
    with (
        server,
        running(nginx, "-p", folder, "-c", "nginx.conf", "-e", "error.log"),
        httpx.Client(base_url=f"https://127.0.0.1:{port}/sheets", verify=trust, headers=name, trust_env=False) as http,
    ):
        eventually(lambda: is_listening(port))
        yield SimpleNamespace(url=url, http=http, server=server, folder=folder)


def test_a_sheet_is_made_edited_shared_and_deleted_over_https_under_a_path(site, visit):
    sheet, answers = visit(site.url, ignore_https_errors=True), []
    page = sheet.page
    page.on("response", lambda answer: answers.append(answer))
    page.locator('[action$="examples/small"] button, button[formaction$="examples/small"]').click()
    expect(page.locator("[data-estimate]")).to_have_count(2)
    assert sheet.heatmap()
    view_url = sheet.link("view")
    assert view_url.startswith(f"{site.url}/view/")

    viewer = visit(view_url, ignore_https_errors=True)
    sheet.enter(0, 0, "14321")
    expect(viewer.cell(0, 0)).to_contain_text(re.compile("14,?321"))
    page.goto(site.url)
    page.locator("#recent a").click()
    expect(sheet.cell(0, 0)).to_contain_text(re.compile("14,?321"))
    page.evaluate("""() => document.querySelector('form[action$="/delete"]').submit()""")
    expect(page).to_have_url(re.compile(rf"^{site.url}/\?deleted="))

    answers = [answer for answer in answers if answer.url.startswith("http")]
    assert [answer.url for answer in answers if answer.status >= 400 or not answer.url.startswith(site.url)] == []
    assert {answer.request.headers.get("referer", "") for answer in answers} <= {"", site.url.removesuffix("sheets")}


def test_scripts_get_public_links_and_other_sites_get_nothing(site):
    links = site.http.post("/api/sheets", json=PAY).json()
    assert site.http.get(links["view_url"].removeprefix(site.url) + "/table.json", timeout=60).json()["rows"]
    assert site.http.get("/healthz").status_code == 200
    assert site.http.post("/sheets/blank", headers={"Origin": "https://elsewhere.example"}).status_code == 403


def test_an_oversized_upload_is_refused_by_name(site):
    megabytes = formats.MAX_BYTES // 10**6
    body = repeat(bytes(10**6), megabytes + 1)
    answer = site.http.post("/api/sheets", content=body, headers={"Content-Length": str((megabytes + 1) * 10**6)})
    assert (answer.status_code, f"limit of {megabytes} MB" in answer.text) == (413, True)


def test_nginx_logs_no_link_even_when_the_server_is_down(site):
    path = site.http.post("/api/sheets", json=PAY).json()["edit_url"].removeprefix(site.url)
    site.server.stop()
    assert site.http.get(path).status_code == 502
    site.server.start()
    assert site.http.get(path).status_code == 200
    logs = "".join(file.read_text() for file in site.folder.glob("*.log"))
    assert " GET 502 " in logs
    assert not re.search("[0-9a-f]{32}", logs)
