"""Rules that hold for every request and every answer."""

from urllib.parse import urlsplit

from flask import Blueprint, Response, abort, request

from .services import services
from .serving.network import is_this_machine

blueprint = Blueprint("guards", __name__)

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
        "frame-ancestors 'none'; form-action 'self'; base-uri 'none'"
    ),
    "Referrer-Policy": "strict-origin",  # No path, which is a link. With no-referrer, posts carry `Origin: null`.
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "X-Robots-Tag": "noindex, nofollow",
}


def is_write() -> bool:
    """Whether the request may change something."""
    return request.method not in ("GET", "HEAD", "OPTIONS")


def requested_host() -> str:
    """The name that the request was sent to, without its port."""
    return (urlsplit(f"//{request.host}").hostname or "").rstrip(".")


@blueprint.before_app_request
def _check_host_and_origin() -> None:
    if request.endpoint == "health.check":  # A load balancer may use any name, and learns nothing.
        return
    config = services().config
    host = requested_host()
    if host not in (urlsplit(config.base_url).hostname, config.host.lower()) and not is_this_machine(host):
        abort(400, f"This server does not answer to “{host}”. To allow it, start with --base-url http://{request.host}")
    origin = request.headers.get("Origin", "").lower()
    if is_write() and origin and origin != config.base_url and origin.partition("://")[2] != request.host.lower():
        abort(403, "The request came from a page on another site, so nothing was changed.")


@blueprint.after_app_request
def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response
