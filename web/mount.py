"""Serves the app at its base URL. That alone says where the app is: no forwarding header is trusted."""

from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from .config import Config


def mounted(app: WSGIApplication, config: Config) -> WSGIApplication:
    scheme, _, host = config.base_url.partition("://")

    def call(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ.get("HTTP_HOST", "").lower() == host:
            environ["wsgi.url_scheme"] = scheme
        if config.prefix:
            path = environ.get("SCRIPT_NAME", "") + environ["PATH_INFO"]
            if f"{path}/".startswith(f"{config.prefix}/"):
                path = path.removeprefix(config.prefix)
            environ["SCRIPT_NAME"], environ["PATH_INFO"] = config.prefix, path or "/"
        return app(environ, start_response)

    return call
