"""Train the network on hidden cells of generated tables, and write network.npz. It needs torch.

    python -m core.estimate.ensemble.training [--tables N] [--epochs N] [--out FILE]

Run it after any change to the members or the features, then raise VERSION in pipeline.py. From its `Matrix` on, a
generated table reaches the network by the very code that a user's table does.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from ..dense.matrix import Matrix
from ..numerics.arrays import Floats
from ..numerics.products import one_torch_thread
from ..numerics.runtime import no_progress, one_blas_thread
from ..numerics.triplets import Triplets
from ..structure.units import magnitudes_differ
from . import network
from .fit import prepare
from .members.roster import WORK_LIMITS
from .synthetic import SyntheticTable, generate

_GAPS_A_TABLE = 56
_SIZE_POWER = 0.6
_HIDDEN_SIZES = (96, 64)
_BATCH = 512
_WEIGHT_DECAY = 0.1
_QUANTILES = (0.95, 0.95, 0.5)  # Of the error downward, upward, and either way.
_QUANTILE_WEIGHTS = (1, 1, 0.3)


class TrainingGaps(NamedTuple):
    """Gaps whose true values are known, in half precision to spare memory."""

    feature_names: tuple[str, ...]
    arrays: list[NDArray[np.float16]]  # Features, candidates, log prior, target, weight; each has a row a gap.


def training_gaps(seed: int) -> TrainingGaps | None:
    """Some hidden cells of one generated table; None if the table teaches nothing."""
    random = np.random.default_rng(seed)
    table = generate(random)
    fitted = np.ix_(table.given.any(1), table.given.any(0))
    hidden = table.hidden[fitted]
    if not hidden.any() or np.ptp(table.truth[table.given]) == 0:
        return None
    matrix = _as_matrix(table)
    if not matrix.is_testable:
        return None

    work_limits = WORK_LIMITS
    if hidden.size > 2000:  # Very large tables lose members, so some of the larger ones here must too.
        work_limits = [(0, 0), (np.inf, 0), WORK_LIMITS][random.choice(3, p=[0.1, 0.15, 0.75])]
    builder, transposed = prepare(matrix, no_progress, work_limits)
    truth = table.truth[fitted] / matrix.divisor
    if transposed:
        truth = truth.T
        hidden = hidden.T
    # Errors are summed in a table's own units, so its least certain gaps matter most. They are drawn more often.
    gaps = random.permutation(np.argwhere(hidden))[: 8 * _GAPS_A_TABLE]
    importance = builder.relative_scales(*gaps.T) ** _SIZE_POWER
    chance = np.minimum(_GAPS_A_TABLE * importance / importance.sum(), 1)
    drawn = random.random(len(gaps)) < chance
    if not drawn.any():
        return None
    rows, columns = gaps[drawn].T
    inputs = builder.describe(rows, columns)
    target = np.clip((truth[rows, columns] - inputs.blend) / inputs.scale, -100, 100)
    # Every table counts alike, whatever its errors.
    weight = (importance / chance)[drawn]
    weight /= (weight * (np.abs(target) + 0.2)).mean()
    arrays = inputs.every_feature().T, inputs.candidates.T, inputs.log_prior.T, target, weight
    return TrainingGaps(inputs.feature_names, [array.astype(np.float16) for array in arrays])


def _as_matrix(table: SyntheticTable) -> Matrix:
    """The given cells, without the empty lines."""
    rows = np.flatnonzero(table.given.any(1))
    columns = np.flatnonzero(table.given.any(0))
    values = np.where(table.given, table.truth, np.nan)[np.ix_(rows, columns)]
    divisor = float(np.nanmax(np.abs(values)))
    return Matrix(
        values=values / divisor,
        divisor=divisor,
        row_labels=tuple(table.rows[row] for row in rows),
        column_labels=tuple(table.columns[column] for column in columns),
        row_steps=1.0 * rows if table.rows_are_steps and len(rows) >= 3 else None,
        column_steps=1.0 * columns if table.columns_are_steps and len(columns) >= 3 else None,
        mixed_units=not table.columns_are_steps and magnitudes_differ(Triplets.from_dense(values)),
    )


def gather(seeds: range) -> TrainingGaps:
    """The gaps of one generated table for each seed."""
    with one_blas_thread():
        tables = [gaps for gaps in map(training_gaps, seeds) if gaps]
    arrays = [np.concatenate(parts) for parts in zip(*(gaps.arrays for gaps in tables), strict=True)]
    return TrainingGaps(tables[0].feature_names, arrays)


def loss(weights: dict[str, torch.Tensor], batch: list[torch.Tensor]) -> torch.Tensor:
    """The estimate's absolute and Huber loss, plus the pinball loss of each quantile on a compressed scale."""
    features, candidates, log_prior, target, weight = batch
    move, distances = network.forward(weights, features.T, candidates.T, log_prior.T, torch)
    huber = torch.nn.functional.huber_loss(move, target, reduction="none", delta=4)
    of_estimate: torch.Tensor = (weight * ((target - move).abs() + 0.1 * huber)).mean()
    error = (target - move).detach()
    excess = torch.asinh(2 * torch.stack([-error, error, error.abs()], 1)) - torch.asinh(2 * distances.T)
    quantiles = torch.tensor(_QUANTILES)
    pinball = torch.maximum(quantiles * excess, (quantiles - 1) * excess).mean(0)
    return of_estimate + pinball @ torch.tensor(_QUANTILE_WEIGHTS)


def train(gaps: TrainingGaps, epochs: int) -> dict[str, Floats]:
    """The network's weights, by AdamW on a one-cycle schedule. The same gaps always give the same weights."""
    random = torch.Generator().manual_seed(0)
    tensors = [torch.from_numpy(array) for array in gaps.arrays]
    count, candidates = gaps.arrays[1].shape
    sizes = [len(gaps.feature_names), *_HIDDEN_SIZES, candidates + network.EXTRA_OUTPUTS]
    weights = {}
    for layer in range(network.LAYERS):
        sd = 0.01 if layer == network.LAYERS - 1 else sizes[layer] ** -0.5  # The network starts as the plain blend.
        weights[f"weight{layer}"] = (sd * torch.randn(sizes[layer : layer + 2], generator=random)).requires_grad_()
        weights[f"bias{layer}"] = torch.zeros(sizes[layer + 1], requires_grad=True)

    batches = count // _BATCH
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=_WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=epochs * batches, pct_start=0.1)
    with one_torch_thread():
        for _ in range(epochs):
            for batch in torch.randperm(count, generator=random)[: batches * _BATCH].view(batches, _BATCH):
                optimiser.zero_grad()
                torch.autograd.backward(loss(weights, [tensor[batch].float() for tensor in tensors]))
                torch.nn.utils.clip_grad_norm_(weights.values(), 1)
                optimiser.step()
                schedule.step()
    return {name: weight.detach().numpy() for name, weight in weights.items()}


def main(arguments: list[str] | None = None) -> None:
    """The command."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tables", type=int, default=50_000)
    parser.add_argument("--epochs", type=int, default=7)
    parser.add_argument("--out", type=Path, default=network.WEIGHTS_FILE)
    options = parser.parse_args(arguments)
    if options.tables < 100 or options.epochs < 1:
        parser.error("training needs at least 100 tables and one epoch")
    gaps = gather(range(options.tables))
    network.save_weights(options.out, train(gaps, options.epochs), gaps.feature_names)


if __name__ == "__main__":
    main()
