"""The columns whose labels say where a line belongs."""

import math
import re
from unicodedata import normalize

import numpy as np

from ...labels import JOINER, is_date
from ...ordering import natural_argsort
from ..fields import Codes, Fields, Positions, combined_codes, numbered
from ..tokens import Kind, Tokens

_SAMPLED = 50
_SCALE_POINT = re.compile(  # As 0.3, 5-9 and 40+ years are.
    r"[-−$€£]?\d+(?:[.,]\d+)?k?(?: ?(?:[-–]|to) ?[$€£]?\d+(?:[.,]\d+)?k?)?(?:\+| or more)?(?: years?)?"
)
_SENIORITY = (
    *("intern", "entry", "junior", "associate", "mid", "intermediate", "senior", "staff", "lead", "principal"),
    *("manager", "director", "vp", "executive"),
)


def filled_down(tokens: Tokens, body: Positions, column: int, as_written: bool) -> Codes:
    """Where most of a column is blank, a label is written once for all the lines under it."""
    codes: Codes = tokens.fields.spread(body, [column])[:, 0]
    is_filled = tokens.kind_of[codes] > Kind.BLANK
    # A question that few respondents answered is mostly blank too, but it repeats a label after a blank.
    repeats = np.count_nonzero(np.diff(codes[is_filled]) == 0)
    if not as_written and is_filled[0] and is_filled.mean() < 0.7 and repeats <= max(2, 0.05 * is_filled.sum()):
        codes = codes[np.maximum.accumulate(np.where(is_filled, np.arange(len(codes)), 0))]
    return codes


def key_labels(fields: Fields, keys: list[Codes], as_written: bool = False) -> tuple[list[str], Positions]:
    """In order of appearance, or by size if all are whole numbers; and each line's position among them."""
    combined = combined_codes(keys)
    first = np.full(combined.max(initial=0) + 1, len(combined))
    np.minimum.at(first, combined, np.arange(len(combined)))
    starts = np.sort(first[first < len(combined)])
    texts = (JOINER.join(filter(None, line)) for line in zip(*(fields.at(key[starts]) for key in keys), strict=True))
    # A label that wraps in one line and not in the next, or has its accents composed differently, is the same label.
    labels, positions = numbered(texts if as_written else (" ".join(normalize("NFC", t).split()) for t in texts))
    first[combined[starts]] = positions
    if not as_written and all(map(str.isdecimal, labels)):
        order = sorted(range(len(labels)), key=lambda place: (len(labels[place]), labels[place]))
        return _reordered(labels, first[combined], order)
    return labels, first[combined]


def in_order(labels: list[str], positions: Positions, always: bool = False) -> tuple[list[str], Positions]:
    """Sorted, if the labels are points on a scale or ranks. Others are sorted only if `always`, and dates never."""
    steps = [re.sub(r"[ -]level$", "", label.lower()) for label in labels[:_SAMPLED]]
    if set(steps) <= set(_SENIORITY) and len(steps) == len(labels):
        return _reordered(labels, positions, np.argsort(list(map(_SENIORITY.index, steps)), kind="stable").tolist())
    if (always or all(map(_SCALE_POINT.fullmatch, labels))) and not any(map(is_date, labels[:_SAMPLED])):
        return _reordered(labels, positions, natural_argsort(labels))
    return labels, positions


def in_sheet_order(labels: list[str], positions: Positions, order: dict[str, int]) -> tuple[list[str], Positions]:
    """As an export says that they stood. Those that it does not place come last."""
    return _reordered(labels, positions, sorted(range(len(labels)), key=lambda at: order.get(labels[at], math.inf)))


def _reordered(labels: list[str], positions: Positions, order: list[int]) -> tuple[list[str], Positions]:
    return [labels[place] for place in order], np.argsort(order)[positions]
