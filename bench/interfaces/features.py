"""Limits, totals, shapes, typos, records and surveys, through the page, HTTP, the command and the library.

python -m bench.interfaces.features [--through HTTP,Library] [--sizes small,large] [--kinds totals,records]

It prints one table for each size, in ms: a line for each feature, and a column for each kind of input.
"""

import argparse
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable
from functools import partial

import numpy as np
from playwright.sync_api import Page, sync_playwright

from bench.interfaces.kinds import SIZES, Input, inputs
from bench.interfaces.page import TAB_IS_DONE, until
from bench.interfaces.scripts import Timings, timed
from bench.page import opened
from core import complete, pivot
from tests.support import Server, eventually, run_command

LAYER = "layer.year=2024&layer.level=Lead"


def created(server: Server, given: Input) -> str:
    files = {"file": ("table.csv", given.csv())}
    return server.http.post("/api/sheets", data=given.roles, files=files).raise_for_status().json()["edit_url"]


def a_gap(server: Server, url: str) -> tuple[int, int]:
    """The ids of an estimated cell's row and column."""
    estimated = np.array(server.table(url)["estimated"])
    row, column = np.unravel_index(estimated.argmax(), estimated.shape)
    return row + 1, len(estimated) + column + 1


def through_http(server: Server, given: Input) -> Timings:
    """Downloads, and what the page asks for."""
    made = []
    yield from timed({"Create": lambda: made.append(created(server, given))})
    url = made[0]

    def get(path: str, link: str = url) -> Callable[[], object]:
        def is_finished() -> bool:
            return "data-pending>" not in server.http.get(f"{link}/{path}").raise_for_status().text

        return partial(eventually, is_finished, 300)

    yield from timed({"Its estimates": get("top.csv?n=1")})
    row, column = a_gap(server, url)
    cell = f"row={row}&column={column}"
    paths = {f"`{name}`": name for name in ("table.json", "long.csv", "table.xlsx", "report.html")} | {
        "`ranking.csv`": f"ranking.csv?rank=column&{cell}",
        "A window of the grid": "window",
        "The sum of a selection": "cell?rows=0-99&columns=0-19",
        "Why": f"why?{cell}",
        "Ranking, a row": f"ranking?rank=row&{cell}",
        "Ranking, rows overall": f"ranking?rank=rows&{cell}",
        "Collect next": f"checks?{cell}",
        "Collect next, for a row": f"checks?aim=row&{cell}",
        "Collect next, to settle a column": f"checks?aim=settle-column&{cell}",
        "Heatmap": "heatmap",
        "Heatmap, uncertainty": "heatmap?view=uncertainty",
        "Heatmap, surprise": "heatmap?view=surprise",
        "Heatmap, similar together": "heatmap?order=similar",
        "History": "history",
    }
    if given.roles:
        paths |= {
            "`lines.csv`": "lines.csv",
            "A layer's best estimates": f"table.json?{LAYER}&show=best",
            "Why, in a layer": f"why?{cell}&{LAYER}",
            "Ranking, in a layer": f"ranking?rank=rows&{cell}&{LAYER}",
            "Collect next, in a layer": f"checks?{cell}&{LAYER}",
            "Heatmap, side by side": "heatmap?beside=level",
            "Heatmap, grouped": "heatmap?group=field",
            "A cell's answers": f"answers?{cell}",
            "Facts": "facts",
            "Pivot": "pivot",
        }
    yield from timed({name: get(path) for name, path in paths.items()})
    if given.roles:
        yield from _as_survey(server, url, given, get)


def _as_survey(server: Server, url: str, given: Input, get: Callable[..., Callable[[], object]]) -> Timings:
    def post(address: str, **body: object) -> dict:
        return server.http.post(address, **body).raise_for_status().json()

    line = given.frame.iloc[0]
    answer = {"row": line.job, "column": line.city, "layers": {"year": line.year, "level": line.level}, "value": 50_000}
    raised = Input(given.frame[:100].assign(pay=given.frame.pay + 50), given.roles)
    more = {"files": {"file": ("more.csv", raised.csv())}, "data": given.roles}
    few = Input(given.frame[:90_000], given.roles)  # An answer link fills a sheet up to 100,000 lines.
    yield from timed({"Append 100 answers": partial(post, f"{url}/import?mode=append", **more)})
    server.table(url)
    links = post("/api/sheets", files={"file": ("survey.csv", few.csv())}, data=given.roles)
    server.table(links["edit_url"])
    form = post(f"{links['edit_url']}/answer-link")["answer_url"]
    server.table(links["edit_url"])
    yield from timed(
        {
            "The answer form": partial(server.http.get, form),
            "A viewer's estimates": get("table.json", links["view_url"]),
            "A viewer's report": get("report.html", links["view_url"]),
            "An answer": partial(post, form, json=answer),
            "The estimates after it": get("table.json", links["edit_url"]),
            "A viewer's estimates after it": get("table.json", links["view_url"]),
        }
    )


