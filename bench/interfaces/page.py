"""Each feature as a person reaches it in Chromium, for bench.interfaces."""

from collections.abc import Callable

from playwright.sync_api import Page

from bench.interfaces.scripts import Sample, Timings
from bench.page import NEW_ESTIMATES, SAVED, edits, opened
from tests.support import Server

ESTIMATED = "document.querySelector('#grid[aria-busy=false] [data-estimate]')"
TAB_IS_DONE = "document.querySelector('#tab-body > *') && !document.querySelector('#tab-body [data-pending]')"


def until(page: Page, action: Callable[[], object], condition: str) -> float:
    """Milliseconds from the action's first event until the condition holds, also across a navigation."""
    page.wait_for_timeout(400)
    page.evaluate("""() => { sessionStorage.removeItem("start"); for (const type of ["pointerdown", "input"])
        addEventListener(type, () => (sessionStorage.start ??= Date.now()), {capture: true, once: true}); }""")
    action()
    return since_action(page, condition)


def since_action(page: Page, condition: str) -> float:
    """Milliseconds from the last action of `until` to when the condition holds."""
    return page.wait_for_function(f"({condition}) && Date.now() - sessionStorage.start + 1e-9").json_value()


def through_page(page: Page, server: Server, sample: Sample) -> Timings:
    def give(data: bytes) -> None:
        page.set_input_files("[type=file]", {"name": "pay.csv", "mimeType": "text/csv", "buffer": data})

    def click(selector: str) -> Callable[[], None]:
        return lambda: page.click(selector)

    page.goto(server.url)
    titled = b"Pay survey\n" + sample.csv()
    yield "A file to its preview", until(page, lambda: give(titled), "document.querySelector('.preview section')")
    yield "The preview to estimates", until(page, click("[name=accept]"), ESTIMATED)
    url = page.url.partition("?")[0]
    yield "Opening to the grid", opened(page, url)
    yield "Opening to the heatmap", opened(page, url, "#plot .hm")
    page.evaluate("() => { window.drawn = 0; plot.on('plotly_afterplot', () => drawn++); }")
    yield "Heatmap, similar together", until(page, lambda: page.select_option("#choice-order", "similar"), "drawn")
    page.click("#grid [data-estimate]")
    yield "Why", until(page, click("#tab-why"), TAB_IS_DONE)
    yield "The swaying value", until(page, click("[name=sway]"), "document.querySelector('#sway .finding')")
    page.wait_for_function(TAB_IS_DONE)
    for tab in ("Ranking", "Checks"):
        yield tab, until(page, click(f"#tab-{tab.lower()}"), TAB_IS_DONE)
    yield "Methods, the first card", until(page, click("#tab-methods"), "document.querySelector('svg.scatter')")
    yield "Methods, all of it", since_action(page, TAB_IS_DONE)
    for dialog in ("History", "Share"):
        body = f"document.querySelector('#{dialog.lower()}-body > *')"
        yield dialog, until(page, click(f"[data-opens={dialog.lower()}]"), body)
        page.keyboard.press("Escape")
    yield "Enter to Saved", next(edits(page, url, SAVED))
    server.table(url)
    yield "Enter to new estimates", next(edits(page, url, NEW_ESTIMATES))
    page.goto("about:blank")
