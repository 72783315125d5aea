"""A ranking in the table's own words: the tab, the report and the CSV all come from `ranked`."""

from .answer import Answer, ranked, write_ranking
from .entries import RankedEntry
from .question import Question, questions

__all__ = ["Answer", "Question", "RankedEntry", "questions", "ranked", "write_ranking"]
