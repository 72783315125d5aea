"""Runs the app under waitress."""

import errno
import logging
import re
import signal
import sys
import threading
from contextlib import suppress

from waitress.server import create_server

from .bridge import InputError, formats, sheets
from .config import HOST, THREADS, Config
from .factory import create_app
from .network import http_url, is_wildcard, url_for_colleagues

_PURGE_EVERY_SECONDS = 3600


class _WithoutLinks(logging.Formatter):
    """waitress names the path in some of its messages, and a path is a link."""

    def format(self, record: logging.LogRecord) -> str:
        return re.sub(sheets.TOKEN_PATTERN, "<link>", super().format(record))


def serve(config: Config) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_WithoutLinks("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(handlers=[handler])
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    app, stopped = create_app(config), threading.Event()
    services = app.extensions["gapsheet"]
    try:
        server = create_server(
            app,
            host=config.host,
            port=config.port,
            threads=THREADS,
            connection_limit=500,
            max_request_body_size=2 * formats.MAX_BYTES,  # Above Flask's limit, whose refusal names the size.
            asyncore_use_poll=True,
            ident="Gapsheet",
        )
    except (OSError, ValueError) as error:
        services.close()
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(f"Port {config.port} is in use. Choose another with --port, or make run PORT=…") from error
        raise InputError(f"Cannot listen on {config.host}, port {config.port}: {error}") from error
    threading.Thread(target=_purge, args=(services.catalog, stopped), daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    _announce(config)
    try:
        server.run()
    finally:
        stopped.set()
        services.close()


def _announce(config: Config) -> None:
    here, public = http_url(HOST if is_wildcard(config.host) else config.host, config.port), url_for_colleagues(config)
    print(f"Gapsheet is running at {here}")
    if public and public != here:
        print(f"Colleagues can reach it at {public}")
    print(f"Sheets are kept in {config.data}. Press Ctrl-C to stop.", flush=True)


def _purge(catalog: sheets.Catalog, stopped: threading.Event) -> None:
    while not stopped.is_set():
        with suppress(sheets.DatabaseError):  # A full disk; the next round tries again.
            catalog.purge()
        stopped.wait(_PURGE_EVERY_SECONDS)
