"""Which columns label the rows, which label the columns of a long table, and which hold values."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from ....combining import MAX_LAYERS
from ....errors import InputError
from ...labels import JOINER
from ...limits import MAX_SPARE, MAX_TEXT, check_facts
from ...wording import listed, shortened
from ..choices import ROLES, Choices, chosen_columns, column_letters
from ..fields import Fields, Flags, Positions
from ..findings import Findings
from ..records.categories import is_category
from .columns import ColumnProfile
from .long_roles import guess_long
from .wide_roles import guess_labels, is_text, is_value

_CHANGE = re.compile(r"change|diff|growth|gain|delta|varia|veränd|évol|balance|Δ|增减|増減", re.IGNORECASE)


@dataclass(frozen=True)
class Roles:
    """Positions of columns. The table is long if a column holds the labels of its columns."""

    row_labels: list[int]
    column_labels: list[int]
    values: list[int]
    signs: dict[int, int] = field(default_factory=dict)  # For a column of values, the one that holds its + and -.
    layers: list[int] = field(default_factory=list)
    count: list[int] = field(default_factory=list)  # One column or none, and so for the standard errors.
    errors: list[int] = field(default_factory=list)
    facts: list[int] = field(default_factory=list)
    unused: list[int] = field(default_factory=list)  # They hold something, have no role, and nobody skipped them.
    spare: list[int] = field(default_factory=list)  # Those of the unused that are worth keeping with the lines.
    names: list[str] = field(default_factory=list)  # Of all the file's columns.
    headers: tuple[str, str, str] = ("", "", "")  # Over the row labels, the column labels and the values.
    is_own: bool = False  # Whether it is a long file that Gapsheet wrote. Only such a file has the rest.
    flags_estimates: bool = False  # In its fourth column.
    keeps_lines: bool = False
    marks: list[int] = field(default_factory=list)
    orders: dict[int, dict[str, int]] = field(default_factory=dict)  # For a column of labels, the position of each.

    @property
    def used(self) -> set[int]:
        """The columns that have a role."""
        return {j for role in ROLES for j in getattr(self, role)}

    def negated(self, fields: Fields, rows: Positions, columns: Positions) -> Flags:
        """Which of these cells of the file have a minus in their column of signs."""
        found = np.zeros(len(rows), bool)
        for column, signs in self.signs.items():
            here = columns == column
            found[here] = [text in ("-", "−", "–") for text in fields.at(fields.codes[rows[here], signs])]
        return found

    @property
    def layout(self) -> str:
        """As the choice of that name has it: "long" or "wide"."""
        return "long" if self.column_labels else "wide"


def find_roles(every: list[ColumnProfile], choices: Choices, findings: Findings) -> Roles:
    """Follow the choices about columns, and guess the rest."""
    chosen = chosen_roles(every, choices)
    rows, across, values = (chosen.pop(role) for role in ROLES[:3])
    skipped = chosen_columns(choices.skip_columns, [column.name for column in every])
    aside = {*skipped, *(j for part in chosen.values() for j in part)}
    if across and choices.layout == "wide":
        raise InputError("A wide table has its column labels in its header. Choose the long layout, or none of them.")
    columns = [c for c in every if (c.filled or any(c.headings)) and c.position not in aside]
    signs = _signs(every, [c for c in columns if c.position not in rows + across + values], choices.signs, findings)
    columns = [column for column in columns if column.position not in signs.values()]
    if not columns:
        raise InputError("Every column is skipped.")
    layout = choices.layout or ("long" if across else "wide" if len(values) > 1 else "")
    found = None if layout == "wide" else guess_long(columns, (rows, across, values), layout == "long", findings)
    if found:
        roles = Roles(*found)
    else:
        if not choices.row_labels:
            rows = guess_labels([column for column in columns if column.position not in values], findings)
        if not choices.values:
            values = [c.position for c in columns if c.position not in rows and is_value(c, columns[0], rows)]
        roles = Roles(rows, [], [j for j in values if j not in skipped])
    unused = [column for column in columns if column.filled and column.position not in roles.used]
    if unused and not found:
        remark_on_skipped([column_name(column) for column in unused], findings)
    if not roles.values:
        hint = "Choose the values." if any(not is_text(column) for column in columns) else "It holds only text."
        raise InputError(f"There is no table of numbers here. {hint}")
    is_bare = len(roles.values) == 1 and not roles.row_labels
    if (unused or is_bare) and not (found or choices.values) and not any(every[j].numbers for j in roles.values):
        findings.ask("values", "The columns taken for values hold no numbers, so this may not be a table.")
    down, along, within = (
        shortened(JOINER.join(filter(None, (every[j].name for j in part))), MAX_TEXT)
        for part in (roles.row_labels, roles.column_labels, roles.values[:1])
    )
    spare = [column.position for column in unused if found and is_category(column)][:MAX_SPARE]
    return replace(
        roles,
        signs=signs,
        layers=chosen["layers"],
        count=chosen["count"],
        errors=chosen["errors"],
        facts=chosen["facts"],
        unused=[column.position for column in unused],
        spare=spare,
        names=list(map(column_name, every)),
        headers=(down, along, within * bool(found)),
    )


def remark_on_skipped(names: list[str], findings: Findings) -> None:
    """Say which columns play no part."""
    if names := list(dict.fromkeys(names)):
        findings.remarks.append(f"Skipped the column{'s' * (len(names) > 1)} {listed(names)}.")


def chosen_roles(every: list[ColumnProfile], choices: Choices) -> dict[str, list[int]]:
    """The columns that were chosen for each role. A count that is named as a standard error is one."""
    names = [column.name for column in every]
    chosen = {role: chosen_columns(getattr(choices, role), names) for role in ROLES}
    for j, uses in Counter(j for part in chosen.values() for j in part).items():
        if uses > 1:
            raise InputError(f"The column {column_name(every[j])!r:.40} is chosen for two things.")
    if not choices.errors:
        chosen["errors"] = [j for j in chosen["count"] if every[j].is_standard_error]
        chosen["count"] = [j for j in chosen["count"] if j not in chosen["errors"]]
    for role, noun in (("count", "counts"), ("errors", "standard errors")):
        if len(chosen[role]) > 1:
            raise InputError(f"A table has one column of {noun}.")
    if len(chosen["layers"]) > MAX_LAYERS:
        raise InputError(f"The table would have {len(chosen['layers'])} layers; the limit is {MAX_LAYERS}.")
    check_facts(len(chosen["facts"]))
    return chosen


def _signs(every: list[ColumnProfile], free: list[ColumnProfile], choice: str, findings: Findings) -> dict[int, int]:
    """Pair each column of + and - with the numbers to its left or right."""
    pairs = {}
    for column in free if choice != "none" else []:
        if not column.holds_signs:
            continue
        beside = {"right": every[column.position + 1 :][:1], "left": every[: column.position][-1:]}
        sides = {side: found[0] for side, found in beside.items() if found and found[0].numbers > found[0].words}
        changes = [side for side, other in sides.items() if any(map(_CHANGE.search, other.headings))]
        likely = [choice] if choice else changes if len(changes) == 1 else list(sides)
        if len(likely) > 1:
            question = "holds + and -, which could belong to the numbers on its left or on its right."
            findings.ask("signs", f"Column {column_letters(column.position)} {question}")
        if likely and likely[0] in sides:
            pairs[sides[likely[0]].position] = column.position
    if pairs:
        names = listed(list(dict.fromkeys(column_name(every[j]) for j in pairs)))
        findings.remarks.append(f"The numbers in {names} take their + or - from the column beside them.")
    return pairs


def column_name(column: ColumnProfile) -> str:
    """Its header, or else its letters."""
    return column.name or column_letters(column.position)
