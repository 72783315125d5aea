"""What several kinds of test share: a real server, and sheets to work on."""

import json
import os
import re
import secrets
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np
import psutil

ROOT = Path(__file__).parent.parent
for _name in [name for name in os.environ if name.startswith("GAPSHEET_")]:
    del os.environ[_name]  # They may name a real database.
PAY = {
    "rows": ["North", "East", "South", "West"],
    "columns": ["Law", "Art", "Math"],
    "values": [[70, 50, 80], [66, 48, None], [None, 41, 69], [75, 55, 88]],
}


def generated(height, width, known=0.7, seed=0):
    """A made-up pay table, as the body of Create."""
    random = np.random.default_rng(seed)
    logs = random.normal(0, 0.15, (height, 1)) + random.normal(0, 0.3, width) + random.normal(0, 0.05, (height, width))
    values = np.where(random.random(logs.shape) < known, np.round(50_000 * np.exp(logs), -2), None)
    return {"rows": _names("School", height), "columns": _names("Major", width), "values": values.tolist()}


def _names(noun, count):
    return [f"{noun} {''.join(chr(65 + place // 26**power % 26) for power in (2, 1, 0))}" for place in range(count)]


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def run_command(*arguments, **options):
    return subprocess.run([sys.executable, ROOT / "app.py", *map(str, arguments)], capture_output=True, **options)


class Server:
    """`python app.py` in a process of its own, on loopback."""

    def __init__(self, data, *options, **process_options):
        self.port = free_port()
        self.process_options = process_options
        self.data = Path(data)
        self.options = options
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, timeout=60, trust_env=False)

    def start(self):
        command = [sys.executable, ROOT / "app.py", "--port", str(self.port), "--data", self.data, *self.options]
        self.process = psutil.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True, **self.process_options)
        assert self.url in self.process.stdout.readline()
        return self

    def stop(self, kill=False):
        self.process.kill() if kill else self.process.terminate()
        status = self.process.wait(30)
        self.process.stdout.close()
        return status

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        if self.process.is_running():
            self.stop()
        self.http.close()

    def workers(self):
        alive = [child for child in self.process.children() if child.status() != psutil.STATUS_ZOMBIE]
        return [child for child in alive if "--multiprocessing-fork" in child.cmdline()]

    @contextmanager
    def holding_fits(self):
        """No fit moves on meanwhile."""
        workers = self.workers()
        for worker in workers:
            worker.suspend()
        try:
            yield
        finally:
            for worker in workers:
                with suppress(psutil.NoSuchProcess):  # It ignored a cancellation for too long.
                    worker.resume()

    def create(self, body=PAY):
        """The edit link and the view link."""
        links = self.http.post("/api/sheets", json=body).raise_for_status().json()
        return links["edit_url"], links["view_url"]

    def table(self, url):
        return self.http.get(f"{url}/table.json").raise_for_status().json()

    def entered(self, url):
        """The lines of entered values under the header. It waits for no fit."""
        return self.http.get(f"{url}/entered.csv").raise_for_status().text.splitlines()[1:]

    def set(self, url, **settings):
        """As the page does."""
        edits = [
            {"id": secrets.token_hex(8), "kind": "setting", "name": name, "text": str(value)}
            for name, value in settings.items()
        ]
        self.http.post(f"{url}/edits", data={"edits": json.dumps(edits)}).raise_for_status()

    def create_slow(self, steps=10_000, seed=0):
        """The edit link of a sheet whose fit is of medium size, and takes time in proportion to `steps`."""
        url = self.create(generated(400, 60, seed=seed))[0]
        self.set(url, steps=steps, rank=60, method="sgd")
        return url

    def is_in_mid_fit(self, url):
        """Whether the page's progress bar has moved from where it starts."""
        found = re.search(r'<progress[^>]* value="([\d.]+)"', self.http.get(f"{url}/live").text)
        return bool(found) and float(found[1]) > 0.04

    def write(self, url, row, column, value):
        return self.http.post(f"{url}/cells", json=[{"row": row, "column": column, "value": value}])
