import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

MESSY = "Pay survey;;;\nCode;School;Math;Art\n17;North;70,5;50\n4;South;66;..\nSource: us;;;\n"
LONG = "school,major,pay,answers\nNorth,Law,70,9\nNorth,Art,50,8\nEast,Law,66,7\n"


@pytest.fixture
def home(server, visit):
    return visit(server.url)


def give(page, text):
    page.locator("input[type=file]").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": text.encode()})


def choose(page, label, option):
    with page.expect_response(re.compile("/sheets|/import")):
        page.get_by_label(label).select_option(label=option)
    expect(page.locator("form[aria-busy=true]")).to_have_count(0)


def test_a_clean_file_opens_at_once(home):
    give(home.page, ",Law\nNorth,70\n")
    assert home.entered() == ",Law / North,70"


def test_a_messy_paste_is_previewed_and_keeps_its_title_and_source(home):
    home.paste(MESSY)
    expect(home.page.locator(".preview")).to_contain_text("Skipped the column “Code”")
    expect(home.page.locator(".preview")).to_contain_text("decimal comma")
    assert not [v["id"] for v in Axe().run(home.page).response["violations"] if v["impact"] in ("serious", "critical")]
    home.button("Use this table").click()
    assert home.entered() == "School,Math,Art / North,70,5,50 / South,66,"
    expect(home.page.get_by_label("Title")).to_have_value("Pay survey")
    expect(home.page.get_by_label("Description")).to_have_value("Source: us")


def test_the_columns_of_an_ambiguous_file_are_chosen_in_the_preview(home):
    give(home.page, LONG)
    expect(home.page.locator("#pivot-count option:checked")).to_have_text("answers")
    choose(home.page, "Column D", "Values")
    expect(home.page.locator("#pivot-values option:checked")).to_have_text("answers")
    home.button("Use this table").click()
    assert home.entered() == "school,Law,Art / North,9,8 / East,7,"


def test_a_number_is_declared_a_gap_in_the_preview(home):
    give(home.page, MESSY)
    home.page.get_by_label("Codes for a gap").fill("50")
    home.press("Enter")
    expect(home.page.locator(".preview")).to_contain_text("Read “50” as a code for a gap")
    home.button("Use this table").click()
    assert home.entered() == "School,Math,Art / North,70,5, / South,66,"


def test_a_bad_choice_is_explained_and_can_be_mended(home):
    give(home.page, MESSY)
    home.page.get_by_label("Header row").fill("99")
    home.press("Enter")
    expect(home.page.locator(".preview .problem")).to_contain_text("no row '99'")
    home.button("Use row 3 as the header").click()
    expect(home.page.locator("#preview-size")).to_contain_text("1 ×")


def test_a_refused_paste_stays_in_the_form_with_the_reason(home):
    home.paste("only words\nand more")
    expect(home.page.locator(".preview .problem")).to_contain_text("There is no table here")
    expect(home.page.get_by_label("Your table")).to_have_value("only words\nand more")


@pytest.mark.parametrize(
    ("mode", "first_lines"),
    [("Merge by label", ",Law,Art,Math / North,70,50,70.5"), ("Replace the table", "School,Math,Art / North,70,5,50")],
)
def test_an_import_into_a_sheet_is_previewed_and_is_one_change(sheet, mode, first_lines):
    before = sheet.entered()
    sheet.page.locator("[data-opens=import]").click()
    give(sheet.page, MESSY)
    sheet.page.locator("#import").get_by_role("button", name="Import").click()
    expect(sheet.page.locator("#preview-size")).to_contain_text("2 × 2")
    sheet.page.get_by_label(mode).check()
    sheet.button("Use this table").click()
    expect(sheet.page.locator("#grid")).to_contain_text(re.compile(r"70[.,]5"))
    assert sheet.entered().startswith(first_lines)
    sheet.button("Undo").click()
    assert sheet.entered() == before


def test_a_row_is_left_out_of_the_fit_and_put_back_from_its_menu(sheet):
    estimates = sheet.estimates()
    sheet.click(1, 0)
    sheet.menu("Rows", "Leave row out of the fit")
    expect(sheet.page.locator("#notes")).to_contain_text("Left out of the fit: the row “East”")
    expect(sheet.cell(1, 0)).to_have_text("66")
    assert len(sheet.estimates()) == 1
    sheet.menu("Rows", "Put row back in the fit")
    assert sheet.estimates() == estimates


def test_top_picks_are_downloaded_from_the_export_menu(sheet):
    sheet.button("Export").click()
    with sheet.page.expect_download() as download:
        sheet.page.get_by_role("button", name="CSV, top picks").click()
    assert download.value.path().read_text("utf-8-sig").splitlines()[1].startswith("East,1,Math,")
