"""Sheets that are made of people's answers: how answers come in, and what viewers may see of them."""

from .doubting import doubt
from .intake import (
    Choice,
    Intake,
    Submission,
    WrongChoice,
    asked_unit,
    choices_of,
    chosen_labels,
    read_answer,
    start_collecting,
)
from .ledger import Ledger
from .releasing import first_ledger, next_ledger
from .screening import digest_of, screened, standing_of
from .starting import new_survey

__all__ = [
    "Choice",
    "Intake",
    "Ledger",
    "Submission",
    "WrongChoice",
    "asked_unit",
    "choices_of",
    "chosen_labels",
    "digest_of",
    "doubt",
    "first_ledger",
    "new_survey",
    "next_ledger",
    "read_answer",
    "screened",
    "standing_of",
    "start_collecting",
]
