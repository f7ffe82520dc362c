import numpy as np
import pytest
from scipy.special import softmax

from nodewise.ensemble.weights import Weighting
from nodewise.tasks.classification import Classification

TASK = Classification(tuple("abcd"))
NODE_COUNT = 6000


def make_outputs(names):
    generator = np.random.default_rng(0)
    logits = generator.normal(0, 3, (len(names), NODE_COUNT, 4)).astype(np.float32)
    return dict(zip(names, softmax(logits, axis=2), strict=True))


def sample_labels(probabilities):
    draws = np.random.default_rng(1).random((len(probabilities), 1))
    return (draws > probabilities.cumsum(1)[:, :-1]).sum(1)


def test_only_the_member_that_generated_the_labels_is_selected():
    outputs = make_outputs(["noise", "true", "other noise"])
    weighting = Weighting.fit(TASK, sample_labels(outputs["true"]), outputs)
    assert weighting.weights == {"true": 1}


def test_weights_recover_a_known_mixture():
    outputs, expected = make_outputs("wxyz"), {"w": 0.55, "x": 0.3, "y": 0.15}
    labels = sample_labels(sum(weight * outputs[name] for name, weight in expected.items()))
    weighting = Weighting.fit(TASK, labels, outputs, dict.fromkeys(outputs, 1.0))
    assert weighting.weights == pytest.approx(expected, abs=0.03)


def test_scale_restores_an_overconfident_member():
    outputs = make_outputs(["true", "noise"])
    expected, cubes = outputs["true"], outputs["true"] ** 3
    outputs["true"] = cubes / cubes.sum(1, keepdims=True)
    weighting = Weighting.fit(TASK, sample_labels(expected), outputs)
    assert weighting.scales["true"] == pytest.approx(1 / 3, rel=0.05)
    assert abs(weighting.apply(TASK, outputs) - expected).mean() < 0.01


def test_weights_are_equal_without_validation_nodes():
    outputs = {name: np.zeros((0, 4), np.float32) for name in "xy"}
    assert Weighting.fit(TASK, np.zeros(0, int), outputs).weights == {"x": 0.5, "y": 0.5}


def test_dropping_a_member_rescales_the_other_weights():
    weighting = Weighting({"x": 0.5, "y": 0.375, "z": 0.125}, dict.fromkeys("xyz", 1.0))
    assert weighting.drop(["x"]).weights == {"y": 0.75, "z": 0.25}
