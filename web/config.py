"""How a server is set up."""

from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_data_path

from .bridge import InputError

HOST = "127.0.0.1"
PORT = 8000
THREADS = 16


def default_data() -> Path:
    return user_data_path("gapsheet", appauthor=False)


@dataclass(frozen=True)
class Config:
    host: str = HOST
    port: int = PORT
    data: Path = field(default_factory=default_data)
    base_url: str = ""
    export_wait: float = 30  # Seconds that a download waits for current estimates.

    def __post_init__(self) -> None:
        parts = urlsplit(self.base_url)
        if self.base_url and not (parts.scheme in ("http", "https") and parts.hostname and parts.path in ("", "/")):
            raise InputError("--base-url must be a scheme and a host, such as http://sheets.example.org:8000.")
        object.__setattr__(self, "base_url", self.base_url.rstrip("/").lower())
