import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from .test_importing import MESSY, give

LINES = [
    f"S{s},M{m},{degree},{'Public' if s % 2 else 'Private'},{10 + s * m},{'' if s == m else 50 + s + m + len(degree)}"
    for s in range(4)
    for m in range(3)
    for degree in ("BA", "PhD")
    if (s, m) != (0, 2)
]
FIGURES = "\n".join(["school,major,degree,sector,graduates,earnings", *LINES])


@pytest.fixture
def home(server, visit):
    return visit(server.url)


def answer(page, action):
    with page.expect_response(re.compile("/sheets|/import")):
        action()
    expect(page.locator("form[aria-busy=true]")).to_have_count(0)


def chosen(page):
    """The rows, columns, value and count, and then the layers and facts."""
    question = page.locator(".pivot-question")
    names = question.locator("[data-role] option:checked").all_inner_texts()
    groups = (question.get_by_role("group", name=name).locator("label:has(:checked)") for name in ("Layers", "Facts"))
    return [*names, *(",".join(group.all_inner_texts()) for group in groups)]


def test_a_long_file_is_proposed_as_a_pivot_table_and_absent_pairs_can_be_ruled_out(home, server):
    page = home.page
    give(page, FIGURES)
    expect(page.locator("#preview-size")).to_contain_text("4 × 3")
    assert chosen(page) == ["school", "major", "earnings", "graduates", "degree", "sector"]
    expect(page.get_by_label("Header row")).to_be_hidden()
    assert not [v["id"] for v in Axe().run(page).response["violations"] if v["impact"] in ("serious", "critical")]
    answer(page, page.get_by_label("Pairs absent from the file do not exist").check)
    home.button("Use this table").click()
    page.wait_for_url(re.compile(r"/\w+/[\w-]{20}"))
    assert server.table(page.url)["values"][0][1] == 53.5


def test_columns_trade_places_and_the_facts_follow(home):
    page = home.page
    give(page, FIGURES)
    answer(page, lambda: page.locator("#pivot-row_labels").select_option(label="major"))
    assert chosen(page) == ["major", "school", "earnings", "graduates", "degree", "sector"]
    answer(page, lambda: page.locator("#pivot-column_labels").select_option(label="degree"))
    assert chosen(page) == ["major", "degree", "earnings", "graduates", "school", ""]
    answer(page, page.get_by_role("group", name="Layers").get_by_label("school").uncheck)
    answer(page, lambda: page.get_by_label("Count", exact=False).first.select_option(label="None"))
    assert chosen(page) == ["major", "degree", "earnings", "None", "", ""]
    expect(page.locator(".preview")).to_contain_text("Kept “school”, “sector”")


def test_the_parsing_choices_stay_open_and_the_file_can_be_read_as_wide(home):
    page = home.page
    give(page, FIGURES)
    page.get_by_text("How the file is read").click()
    page.get_by_label("Skip rows").fill("4")
    answer(page, lambda: home.press("Enter"))
    expect(page.get_by_label("Skip rows")).to_be_visible()
    answer(page, home.button("keep each line as a row").click)
    expect(page.locator("#preview-size")).to_contain_text("21 × 2")
    expect(page.locator(".pivot-question")).to_have_count(0)


def test_a_wide_table_meets_no_pivot_question(home):
    give(home.page, MESSY)
    expect(home.page.get_by_label("Header row")).to_be_visible()
    expect(home.page.locator(".pivot-question")).to_have_count(0)
    assert home.page.get_by_label("Column C").locator("option").all_inner_texts() == ["Row labels", "Values", "Skip"]


def test_a_merge_that_the_sheet_cannot_take_is_mended_in_the_import_dialog(sheet):
    page = sheet.page
    page.locator("[data-opens=import]").click()
    give(page, FIGURES)
    answer(page, page.locator("#import").get_by_role("button", name="Import").click)
    expect(page.locator(".preview .problem")).to_contain_text("The file has the layer “degree”")
    expect(sheet.button("Use this table")).to_be_disabled()
    answer(page, page.get_by_label("Replace the table").check)
    assert chosen(page) == ["school", "major", "earnings", "graduates", "degree", "sector"]
    sheet.button("Use this table").click()
    expect(page.locator("#grid")).to_contain_text("S3")
