"""The tabs on a sheet that is too large to hold every cell."""

import csv
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.tabs import open_tab
from tests.support import eventually


@pytest.fixture(scope="module")
def links(server):
    """2,500 users and 1,000 films of two genres; each user likes one."""
    random = np.random.default_rng(0)
    users, films = np.divmod(np.unique(random.integers(0, 2_500_000, 60_000)), 1000)
    stars = np.clip(np.round(3 + np.where(users % 2 == films % 2, 1, -1) + random.normal(0, 0.5, len(users))), 1, 5)
    lines = (f"User {user},Film {film},{star:.0f}\n" for user, film, star in zip(users, films, stars, strict=True))
    made = server.http.post(
        "/api/sheets", files={"file": ("ratings.csv", "user,item,rating\n" + "".join(lines))}
    ).json()
    eventually(lambda: server.http.get(made["view_url"] + "/top.csv?n=1").is_success, 180)
    return made["edit_url"], made["view_url"]


def test_a_user_is_found_and_gets_the_recommendations_that_the_export_has(server, visit, links):
    sheet = visit(links[1]).settled()
    panel = open_tab(sheet, "Ranking")
    sheet.page.get_by_label("Find rows").fill("User 1234")
    expect(sheet.page.get_by_label("Which row").locator(":checked")).to_have_text("User 1234")
    exported = csv.reader(server.http.get(f"{links[1]}/top.csv?n=5").text.splitlines())
    films = [next(text for text in line if text.startswith("Film")) for line in exported if "User 1234" in line]
    assert panel.locator(".ranks .goes").all_inner_texts()[:5] == films

    panel.locator(".ranks .goes").first.click()
    expect(panel.locator("#question")).to_have_text("Top picks for User 1234")
    sheet.button(f"Films like {films[0]}").click()
    expect(panel.locator("#question")).to_have_text(f"Films like {films[0]}")
    alike = panel.locator(".ranks .goes").all_inner_texts()[:8]
    assert all(re.fullmatch(r"Film \d*[02468]", film) for film in alike)
    panel.locator(".ranks .goes").first.click()
    expect(sheet.selection).to_contain_text(f"User 1234 / {alike[0]}:")
    expect(panel.locator("[aria-current] .goes")).to_have_text(alike[0])
    expect(panel.locator("#question")).to_have_text(f"Films like {films[0]}")


def test_the_heatmap_follows_the_grid_or_gives_an_overview(visit, links):
    sheet = visit(links[1]).settled()
    expect(sheet.page.locator(".legend")).to_contain_text("Rows 1 to 28 of 2,500")
    sheet.page.evaluate("scroller.scrollTo(0, 28 * 1000)")
    expect(sheet.page.locator(".legend")).to_contain_text("Rows 1,001 to 1,028")
    sheet.button("Overview").click()
    eventually(lambda: len(sheet.heatmap()["rows"]["ids"]) == 60)
    counts = re.findall(r"on average, of ([\d,]+)", str(sheet.heatmap()["texts"]))
    assert 59_000 < sum(map(int, counts)) <= 60_000


def test_what_cannot_be_done_at_this_size_says_so(visit, links):
    sheet = visit(links[0]).settled()
    sheet.page.locator("[data-estimate]").first.click()
    for name in ("Why", "Checks", "Methods"):
        expect(open_tab(sheet, name)).to_contain_text("a table of this size")
    expect(sheet.page.get_by_label("Effort")).to_be_editable()
