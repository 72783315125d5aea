"""Numbers that stand for a gap, as -9999 does in weather records."""

import re

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ..entries import Number
from ..numbers import read_entry
from ..wording import counted, listed
from .findings import Findings

NO_CODES = "none"
_NINES = re.compile(r"-9{2,6}(?:\.9+)?")


def coded_gaps(values: NDArray[np.float64], choice: str, decimal: str, findings: Findings) -> NDArray[np.bool_]:
    codes = _chosen(choice, decimal) if choice else _guessed(values)
    is_gap = np.isin(values, codes)
    if is_gap.any():
        found = listed([f"{code:.10g}".replace(".", decimal) for code in np.unique(values[is_gap])])
        findings.remarks.append(f"Read {found} as a code for a gap, in {counted(int(is_gap.sum()), 'cell')}.")
    return is_gap


def _chosen(choice: str, decimal: str) -> list[float]:
    entries = [] if choice.strip().lower() == NO_CODES else [read_entry(word, decimal) for word in _words(choice)]
    codes = [entry.value for entry in entries if isinstance(entry, Number)]
    if len(codes) < len(entries):
        raise InputError(f"The gap codes cannot be {choice!r:.40}. Give numbers with spaces between them, or none.")
    return codes


def _words(choice: str) -> list[str]:
    return [word.rstrip(",;") for word in choice.split()]


def _guessed(values: NDArray[np.float64]) -> list[float]:
    """A run of nines below zero, if no real value comes near it, and it is either frequent or far out."""
    low = np.unique(values[values <= -99])
    codes = [code for code in low[:5].tolist() if _NINES.fullmatch(f"{code:.10g}")]
    if not codes:
        return []
    is_code = np.isin(values, codes)
    rest = values[~is_code & ~np.isnan(values)]
    if len(rest) < 4 or rest.min() < codes[-1] / 3:
        return []
    return codes if is_code.sum() >= 3 or rest.min() - codes[-1] > np.ptp(rest) else []
