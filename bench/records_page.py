"""Times a layered sheet in Chromium, against a real server: python -m bench.records_page"""

import itertools
import shutil
import tempfile
from collections.abc import Iterator

import numpy as np
from playwright.sync_api import Page, sync_playwright

from tests.support import Server

from .page import NEW_ESTIMATES, edits, opened, show

# Milliseconds from choosing a layer until the frame that shows its cells.
CHOSEN = """async label => {
    const start = performance.now(), select = document.querySelector("#layers select");
    select.value = label;
    select.dispatchEvent(new Event("change", {bubbles: true}));
    do await new Promise(requestAnimationFrame); while (document.querySelector("#grid .unknown"));
    return performance.now() - start;
}"""


def published_figures(shape: tuple[int, int, int], known: float = 0.5) -> str:
    """A made-up CSV of pay by school, major and year, with counts and a fact."""
    random = np.random.default_rng(0)
    effects = [random.normal(0, sd, size) for sd, size in zip((0.15, 0.3, 0.05), shape, strict=True)]
    lines = ["school,major,year,sector,n,pay"]
    for school, major, year in itertools.product(*map(range, shape)):
        if school + major == 0 or random.random() < known:
            count = random.integers(5, 200)
            log = effects[0][school] + effects[1][major] + effects[2][year] + random.normal(0, 0.3 / count**0.5)
            lines.append(f"S{school}x,M{major}x,{2020 + year},Sector {school % 3},{count},{50_000 * np.exp(log):.0f}")
    return "\n".join(lines)


def layer_changes(page: Page, url: str, labels: list[str]) -> Iterator[float]:
    opened(page, url, "#plot .hm")
    for label in labels:
        page.wait_for_timeout(700)
        yield page.evaluate(CHOSEN, label)


def main() -> None:
    roles = {"row_labels": "school", "column_labels": "major", "values": "pay", "layers": "year", "count": "n"}
    with tempfile.TemporaryDirectory() as data, Server(data) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 850}, bypass_csp=True)
        for name, known in (("half", 0.5), ("nearly all", 0.95)):
            files = {"file": ("pay.csv", published_figures((50, 20, 5), known))}
            made = server.http.post("/api/sheets", data=roles | {"layout": "long", "facts": "sector"}, files=files)
            url = made.json()["edit_url"]
            server.table(url)
            years = [str(year) for year in range(2020, 2025)]
            show(f"50 x 20 x 5, {name} known: another layer", layer_changes(page, url, [*years, "", *years]))
            show(
                f"50 x 20 x 5, {name} known: Enter to new estimates",
                edits(page, f"{url}?layer.year=2020", NEW_ESTIMATES),
            )
        browser.close()


if __name__ == "__main__":
    main()
