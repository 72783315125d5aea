"""A list of cells or lines that Gapsheet wrote, which says in its last header how it is to be read."""

from dataclasses import replace

import numpy as np

from ....errors import InputError
from ...limits import MAX_SPARE, checked_text
from ...numbers import DECIMAL_MARKS
from ...recipe import Recipe
from ...source import Source
from ...wording import listed
from ..choices import ROLES, Choices, as_choice
from ..fields import Fields
from ..layout.roles import Roles


class OwnListing:
    """The file's recipe, matched with its header."""

    def __init__(self, fields: Fields, recipe: Recipe) -> None:
        self._fields = fields
        self._recipe = recipe
        self._header = fields.row(0)
        self._last = next(j for j, text in enumerate(self._header) if Recipe.of(text))

    @classmethod
    def of(cls, fields: Fields) -> "OwnListing | None":
        """None for any other file."""
        recipe = next(filter(None, map(Recipe.of, fields.row(0))), None) if fields.shape[0] else None
        return cls(fields, recipe) if recipe else None

    def choices(self, given: Choices) -> Choices:
        """What a person has chosen holds, and the recipe says the rest."""
        recipe = self._recipe
        written = {
            "header_row": "1",
            "body_rows": f"2-{self._fields.shape[0]}",
            "layout": "long",
            "statistic": recipe.statistic,
            "absent": recipe.absent,
            "dash": "gap",
            "signs": "none",
            "decimal": "." * (self._fields.delimiter in ("", ",")),
        }
        if not given.names_roles and given.layout != "wide":
            written |= {role: as_choice(self._columns(role, role in (*ROLES[:3], "layers"))) for role in ROLES}
        return replace(given, **{name: value for name, value in written.items() if not getattr(given, name)})

    def roles(self, roles: Roles) -> Roles:
        """With what only an export has: marks, the order of its labels, and spare columns of any kind."""
        keys = [self._columns(role) for role in ("row_labels", "column_labels", "layers")]
        spare = [j for j in self._columns("spare") if j in roles.unused]
        is_as_written = [roles.row_labels, roles.column_labels, roles.values] == [*keys[:2], self._columns("values")]
        last = self._last
        return replace(
            roles,
            is_own=True,
            keeps_lines=not self._recipe.plain,
            marks=self._columns("marks"),
            orders=self._orders([j for key in keys for j in key]),
            spare=spare[:MAX_SPARE] if is_as_written else [j for j in roles.spare if j != last],
            unused=[j for j in roles.unused if j in spare or j > last or (j != last and not is_as_written)],
            headers=self._names() if is_as_written else roles.headers,
        )

    def finished(self, source: Source, roles: Roles) -> Source:
        """With the sheet's corner and decimal mark. A gap that was listed only for its estimate is no line."""
        recipe = self._recipe
        records = source.records
        if records and not recipe.lines and source.absent == "gaps":
            kept = ~np.isnan(records.lines["value"]) | np.isin(records.lines["id"], list(records.texts))
            records = replace(records, lines=records.lines[kept], codes=records.codes[kept])
        corner = checked_text(recipe.corner) if roles.row_labels == self._columns("row_labels") else roles.headers[0]
        decimal = recipe.decimal if recipe.decimal in DECIMAL_MARKS else source.decimal
        return replace(source, records=records, corner=corner, decimal=decimal)

    def _names(self) -> tuple[str, str, str]:
        rows, columns, values = map(checked_text, self._recipe.names)
        return rows, columns, values

    def _columns(self, role: str, are_needed: bool = False) -> list[int]:
        found = getattr(self._recipe, role)
        names = [name for name in ([found] if isinstance(found, str) else found) if name]
        if are_needed and (missing := [name for name in names if name not in self._header]):
            raise InputError(f"The export has lost its column {listed(missing)}. Put it back, or choose the columns.")
        return [self._header.index(name) for name in names if name in self._header]

    def _orders(self, keys: list[int]) -> dict[int, dict[str, int]]:
        """For each of these columns, where its labels stood in the sheet."""
        fields = self._fields
        orders: dict[int, dict[str, int]] = {j: {} for j in keys}
        for line in np.flatnonzero(fields.codes[1:, self._last]) + 1:
            for j, position in zip(keys, fields.texts[fields.codes[line, self._last]].split(), strict=False):
                if position.isdecimal() and len(position) < 10:
                    orders[j][fields.texts[fields.codes[line, j]]] = int(position)
        return orders
