import numpy as np
import pytest

from routing.understand.builtin import network


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_the_gradients_are_those_of_the_loss(random):
    weights = {name: each.astype(float) for name, each in network.initial(6, 3, random).items()}
    rows, mask = random.standard_normal((2, 4, 6)), np.ones((2, 4, 1))
    mask[1, 2:] = 0
    targets, kept = np.eye(3)[:2], random.integers(0, 2, (2, 2 * network.DETECTORS)) * 2.0

    def loss(weights):
        chances = network.softmax(network.forward(weights, rows, mask, kept).logits)
        return -(targets * np.log(chances)).sum() / len(targets)

    done = network.forward(weights, rows, mask, kept)
    gradients = network.gradients(weights, done, targets, kept)
    assert gradients.keys() == weights.keys()
    for name, gradient in gradients.items():
        step = 1e-7 * random.standard_normal(gradient.shape)
        change = loss(weights | {name: weights[name] + step}) - loss(weights)
        assert change == pytest.approx((gradient * step).sum(), rel=1e-3), name


def test_padding_changes_nothing(random):
    weights, rows = network.initial(6, 3, random), random.standard_normal((5, 6), np.float32)
    mask = np.float32([1, 1, 1, 0, 0]).reshape(1, 5, 1)
    padded = network.forward(weights, rows[None], mask).logits[0]
    assert padded == pytest.approx(network.logits_of(weights, rows[:3]), abs=1e-6)
