"""Which layer of a table is looked at, and how."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..errors import InputError
from ..formats import Layer, LayerChoice, Line, listed, shortened


class View(NamedTuple):
    """The default pools every layer, and shows cells as measured."""

    layer: LayerChoice = ()
    is_best: bool = False  # Best estimates stand in for the measured figures.

    @classmethod
    def of(cls, layers: Sequence[Layer], labels: Mapping[str, str], is_best: bool = False) -> "View":
        """From a label for each layer's name. A layer with none, or an empty one, is pooled."""
        known = dict(layers)
        for name, label in labels.items():
            if name not in known:
                others = f"Its layers are {listed(list(known), 4)}." if known else "It has no layers."
                raise InputError(f"The table has no layer “{shortened(name)}”. {others}")
            if label and label not in known[name]:
                raise InputError(f"The layer “{name}” has no “{shortened(label)}”, only {listed(known[name], 8)}.")
        choice = tuple(labels.get(name) or None for name in known)
        return cls(choice if any(choice) else (), is_best)

    def shows(self, line: Line) -> bool:
        """Whether one of the records is in this layer."""
        return all(chosen in (None, label) for chosen, label in zip(self.layer, line.labels, strict=False))

    def labels(self, layers: Sequence[Layer]) -> dict[str, str]:
        """The reverse of `of`."""
        return {layer.name: label for layer, label in zip(layers, self.layer, strict=False) if label}
