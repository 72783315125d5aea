"""Generated tables of many kinds, with hidden cells: what the network is trained on. No real table is used."""

from .tables import SyntheticTable, generate

__all__ = ["SyntheticTable", "generate"]
