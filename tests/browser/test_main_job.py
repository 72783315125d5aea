import re

import pytest
from playwright.sync_api import expect

from tests.support import PAY, ROOT, Server, eventually

TABLES = [
    ROOT / "web/routes/examples/salaries.csv",
    ROOT.parent / "shared/scoreboard/tables/pay_scorecard_bachelors_texas.csv",
]


@pytest.mark.parametrize("table", [path for path in TABLES if path.exists()], ids=lambda path: path.stem)
def test_paste_edit_share_and_restart(own_server, visit, table):
    sheet = visit(own_server.url)
    sheet.paste(table.read_text("utf-8"))
    before = sheet.estimates()
    assert len(before) > 50
    expect(sheet.page.locator("#summary")).to_contain_text("typically off by")
    drawn = eventually(lambda: "estimated" in str(found := sheet.heatmap()) and found)
    sheet.page.locator("[data-estimate]").first.click()
    expect(sheet.selection).to_contain_text(re.compile(r"about \S+, likely \S+ to \S+ \(90%\)"))

    sheet.page.evaluate("window.isSamePage = true")
    sheet.enter(2, 0, "59000")
    after, entered = sheet.estimates(), sheet.entered()
    assert len(after) == len(before)
    assert after != before
    eventually(lambda: sheet.heatmap()["z"] != drawn["z"])
    assert sheet.page.evaluate("[window.isSamePage, document.activeElement.id]") == [True, "editor"]

    colleague = visit(sheet.link("view"))
    assert (colleague.entered(), colleague.estimates()) == (entered, after)
    # A plot holds only the lines in view, and a viewer's page has room for more of them.
    theirs, ours = ([row[:5] for row in person.heatmap()["z"][:10]] for person in (colleague, sheet))
    assert theirs == ours

    own_server.stop()
    own_server.start()
    for person in (sheet, colleague):
        person.page.reload()
        assert (person.entered(), person.estimates()) == (entered, after)


def test_a_file_is_uploaded_and_downloaded_filled(server, visit):
    sheet = visit(server.url)
    sheet.page.set_input_files("[name=file]", ROOT / "web/routes/examples/small.csv")
    assert sheet.estimates() == pytest.approx([15_000, 9_000], rel=0.01)
    sheet.button("Export").click()
    with sheet.page.expect_download() as download:
        sheet.page.get_by_role("link", name="CSV, filled").click()
    assert re.search(r"North U,1[45]\d{3}.*,12000", download.value.path().read_text("utf-8"))


def test_a_blank_table_is_typed_in_and_listed_at_home(server, visit):
    sheet = visit(server.url)
    sheet.button("Blank table").click()
    expect(sheet.page.locator("#panel")).to_contain_text("Nothing to draw yet")
    sheet.keyboard.type("1")
    sheet.press("Tab", "2", "Enter", "3", "Enter")
    assert len(sheet.estimates()) == 1
    assert sheet.heatmap()
    sheet.page.get_by_label("Title").fill("<b>Mine</b>")
    sheet.press("Enter")
    expect(sheet.page).to_have_title("<b>Mine</b> · Gapsheet")
    sheet.page.get_by_label("Gapsheet home").click()
    expect(sheet.page.locator("#recent a")).to_have_text("<b>Mine</b>")


def test_the_method_and_its_settings_are_chosen_in_the_page(server, visit):
    sheet = visit(server.url)
    sheet.page.get_by_text("A first table").click()
    sheet.page.get_by_role("tab", name="Methods").click()
    sheet.page.locator("#method-svd").check()
    assert sheet.estimates() == pytest.approx([9898.5, 9571.95], abs=0.05)
    sheet.page.get_by_label("Rank").fill("0")
    sheet.press("Enter")
    expect(sheet.notices).to_contain_text("whole number")
    sheet.page.get_by_label("Rank").fill("1")
    sheet.press("Enter")
    assert sheet.estimates() != pytest.approx([9898.5, 9571.95], abs=1)
    sheet.page.reload()
    expect(sheet.page.get_by_label("Rank")).to_have_value("1")


def test_the_first_click_counts_on_a_slow_network(server, visit):
    page = visit(server.url).page
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    slow = {"offline": False, "latency": 200, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", slow)
    page.get_by_text("A first table").click()
    page.get_by_role("tab", name="Methods").click()
    expect(page.locator("#method-svd")).to_be_visible()


def test_a_colleague_works_under_a_name_that_is_not_localhost(tmp_path, visit):
    server = Server(tmp_path)
    server.options = ("--base-url", f"http://sheets.test:{server.port}")
    with server:
        sheet = visit(server.create(PAY)[0]).settled()
        assert sheet.page.evaluate("[location.hostname, isSecureContext]") == ["sheets.test", False]
        sheet.enter(1, 2, "77")
        sheet.button("Share").click()
        sheet.button("Copy").nth(1).click()
        expect(sheet.button("Copied")).to_be_visible()
        sheet.press("Escape")
        sheet.click(0, -1)
        sheet.press("ControlOrMeta+v")
        assert re.search(r"http://sheets\.test:\d+/view/.*East,66,48,77", sheet.entered())


def test_a_viewer_sees_the_senders_cell_and_cannot_type(sheet, visit):
    sheet.click(1, 2)
    expect(sheet.page).to_have_url(re.compile("cell="))
    viewer = visit(sheet.link("view"))
    expect(viewer.selection).to_contain_text("East / Math: about")
    viewer.enter(0, 0, "1")
    viewer.press("ArrowUp", "Delete")
    viewer.paste("5")
    assert viewer.entered() == sheet.entered()
    viewer.button("More").click()
    viewer.page.get_by_text("Make a copy").click()
    expect(viewer.page.get_by_label("Title")).to_have_value("Copy of Untitled sheet")
