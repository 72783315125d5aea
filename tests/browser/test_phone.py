"""Chromium's emulation of touch. No real on-screen keyboard is involved."""

import pytest
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 390, "height": 760}, "is_mobile": True, "has_touch": True}
# The text of each label that is not cut off.
VISIBLE_LETTERS = """labels => labels.map(label => [...label.children].map(part => {
    const box = part.getBoundingClientRect();
    return [...part.textContent].filter((_, place) => {
        const letter = new Range();
        letter.setStart(part.firstChild, place);
        letter.setEnd(part.firstChild, place + 1);
        const {right, bottom} = letter.getBoundingClientRect();
        return right <= box.right + 1 && bottom <= box.bottom + 3;
    }).join("");
}).join(""))"""


@pytest.fixture
def phone(server, visit):
    return visit(server.create()[0], **PHONE).settled()


def test_one_tap_selects_and_a_second_edits(phone):
    phone.cell(1, 2).tap()
    expect(phone.selection).to_contain_text("East / Math: about")
    expect(phone.selection).to_be_in_viewport()
    expect(phone.page.locator("#editor")).not_to_be_focused()
    phone.cell(1, 2).tap()
    phone.keyboard.insert_text("77")
    phone.cell(0, 0).tap()
    phone.button("Rows").tap()
    phone.button("Delete row").tap()
    assert phone.entered().startswith(",Law,Art,Math / East,66,48,77")
    assert phone.page.evaluate("document.documentElement.scrollWidth") == 390


def test_after_find_a_value_is_replaced_on_a_number_pad_and_enter_stays(phone):
    phone.page.get_by_label("Find rows").tap()
    phone.keyboard.insert_text("th")
    phone.cell(0, 1).tap()
    expect(phone.page.get_by_label("Find rows")).not_to_be_focused()
    phone.cell(0, 1).tap()
    expect(phone.page.locator("#editor")).to_have_attribute("inputmode", "decimal")
    phone.keyboard.insert_text("65")
    phone.press("Enter")
    assert (phone.entered(), phone.active()) == (",Law,Art,Math / North,70,65,80 / South,,41,69", (0, 1))


def test_the_keys_that_a_number_pad_lacks_are_above_it(phone):
    phone.cell(0, 0).tap()
    phone.button("Minus").tap()
    phone.keyboard.insert_text("1")
    phone.button("Decimal mark").tap()
    phone.keyboard.insert_text("5")
    phone.button("Next").tap()
    expect(phone.page.locator("#keypad")).to_contain_text("North / Art")
    phone.keyboard.insert_text("2")
    phone.button("Done").tap()
    expect(phone.page.locator("#keypad")).to_be_hidden()
    assert "North,-1.5,2,80" in phone.entered()


def test_the_handle_draws_a_range(phone):
    touches = phone.page.context.new_cdp_session(phone.page)
    for kind, place in (("touchStart", (0, 0)), ("touchMove", (1, 0)), ("touchMove", (1, 1))):
        box = phone.cell(*place).bounding_box()
        corner = {"x": box["x"] + box["width"] + 2, "y": box["y"] + box["height"] + 2}
        touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [corner]})
    expect(phone.page.locator("#grid [aria-selected=true]")).to_have_count(4)
    touches.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    phone.button("Cells").tap()
    phone.button("Clear cells").tap()
    assert "North,,,80 / East,,, / South,,41" in phone.entered()


@pytest.mark.parametrize("role", ["rowheader", "columnheader"])
def test_long_labels_keep_what_tells_them_apart(server, visit, role):
    towns = ["Berkeley", "Davis", "Irvine", "San Diego", "Santa Cruz", "Santa Barbara"]
    labels = [f"The University of California-{town}" for town in towns]
    sheet = visit(server.create({"rows": labels, "columns": labels, "values": [[1] * 6] * 6})[0], **PHONE).settled()
    seen = sheet.page.get_by_role(role).evaluate_all(VISIBLE_LETTERS)
    assert [town for town, text in zip(towns, seen, strict=True) if town in text] == towns
    assert sheet.page.get_by_role(role).last.locator("span").last.text_content() == "Santa Barbara"


def test_a_link_to_a_tab_opens_on_it(server, visit):
    phone = visit(f"{server.create()[1]}?tab=ranking", **PHONE)
    expect(phone.page.locator("#verdict")).to_be_in_viewport()
