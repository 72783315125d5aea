"""Adam, with the rate easing off over the second half. `torch.optim` is slow to load, and on small tables."""

from collections.abc import Callable

import torch

from .arrays import Tick
from .settings import Settings

_MOMENTUM, _MEMORY = 0.9, 0.99


def minimise(weights: torch.Tensor, gradient: Callable[[], torch.Tensor], settings: Settings, tick: Tick) -> None:
    """Move `weights` in place. `gradient` is that of the loss where they now are."""
    steps, mean, square = int(settings.chosen("steps")), torch.zeros_like(weights), torch.zeros_like(weights)
    for step in range(steps):
        tick(step / steps)
        slope, rate = gradient(), settings.chosen("rate") * min(1, 2 * (1 - step / steps))
        mean.lerp_(slope, 1 - _MOMENTUM)
        square.lerp_(slope * slope, 1 - _MEMORY)
        spread = (square / (1 - _MEMORY ** (step + 1))).sqrt_().add_(1e-8)
        weights.addcdiv_(mean, spread, value=-rate / (1 - _MOMENTUM ** (step + 1)))
