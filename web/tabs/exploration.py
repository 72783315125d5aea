"""What every tab starts from: the sheet's current fit, read by the ids of its lines, and the choices in the URL."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from flask import request

from ..bridge import cached_per_object, cached_property, formats, insights, jobs, sheets
from ..links import visit
from ..services import services

T = TypeVar("T")
Option = TypeVar("Option", bound=str)


class NotReady(Exception):
    """The tab needs the estimates of the table as it now is."""

    def __init__(self, fit: jobs.Fit) -> None:
        self.fit = fit


@dataclass(eq=False)
class _TableCache:
    """What is worked out once for a table. It must not refer to the table, which would then be kept for ever."""

    task: sheets.Task
    latest: tuple[str, insights.Insights] | None = None  # With the key of the estimates that they read.

    @cached_property
    def codes(self) -> dict[sheets.Side, dict[int, int]]:
        return {side: {line: code for code, line in enumerate(self.task.ids(side).tolist())} for side in sheets.SIDES}


@cached_per_object
def _cache_of(table: sheets.Table) -> _TableCache:
    return _TableCache(sheets.Task.of(table).viewed(table))


def insights_of(table: sheets.Table, estimates: sheets.Estimates) -> insights.Insights:
    """They are kept with the table, for as long as the estimates stay the same."""
    cache = _cache_of(table)
    latest = cache.latest
    if latest is None or latest[0] != estimates.key:
        latest = cache.latest = (estimates.key, estimates.insights(table, cache.task))
    return latest[1]


class Exploration:
    """The visited sheet. A line has an id there, and a code in the observations unless it is left out of the fit."""

    def __init__(self, layer: Mapping[str, str] | None = None) -> None:
        """`layer` gives labels that take the place of those in the request."""
        self.table = visit().table
        self.fit = visit().fit()
        if layer:
            view = self.table.view
            labels = {**view.labels(self.table.layers), **layer}
            self.table = self.table.viewed(sheets.View.of(self.table.layers, labels, view.is_best))
            self.fit = visit().fit(table=self.table)

    @cached_property
    def _cache(self) -> _TableCache:
        return _cache_of(self.table)

    @property
    def task(self) -> sheets.Task:
        """The table's observations and settings."""
        return self._cache.task

    @property
    def is_current(self) -> bool:
        """Whether the estimates are those of the table as it now is."""
        return self.fit.estimates is not None and not self.fit.running

    @property
    def insights(self) -> insights.Insights:
        """Raises NotReady while a fit runs, unless the table is large and its earlier estimates have the same lines."""
        estimates = self.fit.estimates
        if estimates is None or (self.fit.running and not (self.table.is_large and self._lines_up(estimates))):
            raise NotReady(self.fit)
        return insights_of(self.table, estimates)

    @property
    def is_of_samples(self) -> bool:
        """Whether measured cells rest on answers, of which more could be had."""
        return bool(self.fit.estimates and self.fit.estimates.are_of_samples(self.table))

    def _lines_up(self, estimates: sheets.Estimates) -> bool:
        task = self.task
        return np.array_equal(task.row_ids, estimates.row_ids) and np.array_equal(task.column_ids, estimates.column_ids)

    def code(self, side: sheets.Side, line: int) -> int | None:
        """The code of the line with this id; None if it is not fitted."""
        return self._cache.codes[side].get(line)

    def id(self, side: sheets.Side, code: int) -> int:
        """The id of the line with this code."""
        return int(self.task.ids(side)[code])

    def key(self, codes: Iterable[int]) -> tuple[int, int]:
        """The ids of a cell's row and column, from their codes."""
        row, column = codes
        return self.id("rows", row), self.id("columns", column)

    def style(self, key: tuple[int, int]) -> formats.Style:
        """How numbers are written in the cell with these ids."""
        return self.table.style_at(key, formats.asked_places(request.args))

    def cell(self, key: tuple[int, int]) -> formats.Cell:
        """One cell, as the grid shows it."""
        return sheets.Block(self.table, self.fit.estimates, key[:1], key[1:]).cells[0][0]

    def analysis(
        self,
        name: Hashable,
        depends_on: Hashable,
        function: Callable[..., T],
        *arguments: Any,
        wait: float = 0,
        work: float = 1,
    ) -> jobs.Analysis[T]:
        """Slow work, in a worker. It is redone when the table's content or `depends_on` changes.

        `work` is how long it takes beside a trial of the default method. Less of it goes to a pool that is quicker.
        """
        # A large table's insights may read an earlier fit, and what comes of that must never reach a viewer.
        earlier_fit = self.fit.estimates.key if self.table.is_large and self.fit.running and self.fit.estimates else ""
        key = (name, self.task.content_key, depends_on, earlier_fit)
        call = jobs.Call(key, function, arguments, round(work * self.task.cells))
        return services().fits.analyse(visit().sheet.id, (visit().variant, name), call, wait)


def chosen(name: str, options: Iterable[Option], default: Option) -> Option:
    """The URL's parameter `name`, if it is one of the `options`."""
    return next((option for option in options if option == request.args.get(name)), default)


def selected() -> tuple[int, int]:
    """The ids of the selected cell's row and column."""
    return request.args.get("row", -1, int), request.args.get("column", -1, int)
