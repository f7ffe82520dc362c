import numpy as np
from scipy.linalg import sqrtm
from scipy.spatial.distance import cdist
from sklearn.linear_model import Ridge

from nodewise.config.schema import Params
from nodewise.data.labels import Fold, Labels
from nodewise.estimators import graph_kernel, make_estimator
from nodewise.estimators.feature_table import TrainingTable
from nodewise.estimators.graph_kernel import KernelModel
from nodewise.tasks.classification import Classification

GENERATOR = np.random.default_rng(0)
ROWS, NEW_ROWS = GENERATOR.normal(size=(2, 300, 8)).astype(np.float32)
TARGETS = np.column_stack([np.sin(2 * ROWS[:, 0]), ROWS[:, 1] * ROWS[:, 2]])
SCALES = GENERATOR.uniform(0.5, 2, 8).astype(np.float32)


def test_predictions_equal_ridge_regression_on_nystroem_features(monkeypatch):
    monkeypatch.setattr(graph_kernel, "ROWS_PER_BATCH", 128)
    model = KernelModel.fit(ROWS, TARGETS, SCALES)
    jitter = graph_kernel.JITTER / graph_kernel.RIDGE_STRENGTH * np.eye(len(model.centers))
    whitening = np.linalg.inv(sqrtm(np.exp(-cdist(model.centers, model.centers)) + jitter))
    features, new_features = (
        np.exp(-cdist(model.scales * rows, model.centers)) @ whitening for rows in (ROWS, NEW_ROWS)
    )
    ridge = Ridge(graph_kernel.RIDGE_STRENGTH, fit_intercept=False)
    ridge.fit(features, TARGETS - TARGETS.mean(0))
    expected = ridge.predict(new_features) + TARGETS.mean(0)
    np.testing.assert_allclose(model.predict(NEW_ROWS), expected, atol=5e-3)


def test_gradient_deviations_equal_finite_differences():
    model, step = KernelModel.fit(ROWS, TARGETS, SCALES), 1e-4
    differences = [
        model.predict(NEW_ROWS + offset) - model.predict(NEW_ROWS - offset)
        for offset in step * np.eye(8)
    ]
    expected = np.sqrt(np.var(differences, axis=1).sum(1)) / (2 * step)
    np.testing.assert_allclose(model.compute_gradient_deviations(NEW_ROWS), expected, rtol=1e-2)


def test_metric_selects_interacting_features_and_no_center_is_a_training_row():
    labels = Labels(np.arange(300), (ROWS[:, 1] * ROWS[:, 2] > 0).astype(int))
    table = TrainingTable(ROWS, ROWS[:0], Fold(labels, labels.select(np.zeros(0, int))), 0)
    estimator = make_estimator(Params(model={"name": "graph_kernel"}))
    weights, _ = estimator.fit_weights(table, Classification(("no", "yes")), 0)
    assert set(weights["scales"].argsort()[-2:]) == {1, 2}
    assert cdist(weights["centers"] / weights["scales"], ROWS).min() > 0.1


def test_gradient_deviations_of_many_outputs_are_estimated_from_combinations(monkeypatch):
    targets = ROWS[:, :4] * [1, 2, 4, 8] @ np.random.default_rng(0).normal(size=(4, 60))
    model = KernelModel.fit(ROWS, targets.astype(np.float32), SCALES)
    estimated = model.compute_gradient_deviations(NEW_ROWS)
    monkeypatch.setattr(graph_kernel, "MAX_GRADIENT_COUNT", 60)
    # 16 draws estimate a deviation with a relative standard error of at most 0.18.
    np.testing.assert_allclose(estimated, model.compute_gradient_deviations(NEW_ROWS), rtol=0.5)
