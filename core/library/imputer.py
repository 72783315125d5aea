"""`GapsheetImputer`: the estimates as a scikit-learn transformer. Nothing else imports scikit-learn."""

import warnings
from collections.abc import Hashable, Sequence
from typing import Any, Self

import numpy as np
from sklearn import get_config
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from ..errors import InputError
from ..estimate import MAX_CELLS, Dimension, Observations, estimate_samples
from ..estimate.numerics.arrays import Floats
from .features import Feature, Samples
from .reading.cells import as_array
from .reading.frames import backend_of, is_frame

_ROWS_FOR_EACH_COLUMN = 50


class GapsheetImputer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Fill the gaps of each row from that row's other values, and from what `fit` has learned of the columns.

    Columns of text, categories or yes and no are used too, and their gaps get the likeliest level. `categorical` names
    or numbers further columns to treat so, such as codes. After `fit`, `categories_` has each column's levels, or None.
    """

    def __init__(self, categorical: Sequence[Hashable] | None = None) -> None:
        self.categorical = categorical

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from `X` (rows, columns), an array or a frame, which may have gaps. `y` is ignored."""
        samples = self._read(X, reset=True)
        listed = self._listed(samples.names)
        features = [Feature.of(samples, place, place in listed) for place in range(len(samples.names))]
        numbers = samples.encoded(features)
        # The sparse fit takes an indicator's few ones for outliers, and so learns nothing from it.
        if numbers.size > MAX_CELLS and any(feature.levels for feature in features):
            numbers = _sampled(numbers, max(MAX_CELLS // numbers.shape[1], 1))
        known = ~np.isnan(numbers)
        columns = Dimension.of([label for feature in features for label in feature.labels])
        row_index, column_index = np.nonzero(known)
        rows = Dimension.of([""] * len(known))
        observations = Observations.build(rows, columns, row_index, column_index, numbers[known])
        self._model = estimate_samples(observations, mixed_units=any(each.levels or each.timeline for each in features))
        self._features = features
        self._columns = columns
        # A fitted row keeps its estimates from the fit. As a new one, it would be its own nearest neighbour.
        with_gaps = np.flatnonzero(known.any(1) & ~known.all(1))[::-1]
        self._fitted_rows = dict(zip(_keys(numbers[with_gaps]), with_gaps.tolist(), strict=True))
        self.categories_ = [feature.levels for feature in features]
        if empty := [feature.name for feature in features if feature.is_empty]:
            warnings.warn(f"The columns {empty} have no values to learn from, so their gaps will be 0.", stacklevel=2)
        return self

    def transform(self, X: Any) -> Any:
        """`X` with its gaps filled, and all else unchanged. A row's result does not depend on the other rows.

        It is an array, unless `set_output` asks for a frame, or `X` is a frame that holds more than numbers.
        """
        check_is_fitted(self)
        samples = self._read(X, reset=False)
        numbers = samples.encoded(self._features)
        rows = np.flatnonzero(np.isnan(numbers).any(1))
        numbers[rows] = self._filled(numbers[rows])
        # `set_output` leaves its choice here, and scikit-learn has no public way to ask for it.
        output = getattr(self, "_sklearn_output_config", {}).get("transform", get_config()["transform_output"])
        return samples.decoded(self._features, numbers, output if output in ("pandas", "polars") else None)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _read(self, X: Any, reset: bool) -> Samples:
        if not (backend_of(X) and is_frame(X)):
            X = as_array(X) if isinstance(X, list | tuple | np.ma.MaskedArray) else X  # Each cell keeps its type.
            X = check_array(X, dtype=None, ensure_all_finite=False, estimator=self, input_name="X")
        samples = Samples(X)
        validate_data(self, X, reset=reset, skip_check_array=True)
        return samples

    def _listed(self, names: list[Any]) -> set[int]:
        """The positions of the columns in `categorical`."""
        listed = [] if self.categorical is None else np.array(self.categorical, object, ndmin=1).tolist()
        for each in listed:
            if isinstance(each, bool) or (each not in names and each not in range(len(names))):
                raise InputError(f"`categorical` lists {each!r:.40}, which is no column's name or position.")
        return {names.index(each) if each in names else int(each) for each in listed}

    def _filled(self, numbers: Floats) -> Floats:
        """Encoded rows with estimates in their gaps."""
        columns = self._columns
        fitted = np.array([self._fitted_rows.get(key, -1) for key in _keys(numbers)], np.intp)
        estimates = self._model.predict(fitted[:, None], columns.codes).values
        if (is_new := fitted < 0).any():
            estimates[is_new] = self._model.fold_in(numbers[is_new][:, columns.given]).values[:, columns.codes]
        return np.where(np.isnan(numbers), np.nan_to_num(estimates), numbers)


def _sampled(numbers: Floats, count: int) -> Floats:
    """So many rows, the same on every call. A column with few values is sure to keep some."""
    order = np.random.default_rng(0).permutation(len(numbers))
    is_needed = np.zeros(len(numbers), bool)
    for known in ~np.isnan(numbers).T:
        is_needed[np.flatnonzero(known[order])[:_ROWS_FOR_EACH_COLUMN]] = True
    return numbers[np.sort(order[np.argsort(~is_needed, kind="stable")[:count]])]


def _keys(numbers: Floats) -> list[bytes]:
    """One for each row, which is the same for equal rows. NaN and 0 have several forms in bits."""
    return [row.tobytes() for row in np.where(np.isnan(numbers), np.inf, numbers + 0.0)]
