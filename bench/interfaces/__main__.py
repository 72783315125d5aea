"""One table of timings: every feature through the page, HTTP, the command and the library.

python -m bench.interfaces
"""

import shutil
import tempfile
from collections import defaultdict
from statistics import median

from playwright.sync_api import sync_playwright

from bench.interfaces.page import through_page
from bench.interfaces.scripts import Sample, through_command, through_http, through_library
from tests.support import Server

SHAPES = ((14, 9), (85, 37), (530, 60))
SEEDS = (101, 102, 103)


def main() -> None:
    times: dict[tuple[str, str], dict[tuple[int, int], list[float]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as data, Server(data) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 850}, bypass_csp=True)
        page.set_default_timeout(120_000)
        interfaces = {
            "Page": lambda sample: through_page(page, server, sample),
            "HTTP": lambda sample: through_http(server, sample),
            "Command": through_command,
            "Library": through_library,
        }
        # The first round only warms up. Each interface has tables of its own, so none finds another's fit.
        for shape, seed in [((90, 60), 0), *((shape, seed) for shape in SHAPES for seed in SEEDS)]:
            for number, (interface, run) in enumerate(interfaces.items()):
                for feature, milliseconds in run(Sample.of(shape, 10 * seed + number)):
                    times[interface, feature][shape].append(milliseconds)
    print("| Through | Feature |", " | ".join("{} × {}".format(*shape) for shape in SHAPES), "|\n" + "|---" * 5 + "|")
    for names, found in times.items():
        print("|", " | ".join([*names, *(f"{median(found[shape]):,.0f}" for shape in SHAPES)]), "|")


if __name__ == "__main__":
    main()
