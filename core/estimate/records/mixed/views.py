"""Choose the views of each dimension, the terms that they make, and how large each term is expected to be."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, compress, product
from typing import NamedTuple, Self

import numpy as np

from ...numerics.arrays import Flags, Floats, Indices
from ...observations import Dimension
from ...structure.sequences import read_steps
from .terms import MOST_VIEWS, View

_WORD = re.compile(r"[^\W\d_]{4,}")
_STEM = 6  # Letters, so that "Manager" and "Management" are one word.
_MOST_WORDS = 4
_MANY_LABELS = 12
_FEW_KNOTS = 4
_LEVEL_CELLS = 10  # With so many cells, a label's level is half believed.
# The variance to expect of an interaction, as a share of what the labels' effects leave, is a product of these.
_PAIR_SHARE = 0.1
_EACH_FURTHER_VIEW = 0.2
_PROMISE = {"label": 1, "group": 1, "line": 0.5, "level": 0.5, "curve": 0.3}  # Other kinds enter no interaction.
_MOST_SLOTS = 50  # The coefficients of interactions that one cell may draw on.


class Axis(NamedTuple):
    """A dimension, and what its labels say."""

    position: int  # Among a cell's codes
    dimension: Dimension
    steps: Floats | None  # If the labels are a sequence, each one's place in it; NaN for a label outside it.

    @classmethod
    def of(cls, position: int, dimension: Dimension, used: Flags, totals: Flags) -> Self:
        """Neither totals nor spare labels, which are not `used`, break a sequence."""
        for members in (~totals,) if (used == ~totals).all() else (~totals, used):
            if (found := read_steps(list(compress(dimension.labels, members)))) is not None:
                steps = np.full(len(used), np.nan)
                steps[members] = found
                return cls(position, dimension, steps)
        return cls(position, dimension, None)


def views_of(described: Axis, codes: Indices, effects: Floats, counts: Floats) -> list[View]:
    """The views of one dimension, its labels first. `codes` and `counts` are those of the measured cells."""
    axis, dimension, steps = described
    size = len(dimension)
    cells = np.bincount(codes, minlength=size)
    used = cells > 0
    views = [_grouping(axis, "label", "", np.arange(size))]
    if steps is not None:
        views += _smooth(axis, "", steps, cells)
    for name, texts in dimension.facts:
        distinct, groups = np.unique(texts, return_inverse=True)
        if 1 < len(np.unique(groups[used])) < used.sum():
            views.append(_grouping(axis, "group", name, groups - (distinct[0] == "")))
        if (numbers := _as_numbers(distinct.tolist())) is not None:
            views += _smooth(axis, name, numbers[groups], cells)
    if used.sum() >= 4:
        level = _line(axis, "level", "", np.where(used, effects, np.nan), cells)
        views.append(level._replace(weights=level.weights * (cells / (cells + _LEVEL_CELLS))[:, None]))
    if used.sum() >= _MANY_LABELS:
        if steps is None:
            views += _words(axis, dimension.labels, used)
        # Large schools, and common jobs, tend to differ from the rest.
        filled = np.where(used, cells, np.nan)
        views.append(_line(axis, "size", "", np.bincount(codes, np.log(counts), size) / filled, cells))
        views.append(_line(axis, "size", "", np.log(filled), cells))
    return [view for view in views if view.weights.any()]


def choose_terms(
    views: Sequence[View], strengths: Floats, leftover: float, count: int
) -> tuple[list[tuple[int, ...]], Floats]:
    """The terms for `count` cells, as tuples of views, and the variance to expect of each. The first is the constant.

    `strengths` is the variance of each dimension's effects, and `leftover` what they leave of the cells' variance.
    """
    views_on = Counter(view.axis for view in views)
    terms: list[tuple[int, ...]] = [()]
    expected = [1.0]
    for index, view in enumerate(views):
        if view.kind != "level":
            terms.append((index,))
            share = (0.1 if view.kind == "size" else 1) / views_on[view.axis]
            expected.append(share * (strengths[view.axis] + 0.1 * leftover))

    # Dimensions that matter alone tend to matter together, and simple views more than fine ones.
    relative = (strengths / strengths.max() + 1e-3) ** 0.3
    candidates = []
    for term in _interactions(views):
        parts = [views[index] for index in term]
        if _repeats_a_level(parts):
            continue
        share = _PAIR_SHARE * _EACH_FURTHER_VIEW ** (len(term) - 2)
        share *= math.prod(relative[view.axis] * _PROMISE[view.kind] for view in parts)
        width = math.prod(view.codes.shape[1] for view in parts)
        is_labels = all(view.kind == "label" for view in parts)
        candidates.append((share * (10 if is_labels else 1) / width, share, width, term))
    slots = _MOST_SLOTS * min(1, max(0.5, (10_000 / count) ** 0.3))
    for _, share, width, term in sorted(candidates, key=lambda candidate: -candidate[0]):
        if width <= slots:
            slots -= width
            terms.append(term)
            expected.append(share * leftover)
    return terms, np.array(expected)


def _interactions(views: Sequence[View]) -> Iterator[tuple[int, ...]]:
    """Products of views of different dimensions. Of three views, two are labels, and of more, all are."""
    by_axis: dict[int, list[int]] = {}
    for index, view in enumerate(views):
        if view.kind in _PROMISE:
            by_axis.setdefault(view.axis, []).append(index)
    for order in range(2, min(len(by_axis), MOST_VIEWS) + 1):
        for chosen in combinations(by_axis.values(), order):
            labels = tuple(options[0] for options in chosen)
            if order < len(by_axis):  # The product of all the labels is the cell itself.
                yield labels
            if order == 2:
                yield from (term for term in product(*chosen) if term != labels)
            elif order == 3:
                for place, options in enumerate(chosen):
                    yield from ((*labels[:place], view, *labels[place + 1 :]) for view in options[1:])


def _repeats_a_level(views: Sequence[View]) -> bool:
    """Whether a product could pass off rough levels as the labels' effects, with fewer coefficients than those take.

    Levels come from the very values that are fitted, so the model would then be far too sure of them.
    """
    levels = [view for view in views if view.kind == "level"]
    if not levels or len(views) > 2:
        return bool(levels)
    return any(view.kind not in ("level", "line") and view.codes.max() + 1 < len(levels[0].codes) for view in views)


def _grouping(axis: int, kind: str, fact: str, groups: Indices) -> View:
    """A code for each label's group; -1 where it is unknown."""
    return View(axis, kind, fact, np.maximum(groups, 0)[:, None], 1.0 * (groups >= 0)[:, None])


