from playwright.sync_api import expect

TABS = ["Heatmap", "Why", "Ranking", "Checks", "Methods"]


def open_tab(sheet, name):
    """Returns its panel, once nothing in it is still being worked out."""
    sheet.page.get_by_role("tab", name=name).click()
    expect(sheet.page.locator("#tab-body > *").first).to_be_attached()
    expect(sheet.page.locator("[data-pending]")).to_have_count(0, timeout=60_000)
    return sheet.page.locator("#panel")
