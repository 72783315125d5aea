"""A server under a team's load, on loopback: python -m bench.load [PART ...], with the parts that `main` lists."""

import random
import sqlite3
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from functools import partial

import numpy as np

from bench.load.pages import Page
from tests.support import Server, eventually, generated, run_command

SECONDS, SHEETS, PAGES, SHAPE = 60, 10, 100, (30, 15)


def ratings(count: int = 1_000_000, users: int = 6000, items: int = 4000) -> dict[str, tuple[str, bytes]]:
    """Made-up stars, as a long CSV file to upload."""
    draw = np.random.default_rng(0)
    i, j = np.divmod(draw.choice(users * items, count, replace=False), items)
    tastes, traits = draw.normal(0, 0.5, (users, 6)), draw.normal(0, 0.5, (items, 6))
    stars = (3.5 + (tastes[i] * traits[j]).sum(1) + draw.normal(0, 0.7, count)).round().clip(1, 5).astype(int)
    lines = map("u{},film {},{}\n".format, i.tolist(), j.tolist(), stars.tolist())
    return {"file": ("ratings.csv", ("user,item,rating\n" + "".join(lines)).encode())}


def upload(server: Server, file: dict[str, tuple[str, bytes]]) -> str:
    return server.http.post("/api/sheets", files=file).raise_for_status().json()["edit_url"]


def milliseconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - began)


def spread(times: list[float]) -> str:
    return "median {:.0f}, 95th percentile {:.0f}, worst {:.0f} ms".format(*np.percentile(times, [50, 95, 100]))


def start(server: Server) -> None:
    def restart() -> float:
        server.stop()
        return milliseconds(lambda: server.start().http.get("/").raise_for_status())

    print(f"From starting to the first page: {np.median([restart() for _ in range(5)]):.0f} ms")
    print(f"--help: {np.median([milliseconds(partial(run_command, '--help')) for _ in range(5)]):.0f} ms")


def crowd(server: Server) -> None:
    """Ten sheets, each with nine viewers and an editor who types a number every two seconds or so."""
    bodies = [generated(*SHAPE, seed=seed) for seed in range(SHEETS)]
    links = [server.create(body) for body in bodies]
    editors = [Page(edit) for edit, _ in links]
    viewers = [Page(links[number % SHEETS][1]) for number in range(PAGES - SHEETS)]
    large, saves, estimates, fitting = Page(upload(server, ratings())), [], [], []
    end, cpu = time.monotonic() + SECONDS, sum(server.process.cpu_times()[:2])

    def watch(page: Page, pace: random.Random) -> None:
        time.sleep(pace.random())
        while time.monotonic() < end:
            if page.poll():
                page.draw()
            time.sleep(page.pause())

    def edit(page: Page, pace: random.Random, values: list[list[float]]) -> None:
        while time.monotonic() < end:
            for _ in range(2):
                time.sleep(pace.uniform(0.5, 1.5))
                page.poll()
            row, column = map(pace.randrange, SHAPE)
            values[row][column] = pace.randrange(40_000, 60_000)
            saves.append(milliseconds(partial(page.save, row, column, values[row][column])))
            estimates.append(saves[-1] + milliseconds(page.await_estimates))
            page.draw()

    def keep_fitting() -> None:
        while time.monotonic() < end:
            time.sleep(0.25)
            large.poll()
            fitting.append(large.is_fitting)
            if not large.is_fitting:
                large.save(len(fitting), 0, 5)

    people: list[Callable[[], None]] = [partial(watch, page, random.Random(n)) for n, page in enumerate(viewers)]
    people += [partial(edit, page, random.Random(n), bodies[n]["values"]) for n, page in enumerate(editors)]
    with ThreadPoolExecutor(PAGES + 1) as pool:
        list(pool.map(lambda person: person(), [*people, keep_fitting]))
    cpu = sum(server.process.cpu_times()[:2]) - cpu
    kept = [[line.split(",")[1:] for line in server.entered(url)] for url, _ in links]
    found = np.array([[[float(text or "nan") for text in line] for line in sheet] for sheet in kept])
    lost = (~np.isclose(found, np.array([body["values"] for body in bodies], float), 0, 0, equal_nan=True)).sum()
    errors = [error for page in (*editors, *viewers, large) for error in page.errors]
    print(f"{PAGES} pages, {len(saves)} edits: {len(errors)} errors {sorted(set(errors))}, {lost} values lost")
    print(f"  saves: {spread(saves)}\n  from an edit to its estimates: {spread(estimates)}")
    print(f"  the large fit ran at {np.mean(fitting):.0%} of its polls; the server used {cpu / SECONDS:.0%} of a core")


