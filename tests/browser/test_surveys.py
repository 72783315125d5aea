"""A survey from the home page to its viewers, with the form on a phone."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.sheet_page import SheetPage

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
JOBS = ["Nurse", "Staff nurse", "Midwife", "Porter", "Paramedic", "Radiographer", "Diététicien"]


@pytest.fixture
def editor(server, visit):
    """With the Share dialog open."""
    page = visit(server.url).page
    page.get_by_role("link", name="New survey").click()
    page.get_by_label("Title").fill("Pay on the ward")
    page.get_by_label("Question").fill("What do you earn in a year?")
    page.get_by_label("Rows: name").fill("Job")
    page.get_by_label("Rows: labels").fill("\n".join(JOBS))
    page.get_by_label("Columns: name").fill("Level")
    page.get_by_label("Columns: labels").fill("Junior\nSenior")
    page.get_by_label("A typical answer").fill("$50,000")
    page.get_by_role("button", name="Start the survey").click()
    expect(page.get_by_alt_text("QR code")).to_have_js_property("complete", True)
    return SheetPage(page)


def link(editor, name):
    return editor.page.locator(f"#{name}-link").input_value()


def answer(server, url, count):
    for at in range(count):
        server.http.post(url, json={"row": "Nurse", "column": "Junior", "value": 60_100 + at}).raise_for_status()


@pytest.mark.parametrize("has_script", [True, False])
def test_someone_answers_corrects_and_withdraws_on_a_phone(editor, visit, has_script):
    form = visit(link(editor, "answer"), java_script_enabled=has_script, **PHONE).page
    editor.press("Escape")
    expect(form.get_by_text("a rounded figure of 5 or more answers")).to_be_visible()
    form.get_by_label("Job").first.fill("diete" if has_script else "diététicien")
    if has_script:
        form.get_by_role("option", name="Diététicien").tap()
        assert form.evaluate("document.documentElement.scrollWidth") == 360
    form.get_by_label("Senior").check()
    form.get_by_label("What do you earn in a year?").fill("61")
    form.get_by_role("button", name="Send my answer").tap()
    form.get_by_role("button", name="Yes, send 61,000").tap()
    expect(form.get_by_role("status")).to_contain_text("Diététicien · Senior")
    expect(editor.cell(6, 1)).to_have_text("$61,000")

    form.reload()
    form.get_by_text("Correct my answer").tap()
    form.get_by_label("What do you earn in a year?").fill("62.5k")
    form.get_by_role("button", name="Save the correction").tap()
    expect(editor.cell(6, 1)).to_have_text("$62,500")
    form.get_by_text("Withdraw my answer").tap()
    form.get_by_role("button", name="Withdraw it").tap()
    expect(form.get_by_role("status")).to_have_text("Your answer is withdrawn.")
    expect(editor.cell(6, 1)).to_have_text("")


def test_a_viewers_page_follows_batches_and_the_threshold_and_a_flood_goes_in_one_step(server, editor, visit):
    url = link(editor, "answer")
    viewer = visit(link(editor, "view"))
    expect(viewer.cell(0, 0)).to_have_attribute("data-n", "<5")
    answer(server, url, 6)
    expect(viewer.cell(0, 0)).to_have_text("$60,000")
    expect(viewer.cell(0, 0)).to_have_attribute("data-n", "5")

    threshold = editor.page.get_by_label("Fewest answers")
    for number, words, count in (("1", "every number exactly", "6"), ("7", "7 answers at a time", "<7")):
        threshold.fill(number)
        threshold.blur()
        expect(editor.page.locator("#survey")).to_contain_text(words)
        expect(viewer.cell(0, 0)).to_have_attribute("data-n", count)
    editor.button("Stop taking answers").click()
    expect(editor.button("Take answers again")).to_be_visible()
    assert "closed" in server.http.get(url).text

    editor.press("Escape")
    editor.button("History").click()
    editor.button("Remove these answers").click()
    expect(editor.cell(0, 0)).to_have_text("")
    editor.press("ControlOrMeta+z")
    expect(editor.cell(0, 0)).to_have_text(re.compile(r"\$60,10\d"))


def test_a_dead_link_keeps_the_form_and_an_answer_that_is_brought_back_can_be_withdrawn(editor, visit):
    form = visit(link(editor, "answer"), **PHONE).page
    editor.press("Escape")
    form.get_by_label("Job").first.fill("Nurse")
    form.keyboard.press("Enter")
    form.get_by_label("Senior").check()
    form.get_by_label("What do you earn in a year?").fill("61k")
    form.context.set_offline(True)
    form.get_by_role("button", name="Send my answer").tap()
    expect(form.get_by_role("alert")).to_contain_text("Not sent")
    form.context.set_offline(False)
    form.get_by_role("button", name="Send my answer").tap()
    expect(editor.cell(0, 1)).to_have_text("$61,000")

    editor.cell(0, 1).click()
    editor.press("Delete")
    assert "61" not in editor.entered()
    form.reload()
    expect(form.get_by_role("status")).to_contain_text("no longer in the sheet")
    editor.press("ControlOrMeta+z")
    assert "61" in editor.entered()
    form.reload()
    expect(form.get_by_text("Withdraw my answer")).to_be_visible()
