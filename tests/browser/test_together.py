import re

from playwright.sync_api import expect


def test_a_colleagues_edit_appears_highlighted_without_disturbing_typing(sheet, visit):
    colleague = visit(sheet.url).settled()
    sheet.click(1, 2)
    sheet.type("7")
    colleague.enter(0, 0, "71")
    expect(sheet.cell(0, 0)).to_have_class(re.compile("changed"))
    sheet.type("7")
    sheet.press("Enter")
    assert "North,71,50,80 / East,66,48,77" in sheet.entered()
    expect(sheet.cell(0, 0)).not_to_have_class(re.compile("changed"))


def test_a_half_typed_title_outlasts_a_colleagues_edit(server, sheet):
    sheet.page.get_by_label("Title").fill("Half")
    server.write(sheet.url, "North", "Law", 71)
    expect(sheet.cell(0, 0)).to_have_text("71")
    sheet.type(" done")
    sheet.press("Tab")
    assert server.table(sheet.settled().url)["title"] == "Half done"


def test_on_one_cell_the_later_wins_and_the_other_is_told(sheet, visit):
    colleague = visit(sheet.url).settled()
    colleague.button("History").click()
    colleague.page.get_by_label("Your name").fill("Finance <team>")
    colleague.press("Escape")
    sheet.enter(0, 0, "1")
    sheet.settled()
    expect(colleague.cell(0, 0)).to_have_text("1")
    colleague.enter(0, 0, "2")
    expect(sheet.notices).to_contain_text("Finance <team> changed North / Law from your 1 to 2.")
    assert sheet.entered() == colleague.entered()
    expect(colleague.notices).to_be_empty()


def test_a_value_lands_in_its_cell_when_a_row_above_is_deleted(sheet, visit):
    colleague = visit(sheet.url).settled()
    sheet.click(2, 0)
    sheet.type("6")
    colleague.menu("Rows", "Delete row")
    expect(sheet.cell(0, -1)).to_have_text("East")
    sheet.press("0", "Enter")
    assert sheet.entered() == ",Law,Art,Math / East,66,48, / South,60,41,69 / West,75,55,88"
    assert sheet.active() == (2, 0)


def test_a_value_for_a_deleted_row_is_refused_visibly(sheet, visit):
    colleague = visit(sheet.url).settled()
    sheet.type("42")
    colleague.menu("Rows", "Delete row")
    expect(sheet.cell(0, -1)).to_have_text("East")
    sheet.press("Enter")
    expect(sheet.notices).to_contain_text("“42” was not saved: its row has been deleted.")
    assert "42" not in sheet.entered()


def test_history_shows_a_cleared_sheet_and_restores_it_in_one_step(sheet, visit):
    before, colleague = sheet.entered(), visit(sheet.url).settled()
    colleague.press("ControlOrMeta+a", "Delete")
    expect(sheet.page.locator("#summary")).to_contain_text("No numbers yet")
    sheet.button("History").click()
    expect(sheet.page.locator("#history li").first).to_contain_text("Cleared 10 cells")
    sheet.page.get_by_text("Old and new values").click()
    expect(sheet.page.locator("#history tr").nth(1)).to_have_text("North / Law70a gap")
    sheet.button("Go back to before this").click()
    assert sheet.entered() == before


def test_history_undoes_one_change_and_keeps_the_later_ones(server, sheet):
    server.write(sheet.url, "North", "Law", 1)
    server.write(sheet.url, "East", "Law", 2)
    sheet.button("History").click()
    sheet.button("Undo this change").nth(1).click()
    assert "North,70,50,80 / East,2," in sheet.entered()


def test_keys_after_a_colleague_deletes_the_selected_row_land_nowhere(sheet, visit):
    colleague = visit(sheet.url).settled()
    colleague.menu("Rows", "Delete row")
    expect(sheet.notices).to_contain_text("The selected row, “North”, is gone")
    sheet.type("11\t12\n13\n")
    expect(sheet.notices).to_contain_text("“13” was not saved: its row has been deleted.")
    assert sheet.entered() == colleague.entered()
    sheet.enter(0, 0, "5")
    assert "East,5," in sheet.entered()


def test_enter_in_find_leads_back_to_the_grid_after_a_colleague_deletes_the_selected_row(sheet, visit):
    colleague = visit(sheet.url).settled()
    colleague.menu("Rows", "Delete row")
    expect(sheet.notices).to_contain_text("is gone")
    sheet.press("Control+f", "Enter")
    sheet.type("67\n")
    assert "East,67,48," in sheet.entered()


def test_two_titles_at_once_are_told_to_both_under_the_names_given(sheet, visit):
    colleague = visit(sheet.url).settled()
    for person, name in ((sheet, "Payroll"), (colleague, "Finance")):
        person.page.get_by_placeholder("Add your name").fill(name)
        person.page.get_by_label("Title").fill(f"By {name}")
    sheet.press("Enter")
    sheet.settled()
    colleague.press("Enter")
    expect(sheet.notices).to_contain_text("Finance changed the title from your “By Payroll” to “By Finance”.")
    expect(colleague.notices).to_contain_text("just after Payroll had made it “By Payroll”")
    expect(sheet.page.get_by_label("Title")).to_have_value("By Finance")


