import re

import pytest
from playwright.sync_api import expect

from tests.browser.tabs import open_tab
from tests.support import generated


def example(server, visit, name):
    return visit(server.url + server.http.post(f"/sheets/examples/{name}").headers["Location"]).settled()


def test_why_follows_the_selection_and_a_viewer_finds_the_swaying_value(sheet, visit):
    sheet.click(1, 2)
    sheet.button("Why?").click()
    expect(sheet.page.locator("#panel h2")).to_have_text("East / Math")
    sheet.click(2, 0)
    expect(sheet.page.locator("#panel h2")).to_have_text("South / Law")
    expect(sheet.page).to_have_url(re.compile("cell=3-5"))
    viewer = visit(sheet.link("view"))
    viewer.button("Find the value that sways it most").click()
    expect(viewer.page.locator("#sway")).to_contain_text("It is swayed most by")
    name = viewer.page.locator("#sway .goes").inner_text()
    viewer.page.locator("#sway .goes").click()
    expect(viewer.selection).to_contain_text(f"{name}:")


def test_a_ranking_is_picked_narrowed_shared_and_follows_an_edit(sheet, visit):
    panel = open_tab(sheet, "Ranking")
    sheet.button("Best row for Law").click()
    sheet.page.get_by_label("Which column").select_option(label="Math")
    expect(panel.locator(".ranks .goes")).to_have_text(["West", "North", "East", "South"])
    sheet.enter(3, 2, "78")
    expect(panel.locator(".ranks .goes").first).to_have_text("North")
    sheet.page.get_by_label("Which cells").select_option("estimated")
    expect(panel.locator("#verdict")).to_contain_text("East is the only one")
    panel.locator(".ranks .goes").click()
    assert sheet.active() == (1, 2)
    expect(sheet.page).to_have_url(re.compile("cell=2-7"))
    expect(visit(sheet.link("view")).page.locator("#verdict")).to_contain_text("East is the only one")
    sheet.click(0, 0)
    expect(sheet.page.get_by_label("Which column")).to_have_value("5")


def test_a_suspect_is_dismissed_and_a_gap_is_marked_as_not_existing(server, visit):
    body = generated(12, 8, known=0.8, seed=1)
    body["values"][0][0] *= 10
    sheet = visit(server.create(body)[0]).settled()
    panel = open_tab(sheet, "Checks")
    expect(panel.locator("#suspects")).to_contain_text("10 times too large")
    viewer = visit(sheet.link("view"))
    expect(viewer.page.locator("#collect li")).to_have_count(10)
    expect(viewer.page.locator("#panel .button")).to_have_count(0)

    panel.get_by_role("button", name="It is right").click()
    expect(sheet.page.locator("#grid .suspect")).to_have_count(0)
    panel.get_by_role("button", name="Doubt again").click()
    expect(sheet.page.locator("#grid .suspect")).to_have_count(1)

    first = panel.locator("#collect .goes").first.inner_text()
    panel.get_by_role("button", name=f"Does not exist: {first}").click()
    expect(panel.locator("#collect")).to_contain_text("1 gap is marked as not existing")
    expect(panel.locator("#collect li")).to_have_count(10)
    expect(panel.locator("#collect")).not_to_contain_text(first)


def test_methods_tells_the_articles_story_and_a_bar_sets_the_rank(server, visit):
    sheet = example(server, visit, "small")
    panel = open_tab(sheet, "Methods")
    expect(panel.locator("#story tbody tr").first).to_have_text(re.compile(r"Computing\s*9,900\s*15,000"))
    panel.locator("#card-svd .scatter").click()
    assert sheet.estimates() == pytest.approx([9898.5, 9571.95], abs=0.05)
    sheet.button("Keep 3").click()
    assert sheet.estimates() == pytest.approx([9900, 9900])
    expect(sheet.page.get_by_label("Rank", exact=True)).to_have_value("3")
    sheet.button("Undo").click()
    sheet.button("Undo").click()
    expect(sheet.page.locator("#method-auto")).to_be_checked()
    expect(sheet.page.get_by_label("Rank", exact=True)).to_have_value("")


