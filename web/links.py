"""Everything under /edit/<token> and /view/<token>: which sheet a link opens, and what it allows.

An edit link and a view link open the latest state, or with `?at=` a signed earlier
one. A version link is a view link with a token of its own, and opens one state and no other. The answer link
opens none of this: see routes/answering.py.
"""

import hmac
import math
import re
from collections.abc import Hashable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

from flask import Blueprint, abort, g, request, url_for

from .bridge import cached_property, jobs, sheets, storage
from .security import is_write
from .services import services

blueprint = Blueprint("link", __name__, url_prefix="/<any(edit, view):role>/<token>")
_POSTS_OPEN_TO_VIEWERS = {"link.sharing.copy"}  # It writes a new sheet, not this one.
_VIEW_CHOICES = {"show", "decimals", "ranges"}  # Besides the layers.
_STRICT_ABOUT_LAYERS = {"link.exports", "link.imports"}


@dataclass(frozen=True)
class Visit:
    """The sheet that a request's link opens."""

    sheet: storage.Sheet
    role: storage.Role
    pinned: int | None  # The revision that is shown, unless it is the latest.
    is_version_link: bool = False

    @cached_property
    def state(self) -> storage.State:
        """The revision and table that the link shows. Of a survey, a viewer gets another table, with no answer in it.

        Every route reads the sheet through this, so none can show a viewer more.
        """
        store = services().store
        state = store.state(self.sheet, self.pinned)
        if self.role == "edit":
            return state
        return state.for_viewers(state if self.pinned is None else store.state(self.sheet))

    @property
    def variant(self) -> Hashable:
        """Tells the table from the sheet's others, each of which has its own fit. None for the latest, in full."""
        return ("screened", self.pinned) if self.state.table.hidden_below else self.pinned

    @property
    def table(self) -> sheets.Table:
        """The table that the link shows, in the layer and the way that the request asks for."""
        table = self.state.table
        return table.viewed(_requested_view(table))

    def fit(self, wait: float = 0, table: sheets.Table | None = None) -> jobs.Fit:
        """How the table's fit stands. Only an editor, who can read the history anyway, sees an earlier state's.

        `table` is another view of it, in whose layer the estimates are then read.
        """
        table = table or self.table
        follow = partial(services().fits.follow, pinned=self.variant, allow_stale=self.role == "edit")
        fit = follow(self.sheet.id, table)
        if fit.running and wait:
            end_read()
            return follow(self.sheet.id, table, wait)
        return fit

    @property
    def author(self) -> storage.Author:
        """The name and the browser tab that the request gives."""
        return storage.Author(_short_field("author"), _short_field("page"))

    def change(self, plan: storage.Plan, change_id: str | None = None) -> storage.Change:
        """Make a change in the name of the request's author."""
        vars(self).pop("state", None)  # If it was read for the plan, it is about to be out of date.
        return services().store.change(self.sheet, plan, self.author, change_id)


def visit() -> Visit:
    """The present request's."""
    found: Visit = g.visit
    return found


def require_editor() -> None:
    """Refuse a view link."""
    if visit().role != "edit":
        abort(403, "This is a view link. It can read the sheet, and cannot change it or see its history.")


def link_path(sheet: storage.Sheet, role: storage.Role) -> str:
    """The path of one of the sheet's links."""
    if role == "answer":
        return url_for("answering.show", answer_token=sheet.token(role))
    return url_for("link.sheet.show", role=role, token=sheet.token(role))


def version_path(sheet: storage.Sheet, revision: int) -> str:
    """The path of a link that shows this revision alone."""
    return url_for("link.sheet.show", role="view", token=sheet.version_token(revision))


def pin(sheet: storage.Sheet, revision: int | None) -> str | None:
    """The value of `?at=` for a revision. It is signed, so that a viewer cannot browse the past."""
    return None if revision is None else f"{revision}-{sheet.signature(f'revision {revision}')}"


@blueprint.url_value_preprocessor
def _take_link(_endpoint: str | None, values: dict[str, Any] | None) -> None:
    if values:
        g.link = values.pop("role"), values.pop("token")


@blueprint.before_request
def _open_link() -> None:
    g.visit = _find(*g.link) or abort(404)
    if not is_write():
        g.read = ExitStack()
        g.read.enter_context(services().reads.begin(math.prod(visit().table.shape)))
    elif request.endpoint not in _POSTS_OPEN_TO_VIEWERS:
        require_editor()


@blueprint.teardown_request
def end_read(_error: BaseException | None = None) -> None:
    """Let the next read of a sheet begin. A request calls this early if it is about to wait for something else."""
    if "read" in g:
        g.read.close()


@blueprint.url_defaults
def _give_link(_endpoint: str, values: dict[str, Any]) -> None:
    """A template gets no token but the one that asked, and stays on the version that it is pinned to."""
    if "token" not in values:
        values["role"], values["token"] = g.link
        if not visit().is_version_link:
            values.setdefault("at", pin(visit().sheet, visit().pinned))


@blueprint.context_processor
def _permissions() -> dict[str, Any]:
    if "visit" not in g:
        return {}
    is_editor = visit().role == "edit"
    return {
        "is_editor": is_editor,
        "hides_answers": is_editor and visit().state.threshold > 1,
        "pinned": visit().pinned,
        "can_edit": is_editor and visit().pinned is None,
        "can_see_latest": not visit().is_version_link,
    }


def _find(role: storage.Role, token: str) -> Visit | None:
    if role == "view" and (version := services().catalog.find_version(token)):
        sheet, revision = version
        return Visit(sheet, role, revision, is_version_link=True)
    found = services().catalog.find(role, token) if re.fullmatch(storage.TOKEN_PATTERN, token) else None
    if found is None:
        return None
    if (given := request.args.get("at")) is None:
        return Visit(found, role, None)
    signed = re.fullmatch(r"([0-9]{1,9})-[0-9a-f]+", given)
    if signed and hmac.compare_digest(given, pin(found, int(signed[1])) or ""):
        return Visit(found, role, int(signed[1]))
    return None


def view_query() -> dict[str, str]:
    """The parameters that choose the table's view."""
    return {key: value for key, value in request.args.items() if key in _VIEW_CHOICES or key.startswith("layer.")}


def layer_labels() -> dict[str, str]:
    """The label that the request asks for, by the name of its layer."""
    return {key.removeprefix("layer."): label for key, label in view_query().items() if key not in _VIEW_CHOICES}


def _requested_view(table: sheets.Table) -> sheets.View:
    """A page outlasts the layer that it shows, and then pools it. A file of the wrong layer would mislead."""
    labels = layer_labels()
    if request.blueprint not in _STRICT_ABOUT_LAYERS:
        known = dict(table.layers)
        labels = {name: label for name, label in labels.items() if label in known.get(name, ())}
    return sheets.View.of(table.layers, labels, request.args.get("show") == "best")


def _short_field(name: str) -> str:
    return request.values.get(name, "")[:60].replace("\0", "").strip()
