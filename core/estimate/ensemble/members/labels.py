"""Members that learn from labels. Each adds to a `base` prediction a fitted share of related cells' residuals.

Names: rows whose labels share rare words, such as one maker's models, tend to be off in the same direction. Words are
weighted by inverse document frequency (Spärck Jones 1972, "A statistical interpretation of term specificity and its
application in retrieval").

Mirror: where rows and columns are the same things, as in flows and distances, the cell B-A tells about A-B.
"""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...numerics.arrays import Floats, Indices, Singles, leave_one_out_mean, nan_mean
from ...numerics.effects import fit_effects
from ...numerics.runtime import Progress
from .additive import AdditiveFit, Predictive
from .low_rank import predict_by_low_rank

_WORD = re.compile(r"[^\W\d_][^\W\dA-Z_]+|[A-Z]{2,}(?![a-z])|\d+")  # "LargeBERT-7b" has Large, BERT and 7.
_MOST_ROWS = 2000  # Every pair of rows is compared.
_MOST_WORDS = 2000


def predict_by_names(
    additive: AdditiveFit, bases: tuple[Predictive, Predictive], labels: Sequence[str]
) -> list[Predictive]:
    """A prediction from all rows with like names, and one from the most alike; or none, if no word sets rows apart."""
    similarity = _name_similarity(labels) if len(labels) <= _MOST_ROWS else None
    if similarity is None:
        return []
    known = additive.known
    predictions = []
    for base, weights, shrinkage in zip(bases, (similarity, similarity**2), (0.5, 0.1), strict=True):
        residuals = additive.residuals(base)
        support = weights @ known.astype(np.float32)
        # The others' residuals were measured from a column mean that this cell has pulled toward itself.
        own_pull = support * residuals / np.maximum(known.sum(0) - 1, 1)
        nearby = (weights @ residuals.astype(np.float32) + own_pull) / (support + shrinkage)
        predictions.append(additive.moved_toward("names", base, nearby, boost=1.3))
    return predictions


def _name_similarity(labels: Sequence[str]) -> Singles | None:
    """(rows, rows): the squared cosine between the labels' words, with 0 on the diagonal."""
    words = [sorted({word.lower() for word in _WORD.findall(label)}) for label in labels]
    counts = Counter(word for label in words for word in label)
    shared = {word: k for k, (word, count) in enumerate(counts.most_common(_MOST_WORDS)) if count > 1}
    if all(counts[word] == len(labels) for word in shared):
        return None
    idf = {word: np.log(len(labels) / count) for word, count in counts.items()}
    vectors = np.zeros((len(labels), len(shared)), np.float32)
    for row, label in enumerate(words):
        total = sum(idf[word] for word in label) + 1e-9
        for word in label:
            if word in shared:
                vectors[row, shared[word]] = (idf[word] / total) ** 0.5
    similarity: Singles = (vectors @ vectors.T) ** 2
    np.fill_diagonal(similarity, 0)
    return similarity


def predict_by_mirror(
    additive: AdditiveFit, base: Predictive, row_labels: Sequence[str], column_labels: Sequence[str], progress: Progress
) -> list[Predictive]:
    """Predictions from the opposite cell's residual, from its value, and from factors of the two cells' mean.

    There are none if the labels do not pair up.
    """
    column_of_row = _partners(row_labels, column_labels)[:, None]
    row_of_column = _partners(column_labels, row_labels)
    if (row_of_column >= 0).sum() < max(3, min(len(row_labels), len(column_labels)) / 2):
        return []
    z = additive.z
    opposite = (row_of_column, column_of_row)
    has_opposite = (column_of_row >= 0) & (row_of_column >= 0) & (column_of_row != np.arange(len(column_labels)))
    opposite_known = has_opposite * additive.known[opposite]
    if not opposite_known[additive.known == 0].any():  # Its record on the known cells would say nothing of any gap.
        return []
    both_known = opposite_known * additive.known
    residuals = z - base.mean
    mirrored = residuals[opposite] * opposite_known
    slope = np.clip((mirrored * residuals * both_known).sum() / ((mirrored**2 * both_known).sum() + 1e-12), -1, 1)
    # One end of a pair may send more than it receives.
    imbalance = sum(leave_one_out_mean(z - z[opposite], both_known, axis, 1) for axis in (0, 1))

    def with_sd(mean: Floats) -> Predictive:
        error = (np.abs(z - mean) * both_known).sum() + 1e-12
        base_error = (np.abs(residuals) * both_known).sum() + 1e-12
        return Predictive(mean, base.sd * np.where(opposite_known, error / base_error + 1e-3, 1))

    by_value = np.where(opposite_known, z[opposite] + imbalance, base.mean)

    # Folded along its diagonal, the table has fewer gaps and less noise.
    lean = _lean(z - z[opposite], both_known)
    level = np.where(additive.known, z - lean, np.nan)
    folded = nan_mean(np.array([level, np.where(opposite_known, level[opposite], np.nan)]))
    folded[(additive.known + opposite_known) == 0] = np.nan
    factors = predict_by_low_rank(AdditiveFit.of(folded), progress)
    by_factors = np.where(has_opposite, (factors.mean + factors.mean[opposite]) / 2, factors.mean) + lean
    return [with_sd(base.mean + slope * mirrored), with_sd(by_value), Predictive(by_factors, factors.sd)]


def _lean(differences: Floats, both_known: Floats) -> Floats:
    """(rows, columns): how far effects put each cell above the mean of itself and its opposite."""
    row, column = fit_effects(np.where(both_known, differences / 2, np.nan), 6, shrinkage=(0.3, 0.3))
    return row[:, None] + column


def _partners(labels: Sequence[str], others: Sequence[str]) -> Indices:
    """Where each label is among `others`, ignoring case; or -1."""
    positions = {label.casefold(): k for k, label in enumerate(others)}
    return np.array([positions.get(label.casefold(), -1) for label in labels])