def test_an_old_offline_edit_yields_to_a_newer_value(server, sheet):
    sheet.link_is(down=True)
    sheet.enter(0, 0, "1")
    expect(sheet.status).to_have_text("Not saved")
    server.write(sheet.url, "North", "Law", 2)
    sheet.link_is()
    expect(sheet.notices).to_contain_text("North / Law to 1 was not saved: someone has since made it 2.")
    assert "North,2," in sheet.entered()


def test_an_overwrite_while_the_page_was_closed_is_told_on_the_next_visit(server, sheet):
    url = sheet.url
    sheet.enter(0, 0, "1")
    sheet.settled().page.goto(server.url)
    server.write(url, "North", "Law", 2)
    page = sheet.page.context.new_page()
    page.goto(url)
    expect(page.locator("#notices")).to_contain_text("from your 1 to 2")


def test_after_a_colleagues_replacing_import_the_selection_keeps_its_labels(server, sheet):
    sheet.link_is(down=True)
    sheet.click(3, 2)
    sheet.type("888\n")
    sheet.press("ArrowUp")
    server.http.post(f"{sheet.url}/import?mode=replace", content=",Math,Law\nWest,1,2\nNorth,3,4").raise_for_status()
    sheet.link_is()
    expect(sheet.notices).to_contain_text(
        "the table was replaced, or its row and column deleted. It was for West / Math."
    )
    expect(sheet.cell(0, -1)).to_have_text("West")
    assert sheet.active() == (0, 0)


def test_a_colleagues_transpose_is_told_and_a_run_of_tabs_keeps_to_its_lines(sheet, visit):
    colleague = visit(sheet.url).settled()
    sheet.click(1, 0)
    sheet.type("1\t2")
    colleague.menu("Rows", "Swap rows and columns")
    expect(sheet.notices).to_contain_text("Rows and columns have been swapped.")
    sheet.type("\t3\n4\t5\n")
    assert sheet.entered() == ",North,East,South,West / Law,70,1,4,75 / Art,50,2,5,55 / Math,80,3,69,88"


def test_many_overwrites_make_one_notice(server, sheet):
    sheet.paste("\n".join(["1\t1\t1"] * 4))
    sheet.settled()
    for row in ("North", "East", "South", "West"):
        for column in ("Law", "Art", "Math"):
            server.write(sheet.url, row, column, 2)
    expect(sheet.notices).to_contain_text("And 11 more")
    assert sheet.notices.bounding_box()["height"] < 80
    sheet.button("OK").click()
    expect(sheet.notices).to_be_empty()


def test_an_old_version_is_viewed_linked_to_and_restored(sheet, visit):
    sheet.enter(0, 0, "1")
    sheet.enter(0, 0, "2")
    sheet.settled().button("History").click()
    sheet.page.get_by_label("View version 1").click()
    expect(sheet.page.get_by_text("This is version 1")).to_be_visible()
    assert "North,1," in visit(sheet.link("view")).entered()
    sheet.button("Restore this version").click()
    expect(sheet.status).to_have_text("Saved")
    assert "North,1," in sheet.entered()
    sheet.button("History").click()
    expect(sheet.page.locator("#history li")).to_contain_text(["Restored version 1", "from 1 to 2", "from 70 to 1"])


def test_replacing_the_edit_link_shuts_out_its_holders(sheet, visit):
    colleague = visit(sheet.url).settled()
    sheet.button("Share").click()
    sheet.page.get_by_text("Replace the edit link").click()
    sheet.button("End it and make a new one").click()
    expect(colleague.page.locator("#trouble")).to_contain_text("it was replaced")
    expect(sheet.page.locator("#edit-link")).to_have_value(re.compile(rf"^{re.escape(sheet.url)}($|\?)"))
    colleague.enter(0, 0, "1")
    expect(colleague.status).to_have_text("Not saved")


def test_a_deleted_sheet_is_gone_from_its_link_and_from_home(sheet):
    url = sheet.url
    sheet.menu("More", "Delete this sheet")
    sheet.button("Delete the sheet").click()
    expect(sheet.page.get_by_text("The sheet is deleted")).to_be_visible()
    expect(sheet.page.locator("#recent")).to_be_hidden()
    sheet.page.goto(url)
    expect(sheet.page.get_by_role("heading")).to_have_text("There is no sheet here")


def test_an_import_merges_by_label_as_one_undoable_change(sheet):
    before = sheet.entered()
    sheet.button("Import").click()
    for text in ("words", ",Math,Music\nEast,77,\nPort,1,2"):
        sheet.page.locator("#import textarea").fill(text)
        sheet.page.locator("#import").get_by_role("button", name="Import").click()
        if text == "words":
            expect(sheet.page.locator("#import .preview [role=alert]")).to_contain_text("no table here")
    sheet.button("Use this table").click()
    expect(sheet.cell(4, -1)).to_have_text("Port")
    assert sheet.entered().endswith("East,66,48,77, / South,,41,69, / West,75,55,88, / Port,,,1,2")
    sheet.button("Undo").click()
    assert sheet.entered() == before
