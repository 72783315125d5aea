"""What a table's labels and numbers reveal. It is found once, from the known cells, for both paths."""

from .find import find_structure
from .support import DERIVATIONS, IS_WEAK, REASONS, WEAKNESSES, LineStructure, Reason, Structure

__all__ = ["DERIVATIONS", "IS_WEAK", "REASONS", "WEAKNESSES", "LineStructure", "Reason", "Structure", "find_structure"]
