import pytest
from playwright.sync_api import expect

from tests.support import generated

START = ",Law,Art,Math / North,70,50,80 / East,66,48, / South,,41,69 / West,75,55,88"


@pytest.mark.parametrize(
    ("keys", "place"),
    [
        (["ArrowDown", "ArrowRight", "ArrowRight", "ArrowLeft"], (1, 1)),
        (["ArrowUp", "ArrowUp"], (-1, 0)),
        (["End"], (0, 2)),
        (["Control+End", "Home"], (3, 0)),
        (["PageDown", "Tab", "Tab", "Shift+Tab"], (3, 1)),
        (["Control+ArrowDown", "Control+ArrowRight", "PageUp"], (0, 2)),
        (["1", "Tab", "2", "Tab", "3", "Enter"], (1, 0)),
    ],
)
def test_keys_move_the_selection(sheet, keys, place):
    sheet.press(*keys)
    assert sheet.active() == place


def test_typing_replaces_f2_amends_and_escape_cancels(sheet):
    sheet.press("9", "ArrowRight", "F2", "ArrowLeft", "1", "Tab", "5", "Escape")
    sheet.cell(1, 0).dblclick()
    sheet.press("0", "Enter")
    assert sheet.entered().startswith(",Law,Art,Math / North,9,510,80 / East,660,")


def test_undo_goes_to_the_cell_that_it_changes(sheet):
    sheet.enter(2, 1, "9")
    sheet.press("Control+Home", "ControlOrMeta+z")
    assert (sheet.entered(), sheet.active()) == (START, (2, 1))


def test_opening_an_estimate_never_makes_it_data(sheet):
    sheet.click(1, 2)
    sheet.press("F2", "Enter")
    assert sheet.entered() == START


def test_text_that_is_no_number_is_marked_with_its_reason(sheet):
    sheet.enter(0, 0, "12o")
    expect(sheet.cell(0, 0)).to_have_attribute("aria-invalid", "true")
    sheet.press("ArrowUp")
    expect(sheet.selection).to_contain_text("“12o”. It is not a number.")


def test_a_refresh_disturbs_neither_focus_nor_caret_nor_scroll(server, visit):
    sheet = visit(server.create(generated(60, 15))[0]).settled()
    sheet.click(40, 9)
    where = "[document.activeElement.id, editor.selectionStart, scroller.scrollTop, scroller.scrollLeft]"
    sheet.press("1", "2", "Tab", "3")
    before = sheet.page.evaluate(where)
    sheet.settled()
    assert sheet.page.evaluate(where) == before
    sheet.press("4", "Enter")
    sheet.settled()
    assert [sheet.cell(40, column).inner_text() for column in (9, 10)] == ["12", "34"]


def test_ranges_are_made_by_shift_and_by_drag_and_cleared_by_delete(sheet):
    sheet.press("Shift+ArrowRight", "Delete")
    sheet.cell(2, 1).drag_to(sheet.cell(3, 2))
    expect(sheet.page.locator("#grid [aria-selected=true]")).to_have_count(4)
    sheet.press("Backspace")
    assert sheet.entered() == ",Law,Art,Math / North,,,80 / East,66,48, / South,,, / West,75,,"


def test_typing_past_the_edge_grows_the_table_without_waiting(sheet):
    sheet.page.context.set_offline(True)
    sheet.click(4, -1)
    sheet.keyboard.type("Port")
    sheet.press("Tab", "1", "Enter", "Q", "Tab", "2", "Enter", "ArrowUp", "End", "ArrowRight", "3", "Tab", "4", "Enter")
    sheet.page.context.set_offline(False)
    assert sheet.entered().endswith("West,75,55,88,, / Port,1,,,, / Q,2,,,3,4")


