"""Every failure, in the form that its reader takes: a notice for htmx, a page for a browser, JSON for a script."""

import logging

from flask import Blueprint, Response, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException, NotFound, RequestEntityTooLarge

from .bridge import InputError, formats, jobs, storage

blueprint = Blueprint("errors", __name__)
_logger = logging.getLogger("gapsheet")


def _answer(status: int, heading: str, message: str) -> Response:
    if "HX-Request" in request.headers:
        return make_response(render_template("parts/notices.html", notices=[message]), status)
    if "text/html" in request.headers.get("Accept", ""):
        return make_response(render_template("error.html", heading=heading, message=message), status)
    return make_response(jsonify(error=message), status)


@blueprint.app_errorhandler(InputError)
def _refused(error: InputError) -> Response:
    return _answer(400, "That did not work", str(error))


@blueprint.app_errorhandler(storage.RateLimited)
def _rate_limited(error: storage.RateLimited) -> Response:
    response = _answer(429, "Too many at once", str(error))
    response.headers["Retry-After"] = "60"
    return response


@blueprint.app_errorhandler(storage.StorageFull)
def _storage_full(error: storage.StorageFull) -> Response:
    return _answer(507, "The server is full", str(error))


@blueprint.app_errorhandler(NotFound)
def _not_found(_error: NotFound) -> Response:
    if request.blueprint == "answering":
        message = "It may be incomplete, or it was replaced. Ask whoever sent it for the present link."
        return _answer(404, "This answer link does not work", message)
    message = "The link may be incomplete, or it was replaced, or its sheet was deleted."
    return _answer(404, "There is no sheet here", message)


@blueprint.app_errorhandler(RequestEntityTooLarge)
def _too_large(_error: RequestEntityTooLarge) -> Response:
    limit = request.max_content_length or formats.MAX_BYTES
    return _answer(413, "That is too large", f"The upload is larger than the limit of {limit / 1e6:g} MB.")


@blueprint.app_errorhandler(HTTPException)
def _other_http_error(error: HTTPException) -> Response:
    response = _answer(error.code or 500, error.name, error.description or error.name)
    response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    return response


@blueprint.app_errorhandler(jobs.Busy)
def _busy(_error: jobs.Busy) -> Response:
    response = _answer(503, "Still estimating", "The estimates are not ready yet. Try again in a few seconds.")
    response.headers["Retry-After"] = "5"
    return response


@blueprint.app_errorhandler(storage.DatabaseError)
def _storage_failed(error: storage.DatabaseError) -> Response:
    _logger.error("Storage failed in %s: %s", request.endpoint, error.orig)
    message = "The server’s storage failed. Its disk may be full, or its database out of reach."
    return _answer(507, "The server cannot save", message)  # The driver's words may name a host and a user.


@blueprint.app_errorhandler(Exception)
def _crashed(error: Exception) -> Response:
    _logger.error("Failed in %s", request.endpoint, exc_info=error)  # Flask's own line holds the path, a link.
    return _answer(500, "Something went wrong", "The server hit a fault of its own. What was saved is safe.")
