"""What a user may choose about a fit."""

import math
from dataclasses import dataclass
from numbers import Integral, Real

from ..errors import InputError
from .methods import METHODS

MAX_RANK = 100
MAX_RATE = 10
MAX_STEPS = 10_000
MAX_EFFORT = 10
TOTALS = ("auto", "include-gaps", "known-only")
SHAPES = ("auto", "none")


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
    totals: str = "auto"  # Whether totals count the gaps too, and so bind them; "auto" tells from the table.
    shape: str = "auto"  # "none" looks for no symmetry, blank diagonal, order or product.

    def __post_init__(self) -> None:
        if not isinstance(self.method, str) or self.method not in METHODS:
            raise InputError(f"There is no method {self.method!r}; choose one of {', '.join(METHODS)}.")
        for name, choices in (("totals", TOTALS), ("shape", SHAPES)):
            if not isinstance(chosen := getattr(self, name), str) or chosen not in choices:
                raise InputError(f"The setting {name} cannot be {chosen!r}; choose one of {', '.join(choices)}.")
        _check_count("rank", self.rank, MAX_RANK)
        _check_count("number of steps", self.steps, MAX_STEPS)
        _check_count("effort", self.effort, MAX_EFFORT)
        if self.rate is not None and not (_is_number(self.rate, Real) and 0 < self.rate <= MAX_RATE):
            raise InputError(f"The rate must be above 0 and at most {MAX_RATE}.")
        lower = -math.inf if self.lower is None else self.lower
        upper = math.inf if self.upper is None else self.upper
        if not (_is_number(lower, Real) and _is_number(upper, Real)):
            raise InputError("A bound must be a number.")
        if lower >= upper:
            raise InputError("The lower bound must be below the upper bound.")

    def in_force(self, name: str) -> float:
        """The rank, rate, steps or effort: the user's, or else the method's default."""
        value: float | None = getattr(self, name)
        return METHODS[self.method].defaults[name] if value is None else value


def _check_count(name: str, count: int | None, most: int) -> None:
    if count is not None and not (_is_number(count, Integral) and 1 <= count <= most):
        raise InputError(f"The {name} must be a whole number from 1 to {most:,}.")


def _is_number(value: object, kind: type) -> bool:
    """True and NaN do not count."""
    return isinstance(value, kind) and not isinstance(value, bool) and value == value
