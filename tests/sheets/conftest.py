import secrets
from functools import partial

import pytest

from core import sheets, storage
from core.formats import Choices, examine, show_number

PAY = ",Law,Art\nNorth,70,50\nEast,66,\nSouth,,41\n"


class Desk:
    """One sheet in a real database, edited as a page would, with labels standing in for ids."""

    def __init__(self, engine, text=PAY, **choices):
        self.engine, self.catalog, self.store = engine, storage.Catalog(engine), storage.Store(engine)
        self.token = self.catalog.create(sheets.Table.from_source(examine(text, Choices(**choices)).table())).edit_token

    @property
    def sheet(self):
        return self.catalog.find("edit", self.token)

    @property
    def table(self):
        return self.store.state(self.sheet).table

    def reloaded(self, revision=None):
        return storage.Store(self.engine).state(self.sheet, revision).table

    def id(self, label):
        lines = self.table.rows.lines() + self.table.columns.lines()
        return next((line for line, name in lines if name == label), 0)

    def edit(self, kind, change_id=None, page="me", **fields):
        plan = partial(sheets.carry_out, {"kind": kind, **fields}, page)
        return self.store.change(
            self.sheet, plan, storage.Author(page.title(), page), change_id or secrets.token_hex(8)
        )

    def type(self, row, column, text, **more):
        return self.edit("type", row=self.id(row), column=self.id(column), text=text, **more)

    def paste(self, row, column, text, height=1, width=1):
        rows, columns = [0, *self.table.rows.ids], [0, *self.table.columns.ids]
        rows, columns = rows[rows.index(self.id(row)) :], columns[columns.index(self.id(column)) :]
        return self.edit("paste", rows=rows, columns=columns, text=text, height=height, width=width, decimal="")

    def undo(self, change):
        return self.edit("undo", change=change.id)

    def merge(self, text, appends=False, into=None, **choices):
        """The plan, which has been carried out."""
        plans = []

        def merge(draft, _log):
            draft.choose_layer(into or {})
            plans.append(sheets.plan_merge(draft.shown, examine(text, Choices(**choices)).table(), appends))
            return sheets.merge_table(draft, plans[0])

        self.store.change(self.sheet, merge, storage.Author())
        return plans[0]

    def text(self, **layers):
        """The table, or one layer of it, on one line, with / between its rows."""
        table = self.table.viewed(sheets.View.of(self.table.layers, layers))
        lines = [[table.settings.corner, *table.columns.labels]]
        for label, cells in zip(table.rows.labels, sheets.Block.whole(table, None).cells, strict=True):
            shown = [show_number(c.entry) if c.value is not None else c.entry.text if c.entry else "" for c in cells]
            lines.append([label, *shown])
        return " / ".join(map(",".join, lines))


@pytest.fixture(scope="session")
def new_desk(tmp_path_factory):
    return partial(Desk, storage.open_database(tmp_path_factory.mktemp("data")))


@pytest.fixture
def desk(new_desk):
    return new_desk()
