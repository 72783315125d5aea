"""Times reading files, beside pandas in the same run: python -m bench.reading"""

import io
import time
import zipfile
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import openpyxl
import pandas as pd

from core.formats import Choices, examine
from core.sheets import Table


def seconds(action: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def read_with(peer: Callable[[io.BytesIO], object], data: bytes) -> object:
    return peer(io.BytesIO(data))


def wide_files() -> Iterator[tuple[str, bytes, Callable[[io.BytesIO], object]]]:
    values = np.random.default_rng(0).lognormal(10, 1, (1000, 200)).round(2)
    frame = pd.DataFrame(values, [f"École {i}" for i in range(1000)], [f"Major {j}" for j in range(200)])
    yield "1000 x 200 CSV", frame.to_csv().encode(), partial(pd.read_csv, index_col=0)
    text = frame.to_csv(sep=";", decimal=",").encode("cp1252")
    yield "The same, Windows-1252, decimal commas", text, partial(pd.read_csv, sep=";", decimal=",", encoding="cp1252")
    frame.to_excel(file := io.BytesIO())
    yield "The same, XLSX", file.getvalue(), partial(pd.read_excel, index_col=0, engine="openpyxl")
    for rows, columns in ((100, 20), (10, 5)):
        frame.iloc[:rows, :columns].to_excel(file := io.BytesIO())
        yield f"{rows} x {columns} XLSX", file.getvalue(), partial(pd.read_excel, index_col=0, engine="openpyxl")


def long_files() -> Iterator[tuple[str, bytes, Callable[[io.BytesIO], object]]]:
    random, count = np.random.default_rng(0), 1_000_000
    users, items = np.divmod(np.sort(random.choice(6040 * 3706, count, replace=False)), 3706)
    frame = pd.DataFrame({"user": users, "item": items, "rating": random.integers(1, 11, count) / 2})

    def by_pair(file: io.BytesIO) -> object:
        return pd.read_csv(file).groupby(["user", "item"])["rating"].mean()

    yield "A million ratings", frame.to_csv(index=False).encode(), by_pair
    frame["timestamp"] = random.integers(9e8, 1e9, count)
    yield "The same, with timestamps", frame.to_csv(index=False).encode(), by_pair


def million_answers() -> pd.DataFrame:
    """In 100,000 cells of 500 jobs by 40 levels by 20 countries by 5 years, with a fact and a spare column."""
    random, count = np.random.default_rng(0), 1_000_000
    cells = random.choice(500 * 40 * 20 * 5, 100_000, replace=False)
    job, level, country, year = np.unravel_index(random.permutation(np.tile(cells, 10)), (500, 40, 20, 5))
    named = {"job": job, "field": job % 12, "level": level, "country": country, "size": random.integers(0, 4, count)}
    frame = pd.DataFrame({name: np.char.add(f"{name} ", codes.astype(str)) for name, codes in named.items()})
    return frame.assign(year=2020 + year, salary=random.lognormal(11, 0.5, count).astype(int))


def time_records() -> None:
    """From the bytes to a sheet's table, with its cells combined."""
    data = million_answers().to_csv(index=False).encode()
    roles = {"row_labels": "job", "column_labels": "level", "values": "salary", "layers": "country,year"}
    chosen = Choices(**roles, facts="field", statistic="median")
    theirs = seconds(lambda: pd.read_csv(io.BytesIO(data)).groupby(["job", "level", "country", "year"]).salary.median())
    for name, read in (
        ("A million answers in 100,000 cells", partial(examine, data, chosen)),
        ("The same, with the roles proposed", partial(examine, data, proposes=True)),
    ):
        ours = seconds(lambda read=read: Table.from_source(read().table()))
        print(f"{name:42} {ours:6.3f} s, {ours / theirs:4.1f} times pandas", flush=True)


def oversized_files() -> Iterator[tuple[str, bytes]]:
    yield "301 MB of text", b"a,1\n" * 75_250_000
    yield "60 million cells of text", b"a,1,2\n" * 20_000_000
    for corner in ("XFD1000000", "CV900000", "Z900000"):
        book = openpyxl.Workbook()
        book.active["A1"] = book.active[corner] = 1
        book.save(file := io.BytesIO())
        yield f"A workbook with a cell at {corner}", file.getvalue()
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(500_000_000))
    yield "A workbook that unzips to 500 MB", file.getvalue()


def main() -> None:
    for name, data, peer in (*wide_files(), *long_files()):
        examine(data).table()
        ours, theirs = seconds(partial(examine, data)), seconds(partial(read_with, peer, data))
        print(f"{name:42} {ours:6.3f} s, {ours / theirs:4.1f} times pandas", flush=True)
    time_records()
    for name, data in oversized_files():
        print(f"{name:42} {seconds(partial(examine, data)):5.2f} s: {examine(data).problem}", flush=True)


if __name__ == "__main__":
    main()
