"""Make a method's model obey what is known of the gaps, fitting the table again where that tells the method more."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..dense.matrix import Matrix
from ..methods import METHODS, load_estimator
from ..model import Model
from ..numerics.arrays import Floats, Indices
from ..numerics.runtime import Progress, stage
from ..numerics.triplets import Triplets
from ..observations import Observations
from ..settings import Settings
from ..structure import Structure, find_structure, notes
from ..structure.relations import Relations
from ..structure.shapes import Order, find_orders
from .limits import censor
from .revision import revise

Fit = Callable[[Observations, Structure, Triplets, Progress], Model]


def is_constrained(trusted: Observations, structure: Structure, relations: Relations, settings: Settings) -> bool:
    """Whether `obey` has anything to do. If so, the estimates depend on the method's ranges too."""
    return _has_ties(trusted, relations) or bool(_orders(trusted, structure, relations, settings))


def _has_ties(trusted: Observations, relations: Relations) -> bool:
    return bool(relations.totals or relations.products or relations.shares or relations.pairing or len(trusted.limited))


def _orders(trusted: Observations, structure: Structure, relations: Relations, settings: Settings) -> list[Order]:
    is_symmetric = relations.pairing and relations.pairing.is_symmetric
    return [] if settings.shape == "none" or is_symmetric else find_orders(trusted, structure)


def obey(
    model: Model,
    observations: Observations,
    trusted: Observations,
    relations: Relations,
    settings: Settings,
    fit: Fit,
    progress: Progress,
    is_turned: bool,
) -> Model:
    """Revise `model`, which `fit` made of the `trusted` values, and say what was assumed.

    `is_turned` says that people see the table the other way round.
    """
    pairing = relations.pairing
    is_symmetric = bool(pairing and pairing.is_symmetric)
    orders = _orders(trusted, model.structure, relations, settings)
    if not (orders or _has_ties(trusted, relations)):
        return model

    first = model
    censored = censor(trusted, model, settings, stage(progress, 0, 0.2)) if len(trusted.limited) else None
    if censored:
        rows, columns = trusted.limited[censored.stands_in].T
        stand_ins = trusted.with_stand_ins(rows, columns, censored.stand_ins)
        structure, cells = find_structure(stand_ins, settings, model.structure.mixed_units, relations)
        if model.structure.rows.fitted.any():  # Only real values show where a scale ends.
            structure = replace(structure, bounds=model.structure.bounds)
        informed = fit(stand_ins, structure, cells, stage(progress, 0.2, 0.95))
        # A test on the stand-ins would prove nothing.
        accuracy = informed.accuracy if model.accuracy.verdict == "too_few" else model.accuracy
        model = replace(informed, accuracy=accuracy)

    def second_opinion(rows: Indices, columns: Indices, values: Floats) -> Floats:
        structure = model.structure
        matrix = Matrix.of(trusted.with_stand_ins(rows, columns, values), structure)
        found = load_estimator(METHODS[settings.method].dense)(matrix, settings, stage(progress, 0, 0.9))
        places = structure.rows.fitted.cumsum()[rows] - 1, structure.columns.fitted.cumsum()[columns] - 1
        return np.asarray(matrix.divisor * found.values[places])

    # Only the ensemble says what it would have estimated without a cell, at no extra cost.
    may_ask = METHODS[settings.method].adaptive and not model.is_sparse and not censored
    outcome = revise(
        model, first, observations, trusted, relations, orders, censored, settings, second_opinion if may_ask else None
    )
    shapes = {
        "symmetric": is_symmetric,
        "blank diagonal": pairing and pairing.diagonal is not None and np.isnan(pairing.diagonal),
        "order": outcome.orders,
        "product": relations.products,
        "shares": relations.shares,
    }
    structure = replace(model.structure, shapes=tuple(name for name, found in shapes.items() if found))
    words = notes.Words(observations, is_turned)
    remarks = [
        *words.about_totals(relations.totals, outcome.determined, outcome.is_cut),
        *words.about_contradictions(relations.totals, outcome.unmet),
        *words.about_shape(relations, outcome.orders),
    ]
    return replace(model, structure=structure, constrained=outcome.gaps, notes=(*remarks, *model.notes))
