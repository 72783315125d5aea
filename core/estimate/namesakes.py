"""Rows whose labels share words, such as one maker's models, tend to be off in the same direction."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from .effects import Effects
from .grid import Opinion

WORD = re.compile(r"[^\W\d_]{3,}")
MAX_ROWS = 2000  # Every pair of rows is compared.


def namesakes(effects: Effects, base: Opinion, labels: Sequence[str]) -> list[Opinion]:
    """`base` plus a fitted share of its misses on rows of like name; none if no word sets some rows apart."""
    if len(labels) > MAX_ROWS:
        return []
    words = [sorted(set(WORD.findall(label.lower()))) for label in labels]
    counts = Counter(word for label in words for word in label)
    shared = {word: k for k, (word, _) in enumerate(counts.most_common(MAX_ROWS)) if counts[word] > 1}
    if all(counts[word] == len(labels) for word in shared):
        return []
    rarity = {word: np.log(len(labels) / count) for word, count in counts.items()}
    vectors = np.zeros((len(labels), len(shared)), np.float32)
    for row, label in enumerate(words):
        length = sum(rarity[word] for word in label) + 1e-9
        for word in filter(shared.__contains__, label):
            vectors[row, shared[word]] = (rarity[word] / length) ** 0.5
    likeness = (vectors @ vectors.T) ** 2
    np.fill_diagonal(likeness, 0)

    known = effects.known
    miss = known * np.clip((effects.z - base.mean) / base.spread, -3, 3)
    support = likeness @ known
    # The others' misses were measured from a column mean that this cell has pulled toward itself.
    hint = (likeness @ miss + support * miss / np.maximum(known.sum(0) - 1, 1)) / (support + 0.5)
    share = max((hint * miss).sum(), 0) / ((hint**2 * known).sum() + 10)
    return [Opinion(base.mean + 1.3 * share * hint * base.spread, base.spread)]
