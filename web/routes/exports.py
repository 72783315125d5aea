"""Downloads of a sheet."""

import io
import math
import re
from collections.abc import Callable
from pathlib import PurePath

from flask import Blueprint, Response, request, send_file

from ..bridge import InputError, formats, sheets
from ..links import end_read, require_editor, visit
from ..report import check_report, write_report
from ..services import services

blueprint = Blueprint("exports", __name__)
blueprint.before_request(end_read)  # Downloads have queues of their own.
_REPORT_WEIGHT = 5  # A cell of the report takes about as much memory as this many of another download.
_BY_FILE_NAME = {form.file_name: form for form in formats.FORMATS.values()}


@blueprint.get(f"/<any({', '.join(map(repr, _BY_FILE_NAME))}):file_name>")
def download(file_name: str) -> Response:
    """The filled table. Of a table too large to fill, `long.csv` has the entered values."""
    form = _BY_FILE_NAME[file_name]
    table = visit().table
    if table.is_large and form is formats.FORMATS["long"]:
        of_lines = _current_estimates() if table.records else None
        return _send(file_name, len(table.whole.numbers), lambda: sheets.long_csv(table, of_lines))
    sheets.check_dense(table)
    estimates = _current_estimates()

    def write() -> bytes:
        return form.write(sheets.filled(sheets.without_spare(table), estimates))

    return _send(file_name, _work(table), write, form.media_type)


@blueprint.get("/entered.csv")
def download_entered() -> Response:
    """The entered values alone. It waits for no fit."""
    table = sheets.without_spare(visit().table)
    sheets.check_dense(table)
    return _send(
        "entered.csv",
        math.prod(table.shape),
        lambda: formats.write_entered(table.to_source(), sheets.cell_errors(table)),
    )


@blueprint.get("/lines.csv")
def download_lines() -> Response:
    """The lines behind the cells of every layer. A single answer may be someone's pay, so viewers never see one."""
    require_editor()
    table = sheets.without_spare(visit().table.whole)
    lines = len(table.records.lines if table.records else table.numbers)
    return _send("lines.csv", lines, lambda: formats.write_records(sheets.list_lines(table)))


@blueprint.get("/top.csv")
def download_picks() -> Response:
    """Each row's `n` best gaps."""
    table = visit().table
    count = request.args.get("n", 0, int) if "n" in request.args else 10
    sheets.check_picks(table, count)
    estimates = _current_estimates()
    return _send("top.csv", math.prod(table.shape), lambda: formats.write_picks(sheets.picks(table, estimates, count)))


@blueprint.get("/ranking.csv")
def download_ranking() -> Response:
    """Every place of the ranking that the query asks for, as the Ranking tab reads it."""
    table = visit().table
    estimates = _current_estimates()

    def write() -> bytes:
        answer = sheets.ranked(table, estimates, request.args, places=None)
        if not answer.entries:
            raise InputError(answer.sentence)
        return sheets.write_ranking(answer)

    return _send("ranking.csv", math.prod(table.shape), write)


@blueprint.get("/report.html")
def download_report() -> Response:
    """One self-contained file, of the lines that pass the query's filters and with the ranking that it asks for."""
    table = visit().table
    cells = check_report(table, request.args)
    estimates = _current_estimates()
    return _send(
        "report.html", _REPORT_WEIGHT * cells, lambda: write_report(table, estimates, request.args), "text/html"
    )


def send_download(file: io.BytesIO, media_type: str, name: str | None = None, as_attachment: bool = False) -> Response:
    """Unlike `send_file` with a BytesIO, this does not copy the bytes that several downloads share."""
    response = send_file(io.BufferedReader(file), media_type, as_attachment, name, conditional=False, max_age=0)
    response.content_length = len(file.getvalue())
    response.headers["Cache-Control"] = "no-store"
    return response


def _work(table: sheets.Table) -> int:
    """About how many cells an export of it may hold."""
    cells = math.prod(table.shape)
    in_layers = cells * math.prod(len(layer.labels) for layer in table.layers)
    return max(cells, min(in_layers, formats.MAX_LISTED_CELLS))


def _current_estimates() -> sheets.Estimates:
    fit = services().fits.follow(visit().sheet.id, visit().table, pinned=visit().variant)
    return (not fit.running and fit.estimates) or services().fits.current(visit().table, services().config.export_wait)


def _file_words(text: str, length: int = 25) -> str:
    return re.sub(r"[^\w.()-]+", " ", text)[:length].strip(" .")


def _view_words(table: sheets.Table) -> list[str]:
    """A CSV file cannot say which layer it holds, so its name does."""
    return [*table.view.labels(table.layers).values(), *["best estimates"] * table.view.is_best]


def _send(file_name: str, cells: int, write: Callable[[], bytes], media_type: str = "text/csv") -> Response:
    key = visit().sheet.id, visit().state.revision, file_name, request.query_string
    file = services().downloads.open(key, cells, write)
    path = PurePath(file_name)
    title = _file_words(visit().table.settings.heading, 80) or "sheet"
    if path.stem not in ("long", "lines"):
        title += "".join(f", {_file_words(words)}" for words in _view_words(visit().table))
    name = f"{title}{'' if path.stem == 'table' else f' ({path.stem})'}{path.suffix}"
    return send_download(file, media_type, name, as_attachment=path.suffix not in (".json", ".html"))