def test_lines_are_inserted_renamed_moved_sorted_and_deleted_then_all_undone(sheet):
    sheet.click(1, -1)
    sheet.menu("Rows", "Insert row above")
    sheet.keyboard.type("New")
    sheet.press("Enter")
    assert "North,70,50,80 / New,,, / East" in sheet.entered()
    sheet.click(0, 1, button="right")
    sheet.button("Delete column").click()
    sheet.settled().click(-1, 1)
    sheet.cell(-1, 1).drag_to(sheet.cell(-1, 0))
    sheet.settled().menu("Rows", "Sort rows by this column, high to low")
    assert sheet.entered() == ",Math,Law / West,88,75 / North,80,70 / South,69, / New,, / East,,66"
    sheet.click(0, 0)
    sheet.press("Alt+Shift+ArrowDown")
    sheet.menu("Columns", "Swap rows and columns")
    end = sheet.entered()
    assert end.startswith(",North,West,South,New,East / Math,80,88")
    sheet.press(*["ControlOrMeta+z"] * 7)
    assert sheet.entered() == START
    sheet.press(*["ControlOrMeta+y"] * 7)
    assert sheet.entered() == end


def test_finding_and_hiding_change_the_view_and_not_the_fit(sheet):
    sheet.enter(4, -1, "Nowhere east")
    estimate = sheet.estimates()[0]
    sheet.page.get_by_label("Find rows").fill("EAST")
    expect(sheet.page.get_by_role("rowheader")).to_have_text(["East", "Nowhere east"])
    sheet.page.get_by_label("Hide empty").check()
    expect(sheet.page.get_by_role("rowheader")).to_have_text(["East"])
    sheet.page.reload()
    assert (sheet.entered(), sheet.estimates()) == (",Law,Art,Math / East,66,48,", [estimate])
    sheet.page.get_by_label("Find columns").fill("zzz")
    expect(sheet.page.locator("#window")).to_contain_text("No columns to show")


def test_an_input_method_composes_a_label_with_no_stray_letter(sheet):
    sheet.click(-1, 2)
    keys = sheet.page.context.new_cdp_session(sheet.page)

    def composing_key(key):
        keys.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": key, "windowsVirtualKeyCode": 229})

    composing_key("s")
    for text in ("s", "shuxue", "数学"):
        keys.send("Input.imeSetComposition", {"text": text, "selectionStart": len(text), "selectionEnd": len(text)})
    composing_key("Enter")
    keys.send("Input.insertText", {"text": "数学"})
    composing_key("Enter")  # Safari sends the confirming Enter after the composition has ended.
    expect(sheet.page.locator("#editor.editing")).to_have_value("数学")
    sheet.press("Enter")
    assert sheet.entered().startswith(",Law,Art,数学 /")


def test_a_large_table_renders_only_its_window_and_is_edited_anywhere(server, visit):
    url = server.create(generated(1000, 150, known=0.3))[0]
    sheet = visit(url)
    expect(sheet.cell(0, 0)).to_have_id("active")
    sheet.press("Control+End", "7", "Enter")
    expect(sheet.cell(999, 149)).to_have_text("7")
    expect(sheet.cell(999, 149)).to_be_in_viewport()
    expect(sheet.page.get_by_role("progressbar")).to_be_attached()
    sheet.page.evaluate("scroller.scrollTo(56 * grid.rows[0].cells[1].offsetWidth, 14000)")
    expect(sheet.cell(505, 58)).to_be_in_viewport()
    assert sheet.page.get_by_role("gridcell").count() < 2000
    assert server.entered(url)[-1].endswith(",7")


def test_a_table_with_every_line_deleted_can_be_typed_in_again(sheet):
    for menu, item in (("Rows", "Delete row"), ("Columns", "Delete column")):
        sheet.press("ControlOrMeta+a")
        sheet.menu(menu, item)
        sheet.settled()
    expect(sheet.page.get_by_role("gridcell").and_(sheet.page.locator("[role]"))).to_have_count(0)
    sheet.enter(0, 0, "5")
    assert sheet.entered() == ",Column 1 / Row 1,5"