def through_page(page: Page, server: Server, given: Input) -> Timings:
    url = created(server, given)
    url += "?cell={}-{}".format(*a_gap(server, url))
    yield "Opening to the grid", opened(page, url)
    yield "Opening to the heatmap", opened(page, url, "#plot .hm")
    page.evaluate("() => { plot.on('plotly_afterplot', () => drawn++); }")

    def redrawn(action: Callable[[], object]) -> float:
        page.wait_for_timeout(400)
        page.evaluate("window.drawn = 0")
        return until(page, action, "drawn")

    if given.roles:
        yield "Another layer", redrawn(partial(page.select_option, "[name='layer.year']", "2024"))
        yield "Best estimate", redrawn(partial(page.click, "[name=show][value=best]"))
    for view in ("uncertainty", "surprise"):
        yield f"Heatmap, {view}", redrawn(partial(page.select_option, "#choice-view", view))
    for tab in ("Why", "Ranking", "Checks"):
        yield tab, until(page, partial(page.click, f"#tab-{tab.lower()}"), TAB_IS_DONE)
    page.goto("about:blank")


def through_command(given: Input) -> Timings:
    roles = [part for name, value in (given.roles or {}).items() for part in (f"--{name.replace('_', '-')}", value)]
    run = partial(run_command, "fill", "-", *roles, input=given.csv(), check=True)
    yield from timed({f"`fill --format {name}`": partial(run, "--format", name) for name in ("csv", "long", "html")})


def through_library(given: Input) -> Timings:
    made = []
    if given.roles:
        yield from timed(
            {"Fit": lambda: made.append(pivot(given.frame, "job", "city", "pay", ["year", "level"], facts=["field"]))}
        )
        fitted = made[0]
        yield from timed(
            {
                "`table`": partial(fitted.table, year=2024),
                "`predict`, every line": partial(fitted.predict, given.frame),
                "`why`": partial(fitted.why, fitted.rows[0], fitted.columns[0], year=2024),
            }
        )
        return
    yield from timed({"Fit": lambda: made.append(complete(given.frame))})
    result = made[0]
    row, column = np.argwhere(result.estimated)[0]
    yield from timed(
        {
            "`draws(100)`": partial(result.draws, 100),
            "`why`": partial(result.why, row, column),
            "`sway`": partial(result.sway, row, column),
            "`rank_column`": partial(result.rank_column, column),
            "`collect_next`": result.collect_next,
        }
    )


def show(title: str, times: dict[tuple[str, str], dict[str, float]]) -> None:
    kinds = list(dict.fromkeys(kind for found in times.values() for kind in found))
    print(f"\n{title}\n\n| Through | Feature |", " | ".join(kinds), "|\n" + "|---" * (2 + len(kinds)) + "|")
    for names, found in times.items():
        print("|", " | ".join([*names, *(f"{found[k]:,.0f}" if k in found else "" for k in kinds)]), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name, default in (("through", "Page,HTTP,Command,Library"), ("sizes", ",".join(SIZES)), ("kinds", None)):
        parser.add_argument(f"--{name}", default=default, type=lambda text: text.split(","))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as data, Server(data) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 850}, bypass_csp=True)
        page.set_default_timeout(120_000)
        interfaces = {
            "Page": partial(through_page, page, server),
            "HTTP": partial(through_http, server),
            "Command": through_command,
            "Library": through_library,
        }
        # The first round only warms up. Each interface has inputs of its own, so none finds another's fit.
        for place, size in enumerate(["small", *options.sizes]):
            times: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
            for number, interface in enumerate(options.through):
                for kind, given in inputs(SIZES[size], 10 * place + number).items():
                    if kind in (options.kinds or [kind]) and (place or kind in ("totals", "records")):
                        for feature, milliseconds in interfaces[interface](given):
                            times[interface, feature][kind] = milliseconds
            if place:
                show(str(SIZES[size]), times)


if __name__ == "__main__":
    main()
