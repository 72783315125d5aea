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
