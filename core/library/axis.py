"""The labels that a caller gives, as positions."""

from collections.abc import Hashable, Iterable

import numpy as np

from ..errors import InputError
from ..estimate.arrays import Indices


class Axis:
    """Distinct labels in sorted order, which makes a fit independent of the order they came in."""

    def __init__(self, name: str, labels: Iterable[Hashable]) -> None:
        self.name = name
        self.labels = sorted(dict.fromkeys(labels), key=str)
        self.texts = tuple(map(str, self.labels))
        self._index = {label: index for index, label in enumerate(self.labels)}

    def find(self, labels: Iterable[Hashable]) -> Indices:
        try:
            return np.array([self._index[label] for label in labels], dtype=np.intp)
        except KeyError as error:
            raise InputError(f"There is no {self.name} labelled {error.args[0]!r}.") from None
