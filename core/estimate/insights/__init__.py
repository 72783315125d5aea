"""What a fitted table can tell beyond its estimates. The tabs and the library both read it from here."""

from ..numerics.triplets import Side, opposite
from .answers import Breakdown, Contribution, WildAnswers, after_answers, break_down, in_layers, wild_answers
from .best import best_draws
from .collect import Pick, collect_answers, collect_next, settle
from .compare import Trial, trial
from .effects import Effects, column_standardisation
from .explain import Part, Why
from .fitted import Insights
from .order import ORDERS, arranged
from .rank import Ranking
from .recommend import top, top_folded_in
from .sway import Sway, quick_refits, sway
from .workings import Learning, learning, singular_values

__all__ = [
    "ORDERS",
    "Breakdown",
    "Contribution",
    "Effects",
    "Insights",
    "Learning",
    "Part",
    "Pick",
    "Ranking",
    "Side",
    "Sway",
    "Trial",
    "Why",
    "WildAnswers",
    "after_answers",
    "arranged",
    "best_draws",
    "break_down",
    "collect_answers",
    "collect_next",
    "column_standardisation",
    "in_layers",
    "learning",
    "opposite",
    "quick_refits",
    "settle",
    "singular_values",
    "sway",
    "top",
    "top_folded_in",
    "trial",
    "wild_answers",
]
