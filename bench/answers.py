"""200 people answering a survey at once, on loopback: python -m bench.answers

The peer is the same crowd asking for the page's icon, which is what the server costs before Gapsheet does anything.
"""

import asyncio
import json
import random
import re
import secrets
import tempfile
import time
from urllib.parse import urlencode

import numpy as np

from tests.support import Server

PEOPLE = 200
ROUNDS = 5
JOBS = [f"Job {letter}" for letter in "ABCDEFGHIJKL"]
LEVELS = ["Junior", "Middle", "Senior", "Lead"]


def answer(path: str, as_form: bool) -> bytes:
    fields = {"row": random.choice(JOBS), "column": random.choice(LEVELS), "value": random.randrange(40_000, 90_000)}
    fields["key"] = secrets.token_hex(8)
    body = urlencode(fields) if as_form else json.dumps(fields)
    kind = "x-www-form-urlencoded" if as_form else "json"
    return request(f"POST {path}", f"Content-Type: application/{kind}\r\nContent-Length: {len(body)}\r\n", body)


def request(start: str, headers: str = "", body: str = "") -> bytes:
    return f"{start} HTTP/1.1\r\nHost: 127.0.0.1\r\n{headers}\r\n{body}".encode()


async def crowd(port: int, requests: list[bytes], seconds: float) -> list[float]:
    """Each has its connection from opening the form, and sends at some moment within so many seconds."""

    async def send(connection: tuple[asyncio.StreamReader, asyncio.StreamWriter], data: bytes) -> float:
        reader, writer = connection
        await asyncio.sleep(random.random() * seconds)
        began = time.perf_counter()
        writer.write(data)
        status = (await reader.readline()).split()[1]
        assert status in (b"200", b"201", b"303"), status
        return 1000 * (time.perf_counter() - began)

    connections = [await asyncio.open_connection("127.0.0.1", port) for _ in requests]
    await asyncio.sleep(0.3)
    times = await asyncio.gather(*map(send, connections, requests))
    for _, writer in connections:
        writer.close()
    return times


def measure(server: Server, name: str, requests: list[list[bytes]], seconds: float) -> None:
    before = sum(server.process.cpu_times()[:2])
    times = [asyncio.run(crowd(server.port, each, seconds)) for each in requests]
    work = 1000 * (sum(server.process.cpu_times()[:2]) - before) / (ROUNDS * PEOPLE)
    median, high = np.median(np.percentile(times, [50, 95], axis=1), axis=1)
    print(f"{name:<36} median {median:4.0f} ms, 95th percentile {high:4.0f} ms, {work:.2f} ms of CPU each")


def main() -> None:
    random.seed(0)
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        server.table(server.create()[0])  # The workers have started.
        icon = re.search(r'rel="icon" href="(.+?)"', server.http.get("/").text)[1]
        survey = {"name": ["Job", "Level"], "labels": ["\n".join(JOBS), "\n".join(LEVELS)]}
        for seconds, when in ((0, "in one instant"), (1, "within a second")):
            measure(server, f"The icon, {when}", [[request(f"GET {icon}")] * PEOPLE] * ROUNDS, seconds)
            for as_form, name in ((False, "JSON"), (True, "The form")):
                edit = server.http.post("/surveys", data=survey).headers["Location"].partition("#")[0]
                path = server.http.post(f"{edit}/answer-link").json()["answer_url"].removeprefix(server.url)
                rounds = [[answer(path, as_form) for _ in range(PEOPLE)] for _ in range(ROUNDS)]
                measure(server, f"{name}, {when}", rounds, seconds)
                assert f"Answers so far: {ROUNDS * PEOPLE:,}" in server.http.get(f"{edit}/share").text


if __name__ == "__main__":
    main()
