"""Labels name rows and columns in the API and in exports, so each is present and unique."""

from collections.abc import Iterable, Sequence

from .limits import checked_text


def unique_labels(wanted: Sequence[str], noun: str, taken: Iterable[str] = (), first: int = 1) -> list[str]:
    """A repeat becomes "Math (2)", and a blank one "Row 3", counting from `first`."""
    wanted = [checked_text(label) for label in wanted]
    used = set(taken)
    reserved = used | set(wanted)
    last_number: dict[str, int] = {}
    labels = []
    for place, stem in enumerate(wanted, first):
        label = stem
        if not stem or stem in used:
            number = max(last_number.get(stem, 0), 1 if stem else place - 1)
            while not label or label in reserved:
                number += 1
                label = f"{stem} ({number})" if stem else f"{noun} {number}"
            last_number[stem] = number
        used.add(label)
        reserved.add(label)
        labels.append(label)
    return labels
