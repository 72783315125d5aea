"""Choose the views of each dimension, the terms that they make, and how large each term is expected to be."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, product

import numpy as np

from ..numerics.arrays import Flags, Floats, Indices
from ..observations import Dimension
from ..structure.sequences import read_steps
from .terms import MOST_VIEWS, K, View

K.update(
    pair=0.1,
    triple=0.3,
    group=1,
    line=0.5,
    curve=0.3,
    level=0.5,
    size=0.2,
    strength=0.3,
    slots=90,
    mask=0,
    profile=0.3,
    knots=4,
    lcurve=0.2,
    main=1,
)


def views_of(axis: int, dimension: Dimension, codes: Indices, effects: Floats, counts: Floats | None) -> list[View]:
    """The views of one dimension. `codes` and `counts` are those of the measured cells; `effects` has one a label."""
    size = len(dimension)
    cells = np.bincount(codes, minlength=size)
    used = cells > 0
    views = [_grouping(axis, "label", "", np.arange(size))]
    if (steps := steps_of(dimension, used)) is not None:
        views += _smooth(axis, "", steps, cells)
    for name, texts in dimension.facts:
        distinct, groups = np.unique(texts, return_inverse=True)
        known = np.array(texts) != ""
        if 1 < len(np.unique(groups[used])) < used.sum():
            views.append(_grouping(axis, "group", name, np.where(known, groups, -1)))
        if (numbers := _as_numbers(distinct.tolist())) is not None:
            views += _smooth(axis, name, numbers[groups], cells)
    if used.sum() >= 4:
        views.append(_line(axis, "level", "", np.where(used, effects, np.nan), cells))
    if used.sum() >= 12:
        if counts is not None:
            typical = np.bincount(codes, np.log(counts), size) / np.where(used, cells, np.nan)
            views.append(_line(axis, "size", "", typical, cells))
        views.append(_line(axis, "size", "", np.log(np.where(used, cells, np.nan)), cells))
    return [view for view in views if view.weights.any()]


def steps_of(dimension: Dimension, used: Flags) -> Floats | None:
    """Each label's place, if they are a sequence. Spare labels with no values do not break one."""
    for members in (np.ones_like(used), used):
        if (found := read_steps([dimension.labels[code] for code in np.flatnonzero(members)])) is not None:
            steps = np.full(len(used), np.nan)
            steps[members] = found
            return steps
    return None


def choose_terms(
    views: Sequence[View], strengths: Floats, leftover: float, count: int
) -> tuple[list[tuple[int, ...]], Floats]:
    """The terms, as tuples of views, and the variance to expect of each. The first is the constant.

    `strengths` is the variance of each dimension's effects, and `leftover` what they leave of the cells' variance.
    """
    axes = sorted({view.axis for view in views})
    by_axis = [[index for index, view in enumerate(views) if view.axis == axis] for axis in axes]
    terms: list[tuple[int, ...]] = [(), *((index,) for index in range(len(views)) if views[index].kind != "level")]
    expected = [1.0]
    for (index,) in terms[1:]:
        view = views[index]
        expected.append(
            K["main"]
            * (strengths[view.axis] + 0.1 * leftover)
            / len(by_axis[axes.index(view.axis)])
            * (0.1 if view.kind == "size" else 1)
        )

    # Dimensions that matter alone tend to matter together, and simple views more than fine ones.
    relative = (strengths / strengths[axes].max() + 1e-3) ** K["strength"]
    promise = [relative[view.axis] * K.get(view.kind, 1) for view in views]
    candidates = []
    for term in _interactions(views, by_axis):
        share = K["pair"] * K["triple"] ** (len(term) - 2) * math.prod(promise[index] for index in term)
        width = math.prod(views[index].codes.shape[1] for index in term)
        is_labels = all(views[index].kind == "label" for index in term)
        candidates.append((share * (10 if is_labels else 1) / width, share, width, term))
    slots = K["slots"] * min(1, max(0.4, (5000 / count) ** 0.3))
    for _, share, width, term in sorted(candidates, key=lambda candidate: -candidate[0]):
        if width <= slots:
            slots -= width
            terms.append(term)
            expected.append(share * leftover)
    return terms, np.array(expected)


def _interactions(views: Sequence[View], by_axis: list[list[int]]) -> Iterator[tuple[int, ...]]:
    """Products of views of different dimensions. Beyond two, all but one are labels."""
    for order in range(2, min(len(by_axis), MOST_VIEWS) + 1):
        for chosen in combinations(by_axis, order):
            labels = tuple(options[0] for options in chosen)
            if order < len(by_axis):  # The product of all the labels is the cell itself.
                yield labels
            if order == 2:
                yield from (term for term in product(*chosen) if term != labels)
            elif order == 3:
                for place, options in enumerate(chosen):
                    yield from ((*labels[:place], view, *labels[place + 1 :]) for view in options[1:])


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
    for knots in (int(K["knots"]), *([many] if many >= 7 else [])):
        if len(distinct) > knots:
            along = np.nan_to_num(places) * (knots - 1)
            before = np.minimum(along.astype(np.intp), knots - 2)
            weights = np.column_stack([before + 1 - along, along - before]) * known[:, None]
            views.append(View(axis, "curve", fact, before[:, None] + np.arange(2), weights))
    return views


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
