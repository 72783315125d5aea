import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.support import eventually, generated

PHONE = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}
# The share of the tile's estimated cells, and of its entered ones, whose middle third has ink on it.
INKED = """estimated => {
    const canvas = document.querySelector("#plot-marks"), [{z, x0, y0}] = plot.data;
    const [width, height] = [canvas.width / z[0].length, canvas.height / z.length];
    const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const found = {true: [], false: []};
    z.forEach((row, i) => row.forEach((_, j) => {
        const y = Math.floor((i + 0.5) * height), x = Math.floor((j + 0.5) * width);
        const isInked = [-2, -1, 0, 1].some(step => data[4 * (y * canvas.width + x + step) + 3] > 60);
        found[estimated[y0 + i][x0 + j]].push(isInked);
    }));
    return [true, false].map(kind => found[kind].filter(Boolean).length / found[kind].length);
}"""


@pytest.fixture(scope="module")
def links(server):
    return server.create(generated(130, 24) | {"title": "Pay: 2026/27"})


def opened(visit, url, **options):
    sheet = visit(url, **options).settled()
    sheet.heatmap()
    return sheet


def cell_box(sheet):
    return sheet.page.locator("#plot-cursor").bounding_box()


def labels_in_view(sheet):
    return sheet.page.evaluate("""() => {
        const top = document.querySelector("#map-columns").getBoundingClientRect().bottom;
        const {bottom} = document.querySelector("#map").getBoundingClientRect();
        const isInside = ({y, height}) => y >= top && y + height <= bottom;
        return [...document.querySelectorAll("#map-rows span")]
            .filter(label => isInside(label.getBoundingClientRect())).map(label => label.textContent);
    }""")


def drag_to_zoom(sheet):
    box, mouse = cell_box(sheet), sheet.page.mouse
    mouse.move(box["x"] + 2.5 * box["width"], box["y"] + 3.5 * box["height"])
    mouse.down()
    mouse.move(box["x"] + 5.5 * box["width"], box["y"] + 13.5 * box["height"], steps=3)
    mouse.up()
    expect(sheet.page).to_have_url(re.compile("zoom="))


def test_every_line_is_labelled_as_the_plot_scrolls_under_its_labels(visit, links):
    sheet = opened(visit, links[1])
    header = sheet.page.locator("#map-columns").bounding_box()
    seen = set()
    for top in range(0, 2100, 300):
        sheet.page.evaluate("top => { map.scrollTop = top; return new Promise(requestAnimationFrame) }", top)
        seen.update(labels_in_view(sheet))
    assert seen == set(generated(130, 24)["rows"])
    assert sheet.page.locator("#map-columns").bounding_box() == header
    expect(sheet.page.locator("#map-columns span")).to_have_count(24)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_estimates_alone_are_marked_at_the_usual_size_and_when_all_fit(server, visit, links, scheme):
    sheet = opened(visit, links[1], color_scheme=scheme)
    estimated = server.table(links[1])["estimated"]
    assert sheet.page.evaluate(INKED, estimated) == [1, 0]
    sheet.button("Fit all").click()
    expect(sheet.page.locator("#panel")).to_have_attribute("data-mark", "hatching")
    assert sheet.page.evaluate(INKED, estimated) == [1, 0]
    assert sheet.page.evaluate("map.scrollHeight <= map.clientHeight && map.scrollWidth <= map.clientWidth")


def test_a_zoom_shows_numbers_goes_with_a_link_and_ends_with_a_double_click(visit, links):
    sheet = opened(visit, links[0])
    drag_to_zoom(sheet)
    expect(sheet.page.locator("#plot")).to_contain_text("≈")
    shown = labels_in_view(sheet)
    assert (shown[0], len(shown)) == ("School AAD", 11)
    viewer = opened(visit, sheet.link("view"))
    assert labels_in_view(viewer) == shown
    viewer.page.get_by_label("Find rows").fill("School AAB")
    eventually(lambda: labels_in_view(viewer) == ["School AAB"])

    before = sheet.heatmap()["levels"]
    sheet.enter(0, 0, "80000")
    eventually(lambda: sheet.heatmap()["levels"] != before)
    assert labels_in_view(sheet) == shown
    selected = sheet.active()
    sheet.page.locator("#map").dblclick()
    expect(sheet.page).not_to_have_url(re.compile("zoom="))
    assert sheet.active() == selected


