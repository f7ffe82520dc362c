import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from nodewise.tasks.classification.temperature import (
    INVERSE_TEMPERATURE_BOUNDS,
    fit_inverse_temperature,
)


def draw_logits(class_count):
    """Labels, and the logits of their true distribution."""
    generator = np.random.default_rng(0)
    logits = 2 * generator.normal(size=(3000, class_count))
    return (logits + generator.gumbel(size=logits.shape)).argmax(1), logits


def minimize_log_loss(labels, probabilities):
    def compute_loss(logarithm):
        powers = probabilities.astype(float) ** np.exp(logarithm)
        return -np.log(powers[np.arange(len(labels)), labels] / powers.sum(1)).mean()

    return np.exp(minimize_scalar(compute_loss, bounds=(-4, 4)).x)


@pytest.mark.parametrize("class_count", [2, 10])
@pytest.mark.parametrize("logit_scale", [0.03, 1, 5])
def test_inverse_temperature_minimises_the_log_loss(class_count, logit_scale):
    labels, logits = draw_logits(class_count)
    probabilities = softmax(logit_scale * logits, 1).astype(np.float32)
    expected = minimize_log_loss(labels, probabilities)
    assert fit_inverse_temperature(labels, probabilities) == pytest.approx(expected, rel=0.01)


def test_nodes_whose_class_has_probability_zero_are_ignored():
    labels, logits = draw_logits(10)
    votes = softmax(logits, 1).round(1)  # as from a forest of ten trees
    is_possible = votes[np.arange(len(labels)), labels] > 0
    assert is_possible.mean() < 0.95
    expected = minimize_log_loss(labels[is_possible], votes[is_possible])
    assert fit_inverse_temperature(labels, votes) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(
    ("probabilities", "expected"),
    [
        (np.empty((0, 2)), 1),
        (np.eye(2), 1),
        (1 - np.eye(2), 1),
        (np.full((2, 2), 0.5), 1),
        (0.9 - 0.8 * np.eye(2), INVERSE_TEMPERATURE_BOUNDS[0]),
        (0.4999 + 0.0002 * np.eye(2), INVERSE_TEMPERATURE_BOUNDS[1]),
    ],
)
def test_degenerate_probabilities_give_one_or_a_bound(probabilities, expected):
    labels = np.arange(len(probabilities))
    assert fit_inverse_temperature(labels, probabilities) == pytest.approx(expected)