def memory(server: Server) -> None:
    """One sheet. Every edit starts a fit, and every tenth waits for it and draws the heatmap."""
    page, pace = Page(server.create(generated(*SHAPE))[0]), random.Random(0)
    for number in range(1, 10_001):
        page.save(*map(pace.randrange, SHAPE), pace.randrange(40_000, 60_000))
        if number % 10 == 0:
            page.await_estimates()
            page.draw()
        if number % 2000 == 0:
            sizes = [f"{process.memory_info().rss / 1e6:.0f}" for process in (server.process, *server.workers())]
            with closing(sqlite3.connect(server.data / "sheets.sqlite")) as database:
                (fits,) = database.execute("SELECT count(*) FROM fits WHERE sheet_id > 1").fetchone()
            disk = (server.data / "sheets.sqlite").stat().st_size / 1e6
            print(f"{number} edits: server and workers {', '.join(sizes)} MB; database {disk:.1f} MB, {fits} fit")
    print(f"  {len(page.errors)} errors")


def neighbour(server: Server) -> None:
    """Saves to a small sheet, while someone else does the heaviest things to a million ratings."""
    page, file = Page(server.create(generated(*SHAPE))[0]), ratings()

    def beside(name: str, action: Callable[[], object]) -> object:
        with ThreadPoolExecutor(1) as pool:
            began, heavy, saves = time.monotonic(), pool.submit(action), []
            while not heavy.done():
                saves.append(milliseconds(partial(page.save, 0, 0, 50_000 + len(saves))))
                time.sleep(0.05)
        print(f"Saves beside {name}, which took {time.monotonic() - began:.1f} s: {spread(saves)}")
        return heavy.result()

    url = beside("an upload", partial(upload, server, file))
    large = Page(url)
    beside("100 edits and a snapshot", lambda: [large.save(row, 0, 5) for row in range(100)])
    beside("an import", lambda: server.http.post(f"{url}/import", files=file).raise_for_status())

    def burst(file: dict[str, tuple[str, bytes]]) -> Counter[int]:
        with ThreadPoolExecutor(20) as pool:
            return Counter(pool.map(lambda _: server.http.post("/api/sheets", files=file).status_code, range(20)))

    print(f"  answered {beside('20 uploads of 200,000 at once', partial(burst, ratings(200_000)))}")


def downloads(server: Server) -> None:
    """The peak memory of the server and its workers, while a million cells are downloaded through a view link."""
    url, view_url = server.create(generated(1000, 1000, known=0.3))
    server.set(url, method="average")
    eventually(lambda: server.http.get(f"{url}/top.csv").is_success, 600)
    for name, count in (("table.xlsx", 30), ("long.csv?{}", 6), ("table.json?{}", 30)):  # A query makes each distinct.
        peak = 0
        with ThreadPoolExecutor(count) as pool:
            answers = [pool.submit(server.http.get, f"{view_url}/{name.format(n)}", timeout=600) for n in range(count)]
            while wait(answers, 0.05).not_done:
                peak = max(peak, sum(process.memory_info().rss for process in (server.process, *server.workers())))
        print(f"{count} of {name}: {Counter(answer.result().status_code for answer in answers)}, {peak / 1e6:.0f} MB")


def tabs(server: Server) -> None:
    """From making a 4 x 3 sheet to its finished Checks tab, while a larger sheet's Methods tab is at work."""

    def check(seed: int) -> None:
        url = server.create(generated(4, 3, known=0.8, seed=seed))[0]
        server.table(url)
        eventually(lambda: "<progress" not in server.http.get(f"{url}/checks").text, 600)

    for shape in ((70, 70), (530, 60), (1000, 300)):
        url = server.create(generated(*shape))[0]
        eventually(lambda url=url: server.http.get(f"{url}/top.csv").is_success, 600)
        server.set(url, steps=3000)
        times = []
        while "Testing…" in server.http.get(f"{url}/methods").text and len(times) < 20:
            times.append(milliseconds(partial(check, shape[0] + len(times))))
            time.sleep(0.2)
        print(f"{len(times)} beside {shape}: {spread(times)}")


def main() -> None:
    parts = {part.__name__: part for part in (start, crowd, memory, neighbour, downloads, tabs)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as data, Server(data) as server:
            server.table(server.create()[0])
            parts[name](server)


if __name__ == "__main__":
    main()
