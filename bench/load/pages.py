"""Stand-ins for open pages. They make the requests that the page's scripts make, at the same pace."""

import json
import re
import secrets
import time
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

_STATE = re.compile(r"""id="grid".*?data-state='(.*?)'""", re.S)


class Page:
    def __init__(self, url: str) -> None:
        self._path, self._connection = urlsplit(url).path, HTTPConnection(urlsplit(url).netloc, timeout=120)
        self._id = secrets.token_hex(8)
        self.errors: list[str] = []
        self.state: dict = {}
        self._take(self._ask("GET", ""))

    @property
    def is_fitting(self) -> bool:
        return self.state["fit"] == "running"

    def poll(self) -> bool:
        """Whether there was news."""
        shown = {"since": self.state["revision"], "fit": self.state["fit"], "axes": self.state["axes"]}
        return self._take(self._ask("GET", "/live", page=self._id, **shown))

    def draw(self) -> None:
        """What follows news: the heatmap, and the words on the selected cell."""
        ids = self.state["ids"]
        self._ask("GET", "/heatmap")
        self._ask("GET", "/cell", row=ids["rows"][0], column=ids["columns"][0])

    def pause(self) -> float:
        return 0.25 if self.is_fitting else 0.9

    def save(self, row: int, column: int, value: int) -> None:
        ids = self.state["ids"]
        edit = {"kind": "type", "row": ids["rows"][row], "column": ids["columns"][column], "text": str(value)}
        self._ask("POST", "/edits", page=self._id, edits=json.dumps([edit | {"id": secrets.token_hex(8)}]))

    def await_estimates(self) -> None:
        eager_until = time.monotonic() + 1.5
        self.poll()
        while self.is_fitting and not self.errors:
            time.sleep(0.08 if time.monotonic() < eager_until else self.pause())
            self.poll()

    def _take(self, html: str) -> bool:
        found = _STATE.search(html)
        self.state |= json.loads(found[1]) if found else {}
        if self.state.get("fit") == "failed":
            self.errors.append("a fit failed")
        return bool(found)

    def _ask(self, method: str, path: str, **values: object) -> str:
        query, body = (f"?{urlencode(values)}", None) if method == "GET" else ("", urlencode(values).encode())
        headers = {"HX-Request": "true", "Content-Type": "application/x-www-form-urlencoded"}
        self._connection.request(method, self._path + path + query, body, headers)
        answer = self._connection.getresponse()
        if answer.status >= 400:
            self.errors.append(f"{answer.status} from {path}")
        return answer.read().decode()
