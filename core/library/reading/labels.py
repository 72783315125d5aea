"""The labels that a caller gives to `fit`, of any hashable type, as positions."""

from collections.abc import Hashable, Iterable, KeysView
from typing import Any, Self

import numpy as np
from narwhals.dependencies import is_into_series
from numpy.typing import ArrayLike, NDArray

from ...errors import InputError
from ...estimate import Dimension
from ...estimate.numerics.arrays import Indices
from .cells import as_array, factorise, is_gap, label_text
from .frames import Frame, is_frame
from .layout import Key, name_of


class LabelIndex:
    """The distinct labels of one side. `noun` is "row" or "column"."""

    def __init__(self, noun: str, labels: Iterable[Hashable]) -> None:
        self._noun = noun
        self.name: Hashable = noun  # That of the Series that the labels came in
        # 1 and "1" have the same text, so their types decide which comes first.
        self._labels = sorted(labels, key=lambda label: type(label).__name__)
        self._positions = {label: position for position, label in enumerate(self._labels)}
        self.dimension = Dimension.of(list(map(label_text, self._labels)))

    @classmethod
    def factorise(cls, noun: str, labels: NDArray[Any]) -> tuple[Self, Indices]:
        """The index of `labels` (cells,), and each cell's position in it. Raises InputError if one is missing."""
        if labels.dtype.kind == "i" and len(labels) and labels.min() >= 0 and labels.max() < len(labels):
            # Small numbers index a table directly, which is ten times quicker than hashing them.
            is_used = np.bincount(labels) > 0
            return cls(noun, np.flatnonzero(is_used).tolist()), (is_used.cumsum() - 1)[labels]
        try:
            seen, arrivals = factorise(labels)
        except TypeError:
            raise _holds_lists(noun) from None
        if (is_missing := np.fromiter(map(_is_missing, seen), bool, len(seen))).any():
            places = np.flatnonzero(is_missing[arrivals])
            others = f", and so are {len(places) - 1:,} more" if len(places) > 1 else ""
            raise InputError(
                f"The {noun} label at index {places[0]} is missing ({seen[is_missing.argmax()]!s:.40}){others}. "
                "Drop those entries, or give them a label."
            )
        index = cls(noun, seen)
        return index, index._find(seen)[arrivals]

    def codes(self, labels: Iterable[Hashable]) -> Indices:
        """The estimator's codes for `labels`. Raises InputError at an unknown one."""
        return self.dimension.codes[self._find(labels)]

    def labels(self, codes: Indices) -> list[Hashable]:
        """The caller's labels for `codes`."""
        return [self._labels[position] for position in self.dimension.given[codes].tolist()]

    def asked(self, labels: Any) -> NDArray[Any]:
        """One label or many (n,). A tuple that is itself a label is one. A set is sorted as text."""
        if isinstance(labels, set | frozenset):
            return np.fromiter(sorted(labels, key=label_text), object)
        if isinstance(labels, KeysView):
            return np.fromiter(labels, object)
        return as_label_array([labels] if isinstance(labels, tuple) and labels in self._labels else labels)

    def key(self, labels: Any) -> Key:
        """Labels that are asked for, as a column of the answer's frame."""
        if is_into_series(labels):
            return Key.of(name_of(labels, self.name), labels)
        return Key.of(self.name, self.asked(labels))

    def _find(self, labels: Iterable[Hashable]) -> Indices:
        try:
            return np.fromiter(map(self._positions.__getitem__, labels), np.intp)
        except KeyError as error:
            raise InputError(f"There is no {self._noun} labelled {error.args[0]!r}.") from None
        except TypeError:
            raise _holds_lists(self._noun) from None


def as_label_array(labels: ArrayLike) -> NDArray[Any]:
    """One label or many, in one dimension. Arrays of numbers or text stay packed; a list keeps each label's type."""
    if isinstance(labels, list | tuple) and labels and isinstance(labels[0], tuple):
        return np.fromiter(labels, object, len(labels))
    return as_line(labels).ravel()


def as_line(values: Any) -> NDArray[Any]:
    """A list, an array, a Series, or a frame's only column."""
    if not is_frame(values):
        return as_array(values)
    frame = Frame(values)
    if len(frame.names) != 1:
        raise InputError(f"One column is needed, as in frame[name], not a frame of {len(frame.names):,}.")
    return as_array(frame.column(0))


def _holds_lists(noun: str) -> InputError:
    return InputError(f"The {noun} labels hold lists or the like, which cannot be labels.")


def _is_missing(label: Hashable) -> bool:
    return any(map(is_gap, label)) if isinstance(label, tuple) else is_gap(label)
