"""Times the page in Chromium, against a real server: python -m bench.page"""

import itertools
import json
import shutil
import tempfile
import time
from collections.abc import Iterator
from statistics import median

from playwright.sync_api import Page, sync_playwright

from bench.ratings_generated import ratings
from tests.support import Server, eventually, generated

# Milliseconds from Enter or Tab until the frame after `isDone` first holds.
AFTER_ENTER = """isDone => { window.timing = new Promise(resolve => {
    const before = grid.dataset.state, check = new Function("old", `return ${isDone}`);
    document.addEventListener("keydown", function start({key, timeStamp}) {
        if (key !== "Enter" && key !== "Tab") return;
        document.removeEventListener("keydown", start);
        const watcher = new MutationObserver(() => {
            if (!check(before)) return;
            watcher.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
        });
        watcher.observe(document.body, {subtree: true, childList: true, attributeFilter: ["data-state"]});
    });
})}"""
NEW_ESTIMATES = "grid.dataset.state !== old && grid.ariaBusy === 'false'"
PROVISIONAL = "grid.dataset.state !== old && active.parentElement.querySelector('[data-provisional]')"
PROVISIONAL_RANKING = "document.querySelector('.ranks [data-provisional]')"
SAVED = "saving.textContent === 'Saved'"
SCROLLED = """async () => {
    const start = performance.now(), row = Math.floor((scroller.scrollTop += 2000) / 28) + 10;
    while (!document.querySelector(`[aria-rowindex="${row}"]`)) await new Promise(requestAnimationFrame);
    return performance.now() - start;
}"""
PANNED = """async () => {
    const frames = [];
    for (let last = await new Promise(requestAnimationFrame); frames.length < 200; ) {
        map.scrollBy(6, 20);
        const now = await new Promise(requestAnimationFrame);
        frames.push(now - last);
        last = now;
    }
    return frames;
}"""
FRESH_VALUES = itertools.count(50_000, 10)  # Retyping a value would need no fit.


def opened(page: Page, url: str, selector: str = "#active") -> float:
    page.goto("about:blank")
    page.goto(url, wait_until="commit")
    return page.wait_for_function(f"document.querySelector('{selector}') && performance.now()").json_value()


def edits(page: Page, url: str, is_done: str, count: int = 15) -> Iterator[float]:
    opened(page, url, "#plot .hm")
    for _ in range(count):
        page.wait_for_timeout(700)  # A person's pace; the heatmap is redrawn meanwhile.
        page.keyboard.type(str(next(FRESH_VALUES)))
        page.evaluate(AFTER_ENTER, is_done)
        page.keyboard.press("Enter")
        yield page.evaluate("timing")


def edits_in_rows(page: Page, url: str, is_done: str, values: Iterator[float], count: int = 9) -> Iterator[float]:
    """Each in another row, with the Ranking tab open. Tab ends it, since the tab follows the selected row."""
    opened(page, f"{url}?tab=ranking", ".ranks")
    for _ in range(count):
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Home")
        page.wait_for_function(f"!{PROVISIONAL_RANKING}")
        page.wait_for_timeout(1500)  # The fit of a million ratings is still running when the next edit comes.
        page.keyboard.type(str(next(values)))
        page.evaluate(AFTER_ENTER, is_done)
        page.keyboard.press("Tab")
        yield page.evaluate("timing")


def provisional(server: Server, page: Page) -> None:
    lines = "".join(f"u{i},m{j},{stars:.0f}\n" for i, j, stars in zip(*ratings(6040, 3706, 1_000_000), strict=True))
    million = server.http.post("/api/sheets", files={"file": ("ratings.csv", f"user,item,rating\n{lines}")})
    sheets = {
        "1000 x 150": (server.create(generated(1000, 150, 0.3, seed=1))[0], FRESH_VALUES),
        "A million ratings": (million.json()["edit_url"], itertools.cycle([1.5, 2.5, 3.5, 4.5])),
    }
    for name, (url, values) in sheets.items():
        for what, is_done in (("estimates", PROVISIONAL), ("ranking", PROVISIONAL_RANKING)):
            page.goto("about:blank")
            eventually(lambda url=url: "<progress" not in server.http.get(f"{url}/live").text, 600)
            show(f"{name}: an edit to its provisional {what}", edits_in_rows(page, url, is_done, values))


def colleagues_edits(server: Server, page: Page, url: str) -> Iterator[float]:
    opened(page, url, "#plot .hm")
    for number in range(10):
        page.wait_for_timeout(97 * number)
        start = time.perf_counter()
        server.write(url, "School AAA", "Major AAA", 50_000 + number)
        page.wait_for_function(f"document.querySelector('[role=gridcell]').textContent === '50,00{number}'")
        yield 1000 * (time.perf_counter() - start)


def long_history(server: Server) -> None:
    """Each sheet is opened by a server that has just started, so nothing of it is in memory."""
    body = generated(30, 15)
    warm, fresh, old = (server.create(body)[0] for _ in range(3))
    for batch in range(201):  # Half-way between two snapshots.
        typed = {"kind": "type", "column": 31}
        batch_edits = [
            typed | {"id": f"{batch}x{i}", "row": 1 + i % 30, "text": str(40_000 + batch + i)} for i in range(50)
        ]
        server.http.post(f"{old}/edits", data={"edits": json.dumps(batch_edits)}).raise_for_status()
    for url in (warm, fresh, old):
        server.table(url)
    times: dict[str, list[float]] = {fresh: [], old: []}
    for _ in range(5):
        server.stop()
        server.start()
        server.table(server.create()[0])
        time.sleep(3)
        server.http.get(warm)
        for url in times:
            times[url].append(1000 * server.http.get(url).elapsed.total_seconds())
    show("30 x 15, first opening: fresh", times[fresh])
    show("30 x 15, first opening: after 10,050 changes", times[old])


def show(name: str, times: Iterator[float] | list[float]) -> None:
    times = list(times)
    print(f"{name:52} median {median(times):6.0f} ms, worst {max(times):6.0f} ms", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as data, Server(data) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 850}, bypass_csp=True)
        small, usual, large = (
            server.create(generated(*shape))[0] for shape in ((30, 15), (48, 40, 0.4), (1000, 150, 0.3))
        )
        for url in (small, usual, large):
            server.table(url)
        show("30 x 15: Enter to new estimates", edits(page, small, NEW_ESTIMATES))
        show("48 x 40: Enter to new estimates", edits(page, usual, NEW_ESTIMATES))
        show("30 x 15: a colleague's edit appears", colleagues_edits(server, page, small))
        show("1000 x 150: opening to a usable grid", [opened(page, large) for _ in range(5)])
        show("1000 x 150: opening to the heatmap", [opened(page, large, "#plot .hm") for _ in range(5)])
        show("1000 x 150: a frame of panning the heatmap", page.evaluate(PANNED))
        show("1000 x 150: a jump of the scrollbar to its cells", [page.evaluate(SCROLLED) for _ in range(10)])
        show("1000 x 150: Enter to Saved", edits(page, large, SAVED))
        show("1000 x 150: Enter to new estimates", edits(page, large, NEW_ESTIMATES, 3))
        provisional(server, page)
        browser.close()
        long_history(server)


if __name__ == "__main__":
    main()
