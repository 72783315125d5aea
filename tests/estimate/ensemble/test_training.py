"""The network's training, and the tie between its weights and its features."""

import numpy as np
import pytest
import torch

from core.estimate.ensemble import network, training


@pytest.fixture(scope="module")
def unseen():
    return training.gather(range(100_000, 100_060))


def loss(weights, gaps):
    tensors = {name: torch.from_numpy(array) for name, array in weights.items()}
    return float(training.loss(tensors, [torch.from_numpy(array).float() for array in gaps.arrays]))


def test_training_beats_the_plain_blend_and_the_shipped_weights_beat_a_short_run(unseen, tmp_path):
    training.main(["--tables", "150", "--epochs", "8", "--out", str(tmp_path / "short.npz")])
    short = network.load_weights(unseen.feature_names, tmp_path / "short.npz")
    shipped = network.load_weights(unseen.feature_names)
    plain_blend = {name: 0 * array for name, array in short.items()}
    assert loss(shipped, unseen) < loss(short, unseen) < loss(plain_blend, unseen)


def test_the_same_gaps_give_the_same_weights(unseen):
    np.testing.assert_equal(training.train(unseen, 4), training.train(unseen, 4))


@pytest.mark.parametrize(
    "change",
    [lambda names: (names[1], names[0], *names[2:]), lambda names: (*names, "new"), lambda names: names[:-1]],
    ids=["moved", "added", "dropped"],
)
def test_weights_for_other_features_are_refused(unseen, change):
    with pytest.raises(RuntimeError, match="Train it again"):
        network.load_weights(change(unseen.feature_names))
