import re

from playwright.sync_api import expect

from tests.browser.test_phone import PHONE, VISIBLE_LETTERS
from tests.support import generated

MONEY = ",Pay,Bonus,Rent\na,$85250.50,-$1250.25,$900.00\nb,$185250.75,$2000.00,\nc,$65000.10,$1500.40,$700.00"
CUT = "[...grid.querySelectorAll('td, th')].filter(cell => cell.scrollWidth > cell.clientWidth).length"


def drag_edge(sheet, column, by):
    box, mouse = sheet.cell(-1, column).bounding_box(), sheet.page.mouse
    mouse.move(box["x"] + box["width"] - 1, box["y"] + 10)
    mouse.down()
    mouse.move(box["x"] + box["width"] - 1 + by, box["y"] + 10)
    mouse.up()
    return box["width"]


def test_numbers_are_whole_and_rounding_changes_none(server, visit):
    url = server.http.post("/api/sheets", files={"file": ("pay.csv", MONEY)}).json()["edit_url"]
    sheet = visit(url).settled()
    assert sheet.page.evaluate(CUT) == 0
    before = server.entered(url)
    sheet.button("Display").click()
    sheet.page.get_by_label("Decimals").select_option("0")
    expect(sheet.cell(0, 0)).to_have_text("$85,251")
    sheet.press("Escape")
    sheet.click(0, 0)
    sheet.press("F2")
    expect(sheet.page.locator("#editor")).to_have_value(re.compile(r"250\.50"))
    sheet.press("Enter")
    sheet.settled()
    assert server.entered(url) == before
    expect(visit(sheet.link("view")).cell(0, 0)).to_have_text("$85,251")


def test_keys_land_where_the_grid_shows_them_with_ranges_and_widened_columns(server, visit):
    url = server.create(generated(120, 30))[0]
    sheet = visit(url).settled()
    sheet.button("Display").click()
    sheet.page.get_by_label("Ranges in every cell").check()
    expect(sheet.page.locator(".estimate").first).to_have_attribute("data-range", re.compile(r"\d to \d"))
    sheet.press("Escape")
    for column, by in ((-1, 40), (0, 90)):
        width = drag_edge(sheet, column, by)
        assert sheet.cell(-1, column).bounding_box()["width"] == width + by
    sheet.page.evaluate("scroller.scrollTo(1900, 2400)")
    expect(sheet.cell(64, 17)).to_be_in_viewport()
    sheet.enter(64, 17, "12345")
    sheet.settled()
    assert server.table(url)["values"][64][17] == 12345

    sheet.page.goto(url + "?ranges=1")
    assert sheet.settled().cell(-1, 0).bounding_box()["width"] == width + by
    sheet.menu("Display", "Fit columns to their content Or drag a heading’s edge, or double-click it.")
    assert sheet.cell(-1, 0).bounding_box()["width"] < width + by
    assert sheet.page.evaluate(CUT) == 0


def test_the_exported_report_follows_the_page_and_asks_no_host(sheet, tmp_path):
    sheet.page.get_by_label("Find rows").fill("th")
    sheet.button("Export").click()
    with sheet.page.expect_download() as download:
        sheet.page.get_by_role("link", name="Report").click()
    assert download.value.suggested_filename.endswith("(report).html")
    download.value.save_as(tmp_path / "report.html")
    page, requests = sheet.page.context.new_page(), []
    page.on("request", lambda sent: requests.append(sent.url))
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".cells [scope=row]")).to_have_text(["North", "South"])
    assert len(requests) == 1


def test_labels_that_differ_in_the_middle_stay_apart(server, visit):
    kinds = [(cooked, sauce) for cooked in ("Grilled", "Crispy") for sauce in ("Smokehouse", "Guacamole")]
    body = generated(4, 3)
    body["rows"] = [f"Corner Diner: {cooked} {sauce} Chicken Sandwich with Pickles" for cooked, sauce in kinds]
    seen = visit(server.create(body)[0]).settled().page.get_by_role("rowheader").evaluate_all(VISIBLE_LETTERS)
    assert [tuple(re.findall("Grilled|Crispy|Smokehouse|Guacamole", text)) for text in seen] == kinds


def test_a_report_breaks_no_word_on_a_phone_and_no_short_table_in_print(server, visit):
    url = server.url + server.http.post("/sheets/examples/survey").headers["Location"]
    page = visit(f"{url}/report.html?rank=column", **PHONE).page
    widths = page.locator(".places [scope=row]").evaluate_all("labels => labels.map(label => label.offsetWidth)")
    assert min(widths) > 120
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    expect(page.get_by_text("Scroll sideways")).to_be_visible()
    page.emulate_media(media="print")
    expect(page.get_by_text("Scroll sideways")).to_be_hidden()
    expect(page.locator("#table > div")).to_have_css("break-inside", "avoid")


def test_the_arrow_keys_choose_from_a_list_in_a_menu(sheet):
    sheet.button("Display").click()
    expect(sheet.page.get_by_label("Decimals")).to_be_focused()
    sheet.press("ArrowDown")
    expect(sheet.page.get_by_label("Decimals")).to_have_value("0")
