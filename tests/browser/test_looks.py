import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.tabs import TABS, open_tab
from tests.support import generated


def serious_findings(page):
    violations = Axe().run(page).response["violations"]
    return [(v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_no_page_has_a_serious_accessibility_finding(server, visit, scheme):
    sheet = visit(server.url, color_scheme=scheme)
    found = serious_findings(sheet.page)
    sheet.page.get_by_text("Graduate pay").click()
    sheet.settled().enter(0, 0, "12o")
    sheet.enter(25, 0, "50000")
    sheet.settled().heatmap()
    found += serious_findings(sheet.page)
    sheet.enter(0, 2, "692000")
    sheet.settled().click(0, 1)
    for name in TABS[1:]:
        open_tab(sheet, name)
        found += serious_findings(sheet.page)
    sheet.button("Learned vectors").click()
    expect(sheet.page.locator(".map")).to_be_visible()
    found += serious_findings(sheet.page)
    for name in ("Share", "History", "Import", "Export", "Rows"):
        sheet.button(name).click()
        expect(sheet.page.locator("dialog[open] > [data-loaded]:empty")).to_have_count(0)
        found += serious_findings(sheet.page)
        sheet.press("Escape")
    viewer = visit(sheet.link("view"), color_scheme=scheme).settled()
    assert found + serious_findings(viewer.page) == []


def test_the_keyboard_can_leave_the_grid(sheet):
    expect(sheet.page.locator("#editor")).to_have_attribute("aria-activedescendant", "active")
    sheet.press("Escape", "Tab")
    expect(sheet.page.get_by_role("tab", name="Heatmap")).to_be_focused()


def test_numeric_labels_get_equal_columns_and_three_kinds_of_cell_differ(server, visit):
    body = {"rows": list("abcd"), "columns": ["1", "2", "10", "11+"]}
    sheet = visit(server.create(body | {"values": [[0, 1, 2, 3], [1, None, 3, 4], [2, 3, 4, 5], [None] * 4]})[0])
    sheet.settled().until("return document.querySelector('#plot').textContent.includes('≈')")
    ticks = sheet.page.locator("#map-columns span")
    expect(ticks).to_have_text(body["columns"])
    middles = [(box := tick.bounding_box())["x"] + box["width"] / 2 for tick in ticks.all()]
    assert [middles[2] - middles[1], middles[3] - middles[2]] == pytest.approx([middles[1] - middles[0]] * 2, abs=1.5)

    look = "cell => [cell.textContent !== '', getComputedStyle(cell).fontStyle].join()"
    assert [sheet.cell(*at).evaluate(look) for at in ((0, 0), (3, 0), (1, 1))] == [
        "true,normal",
        "false,normal",
        "true,italic",
    ]
    drawn = sheet.heatmap()["texts"]
    assert (drawn["shown"][0][0], drawn["shown"][3][0], drawn["shown"][1][1][0]) == ("0", "", "≈")
    assert not re.search("nan|null", str(drawn["hover"]), re.IGNORECASE)


def test_no_tab_is_wider_than_a_phone(server, visit):
    body = generated(8, 6)
    body["rows"][0], body["columns"][0] = "北京航空航天大学" * 6, "Unbroken" * 9
    sheet = visit(server.create(body)[0], viewport={"width": 360, "height": 740}, has_touch=True).settled()
    for name in TABS:
        open_tab(sheet, name)
        assert sheet.page.evaluate("[document.body, panel].every(box => box.scrollWidth <= box.clientWidth)"), name
