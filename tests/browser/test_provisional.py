"""Between an edit and a slow fit."""

from playwright.sync_api import expect

from tests.support import generated

MARKED_ROWS = """() => [...new Set([...document.querySelectorAll("#grid [data-provisional][data-estimate]")]
    .map(cell => cell.parentElement.cells[0].textContent))]"""


def shows(sheet, *labels):
    sheet.until(f"return ({MARKED_ROWS})().join() === {','.join(labels)!r}")


def test_edited_rows_are_provisional_on_every_editors_page_until_the_fit_lands(own_server, visit):
    url = own_server.create(generated(12, 6, known=0.5))[0]
    mine, theirs = (visit(f"{url}?tab=ranking").settled() for _ in range(2))
    note = mine.page.locator("#provisional")
    with own_server.holding_fits():
        mine.type("80000\t")
        shows(mine, "School AAA")
        expect(note).to_contain_text("Provisional")
        expect(mine.page.locator("#verdict")).to_contain_text("Provisional")
        cell = mine.page.locator("#grid [data-provisional]").first
        expect(cell).to_have_accessible_description("Provisional estimate")
        expect(mine.page.locator(".ranks")).to_contain_text(cell.text_content())
        mine.enter(12, 1, "45000")
        shows(theirs, "School AAA", "Row 13")
        mine.press("Control+z")
        shows(mine, "School AAA")
        mine.page.reload()
        shows(mine, "School AAA")
    mine.settled()
    shows(mine)
    expect(note).to_be_empty()
    expect(mine.page.locator("#verdict")).not_to_contain_text("Provisional")


def test_no_provisional_estimate_passes_for_a_settled_one_and_suspects_stay_marked(own_server, visit):
    body = generated(20, 6, known=0.7)
    body["values"][0][:2] = [None, None]
    body["values"][3][0] = 600_000
    sheet = visit(own_server.create(body)[0]).settled()
    with own_server.holding_fits():
        sheet.type("55000\t")
        shows(sheet, "School AAA")
        expect(sheet.page.locator("#grid .suspect")).to_have_text("600,000")
        sheet.press("Shift+ArrowLeft")
        assert sheet.copied()[0] == "55,000\t"
        expect(sheet.page.locator("#notices")).to_contain_text("copied as gaps")
        sheet.link_is(down=True)
        sheet.press("ArrowLeft", "ArrowRight")
        expect(sheet.page.locator("#selection")).to_contain_text("(provisional)")


def test_a_row_pasted_below_a_long_table_stays_loaded_and_in_view(own_server, visit):
    sheet = visit(own_server.create(generated(400, 12, known=0.5))[0]).settled()
    sheet.press("Control+ArrowDown", "ArrowDown")
    sheet.until("return !document.querySelector('#grid .unknown')")
    sheet.page.evaluate(
        """() => new MutationObserver(() => (window.wasUnloaded ||= Boolean(grid.querySelector(".unknown"))))
            .observe(grid, { subtree: true, attributes: true })"""
    )
    sheet.paste("50000\t\t>40k")
    sheet.settled()
    expect(sheet.page.locator("#notes")).to_contain_text("keep to the limits")
    expect(sheet.page.locator("#active")).to_be_in_viewport(ratio=0.9)
    assert not sheet.page.evaluate("window.wasUnloaded")