def test_pointing_names_a_cell_and_a_click_selects_it(visit, links):
    sheet = opened(visit, links[1])
    box = cell_box(sheet)
    point = box["x"] + 1.5 * box["width"], box["y"] + 2.5 * box["height"]
    sheet.page.mouse.move(*point)
    expect(sheet.page.locator("#plot-hover")).to_contain_text(re.compile(r"School AAC.*Major AAB.*\d,\d{3} e"))
    sheet.page.mouse.click(*point)
    expect(sheet.selection).to_contain_text("School AAC / Major AAB")
    assert cell_box(sheet)["y"] == pytest.approx(box["y"] + 2 * box["height"])


def test_a_finger_pans_and_two_zoom(visit, links):
    sheet = opened(visit, links[1], **PHONE)
    sheet.page.locator("#map").scroll_into_view_if_needed()
    box = sheet.page.locator("#map").bounding_box()
    x, y = box["x"] + 230, box["y"] + 300
    session = sheet.page.context.new_cdp_session(sheet.page)

    def gesture(fingers):
        for step in range(8):
            points = [{"x": x + across, "y": y + down} for across, down in fingers(step)]
            session.send(
                "Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": points}
            )
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    width = cell_box(sheet)["width"]
    gesture(lambda step: [(-20 - 10 * step, 0), (20 + 10 * step, 0)])
    assert cell_box(sheet)["width"] > 2 * width
    top = sheet.page.evaluate("map.scrollTop")
    gesture(lambda step: [(0, -20 * step)])
    eventually(lambda: sheet.page.evaluate("map.scrollTop") > top + 80)


def test_a_short_label_keeps_what_tells_it_apart_and_more_room_gives_it_whole(server, visit):
    body = generated(40, 30)
    start = "The Agricultural and Mechanical University of Texas at "
    body["rows"][:4] = [
        f"{start}{town}, {campus} Campus" for town in ("Austin", "Dallas") for campus in ("North", "South")
    ]
    sheet = opened(visit, server.create(body)[0])
    shown = labels_in_view(sheet)[:4]
    assert all("…" in label for label in shown)
    assert [re.findall("Austin|Dallas|North|South", label) for label in shown] == [
        [town, campus] for town in ("Austin", "Dallas") for campus in ("North", "South")
    ]
    sheet.page.locator("#splitter").drag_to(sheet.cell(0, -1), target_position={"x": 200, "y": 5})
    eventually(lambda: len(labels_in_view(sheet)[0]) > len(shown[0]))
    sheet.button("Fill the window").click()
    eventually(lambda: labels_in_view(sheet)[:4] == body["rows"][:4])
    sheet.page.locator("#map").click()
    sheet.type("5\n")
    sheet.press("Escape")
    assert ",5," not in sheet.entered() + ","


def test_a_picture_has_whole_labels_and_the_sheets_name(server, visit):
    body = generated(60, 5) | {"title": "Pay: 2026/27"}
    body["rows"][0] = "A <b>very</b> long %{x} label " * 4 + "ends"
    body["rows"][1] = "Bell\x07 here"
    sheet = opened(visit, server.create(body)[0])
    files = {}
    for kind in ("PNG", "SVG"):
        with sheet.page.expect_download() as download:
            sheet.button(f"Download as {kind}").click()
        files[download.value.suggested_filename] = download.value.path().read_bytes()
    assert files["Pay 2026 27 (heatmap).png"].startswith(b"\x89PNG")
    texts = set(ElementTree.fromstring(files["Pay 2026 27 (heatmap).svg"]).itertext())
    assert texts >= {body["rows"][0], *body["rows"][2:], "Pay: 2026/27", "≈ marks an estimate."}


def test_a_sequence_draws_the_selected_row_with_a_band(server, visit):
    body = generated(8, 9, known=0.8) | {"columns": [str(year) for year in range(2000, 2009)]}
    body["values"][2][4] = None
    url = server.create(body)[0]
    sheet = opened(visit, url)
    sheet.click(2, 0)
    expect(sheet.page.locator("#line b")).to_have_text("School AAC")
    table = server.table(url)
    drawn = sheet.page.evaluate("document.querySelector('#line-plot').data.map(trace => trace.y[4])")
    assert drawn == pytest.approx([table[name][2][4] for name in ("low", "high", "values")], rel=1e-3)
