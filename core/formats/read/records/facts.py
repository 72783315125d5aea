"""Columns that say something of a whole row, or of a whole column, of the table."""

from typing import Literal, NamedTuple

import numpy as np

from ....errors import InputError
from ...labels import unique_labels
from ...limits import checked_text
from ...records import Fact
from ...wording import listed
from ..fields import Flags, Positions
from ..layout.keys import key_labels
from ..layout.roles import Roles
from ..tokens import Kind, Tokens

SIDES: tuple[Literal["rows", "columns"], ...] = ("rows", "columns")


class Side(NamedTuple):
    """The table's rows or its columns, and which of them each line of the file names, or -1."""

    name: Literal["rows", "columns"]
    labels: list[str]
    positions: Positions


def read_facts(tokens: Tokens, body: Positions, sides: list[Side], roles: Roles) -> tuple[Fact, ...]:
    """Each fact belongs to the side within whose labels it never varies. A blank says nothing."""
    names = unique_labels([roles.names[j] for j in roles.facts], "Fact")
    return tuple(_fact(tokens, body, j, name, sides) for j, name in zip(roles.facts, names, strict=True))


def _misfit(side: Side, is_said: Flags) -> tuple[int, int]:
    """The lines that state the fact and name no label on this side; and those of its labels that leave it blank."""
    is_described = np.isin(side.positions, side.positions[is_said])
    return int(np.count_nonzero(is_said & (side.positions < 0))), int(np.count_nonzero(is_described & ~is_said))


def _fact(tokens: Tokens, body: Positions, column: int, name: str, sides: list[Side]) -> Fact:
    key = tokens.fields.spread(body, [column])[:, 0]
    texts, codes = key_labels(tokens.fields, [key])
    is_said = tokens.kind_of[key] > Kind.BLANK
    clashes = []
    for side in sorted(sides, key=lambda side: _misfit(side, is_said)):
        said = np.flatnonzero(is_said & (side.positions >= 0))
        first = np.full(len(side.labels), len(body))
        np.minimum.at(first, side.positions[said], said)
        differing = said[codes[said] != codes[first[side.positions[said]]]]
        if not len(differing):
            known = np.flatnonzero(first < len(body)).tolist()
            return Fact(name, side.name, {place: checked_text(texts[codes[first[place]]]) for place in known})
        clashes.append((len(differing), side, first[side.positions[differing[0]]], differing[0]))
    _, side, one, other = min(clashes, key=lambda clash: clash[0])
    both = " and ".join(f"{listed([texts[codes[line]]])} in line {body[line] + 1:,}" for line in (one, other))
    raise InputError(
        f"The column {listed([name])} cannot be a fact, because it varies within the {side.name[:-1]} "
        f"{listed([side.labels[side.positions[one]]])}: it has {both}. Mend the file, or make it a layer."
    )
