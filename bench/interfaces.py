"""Times filling a table through the library, the command and HTTP: python -m bench.interfaces"""

import csv
import io
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from core import complete
from tests.support import Server, generated, run_command


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - start)


def as_csv(body: dict[str, Any]) -> bytes:
    text = io.StringIO()
    lines = ([row, *line] for row, line in zip(body["rows"], body["values"], strict=True))
    csv.writer(text).writerows([["", *body["columns"]], *lines])
    return text.getvalue().encode()


def timings(server: Server, shape: tuple[int, int], seed: int) -> dict[str, float]:
    body, links = generated(*shape, known=0.5, seed=seed), {}
    data, values = as_csv(body), np.array(body["values"], float)

    def create() -> None:
        links.update(server.http.post("/api/sheets", files={"file": ("pay.csv", data)}).json())

    def read(name: str) -> None:
        server.http.get(f"{links['edit_url']}/{name}").raise_for_status()

    actions: dict[str, Callable[[], object]] = {
        "library": lambda: complete(values, body["rows"], body["columns"]),
        "fill": lambda: run_command("fill", "-", input=data, check=True),
        "Create": create,
        "first Read": partial(read, "table.json"),
        **{name: partial(read, name) for name in ("table.json", "table.csv", "table.xlsx")},
        "Write": lambda: server.write(links["edit_url"], body["rows"][0], body["columns"][0], 50_000),
    }
    found = {name: milliseconds(action) for name, action in actions.items()}
    read("table.json")  # Leaves the server idle.
    return found


def main() -> None:
    with tempfile.TemporaryDirectory() as data, Server(data) as server:
        timings(server, (100, 60), 0)
        for shape in ((30, 15), (200, 60), (1000, 150)):
            runs = [timings(server, shape, seed) for seed in (1, 2, 3)]
            medians = (f"{name} {np.median([run[name] for run in runs]):.0f}" for name in runs[0])
            print("{} x {}, ms:".format(*shape), ", ".join(medians), flush=True)


if __name__ == "__main__":
    main()