def test_the_cards_of_methods_fill_in_and_nothing_moves(server, visit):
    url = server.create(generated(60, 30))[0]
    server.set(url, steps=10_000)  # The last card takes a while.
    page = visit(url).settled().page
    page.evaluate("""() => {
        window.seen = [];
        const top = (id) => document.getElementById(id).getBoundingClientRect().top;
        const note = () => seen.push([document.querySelectorAll("svg.scatter").length, top("card-sgd"), top("inside")]);
        new MutationObserver(() => document.getElementById("inside") && note())
            .observe(document.getElementById("tab-body"), { childList: true, subtree: true });
    }""")
    page.get_by_role("tab", name="Methods").click()
    expect(page.locator("svg.scatter")).to_have_count(4, timeout=60_000)
    first, *_, last = page.evaluate("seen")
    assert first[0] < last[0] == 4
    assert first[1:] == last[1:]


def test_a_link_to_a_version_explores_that_version(sheet, visit):
    open_tab(sheet, "Ranking")
    url = sheet.link("pinned")
    sheet.enter(0, 1, "99")
    sheet.press("ArrowUp")
    expect(sheet.page.locator("#verdict")).to_contain_text("Art")
    expect(visit(url).page.locator("#verdict")).to_contain_text("Math")


def test_only_the_open_tab_is_asked_for(sheet):
    sheet.heatmap()
    open_tab(sheet, "Ranking")
    asked = []
    sheet.page.on("request", lambda request: asked.append(request.url.split("?")[0].rsplit("/", 1)[1]))
    sheet.enter(0, 0, "71")
    sheet.settled().page.wait_for_timeout(400)
    assert set(asked) - {"edits", "live", "cell", "icon.svg"} == {"ranking"}


def test_a_tab_that_cannot_be_loaded_says_so_and_recovers(sheet):
    sheet.page.route("**/checks?*", lambda route: route.abort())
    sheet.page.get_by_role("tab", name="Checks").click()
    expect(sheet.page.locator("#tab-trouble")).to_contain_text("The server cannot be reached.")
    sheet.page.unroute("**/checks?*")
    expect(sheet.page.locator("#collect")).to_be_visible()


def test_a_ranking_keeps_its_question_when_an_entry_is_clicked_and_follows_find(sheet):
    panel = open_tab(sheet, "Ranking")
    sheet.click(-1, 2)
    expect(panel.locator("#question")).to_have_text("Best row for Math")
    panel.locator(".ranks .goes").first.click()
    expect(panel.locator("[aria-current] .goes")).to_have_text("West")
    expect(panel.locator("#question")).to_have_text("Best row for Math")
    sheet.page.get_by_label("Find rows").fill("th")
    expect(panel.locator(".ranks .goes")).to_have_text(["North", "South"])


def test_find_prefers_an_exact_match_and_a_link_opens_on_it(server, visit):
    body = generated(4, 3) | {"rows": ["7", "64993", "4993", "49930"]}
    sheet = visit(server.create(body)[0]).settled()
    sheet.page.get_by_label("Find rows").press_sequentially("4993")
    expect(sheet.selection).to_contain_text(re.compile(r"^\s*4993 /"))
    expect(visit(sheet.link("view")).selection).to_contain_text(re.compile(r"^\s*4993 /"))


def test_back_returns_to_the_previous_tab_and_leaves_the_selection(sheet):
    open_tab(sheet, "Why")
    open_tab(sheet, "Ranking")
    sheet.click(2, 0)
    expect(sheet.page).to_have_url(re.compile("cell=3-5"))
    sheet.page.go_back()
    expect(sheet.page.locator("#panel h2")).to_have_text("South / Law")
    expect(sheet.page).to_have_url(re.compile("(?=.*tab=why).*cell=3-5"))
    sheet.page.go_forward()
    expect(sheet.page.locator("#verdict")).to_be_visible()


def test_a_second_click_marks_no_second_gap_and_marked_gaps_are_put_back(server, visit):
    url = server.create(generated(12, 8))[0]
    sheet = visit(url).settled()
    panel = open_tab(sheet, "Checks")
    button = panel.get_by_role("button", name="Does not exist").first
    box = button.bounding_box()
    button.dblclick()
    expect(panel.locator("#collect")).to_contain_text("1 gap is marked")
    sheet.page.mouse.click(box["x"] + 9, box["y"] + 9)
    sheet.settled().button("List them").click()
    expect(panel.locator("#marked li")).to_have_count(1)
    panel.get_by_role("button", name="Put back").click()
    expect(sheet.page.locator("#grid .absent")).to_have_count(0)
