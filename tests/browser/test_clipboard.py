import pytest
from playwright.sync_api import expect

from tests.support import generated


@pytest.fixture
def column(server, visit):
    return visit(server.create({"rows": list("abc"), "columns": ["X"], "values": [[1], [2], [3]]})[0]).settled()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("8\r\n9\r\n", ",X / a,8 / b,9 / c,3"),
        ("\n\n7", ",X / a, / b, / c,7"),
        ("\t\t5", ",X,Column 2,Column 3 / a,,,5 / b,2,, / c,3,,"),
        ('"two\nlines"', ",X / a,two\nlines / b,2 / c,3"),
        ("4\n5\n6\n$61k", ",X / a,4 / b,5 / c,6 / Row 4,$61,000"),
    ],
)
def test_a_paste_lands_and_one_undo_takes_it_back(column, text, expected):
    column.paste(text)
    assert column.entered() == expected
    column.press("ControlOrMeta+z")
    assert column.entered() == ",X / a,1 / b,2 / c,3"


def test_a_copy_has_the_estimates_and_pasting_it_back_leaves_them_gaps(sheet):
    sheet.click(1, 0)
    sheet.click(1, 2, modifiers=["Shift"])
    text, html = sheet.copied()
    assert text == f"66\t48\t{sheet.cell(1, 2).inner_text()}"
    assert html.count("data-estimate") == html.count("italic") == 1
    sheet.click(0, 0)
    sheet.press("ControlOrMeta+v")
    assert "North,66,48, /" in sheet.entered()


def test_a_whole_sheet_pasted_at_home_keeps_its_gaps(server, sheet):
    entered, first = sheet.entered(), sheet.url
    sheet.press("ControlOrMeta+a", "ControlOrMeta+c")
    sheet.page.goto(server.url)
    sheet.press("ControlOrMeta+v")
    assert sheet.entered() == entered
    assert sheet.url != first


def test_cut_moves_cells(sheet):
    sheet.press("Shift+ArrowRight", "ControlOrMeta+x", "ArrowDown", "ControlOrMeta+v")
    assert "North,,,80 / East,70,50, /" in sheet.entered()


def test_cells_out_of_view_are_copied_too(server, visit):
    body = generated(300, 20, known=1)
    sheet = visit(server.create(body)[1]).settled()
    sheet.press("Control+ ")
    assert sheet.copied()[0].split("\n") == [f"{line[0]:,.0f}" for line in body["values"]]


def test_labels_stay_text_in_the_page_the_plot_and_the_clipboard(server, visit):
    labels = ["=1+1", "<b>x</b>", '<a href="/">x</a>', "%{z} &amp;"]
    body = {"rows": labels, "columns": labels[:2], "values": [[1, 2], [2, 4], [3, None], [-4, 8]]}
    sheet = visit(server.create(body)[0]).settled()
    expect(sheet.page.get_by_role("rowheader")).to_have_text(labels)
    expect(sheet.page.locator("#map-rows span")).to_have_text(labels)
    expect(sheet.page.locator("#grid a, #grid b, #map a")).to_have_count(0)
    sheet.press("ControlOrMeta+a")
    text, html = sheet.copied()
    assert text.startswith("\t'=1+1\t<b>x</b>\n'=1+1\t1\t2\n")
    assert text.endswith("\t-4\t8")
    assert "<td>&lt;b&gt;x&lt;/b&gt;</td>" in html
