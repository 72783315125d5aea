"""What a user may choose about a fit."""

import math
from dataclasses import dataclass
from numbers import Integral, Real

from ..errors import InputError

METHODS = ("auto", "svd", "sgd", "average")
DEFAULTS: dict[str, dict[str, float]] = {
    "auto": {"effort": 5},
    "svd": {"rank": 2},
    "sgd": {"rank": 3, "rate": 0.05, "steps": 300},
    "average": {},
}
MAX_RANK = 100
MAX_RATE = 10
MAX_STEPS = 10_000
MAX_EFFORT = 10


@dataclass(frozen=True)
class Settings:
    """None means the method's default or, for a bound, what the data implies. An infinite bound lifts it."""

    method: str = "auto"
    rank: int | None = None
    rate: float | None = None
    steps: int | None = None
    lower: float | None = None
    upper: float | None = None
    effort: int | None = None  # How long `auto` works on a large table.

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"There is no method {self.method!r}; choose one of {', '.join(METHODS)}.")
        for name, count, most in (
            ("rank", self.rank, MAX_RANK),
            ("number of steps", self.steps, MAX_STEPS),
            ("effort", self.effort, MAX_EFFORT),
        ):
            if count is not None and not (_is(count, Integral) and 1 <= count <= most):
                raise InputError(f"The {name} must be a whole number from 1 to {most:,}.")
        if self.rate is not None and not (_is(self.rate, Real) and 0 < self.rate <= MAX_RATE):
            raise InputError(f"The rate must be above 0 and at most {MAX_RATE}.")
        lower = -math.inf if self.lower is None else self.lower
        upper = math.inf if self.upper is None else self.upper
        if not (_is(lower, Real) and _is(upper, Real)):
            raise InputError("A bound must be a number.")
        if lower >= upper:
            raise InputError("The lower bound must be below the upper bound.")

    def chosen(self, name: str) -> float:
        """The rank, rate, steps or effort in force."""
        value: float | None = getattr(self, name)
        return DEFAULTS[self.method][name] if value is None else value


def _is(value: object, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool) and value == value
