"""Layers, answers and facts on the page."""

import pytest
from playwright.sync_api import expect

from tests.sheets.test_records import ROLES, SURVEY
from tests.web.test_records import create
from tests.web.test_tabs_of_records import lucky_survey

ALL = "school,Law,Art / North,90,50 / East,67,"


@pytest.fixture
def survey_url(server):
    choices = ROLES | {"layers": "year", "facts": "sector"}
    return server.http.post("/api/sheets", data=choices, files={"file": ("pay.csv", SURVEY)}).json()["edit_url"]


@pytest.fixture
def survey(survey_url, visit):
    return visit(survey_url).settled()


def choose(sheet, layer, label):
    sheet.page.locator("#layers").get_by_label(layer).select_option(label)
    sheet.until('const {saved} = await load("grid/saved.js"); return saved.view;')


def test_a_plain_sheet_has_no_bar_of_layers(sheet):
    expect(sheet.page.locator("#layers")).to_be_empty()


def test_a_layer_is_shown_typed_into_and_carried_by_the_link(survey, visit):
    assert survey.shown() == ALL
    expect(survey.cell(0, 0)).to_have_attribute("data-n", "4")
    choose(survey, "year", "2024")
    survey.enter(1, 0, "71")
    assert survey.entered() == "school,Law,Art / North,90,50 / East,71,"
    assert visit(survey.page.url).entered() == survey.shown()
    choose(survey, "year", "2023")
    assert survey.entered() == "school,Law,Art / North,90, / East,67,"


def test_with_the_link_down_a_value_shows_only_in_its_own_layer(survey):
    choose(survey, "year", "2024")
    survey.link_is(down=True)
    survey.enter(1, 0, "71")
    survey.page.locator("#layers").get_by_label("year").select_option("2023")
    assert survey.shown() == "school,Law,Art / North,, / East,,"
    survey.enter(1, 1, "30")
    survey.link_is()
    expect(survey.cell(1, 0)).to_have_text("67")
    assert survey.entered() == "school,Law,Art / North,90, / East,67,30"
    choose(survey, "year", "2024")
    assert survey.entered() == "school,Law,Art / North,90,50 / East,71,"


def test_typing_over_several_answers_offers_to_add_one(survey, survey_url, visit):
    colleague = visit(survey_url).settled()
    survey.enter(1, 0, "76")
    dialog = survey.page.locator("#answers")
    expect(dialog.get_by_label("Add an answer")).to_have_value("76")
    dialog.get_by_label("year").select_option("2023")
    dialog.get_by_label("Add an answer").press("Enter")
    answers = dialog.get_by_label("Answer", exact=True)
    expect(answers).to_have_count(3)
    expect(colleague.cell(1, 0)).to_have_text("70")
    answers.first.fill("73")
    answers.first.press("Enter")
    expect(colleague.cell(1, 0)).to_have_text("69")
    dialog.get_by_role("button", name="Remove").first.dblclick()
    expect(answers).to_have_count(2)
    dialog.get_by_label("Add an answer").fill("lots")
    survey.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("“lots” was not saved")
    survey.press("Escape", "ControlOrMeta+z")
    expect(survey.cell(1, 0)).to_have_text("69")


def test_a_layer_and_a_fact_are_added_to_a_plain_sheet(sheet):
    sheet.menu("Rows", "Pivot and layers…")
    sheet.page.get_by_label("A new layer").fill("degree")
    sheet.page.get_by_label("The present values are of").fill("BA")
    sheet.press("Enter")
    sheet.page.get_by_label("A new label").fill("MA")
    sheet.press("Enter")
    expect(sheet.page.get_by_label("Label", exact=True)).to_have_count(2)
    sheet.press("Escape")
    choose(sheet, "degree", "MA")
    sheet.enter(0, 0, "90")
    assert sheet.entered() == ",Law,Art,Math / North,90,, / East,,, / South,,, / West,,,"

    sheet.menu("Rows", "Facts about the rows…")
    sheet.page.get_by_label("A new fact").fill("sector")
    sheet.press("Enter")
    sheet.page.get_by_label("sector of North").click()
    sheet.paste("public\nprivate\npublic\n")
    expect(sheet.page.get_by_label("sector of South")).to_have_value("public")
    sheet.button("Close").click()
    expect(sheet.cell(1, -1)).to_have_attribute("data-facts", "private")
    sheet.button("Filter and group").click()
    sheet.page.get_by_label("Group by").select_option("sector")
    assert sheet.entered() == ",Law,Art,Math / East,,, / North,90,, / South,,, / West,,,"
    sheet.page.locator("[name='fact.sector']").select_option("public")
    sheet.page.reload()
    assert sheet.entered() == ",Law,Art,Math / North,90,, / South,,,"


def test_a_layer_is_swapped_to_the_columns_and_back(survey):
    choose(survey, "year", "2024")
    survey.button("Pivot…").click()
    survey.page.locator("#roles [name=year]").select_option("columns")
    expect(survey.page.locator("#roles [name=major]")).to_have_value("layer")
    survey.page.get_by_label("A cell shows").select_option("median")
    survey.press("Escape")
    assert survey.entered() == "school,2023,2024 / North,80,70 / East,67,"
    assert "layer." not in survey.page.url
    survey.press("ControlOrMeta+z", "ControlOrMeta+z")
    assert survey.entered() == ALL


def test_checks_leads_to_a_wild_answer_and_leaves_it_out(server, visit):
    sheet = visit(create(server, lucky_survey()) + "?tab=checks").settled()
    suspects = sheet.page.locator("#suspects")
    suspects.get_by_role("button", name="Answers: Job C / L2").click()
    expect(sheet.page.locator("#answers-heading")).to_have_text("Answers for Job C / L2")
    sheet.press("Escape")
    suspects.get_by_role("button", name="Leave out: Job C / L2").click()
    expect(suspects).not_to_contain_text("Job C / L2")
    expect(sheet.page.get_by_text("Left out of the fit: 1 value.")).to_be_attached()


def test_a_double_click_opens_a_cells_answers_and_the_filter_takes_the_keys(survey):
    survey.cell(1, 0).dblclick()
    expect(survey.page.locator("#answers").get_by_label("Answer", exact=True)).to_have_count(2)
    expect(survey.page.locator("#answers")).to_be_visible()
    survey.page.mouse.click(5, 5)
    expect(survey.page.locator("#answers")).to_be_hidden()
    survey.page.get_by_role("button", name="Filter and group").click()
    survey.press("ArrowDown")
    expect(survey.page.locator("#facts-menu select").first).not_to_have_value("")


def test_a_second_tap_opens_a_cells_answers(survey_url, visit):
    survey = visit(survey_url, viewport={"width": 360, "height": 740}, is_mobile=True, has_touch=True).settled()
    survey.cell(1, 0).tap()
    survey.cell(1, 0).tap()
    expect(survey.page.locator("#answers").get_by_label("Answer", exact=True)).to_have_count(2)
    expect(survey.page.locator("#answers")).to_be_visible()


def test_a_row_of_answers_that_is_renamed_to_another_joins_it(survey):
    survey.page.get_by_role("rowheader", name="East").click()
    survey.type("North")
    survey.press("Enter")
    expect(survey.cell(0, 0)).to_have_attribute("data-n", "6")
    assert survey.entered().count("/") == 1
    survey.press("ControlOrMeta+z")
    expect(survey.cell(1, 0)).to_have_text("67")
    assert survey.shown() == ALL
