"""Made-up inputs that call on each thing that Gapsheet recognises, in three sizes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd


class Size(NamedTuple):
    height: int
    width: int
    lines: int  # Of a survey.

    def __str__(self) -> str:
        return f"{self.height} × {self.width}, or {self.lines:,} lines"


SIZES = {"small": Size(17, 7, 300), "medium": Size(110, 23, 6_000), "large": Size(740, 90, 150_000)}
ROLES = {"row_labels": "job", "column_labels": "city", "values": "pay", "layers": "year,level", "facts": "field"}


@dataclass(frozen=True)
class Input:
    """A wide table or, with `roles`, records."""

    frame: pd.DataFrame
    roles: dict[str, str] | None = None

    def csv(self) -> bytes:
        return self.frame.to_csv(index=self.roles is None, float_format="%.10g").encode()


def inputs(size: Size, seed: int) -> dict[str, Input]:
    """By kind. Three cells in ten are gaps."""
    random = np.random.default_rng(seed)
    height, width, _ = size
    logs = random.normal(0, 0.5, (height, 1)) + random.normal(0, 0.4, width) + random.normal(0, 0.15, (height, width))
    truth = pd.DataFrame(np.round(800 * np.exp(logs)), _names("Town", height), _names("Trade", width))

    def with_gaps(frame: pd.DataFrame) -> pd.DataFrame:
        return frame.mask(random.random(frame.shape) < 0.3)

    cut = round(np.quantile(truth, 0.2))
    framed = with_gaps(truth).assign(Total=truth.sum(axis=1))
    framed.loc["Total"] = [*truth.sum(), truth.sum().sum()]
    groups = [truth[start : start + 8] for start in range(0, height, 8)]
    subtotalled = [
        part for k, group in enumerate(groups) for part in (with_gaps(group), group.sum().to_frame(f"Total {k}").T)
    ]
    places = random.random((round((height * width) ** 0.5), 3))
    towns = _names("Town", len(places))
    distances = pd.DataFrame(np.round(900 * np.linalg.norm(places[:, None] - places, axis=2)), towns, towns)
    slips = np.where(random.random(truth.shape) < 0.004, 100, 1)
    tables = {
        "plain": with_gaps(truth),
        "limits": with_gaps(truth).astype(object).mask(truth < cut, f"<{cut}"),
        "totals": framed,
        "subtotals": pd.concat(subtotalled),
        "rising": with_gaps(truth.cumsum(axis=1).set_axis(range(1930, 1930 + width), axis=1)),
        "shares": (100 * truth.div(truth.sum(axis=1), axis=0)).round(2).mask(with_gaps(truth).isna() & _odd(truth)),
        "symmetric": with_gaps(distances),
        "typos": with_gaps(truth * slips),
    }
    return {kind: Input(frame) for kind, frame in tables.items()} | {"records": Input(_answers(size, random), ROLES)}


def _answers(size: Size, random: np.random.Generator) -> pd.DataFrame:
    labels = {
        "job": _names("Job", size.height // 2),
        "city": _names("City", size.width // 2 + 1),
        "year": ["2023", "2024", "2025"],
        "level": ["Junior", "Middle", "Senior", "Lead"],
    }
    codes = {name: random.integers(len(texts), size=size.lines) for name, texts in labels.items()}
    logs = sum(random.normal(0, 0.2, len(labels[name]))[each] for name, each in codes.items())
    frame = pd.DataFrame({name: np.array(labels[name])[each] for name, each in codes.items()})
    fields = np.array(_names("Field", 4))[codes["job"] % 4]
    return frame.assign(field=fields, pay=np.round(50_000 * np.exp(random.normal(logs, 0.2)), -2))


def _odd(frame: pd.DataFrame) -> np.ndarray:
    """Every second row."""
    return np.indices(frame.shape)[0] % 2 == 1


def _names(noun: str, count: int) -> list[str]:
    letters = "bcdfghjklmnpqrstvwxz"
    return [f"{noun} {letters[k // 400 % 20]}a{letters[k // 20 % 20]}o{letters[k % 20]}" for k in range(count)]
