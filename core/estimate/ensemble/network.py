"""A small perceptron that re-weights the candidates for a gap, and sets its range.

From a gap's features it gives a change to the log share of each candidate, a shift, and three quantiles of the error
(Koenker and Bassett 1978, "Regression quantiles"). training.py learns the weights from generated tables.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import zip_longest
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

WEIGHTS_FILE = Path(__file__).with_name("network.npz")
LAYERS = 3
EXTRA_OUTPUTS = 4  # After one for each candidate: the shift, the distance down, the distance up, the median error.


def forward(
    weights: Mapping[str, Any], features: Any, candidates: Any, log_prior: Any, xp: ModuleType = np
) -> tuple[Any, Any]:
    """The move from the blend (gaps,); and the distances to each end of the range, and the median error (3, gaps).

    The arguments are those of a `NetworkInput`, and the results are in its scale. `xp` is numpy in a fit and torch in
    training, so both run this very code.
    """
    output = features
    for layer in range(LAYERS):
        output = weights[f"weight{layer}"].T @ (output.clip(0, np.inf) if layer else output)
        output += weights[f"bias{layer}"][:, None]
    shares = xp.exp(log_prior + output[:-EXTRA_OUTPUTS].clip(-20, 20))
    move = (shares * candidates).sum(0) / shares.sum(0) + 0.2 * output[-EXTRA_OUTPUTS]
    return move, xp.exp(output[1 - EXTRA_OUTPUTS :].clip(-8, 6))


def specialised(weights: Mapping[str, Any], constants: Any, varying: Any) -> dict[str, Any]:
    """The same network on the `varying` features alone, when the others are `constants`. Most are, in one table."""
    first = weights["weight0"]
    return {**weights, "weight0": first[varying], "bias0": weights["bias0"] + constants @ first}


def save_weights(path: Path, weights: Mapping[str, Any], feature_names: Sequence[str]) -> None:
    """Write the weights in half precision, with the names of the features that they were trained on."""
    halves: dict[str, Any] = {name: np.asarray(array, np.float16) for name, array in weights.items()}
    np.savez_compressed(path, feature_names=np.array(feature_names), **halves)


@cache
def load_weights(feature_names: tuple[str, ...], path: Path = WEIGHTS_FILE) -> dict[str, Any]:
    """Read the weights. Raises RuntimeError unless they were trained on these features, in this order."""
    with np.load(path) as file:
        stored = dict(file)
    for trained_on, given in zip_longest(stored.pop("feature_names").tolist(), feature_names):
        if trained_on != given:
            raise RuntimeError(
                f"{path.name} was trained on the feature {trained_on!r} where it is now given {given!r}. "
                f"Train it again: python -m {__package__}.training"
            )
    return {name: array.astype(np.float32) for name, array in stored.items()}
