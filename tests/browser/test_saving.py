import psutil
import pytest
from playwright.sync_api import expect

from tests.support import eventually

DELAY_ANSWERS = """() => {
    const fetchNow = window.fetch;
    window.answered = "";
    window.fetch = async (url, request) => {
        const response = await fetchNow(url, request);
        await new Promise(resolve => setTimeout(resolve, 2000));
        answered += request.body?.get("edits") ?? "";
        return response;
    };
    window.seen = [];
    new MutationObserver(() => requestAnimationFrame(() => seen.push({
        first: document.querySelector("[role=gridcell]").textContent,
        tooEarly: saving.textContent === "Saved" && !answered.includes("4.5"),
    }))).observe(document.body, {subtree: true, childList: true});
}"""


def changes_of_north_law(server, url):
    return server.http.get(f"{url}/history").text.count("Changed North / Law")


def test_on_a_slow_network_nothing_goes_back_and_saved_comes_last(server, sheet):
    sheet.page.evaluate(DELAY_ANSWERS)
    sheet.press("4", "Enter", "5", "Enter", "6", "Enter")
    sheet.enter(0, 0, "4.5")
    sheet.page.evaluate("seen = []")
    sheet.settled()
    assert [line.split(",")[1] for line in server.entered(sheet.url)] == ["4.5", "5", "6", "75"]
    assert {tuple(moment.values()) for moment in sheet.page.evaluate("seen")} == {("4.5", False)}


def test_an_edit_whose_answer_was_lost_applies_once(server, sheet):
    def lose_the_answer(route):
        route.fetch()
        server.write(sheet.url, "North", "Law", 43)
        route.abort()

    sheet.page.route("**/edits", lose_the_answer, times=1)
    sheet.enter(0, 0, "42")
    expect(sheet.cell(0, 0)).to_have_text("43")
    assert "North,43," in sheet.entered()
    assert changes_of_north_law(server, sheet.url) == 1


def test_an_edit_made_while_the_server_is_down_is_sent_on_the_next_visit(own_server, visit):
    url = own_server.create()[0]
    sheet = visit(url).settled()
    own_server.stop(kill=True)
    sheet.enter(0, 0, "42")
    expect(sheet.status).to_have_text("Not saved")
    expect(sheet.page.locator("#trouble")).to_contain_text("cannot be reached")
    sheet.page.goto("about:blank")
    own_server.start()
    sheet.page.goto(url)
    assert "North,42," in sheet.entered()
    assert changes_of_north_law(own_server, url) == 1


@pytest.mark.skipif(not psutil.LINUX, reason="needs prlimit")
def test_an_edit_refused_by_a_full_disk_survives_a_reload_and_is_sent_later(own_server, visit):
    sheet = visit(own_server.create()[0]).settled()
    own_server.process.rlimit(psutil.RLIMIT_FSIZE, (1, psutil.RLIM_INFINITY))
    sheet.enter(0, 0, "42")
    for _ in range(2):
        expect(sheet.status).to_have_text("Not saved")
        expect(sheet.page.locator("#trouble")).to_contain_text("disk may be full")
        expect(sheet.cell(0, 0)).to_have_text("42")
        sheet.page.reload()
    own_server.process.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
    expect(sheet.status).to_have_text("Saved")
    expect(sheet.page.locator("#trouble")).to_be_hidden()
    assert changes_of_north_law(own_server, sheet.url) == 1


def test_the_page_recovers_from_a_killed_worker(own_server, visit):
    sheet = visit(own_server.create()[0])
    before = sheet.estimates()
    for worker in own_server.workers():
        worker.kill()
    sheet.enter(1, 0, "60")
    eventually(lambda: len(after := sheet.estimates()) == len(before) and after != before)
