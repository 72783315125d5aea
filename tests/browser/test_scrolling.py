from playwright.sync_api import expect

from tests.support import generated


def test_row_labels_stay_in_view_at_the_far_right_of_a_wide_table(server, visit):
    sheet = visit(server.create(generated(20, 200))[0])
    sheet.page.locator("#scroller").evaluate("scroller => scroller.scrollTo(1e6, 0)")
    expect(sheet.cell(0, 199)).to_be_in_viewport()
    expect(sheet.cell(0, -1)).to_be_in_viewport(ratio=0.99)
