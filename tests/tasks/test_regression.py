"""The regression task's metrics, weights, scaling and intervals."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize
from sklearn import metrics

from nodewise.data.labels import Fold, Labels
from nodewise.tasks import restore_task
from nodewise.tasks.regression import Regression, stacking

TASK = Regression(("price",))
REFERENCES = {
    "r2": metrics.r2_score,
    "mae": metrics.mean_absolute_error,
    "rmse": metrics.root_mean_squared_error,
}


def draw_sample(node_count, generator, is_skewed=False):
    """Labels, and their conditional means as outputs. Skewed errors grow with the mean."""
    means, noise = generator.normal(size=(2, node_count))
    if is_skewed:
        return np.exp(means + noise / 2 - 1 / 8), np.exp(means, dtype=np.float32)[:, None]
    return means + noise / 2, means.astype(np.float32)[:, None]


@pytest.mark.parametrize("metric", TASK.metrics, ids=lambda metric: metric.name)
def test_metric_and_influence_equal_scikit_learn_and_its_weight_derivative(metric):
    labels, outputs = draw_sample(30, np.random.default_rng(0))

    def compute_reference(weights):
        return REFERENCES[metric.name](labels, outputs[:, 0].astype(float), sample_weight=weights)

    assert metric.compute(labels, outputs) == pytest.approx(compute_reference(None))
    expected = approx_fprime(np.ones(30), compute_reference, 1e-6)
    assert np.allclose(metric.compute_influence(labels, outputs), expected, atol=1e-6)


def test_r2_of_equal_labels_is_undefined():
    assert TASK.metric.compute_if_defined(np.full(3, 0.1), np.zeros((3, 1))) is None


@pytest.mark.parametrize("is_skewed", [False, True])
def test_loss_equals_scikit_learn_and_has_the_numerical_gradient(is_skewed):
    labels, logits = draw_sample(20, np.random.default_rng(0))
    task, labels = Regression(("price",), is_skewed=is_skewed), labels.clip(0)
    logits = logits.astype(float)
    outputs = task.activate_logits(logits)
    expected = metrics.mean_tweedie_deviance(labels, outputs[:, 0], power=int(is_skewed))
    assert task.compute_loss(labels, outputs) == pytest.approx(expected)
    gradient = approx_fprime(logits[:, 0], lambda x: task.differentiate_loss(labels, x[:, None])[0])
    assert np.allclose(task.differentiate_loss(labels, logits)[1][:, 0], gradient, atol=1e-4)


def test_weights_equal_a_constrained_solver_and_exclude_a_useless_member():
    generator = np.random.default_rng(0)
    labels, shared, first, second = generator.normal(size=(4, 400))
    errors = np.array([shared + first, shared + 1.5 * second, 3 * shared + first])
    penalty = stacking.PRIOR_NODE_COUNT * (errors**2).mean(1).min()
    expected = minimize(
        lambda weights: (((weights @ errors) ** 2).sum() + penalty * weights @ weights) / 400,
        np.full(3, 1 / 3),
        bounds=[(0, 1)] * 3,
        constraints={"type": "eq", "fun": lambda weights: weights.sum() - 1},
    ).x
    weights = TASK.fit_average_weights(labels, list((labels + errors)[:, :, None]))
    assert np.allclose(weights, expected, atol=1e-3)
    assert weights[2] == 0 < weights[1] < weights[0]


def test_exact_and_equal_members_get_finite_weights():
    labels = np.arange(5.0)
    exact, biased = labels[:, None], labels[:, None] + 1
    assert TASK.fit_average_weights(labels, [biased, exact]).tolist() == [0, 1]
    assert np.allclose(TASK.fit_average_weights(labels, [biased, biased]), 0.5)


@pytest.mark.parametrize(("is_skewed", "loss_name"), [(False, "squared_error"), (True, "poisson")])
def test_scaling_comes_from_training_labels_and_is_inverted(is_skewed, loss_name):
    labels = 1000 * draw_sample(300, np.random.default_rng(0), is_skewed)[0]
    train = Labels(np.arange(300), labels)
    task, fold = TASK.restrict_fold(Fold(train, Labels(np.array([300]), np.array([1e9]))))
    assert task == TASK.restrict_to(labels) == restore_task(task.get_state())
    assert task.loss_name == loss_name
    assert fold.train.values.mean() == pytest.approx(float(is_skewed), abs=1e-9)
    assert np.allclose(TASK.convert_outputs(fold.train.values[:, None], task)[:, 0], labels)


def test_predictions_stay_near_the_training_range_and_keep_its_sign():
    task = TASK.restrict_to(np.array([1.0, 5, 9]))
    assert TASK.convert_outputs(np.array([[-1e6], [1e6]]), task).tolist() == [[0], [11]]


@pytest.mark.parametrize("is_skewed", [False, True])
@pytest.mark.parametrize(("val_count", "coverage"), [(19, 0.9), (99, 0.8), (999, 0.9)])
def test_simulated_coverage_equals_the_requested_level(is_skewed, val_count, coverage):
    generator, shares = np.random.default_rng(0), []
    for _ in range(300):
        calibration = TASK.fit_calibration(*draw_sample(val_count, generator, is_skewed))
        scores = calibration.score(*draw_sample(500, generator, is_skewed), coverage)
        shares.append(scores["coverage"])
    assert np.mean(shares) == pytest.approx(coverage, abs=0.012)


def test_skewed_intervals_cover_small_and_large_predictions_and_are_asymmetric():
    generator = np.random.default_rng(0)
    calibration = TASK.fit_calibration(*draw_sample(3000, generator, is_skewed=True))
    labels, outputs = draw_sample(20_000, generator, is_skewed=True)
    lower, upper = calibration.compute_intervals(outputs, 0.9)
    is_covered = (lower <= labels) & (labels <= upper)
    for rows in np.array_split(np.argsort(outputs[:, 0]), 5):
        assert 0.85 < is_covered[rows].mean() < 0.95
    assert lower.min() >= 0
    assert np.all(upper - outputs[:, 0] > outputs[:, 0] - lower)


@pytest.mark.parametrize("val_count", [0, 18])
def test_too_few_validation_nodes_give_blank_intervals(val_count):
    calibration = TASK.fit_calibration(*draw_sample(val_count, np.random.default_rng(0)))
    outputs = np.array([[0.1]], np.float32)
    columns = calibration.make_output_columns(outputs, 0.9)
    assert [each.to_pylist() for each in columns.values()] == [[0.1], [None], [None]]
    assert calibration.score(np.zeros(1), outputs, 0.9) == {
        "coverage": None,
        "interval_width": None,
    }