def _line(axis: int, kind: str, fact: str, numbers: Floats, cells: Indices) -> View:
    """The standard score of a number for each label, over the cells; 0 where it is NaN."""
    weights = cells * ~np.isnan(numbers)
    scores = np.zeros(len(numbers))
    if weights.any():
        centred = np.nan_to_num(numbers - np.average(np.nan_to_num(numbers), weights=weights))
        sd = np.sqrt(np.average(centred**2, weights=weights))
        scores = np.clip(centred / sd, -4, 4) if sd > 1e-9 else scores
    return View(axis, kind, fact, np.zeros((len(numbers), 1), np.intp), scores[:, None])


def _smooth(axis: int, fact: str, numbers: Floats, cells: Indices) -> list[View]:
    """A straight line in `numbers` and, if they take enough values, broken lines through a few knots and many."""
    known = ~np.isnan(numbers)
    distinct, ranks = np.unique(numbers[known], return_inverse=True)
    if len(distinct) < 3:
        return []
    # Halfway between the real spacing and an even one, so that a giant does not crowd the rest together.
    places = np.full(len(numbers), np.nan)
    places[known] = (ranks / ranks.max() + (numbers[known] - distinct[0]) / np.ptp(distinct)) / 2
    views = [_line(axis, "line", fact, places, cells)]
    many = min(len(distinct) // 3, 8 if fact else 60)
    for knots in (_FEW_KNOTS, *([many] if many >= 7 else [])):
        if len(distinct) > knots:
            along = np.nan_to_num(places) * (knots - 1)
            before = np.minimum(along.astype(np.intp), knots - 2)
            weights = np.column_stack([before + 1 - along, along - before]) * known[:, None]
            views.append(View(axis, "curve", fact, before[:, None] + np.arange(2), weights))
    return views


def _words(axis: int, labels: Sequence[str], used: Flags) -> list[View]:
    """The words that a label shares with a few others, such as "Engineering" or "Senior"."""
    words = [sorted({word[:_STEM] for word in _WORD.findall(label.casefold())}) for label in labels]
    counts = Counter(chain.from_iterable(compress(words, used)))
    most = int(used.sum()) // 2
    shared = {word: code for code, word in enumerate(word for word, count in counts.items() if 2 <= count <= most)}
    if len(shared) < 3:
        return []
    codes = np.zeros((len(labels), _MOST_WORDS), np.intp)
    weights = np.zeros(codes.shape)
    for label, own in enumerate(words):
        rarest = sorted(filter(shared.__contains__, own), key=counts.__getitem__)[:_MOST_WORDS]
        codes[label, : len(rarest)] = [shared[word] for word in rarest]
        weights[label, : len(rarest)] = max(len(rarest), 1) ** -0.5
    return [View(axis, "words", "", codes, weights)]


def _as_numbers(texts: Sequence[str]) -> Floats | None:
    """Distinct texts as numbers, or as steps such as "10-49", with NaN for "". None unless all can be read."""
    known = [text for text in texts if text]
    try:
        found = np.array([float(text.replace(",", "").strip("$€£¥% ")) for text in known])
    except ValueError:
        steps = read_steps(known)
        if steps is None:
            return None
        found = steps
    if not (np.abs(found) < 1e100).all():
        return None
    numbers = np.full(len(texts), np.nan)
    numbers[[bool(text) for text in texts]] = np.log(found) if (found > 0).all() else found
    return numbers
