"""Each feature as a script reaches it, for bench.interfaces."""

import io
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from core import complete, fit
from tests.support import Server, generated, run_command

Timings = Iterator[tuple[str, float]]


@dataclass(frozen=True)
class Sample:
    frame: pd.DataFrame
    body: dict

    @classmethod
    def of(cls, shape: tuple[int, int], seed: int) -> Self:
        body = generated(*shape, known=0.55, seed=seed)
        return cls(pd.DataFrame(np.array(body["values"], float), body["rows"], body["columns"]), body)

    def csv(self) -> bytes:
        return self.frame.to_csv(float_format="%.0f").encode()

    def xlsx(self) -> bytes:
        self.frame.to_excel(file := io.BytesIO())
        return file.getvalue()

    def gap(self) -> tuple[int, int]:
        return tuple(np.argwhere(self.frame.isna().to_numpy())[0].tolist())


def timed(actions: dict[str, Callable[[], object]]) -> Timings:
    for name, action in actions.items():
        start = time.perf_counter()
        action()
        yield name, 1000 * (time.perf_counter() - start)


def through_http(server: Server, sample: Sample) -> Timings:
    def post(url: str, data: bytes) -> dict:
        return server.http.post(url, files={"file": ("pay", data)}).raise_for_status().json()

    text, workbook, links = sample.csv(), sample.xlsx(), {}
    names = ("table.json", "table.csv", "long.csv", "entered.csv", "table.xlsx", "top.csv")
    yield from timed({"Complete": partial(post, "/api/complete", text)})
    yield from timed(
        {
            "Create from CSV": lambda: links.update(post("/api/sheets", text)),
            "Create from XLSX": partial(post, "/api/sheets", workbook),
            "Create from JSON": partial(server.create, sample.body),
        }
    )
    url = links["edit_url"]
    yield from timed({f"`{name}`": partial(server.http.get, f"{url}/{name}") for name in names})
    yield from timed({"Write": partial(server.write, url, sample.frame.index[0], sample.frame.columns[0], 50_001)})
    server.table(url)
    other = (sample.frame + 100).to_csv(float_format="%.0f").encode()
    yield from timed({"Import, merging": partial(post, f"{url}/import", other)})
    server.table(url)  # Leaves the server idle.


def through_command(sample: Sample) -> Timings:
    run = partial(run_command, input=sample.csv(), check=True)
    yield from timed(
        {
            "`fill`": partial(run, "fill", "-"),
            "`fill`, XLSX in and out": partial(run, "fill", "-", "--format", "xlsx", input=sample.xlsx()),
            "`recommend`": partial(run, "recommend", "-"),
        }
    )


def through_library(sample: Sample) -> Timings:
    found, cells = {}, sample.frame.stack().dropna()
    triples = cells.index.get_level_values(0), cells.index.get_level_values(1), cells.to_numpy()
    yield from timed({"`complete`": lambda: found.update(result=complete(sample.frame))})
    result = found["result"]
    yield from timed(
        {
            "`why`": partial(result.why, *sample.gap()),
            "`sway`": partial(result.sway, *sample.gap()),
            "`rank_effects`": result.rank_effects,
            "`order`": result.order,
            "`collect_next`": result.collect_next,
            "`compare`": result.compare,
            "`fit`": lambda: found.update(model=fit(*triples)),
            "`recommend`": lambda: found["model"].recommend(sample.frame.index[0], 10),
        }
    )
