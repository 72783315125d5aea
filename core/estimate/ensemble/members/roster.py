"""Which members there are, and which of them run on a table and on which scale."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

import numpy as np

from ...dense.matrix import Matrix
from ...numerics.arrays import Floats, column_extremes
from ...numerics.runtime import Progress, stage
from .additive import Predictive, ScaledTable
from .conditioning import Conditioner
from .covariance import Schedule, predict_by_covariance
from .interpolation import Interpolator
from .labels import predict_by_mirror, predict_by_names
from .low_rank import predict_by_low_rank
from .neighbours import predict_by_median, predict_by_neighbours
from .relation import predict_by_relation

# How many predictions each member gives. Each has a fixed slot in the network's input: change this, and train it again.
# "Second" members run on the second scale; "across" and "down" interpolate along the columns and along the rows.
SLOTS = {
    "effects": 1,
    "covariance": 4,
    "across": 2,
    "down": 2,
    "second effects": 1,
    "second covariance": 3,
    "second across": 1,
    "second down": 1,
    "second low rank": 1,
    "low rank": 1,
    "drift": 1,
    "neighbours": 2,
    "names": 2,
    "mirror": 3,
    "transposed covariance": 2,
    "relation": 1,
    "median": 1,
}
FIRST_SLOT = dict(zip(SLOTS, accumulate(SLOTS.values(), initial=0), strict=False))
SLOT_NAMES = tuple(f"{member} {k}" for member, count in SLOTS.items() for k in range(count))

MAX_WIDTH = 64  # A side up to this long is always cheap enough to learn a covariance for.
WORK_LIMITS = (2e9, 1e8)  # In multiplications a round. Past these, the first and the second scale get no covariance.
_FIRST_SCHEDULE = Schedule(((4, 2), (0.7, 3), (0.1, 4)))
# Where a round costs more than the second scale can afford, there are rows enough to settle the covariance in few.
_COSTLY_SCHEDULE = Schedule(((2, 1), (0.4, 1), (0.1, 1)), kernel_rounds=2, doubles_every_step=True)
_SECOND_SCHEDULE = Schedule(((2, 1), (0.3, 3)))
_TRANSPOSED_SCHEDULE = Schedule(((1.5, 1),))

MemberResults = Iterator[tuple[str, list[Predictive]]]


class Members:
    """The members that suit a matrix, which is given on two scales as `tables`.

    If they are `for_new_rows`, they leave out the rows' names and the covariance between rows, which a new one lacks.
    """

    def __init__(
        self, matrix: Matrix, tables: list[ScaledTable], work_limits: tuple[float, float], for_new_rows: bool
    ) -> None:
        known = 1.0 * matrix.known
        self.matrix = matrix
        self.tables = tables
        self.first = first = tables[0].additive
        self.across = None if matrix.column_steps is None else Interpolator(known, matrix.column_steps)
        self.down = None if matrix.row_steps is None else Interpolator(known.T, matrix.row_steps)
        # (2, columns): the table's least and largest values
        self.extremes = first.learned("extremes", lambda: column_extremes(matrix.values))
        # Set by `predict`: averages (rows, columns) over each cell's similar rows, for the network.
        self.among_neighbours: dict[str, Floats] = {}
        self._conditioner = Conditioner(known)
        self._work = first.learned("work", lambda: self._conditioner.work)
        self._work_limits = work_limits
        self._for_new_rows = for_new_rows

    def fold_in(self, values: Floats) -> "Members":
        """The same members, on new rows (rows, columns) that have a value each."""
        matrix = replace(self.matrix, values=values, row_labels=())
        return Members(matrix, [table.fold_in(values) for table in self.tables], self._work_limits, for_new_rows=True)

    def predict(self, progress: Progress) -> MemberResults:
        """Each member's name and predictions, in the matrix's units. They come one at a time, to spare memory."""
        first, second = self.tables
        for member, found in self._on_either_scale(1, _SECOND_SCHEDULE, stage(progress, 0, 0.2)):
            name = f"second {member}"
            yield name, [second.to_values(predictive) for predictive in found[-SLOTS[name] :]]
        for member, found in self._on_first_scale(stage(progress, 0.2, 1)):
            in_values = [first.to_values(predictive) for predictive in found]
            yield member, in_values
            if member == "low rank":
                yield "relation", predict_by_relation(self.matrix.values, self.first, in_values[0])
        yield "median", [predict_by_median(self.matrix.values, self.first)]

    def _on_either_scale(self, scale: int, schedule: Schedule, progress: Progress) -> MemberResults:
        additive = self.tables[scale].additive
        yield "effects", [additive.predictive]
        if self.tables[scale].scale.transform == "root":
            if self._work <= self._work_limits[scale]:
                yield "low rank", [predict_by_low_rank(additive, progress)]
        elif self._work <= self._work_limits[scale]:
            steps = self.matrix.column_steps
            yield "covariance", predict_by_covariance(additive, self._conditioner, steps, schedule, progress)
        if self.across:
            yield "across", self.across.predict(additive)
        if self.down:
            yield "down", _transposed(self.down.predict(additive.transposed))

    def _on_first_scale(self, progress: Progress) -> MemberResults:
        matrix = self.matrix
        additive = self.first
        schedule = _FIRST_SCHEDULE if self._work <= WORK_LIMITS[1] else _COSTLY_SCHEDULE
        results = dict(self._on_either_scale(0, schedule, stage(progress, 0, 0.4)))
        results["low rank"] = [predict_by_low_rank(additive, stage(progress, 0.4, 0.7))]
        yield from results.items()
        yield "drift", self._predict_by_drift(results["low rank"][0])

        # The remaining members build on cautious predictions, whose leave-one-out errors are the least flattering.
        most_cautious, cautious, bolder = results.get("covariance", 3 * results["low rank"])[:3]
        to_average = {
            "error": np.minimum(np.abs(additive.z - cautious.mean) / cautious.sd, 4),
            "at least": matrix.values == self.extremes[0],
            "at largest": matrix.values == self.extremes[1],
        }
        quantities = np.array(list(to_average.values()))
        by_neighbours, averages = predict_by_neighbours(additive, quantities, stage(progress, 0.7, 1))
        self.among_neighbours = dict(zip(to_average, averages, strict=True))
        yield "neighbours", by_neighbours
        if self._for_new_rows:
            return
        yield "names", predict_by_names(additive, (cautious, bolder), matrix.row_labels)
        done = stage(progress, 1, 1)
        yield "mirror", predict_by_mirror(additive, most_cautious, matrix.row_labels, matrix.column_labels, done)

        if len(matrix.values) <= MAX_WIDTH:
            turned = additive.transposed
            found = predict_by_covariance(
                turned, Conditioner(turned.known), matrix.row_steps, _TRANSPOSED_SCHEDULE, done
            )
            yield "transposed covariance", _transposed(found)

    def _predict_by_drift(self, base: Predictive) -> list[Predictive]:
        """Along a sequence, a cell tends to be off in the same direction as the steps beside it."""
        additive = self.first
        residuals = additive.residuals(base)
        carried = [self.across.carried(residuals)] if self.across else []
        if self.down:
            carried.append(self.down.carried(residuals.T).T)
        return [additive.moved_toward("drift", base, np.sum(carried, 0))] if carried else []


def _transposed(predictions: list[Predictive]) -> list[Predictive]:
    return [predictive.transposed() for predictive in predictions]
