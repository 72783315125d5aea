"""Whose fact a column of lines is: the rows' or the columns'. Files and data frames share the rule."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from .limits import checked_text
from .records import Fact
from .wording import listed

SIDES: tuple[Literal["rows", "columns"], ...] = ("rows", "columns")


class Labelled(NamedTuple):
    """Some labels, and for each line the position of its own among them, or -1 if it has none."""

    labels: Sequence[str]
    positions: NDArray[np.intp]


def find_fact(name: str, column: Labelled, sides: Sequence[Labelled], line_numbers: NDArray[np.intp]) -> Fact:
    """`sides` are the rows and, if they may have it, the columns. It belongs to the one within whose labels it never
    varies, where a blank says nothing. Raises InputError, with two lines that disagree, if there is none."""
    texts, codes = column
    clashes = []
    for at in sorted(range(len(sides)), key=lambda at: _misfit(sides[at], codes >= 0)):
        labels, positions = sides[at]
        said = np.flatnonzero((codes >= 0) & (positions >= 0))
        first = np.full(len(labels), len(codes))
        np.minimum.at(first, positions[said], said)
        differing = said[codes[said] != codes[first[positions[said]]]]
        if not len(differing):
            known = np.flatnonzero(first < len(codes)).tolist()
            return Fact(name, SIDES[at], {place: checked_text(texts[codes[first[place]]]) for place in known})
        clashes.append((len(differing), at, first[positions[differing[0]]], differing[0]))
    _, at, one, other = min(clashes)
    both = " and ".join(f"{listed([texts[codes[line]]])} in line {line_numbers[line]:,}" for line in (one, other))
    raise InputError(
        f"The column {listed([name])} cannot be a fact, because it varies within the {SIDES[at][:-1]} "
        f"{listed([sides[at].labels[sides[at].positions[one]]])}: it has {both}. Mend that, or make it a layer."
    )


def _misfit(side: Labelled, is_said: NDArray[np.bool_]) -> tuple[int, int]:
    """The lines that state the fact and name no label on this side; and those of its labels that leave it blank."""
    is_described = np.zeros(len(side.labels) + 1, bool)
    is_described[side.positions[is_said]] = True
    return int((is_said & (side.positions < 0)).sum()), int((is_described[side.positions] & ~is_said).sum())
