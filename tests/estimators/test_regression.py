"""The estimator contract and the leak tests for a numeric label, over the whole registry."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.linear_model import PoissonRegressor, Ridge
from sklearn.metrics import r2_score
from sklearn.metrics.pairwise import rbf_kernel

from nodewise.data.dataset import PRIMARY_SPLIT, TEST
from nodewise.data.labels import Labels
from nodewise.data.predictions import Run
from nodewise.errors import UserError
from nodewise.estimators import load_predictor, make_estimator
from nodewise.estimators.engineered import EngineeredEstimator
from nodewise.estimators.fitting import FitInputs, run_fit_job
from nodewise.features.known_values import FOURIER_NORM, ValuePropagator, compute_fourier_features
from nodewise.nn import run_fitter
from nodewise.nn.objectives import OBJECTIVES
from nodewise.tasks.regression.losses import POISSON
from tests.estimators.cases import MODEL_SETTINGS, make_case_params
from tests.estimators.test_label_leaks import GROUPS, LABEL_CASES, LEARNING_CASES, NODES
from tests.helpers import (
    make_multigraph_dataset,
    make_numeric_dataset,
    prepare_data,
    remove_edges,
    replace_with_numbers,
)

DATA_BY_LOSS = {
    name: prepare_data(make_numeric_dataset(200, is_skewed=name == "poisson"))
    .with_mock_walks()
    .with_engineered()
    for name in ("squared_error", "poisson")
}
MULTIGRAPH = replace_with_numbers(make_multigraph_dataset(), np.sin(NODES))
GROUPED_DATA = prepare_data(replace(MULTIGRAPH, groups=GROUPS)).with_engineered()


def fit_predictor(case, data, max_epochs=3):
    """The predictor of the primary split, and that fold in the predictor's encoding."""
    task, fold = data.fit_inputs.restricted_folds[PRIMARY_SPLIT]
    estimator = make_estimator(make_case_params(case, max_epochs))
    return estimator.fit_runs(data.dataset.graph, data.features, task, [fold], [0])[0], fold


def predict_labels(case, inputs, max_epochs=3):
    """Every node's prediction, in the label's unit."""
    estimator = make_estimator(make_case_params(case, max_epochs))
    return run_fit_job(estimator, inputs, [Run(0, PRIMARY_SPLIT)])[0].outputs[:, 0]


@pytest.mark.parametrize("case", MODEL_SETTINGS)
def test_saved_predictor_repeats_a_fit_with_other_test_labels(case, tmp_path):
    dataset, features = data = DATA_BY_LOSS["squared_error"]
    predictor, fold = fit_predictor(case, data)
    predictor.save(tmp_path / "predictor")
    loaded = load_predictor(tmp_path / "predictor")
    outputs = loaded.predict(dataset.graph, features, fold.train)
    assert (outputs.shape, outputs.dtype) == ((len(dataset), 1), np.float32)
    labels = np.where(dataset.splits[PRIMARY_SPLIT] == TEST, -1e9, dataset.labels)
    inputs = FitInputs.from_dataset(replace(dataset, labels=labels), features)
    expected = dataset.task.convert_outputs(outputs, loaded.task)[:, 0]
    assert np.array_equal(predict_labels(case, inputs), expected)


@pytest.mark.slow
@pytest.mark.parametrize("loss_name", DATA_BY_LOSS)
@pytest.mark.parametrize("case", [case for case in MODEL_SETTINGS if case != "majority"])
def test_estimator_fits_its_training_labels_better_than_their_mean(case, loss_name):
    inputs = DATA_BY_LOSS[loss_name].fit_inputs
    assert inputs.restricted_folds[PRIMARY_SPLIT][0].loss_name == loss_name
    train = inputs.folds[PRIMARY_SPLIT].train
    inputs = replace(inputs, folds=[replace(inputs.folds[0], val=train.select(np.zeros(0, int)))])
    # Adam moves a weight by about train.lr an epoch, and sgc has only five, each of order 1.
    outputs = predict_labels(case, inputs, 300 if case == "sgc" else 40)
    assert r2_score(train.values, outputs[train.node_indices]) > 0.05


@pytest.mark.parametrize("case", LABEL_CASES)
def test_graph_without_edges_gives_finite_outputs(case):
    inputs = prepare_data(remove_edges(MULTIGRAPH)).with_engineered().fit_inputs
    assert np.isfinite(predict_labels(case, inputs)).all()


def list_leaking_nodes(case):
    """Of every fourth training node, those whose label changes the rows of their own group."""
    (dataset, features), (predictor, fold) = GROUPED_DATA, fit_predictor(case, GROUPED_DATA, 1)

    def compute_rows(labels):
        if isinstance(estimator := predictor.estimator, EngineeredEstimator):
            return estimator.build_rows(dataset.graph, features, predictor.task, labels, NODES)
        return np.hstack(predictor.predict_and_embed(dataset.graph, features, labels))

    expected, entities = compute_rows(fold.train), dataset.get_entity_indices(NODES)
    leaking_nodes = []
    for node in fold.train.node_indices[:-5:4]:  # the last nodes are isolated
        values = fold.train.values + 1.7 * (fold.train.node_indices == node)
        is_changed = (compute_rows(replace(fold.train, values=values)) != expected).any(1)
        assert is_changed.any()
        leaking_nodes += [node] * int(is_changed[entities == entities[node]].any())
    return leaking_nodes


