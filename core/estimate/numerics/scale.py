"""The scale that a model works on: z = (transform(y) - centre) / sd, and the way back.

| Transform | Of a value y                     | Suits                                  |
|-----------|----------------------------------|----------------------------------------|
| linear    | y / divisor                      | Effects that add                       |
| log       | log((y + shift) / divisor)       | Effects that multiply                  |
| root      | cube root of y + shift           | Counts, whose noise grows more slowly  |
| asinh     | asinh(y / divisor)               | The same, with values of either sign   |
| logit     | log((y + shift) / (ceiling - y)) | Scores that crowd below a ceiling      |

Every transform rises with y, so a median or a quantile of z maps back to the same of y.
"""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats

Transform = Literal["linear", "log", "root", "asinh", "logit"]
Parameter = Floats | float  # One for the whole table, or an array that broadcasts against the values.


@dataclass(frozen=True, eq=False)
class Scale:
    """A monotone map between values y and standard scores z. The default is the identity."""

    transform: Transform = "linear"
    shift: Parameter = 0.0
    divisor: Parameter = 1.0
    ceiling: Parameter = np.inf
    centre: Parameter = 0.0
    sd: Parameter = 1.0
    lowest: Parameter = -np.inf  # z is clipped to these two, on the way there and on the way back.
    highest: Parameter = np.inf

    def at(self, columns: ArrayLike) -> Self:
        """The scale of cells in `columns`, where the parameters that are arrays have one entry a column."""
        index = np.asarray(columns, np.intp)
        arrays: dict[str, Any] = {
            name: value[index] for name, value in vars(self).items() if isinstance(value, np.ndarray)
        }
        return replace(self, **arrays)

    def forward(self, values: Floats) -> Floats:
        """Standard scores from values."""
        return self._clipped((self.transformed(values) - self.centre) / self.sd)

    def transformed(self, values: Floats) -> Floats:
        """The transform alone, before centring."""
        match self.transform:
            case "linear":
                return values / self.divisor
            case "log":
                return np.asarray(np.log(np.maximum((values + self.shift) / self.divisor, 1e-300)))
            case "root":
                return np.asarray(np.cbrt(values + self.shift))
            case "asinh":
                return np.asarray(np.arcsinh(values / self.divisor))
            case "logit":
                return np.asarray(np.log((values + self.shift) / (self.ceiling - values)))

    def inverse(self, z: Floats) -> Floats:
        """Values from standard scores."""
        transformed = self.centre + self.sd * self._clipped(z)
        match self.transform:
            case "linear":
                return np.asarray(self.divisor * transformed)
            case "log":
                return np.asarray(self.divisor * np.exp(transformed) - self.shift)
            case "root":
                return np.asarray(np.maximum(transformed, np.cbrt(self.shift) / 2) ** 3 - self.shift)
            case "asinh":
                return np.asarray(self.divisor * np.sinh(transformed))
            case "logit":
                return np.asarray((self.ceiling + self.shift) * (1 + np.tanh(transformed / 2)) / 2 - self.shift)

    def slope(self, values: Floats) -> Parameter:
        """How fast a value rises with its transform, at `values`."""
        match self.transform:
            case "linear":
                return self.divisor
            case "log":
                return values + self.shift
            case "root":
                return np.asarray(3 * np.cbrt(values + self.shift) ** 2)
            case "asinh":
                return np.asarray(np.hypot(values, self.divisor))
            case "logit":
                return (values + self.shift) * (self.ceiling - values) / (self.ceiling + self.shift)

    def limited_to(self, z: Floats) -> Self:
        """Clip what lies past the extremes of `z` by over two standard deviations, or by over e^6 times on logs."""
        margin = np.minimum(2, 6 / self.sd)
        return replace(self, lowest=z.min() - margin, highest=z.max() + margin)

    def _clipped(self, z: Floats) -> Floats:
        return np.minimum(np.maximum(z, self.lowest), self.highest)
