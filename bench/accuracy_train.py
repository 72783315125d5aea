"""Train the network of the `auto` method on generated tables, and write core/estimate/network.npz.

    python -m bench.accuracy_train [--tables N] [--epochs N] [--out FILE]

Run it after any change to the members or to the features, then raise VERSION in core/estimate/pipeline.py.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from bench.accuracy_tables import generate
from core.estimate import network
from core.estimate.auto import orient
from core.estimate.evidence import Evidence
from core.estimate.grid import Grid
from core.estimate.members import WORK_LIMITS
from core.estimate.panel import convene
from core.estimate.sequences import places
from core.estimate.support import too_few
from core.estimate.units import units_differ

GAPS_A_TABLE = 64
HIDDEN_SIZES = (96, 64)
BATCH = 512
QUANTILES = torch.tensor([0.95, 0.95, 0.5])  # Of the miss downward, upward, and either way.


def examples(seed: int) -> list[Any]:
    """Features, candidates, prior and (truth, weight) for some gaps of one table; nothing if it is unfit."""
    random = np.random.default_rng(seed)
    table = generate(random)
    rows, columns = np.flatnonzero(table.given.any(1)), np.flatnonzero(table.given.any(0))
    kept = np.ix_(rows, columns)
    truth, given, hidden = table.truth[kept], table.given[kept], table.hidden[kept]
    if not hidden.any() or too_few(given) or np.ptp(truth[given]) == 0:
        return []
    truth = truth / np.abs(truth[given]).max()
    values = np.where(given, truth, np.nan)
    labels = tuple(table.rows[k] for k in rows), tuple(table.columns[k] for k in columns)
    down, across = map(places, labels)
    grid, unit_axis, turned = orient(Grid(values, *labels, down, across, across is None and units_differ(values)))
    truth, hidden = (truth.T, hidden.T) if turned else (truth, hidden)
    # Very large tables lose members, so some of the larger ones here must too.
    limits = [(0, 0), (np.inf, 0), WORK_LIMITS][random.choice(3, p=[0.1, 0.15, 0.75]) if values.size > 2000 else 2]
    panel = convene(grid, unit_axis, lambda fraction: None, limits)
    i, j = random.permutation(np.argwhere(hidden))[:GAPS_A_TABLE].T
    case = Evidence(panel).case(i, j)
    target = np.clip((truth[i, j] - case.blend) / case.spread, -100, 100)
    # Every table counts alike, whatever its misses, and within one the loose cells count somewhat more.
    weight = np.sqrt(case.spread / np.broadcast_to(panel.unit, truth.shape)[i, j])
    weight /= (weight * (np.abs(target) + 0.2)).mean()
    return [array.astype(np.float16) for array in (*case[:3], np.column_stack([target, weight]))]


def loss(weights: dict[str, torch.Tensor], batch: list[torch.Tensor]) -> torch.Tensor:
    """The estimate's absolute and Huber loss, plus the pinball loss of each reach on a compressed scale."""
    target, weight = batch[3].T
    estimate, reaches = network.judge(weights, batch[0], batch[1], batch[2], torch)
    huber = torch.nn.functional.huber_loss(estimate, target, reduction="none", delta=4)
    miss = (target - estimate).detach()
    over = torch.asinh(2 * torch.stack([-miss, miss, miss.abs()], 1)) - torch.asinh(2 * reaches)
    pinball = torch.maximum(QUANTILES * over, (QUANTILES - 1) * over).mean(0)
    of_estimate: torch.Tensor = (weight * ((target - estimate).abs() + 0.1 * huber)).mean()
    return of_estimate + pinball @ torch.tensor([1, 1, 0.3])


def train(data: list[Any], epochs: int, decay: float = 0.1) -> dict[str, Any]:
    torch.manual_seed(0)
    tensors = [torch.from_numpy(array) for array in data]
    sizes = [data[0].shape[1], *HIDDEN_SIZES, data[1].shape[1] + network.EXTRA_OUTPUTS]
    weights = {}
    for layer in range(network.LAYERS):
        size = 0.01 if layer == network.LAYERS - 1 else sizes[layer] ** -0.5  # It starts as the first blend.
        weights[f"weight{layer}"] = (size * torch.randn(sizes[layer : layer + 2])).requires_grad_()
        weights[f"bias{layer}"] = torch.zeros(sizes[layer + 1], requires_grad=True)
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=decay, fused=True)
    batches = len(data[0]) // BATCH
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=epochs * batches, pct_start=0.1)
    for _ in range(epochs):
        for chosen in torch.randperm(len(data[0]))[: batches * BATCH].view(batches, BATCH):
            optimiser.zero_grad()
            torch.autograd.backward(loss(weights, [tensor[chosen].float() for tensor in tensors]))
            torch.nn.utils.clip_grad_norm_(weights.values(), 1)
            optimiser.step()
            schedule.step()
    return {name: weight.detach().half().numpy() for name, weight in weights.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tables", type=int, default=60_000)
    parser.add_argument("--epochs", type=int, default=6)
    parser.add_argument("--out", type=Path, default=network.WEIGHTS)
    options = parser.parse_args()
    with threadpool_limits(1):
        found = filter(None, map(examples, range(options.tables)))
        data = [np.concatenate(arrays) for arrays in zip(*found, strict=True)]
        np.savez_compressed(options.out, **train(data, options.epochs))


if __name__ == "__main__":
    main()