@pytest.mark.parametrize("case", LEARNING_CASES)
def test_label_does_not_affect_the_inputs_of_its_node_or_group(case):
    assert list_leaking_nodes(case) == []


def test_planted_leak_is_detected(monkeypatch):
    monkeypatch.setattr(Labels, "select", lambda labels, _: labels)
    monkeypatch.setitem(vars(GROUPED_DATA.features.engineered), "cache", {})
    assert list_leaking_nodes("graph_linear")


@pytest.mark.parametrize("case", LABEL_CASES)
def test_validation_labels_do_not_affect_predictions_at_a_fixed_epoch(case):
    inputs = GROUPED_DATA.fit_inputs
    fold = inputs.folds[PRIMARY_SPLIT]
    changed_fold = replace(fold, val=replace(fold.val, values=100 - 9 * fold.val.values))
    expected = predict_labels(case, inputs, 1)
    assert np.array_equal(predict_labels(case, replace(inputs, folds=[changed_fold]), 1), expected)


@pytest.mark.parametrize("loss_name", DATA_BY_LOSS)
def test_logreg_equals_scikit_learn(loss_name):
    dataset, features = data = DATA_BY_LOSS[loss_name]
    predictor, fold = fit_predictor("logreg", data)
    rows, train = features.columns.values, fold.train
    reference = PoissonRegressor(alpha=1 / len(train)) if loss_name == "poisson" else Ridge()
    expected = reference.fit(rows[train.node_indices], train.values).predict(rows)
    outputs = predictor.predict(dataset.graph, features, train)
    assert np.allclose(outputs[:, 0], expected, rtol=3e-3, atol=3e-3)


@pytest.mark.parametrize("loss_name", DATA_BY_LOSS)
def test_network_objective_equals_the_loss_of_the_task(loss_name):
    task, fold = DATA_BY_LOSS[loss_name].fit_inputs.restricted_folds[PRIMARY_SPLIT]
    labels, objective = np.r_[0, fold.train.values[:9]], OBJECTIVES[loss_name]
    logits = np.linspace(-2, 2, 10)[:, None]
    loss = objective.compute_loss(objective.transform(torch.tensor(logits)), torch.tensor(labels))
    assert loss.item() == pytest.approx(task.compute_loss(labels, task.activate_logits(logits)))


def test_label_propagation_equals_the_dense_weighted_mean():
    inputs = DATA_BY_LOSS["squared_error"].fit_inputs
    adjacency, train = inputs.graph.adjacency.toarray(), inputs.folds[PRIMARY_SPLIT].train
    kernel = np.linalg.inv(np.eye(len(adjacency)) - 0.9 * adjacency / 6)[:, train.node_indices]
    expected = kernel @ train.values / kernel.sum(1)
    assert np.allclose(predict_labels("label_propagation", inputs), expected, rtol=2e-3)


def test_first_value_features_equal_the_dense_means_of_values_and_ridge_residuals():
    dataset, features = data = DATA_BY_LOSS["squared_error"]
    fold = data.fit_inputs.restricted_folds[PRIMARY_SPLIT][1]
    known, nodes = fold.train, fold.val.node_indices
    propagator = ValuePropagator(dataset.graph, features.engineered, 1)
    design = np.c_[np.ones(len(dataset)), *propagator.blocks[:2]][known.node_indices]
    fitted = Ridge(fit_intercept=False).fit(design, known.values).predict(design)
    links = dataset.graph.adjacency.toarray()[np.ix_(nodes, known.node_indices)]
    expected = links @ np.c_[known.values, known.values - fitted] / (links.sum(1)[:, None] + 0.5)
    assert np.allclose(propagator.get_features(known)[nodes, :2], expected, atol=1e-4)


def test_fourier_features_approximate_the_gaussian_kernel():
    columns = np.random.default_rng(0).normal(size=(8, 3)).astype(np.float32)
    features = compute_fourier_features(columns, 20_000) / FOURIER_NORM
    assert np.allclose(features @ features.T, rbf_kernel(columns, gamma=1 / 6), atol=0.03)


@pytest.mark.parametrize("loss_name", DATA_BY_LOSS)
def test_replayed_epochs_equal_plain_ones(loss_name, monkeypatch, capfd):
    inputs = DATA_BY_LOSS[loss_name].fit_inputs
    replayed = predict_labels("gcn", inputs, 6)
    assert capfd.readouterr().err == ""
    monkeypatch.setattr(run_fitter, "MAX_REPLAYED_BYTES", 0)
    assert np.array_equal(predict_labels("gcn", inputs, 6), replayed)


def test_trace_is_refused():
    estimator = make_estimator(make_case_params("gcn", 1).with_values({"train.trace": True}))
    with pytest.raises(UserError, match=r"train\.trace does not apply to regression"):
        run_fit_job(estimator, GROUPED_DATA.fit_inputs, [Run(0, PRIMARY_SPLIT)])


def test_poisson_loss_of_a_network_accepts_a_negative_validation_label():
    labels, means = np.array([-0.5, 0, 2]), np.array([[0.5], [1], [3]])
    loss = OBJECTIVES["poisson"].compute_loss(torch.tensor(means), torch.tensor(labels))
    assert loss.item() == pytest.approx(POISSON.compute_deviances(labels, means[:, 0]).mean())
