"""Puts the Flask app together."""

import mimetypes
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask

from . import errors, links, security, tabs
from .bridge import formats, storage
from .config import Config
from .parts import cache
from .parts.records import fact_choices
from .routes import answering, api, assets, edits, exports, health, history, home, imports, records, sharing, sheet
from .services import Services
from .serving import bodies

# Python takes these from the machine, and Windows' registry may call a script text/plain, which browsers will not run.
for _suffix, _media_type in {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}.items():
    mimetypes.add_type(_media_type, _suffix)

for _resource in (sheet, edits, imports, records, tabs, exports, history, sharing):
    links.blueprint.register_blueprint(_resource.blueprint)


def create_app(config: Config | None = None) -> Flask:
    """The app, with its database open and its workers starting. `app.extensions["gapsheet"].close()` ends them."""
    config = config or Config()
    app = Flask("gapsheet", root_path=str(assets.ROOT), static_url_path=assets.static_url_path())
    app.config["SEND_FILE_MAX_AGE_DEFAULT"] = assets.KEPT_SECONDS
    app.config.update(MAX_CONTENT_LENGTH=formats.MAX_BYTES, MAX_FORM_MEMORY_SIZE=formats.MAX_BYTES)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(
        kept_days=storage.KEPT_DAYS, cached_render=cache.cached_render, fact_choices=fact_choices
    )
    app.extensions["gapsheet"] = Services(config)
    app.wsgi_app = _mounted(app.wsgi_app, config)  # type: ignore[assignment]
    for resource in (security, bodies, errors, health, assets, home, api, answering, links):
        app.register_blueprint(resource.blueprint)
    return app


def _mounted(app: WSGIApplication, config: Config) -> WSGIApplication:
    """Serve the app at its base URL. That alone says where the app is: no forwarding header is trusted."""
    scheme, _, host = config.base_url.partition("://")

    def call(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ.get("HTTP_HOST", "").lower() == host:
            environ["wsgi.url_scheme"] = scheme
        if config.prefix:
            path = environ.get("SCRIPT_NAME", "") + environ["PATH_INFO"]
            if f"{path}/".startswith(f"{config.prefix}/"):
                path = path.removeprefix(config.prefix)
            environ["SCRIPT_NAME"] = config.prefix
            environ["PATH_INFO"] = path or "/"
        return app(environ, start_response)

    return call
