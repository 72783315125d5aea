"""The home page, and the ways to start a sheet from it."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue

from ..bridge import InputError, formats, jobs, sheets
from ..links import link_path
from ..parts.preview import accepted, render_preview
from ..report.table import printed_cells
from ..services import services
from ..uploads import form_reading

blueprint = Blueprint("home", __name__)
_SAMPLE_ROWS = slice(3, 6)
_SAMPLE_COLUMNS = slice(1, 5)
_sample_estimates: list[sheets.Estimates] = []  # Once they are known.


@dataclass(frozen=True)
class Example:
    """A table offered on the home page. Its cells are in examples/."""

    title: str
    teaser: str
    description: str
    choices: formats.Choices = field(default_factory=formats.Choices)


EXAMPLES = {
    "small": Example(
        "A first table",
        "3 schools × 4 majors, two holes",
        "Made-up salaries from the article “Machine learning is a way of understanding the world (2)”. "
        "The two hidden values are 15,000 and 9,000.",
    ),
    "salaries": Example(
        "Graduate pay",
        "25 schools × 12 majors, in dollars",
        "Made-up data: median yearly pay in US dollars, one year after graduating, at imaginary schools.",
    ),
    "survey": Example(
        "A salary survey",
        "420 answers, by job, level, region and year",
        "Made-up data: yearly pay in US dollars, as 420 imaginary people gave it. One of them typed a zero too many.",
        formats.Choices(
            row_labels="Job",
            column_labels="Level",
            values="Salary",
            layers="Region,Year",
            facts="Field",
            statistic="median",
        ),
    ),
    "films": Example(
        "Film ratings",
        "20 viewers × 10 films, 1 to 5 stars",
        "Made-up data: ratings from 1 to 5 stars, by viewer and film.",
    ),
}


def _example(name: str) -> formats.Source:
    example = EXAMPLES[name]
    source = formats.read_file((Path(__file__).with_name("examples") / f"{name}.csv").read_bytes(), example.choices)
    return replace(source, title=example.title, description=example.description)


@cache
def _sample_table() -> sheets.Table:
    return sheets.Table.from_source(_example("salaries"))


def _sample(wait: float) -> dict[str, Any]:
    """A corner of an example, with its real estimates if they come within `wait` seconds."""
    table = _sample_table()
    if not _sample_estimates:
        with suppress(jobs.Busy, InputError):
            _sample_estimates.append(services().fits.current(table, wait))
    estimates = next(iter(_sample_estimates), None)
    block = sheets.Block(table, estimates, table.rows.ids[_SAMPLE_ROWS], table.columns.ids[_SAMPLE_COLUMNS])
    return {
        "sample_columns": map(table.columns.label, block.columns),
        "sample_rows": zip(map(table.rows.label, block.rows), printed_cells(block, None), strict=True),
        "is_sample_filled": estimates is not None,
    }


def _open(source: formats.Source) -> ResponseReturnValue:
    sheet = services().catalog.create(sheets.Table.from_source(source))
    path = link_path(sheet, "edit")
    return ("", {"HX-Redirect": path}) if "HX-Request" in request.headers else redirect(path, 303)


@blueprint.get("/")
def show() -> str:
    """The home page."""
    return render_template("home.html", examples=EXAMPLES, **_sample(wait=0.2))


@blueprint.get("/sample")
def show_sample() -> str:
    """The home page's table, for a page that came before its estimates did."""
    return render_template("parts/sample.html", **_sample(wait=2))


@blueprint.post("/sheets")
def create() -> ResponseReturnValue:
    """Open a sheet from a file or a paste, unless its reading needs a preview first."""
    reading = form_reading()
    source = accepted(reading)
    if source:
        return _open(source)
    if "HX-Request" in request.headers:
        return render_preview(reading)
    # The browser sent the form itself, before the scripts that run a preview had loaded.
    problem = reading.problem or "Check how this table is read: press Preview, or choose its file again."
    return render_template("home.html", examples=EXAMPLES, problem=problem, **_sample(wait=0))


@blueprint.post("/sheets/blank")
def create_blank() -> ResponseReturnValue:
    """Open an empty sheet."""
    return _open(formats.Source.blank())


@blueprint.get("/surveys/new")
def plan_survey() -> str:
    """The form for a new survey."""
    return render_template("survey.html")


@blueprint.post("/surveys")
def create_survey() -> ResponseReturnValue:
    """Open a sheet of labels alone, at its answer link."""
    try:
        choices = list(zip(request.form.getlist("name"), request.form.getlist("labels"), strict=False))
        table = sheets.surveys.new_survey(request.form, choices)
    except InputError as error:
        return render_template("survey.html", problem=str(error)), 400
    sheet = services().catalog.create(table, sheets.surveys.Ledger(is_collecting=True))
    return redirect(link_path(services().catalog.take_answers(sheet, True), "edit") + "#share", 303)


@blueprint.post("/sheets/examples/<name>")
def create_example(name: str) -> ResponseReturnValue:
    """Open a new copy of an example."""
    return _open(_example(name) if name in EXAMPLES else abort(404))
