"""A small network that weighs the candidates for a gap and sets its range. It was trained on generated tables."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

WEIGHTS = Path(__file__).with_name("network.npz")
LAYERS = 3
EXTRA_OUTPUTS = 4  # After one for each candidate: a shift, the reach below, the reach above, the median miss.


@cache
def trained() -> dict[str, Any]:
    with np.load(WEIGHTS) as file:
        return {name: file[name].astype(np.float32) for name in file}


def judge(
    weights: Mapping[str, Any], features: Any, candidates: Any, prior: Any, xp: ModuleType = np
) -> tuple[Any, Any]:
    """The estimate (gaps,), and the reach below, reach above and median miss (gaps, 3), all in the blend's spreads.

    The arguments are those of a `Case`. `xp` is numpy here and torch in training, so both run this very code.
    """
    hidden = features
    for layer in range(LAYERS):
        output = hidden @ weights[f"weight{layer}"] + weights[f"bias{layer}"]
        hidden = output.clip(min=0)
    shares = xp.exp(prior + output[:, :-EXTRA_OUTPUTS].clip(-20, 20))
    estimate = (shares * candidates).sum(1) / shares.sum(1) + 0.2 * output[:, -EXTRA_OUTPUTS]
    return estimate, xp.exp(output[:, 1 - EXTRA_OUTPUTS :].clip(-8, 6))
