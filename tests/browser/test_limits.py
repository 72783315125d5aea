from playwright.sync_api import expect


def test_a_typed_limit_stays_as_written_and_is_edited_and_cleared_like_a_value(sheet):
    sheet.enter(1, 2, "60-70")
    cell = sheet.settled().cell(1, 2)
    expect(cell).to_have_text("60-70")
    assert 60 <= float(cell.get_attribute("data-estimate")) <= 70
    sheet.click(1, 2)
    expect(sheet.selection).to_contain_text("East / Math: 60-70 as entered; about")
    sheet.press("F2")
    expect(sheet.page.locator("#editor")).to_have_value("60-70")
    sheet.press("Escape")
    sheet.press("Delete")
    assert "60-70" not in sheet.settled().entered()


def test_selected_cells_are_summed_and_their_gaps_marked_as_withheld(sheet):
    sheet.click(0, 2)
    sheet.press("Shift+ArrowDown")
    expect(sheet.selection).to_contain_text("2 numbers, 1 estimated. Sum about")
    sheet.menu("Cells", "Mark gaps as withheld, below or above…")
    sheet.page.get_by_label("This number").fill("70")
    sheet.button("Apply").click()
    assert "East,66,48,<70 / South,,41" in sheet.settled().entered()


def test_all_gaps_are_marked_as_withheld_and_that_is_lifted_from_the_notes(sheet):
    sheet.menu("Cells", "Mark gaps as withheld, below or above…")
    sheet.page.get_by_label("This number").fill("55")
    sheet.button("Apply").click()
    assert max(sheet.settled().estimates()) < 55
    sheet.button("Change what is assumed").click()
    field = sheet.page.get_by_label("Every gap is")
    expect(field).to_have_value("<55")
    expect(field).to_be_in_viewport()
    field.fill("")
    field.press("Enter")
    assert min(sheet.settled().estimates()) > 55
