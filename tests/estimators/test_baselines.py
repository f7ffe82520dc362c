from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from nodewise.config.schema import Params
from nodewise.config.walks import Walks
from nodewise.data.dataset import PRIMARY_SPLIT, TRAIN
from nodewise.data.features import FeatureMatrix, Features
from nodewise.data.labels import Labels
from nodewise.data.matrices import make_empty_matrix
from nodewise.data.predictions import Run
from nodewise.estimators.baselines import make_baseline
from nodewise.features.walks import compute_walk_features
from nodewise.pipeline.baselines import train_baseline
from tests.helpers import (
    HAS_GENSIM,
    change_test_labels,
    compute_test_accuracy,
    make_planted_dataset,
    prepare_data,
)

DATASET, FEATURES = prepare_data(make_planted_dataset(signal=4))
SETTINGS, RUNS = dict(Params().baselines), [Run(3, PRIMARY_SPLIT)]
if HAS_GENSIM:
    WALKS = compute_walk_features(DATASET.graph.adjacency, Walks(dimensions=16, length=20))
    FEATURES = replace(FEATURES, walks=WALKS)
else:
    del SETTINGS["random_walk"]


def predict_baseline(name, dataset=DATASET, features=FEATURES, settings=None):
    estimator = make_baseline(name, settings or SETTINGS[name])
    return train_baseline(estimator, dataset, features, RUNS).average_runs(PRIMARY_SPLIT)


@pytest.mark.parametrize("name", SETTINGS)
def test_baseline_learns_and_is_independent_of_test_labels(name):
    probabilities = predict_baseline(name)
    assert np.allclose(probabilities.sum(1), 1, atol=1e-5)
    accuracy = compute_test_accuracy(DATASET, probabilities)
    assert accuracy == 1 / 3 if name == "majority" else accuracy > 0.85
    assert np.array_equal(predict_baseline(name, change_test_labels(DATASET)), probabilities)


@pytest.mark.parametrize("name", ["logreg", "mlp", "trees"])
def test_column_baseline_needs_no_adjacency_and_has_no_runs_without_columns(name):
    dataset = DATASET.replace_graph(adjacency=make_empty_matrix())
    outputs = predict_baseline(name, dataset, Features(FEATURES.columns))
    assert np.array_equal(outputs, predict_baseline(name))
    features = replace(FEATURES, columns=FeatureMatrix(np.empty((len(DATASET), 0))))
    assert train_baseline(make_baseline(name, SETTINGS[name]), DATASET, features, RUNS).runs == []


@pytest.mark.parametrize("name", SETTINGS)
def test_settings_and_tags_agree_on_whether_a_baseline_needs_columns(name):
    assert SETTINGS[name].needs_columns == make_baseline(name, SETTINGS[name]).tags.uses_columns


@pytest.mark.parametrize("fold_count", [1, 2])
def test_seeded_runs_share_a_fit_only_if_they_rotate_through_folds(fold_count):
    dataset = replace(DATASET, splits=DATASET.splits[:2], fold_count=fold_count)
    estimator = make_baseline("trees", SETTINGS["trees"].model_copy(update={"count": 3}))
    runs = [Run(seed, seed % 2) for seed in range(4)]
    predictions = train_baseline(estimator, dataset, FEATURES, runs)
    assert predictions.runs == runs
    for run, outputs in zip(runs, predictions.outputs, strict=True):
        fitted_run = runs[run.split] if fold_count > 1 else run
        (expected,) = train_baseline(estimator, dataset, FEATURES, [fitted_run]).outputs
        assert np.array_equal(outputs, expected)
    assert len({outputs.tobytes() for outputs in predictions.outputs}) == 4 // fold_count


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("classes", [(0, 1, 2), (0, 2)])
def test_logreg_equals_scikit_learn(classes, convert):
    is_selected = np.isin(DATASET.labels, classes)
    rows, values = convert(FEATURES.columns.values[is_selected]), DATASET.labels[is_selected]
    estimator = make_baseline("logreg", SETTINGS["logreg"].model_copy(update={"c": 0.1}))
    weights = estimator.fit_weights(rows, values, DATASET.task, 0)
    expected = np.zeros((len(values), 3))
    expected[:, classes] = LogisticRegression(C=0.1).fit(rows, values).predict_proba(rows)
    assert np.allclose(estimator.compute_outputs(weights, rows, DATASET.task), expected, atol=1e-4)


def test_trees_sample_fewer_nodes_if_there_are_many_features(monkeypatch):
    monkeypatch.setattr("nodewise.estimators.trees.MAX_VALUES_PER_SPLIT", 100)
    rows = np.random.default_rng(0).normal(size=(len(DATASET), 400)).astype(np.float32)
    estimator = make_baseline("trees", SETTINGS["trees"].model_copy(update={"count": 5}))
    offsets = estimator.fit_weights(rows, DATASET.labels, DATASET.task, 0)["tree_offsets"]
    assert 1 < np.diff(offsets).max() <= 9  # five samples give at most five leaves


@pytest.mark.parametrize("max_scipy_node_count", [0, 1000])
def test_label_propagation_converges_to_its_closed_form(max_scipy_node_count, monkeypatch):
    monkeypatch.setattr(
        "nodewise.estimators.label_propagation.MAX_SCIPY_NODE_COUNT", max_scipy_node_count
    )
    adjacency, labels = DATASET.graph.adjacency.toarray(), DATASET.get_labels(TRAIN, PRIMARY_SPLIT)
    one_hot_labels = np.zeros((len(DATASET), 3))
    one_hot_labels[labels.node_indices, labels.values] = 1
    normalized = adjacency / np.sqrt(np.outer(adjacency.sum(1), adjacency.sum(1)))
    expected = np.linalg.solve(np.eye(150) - 0.9 * normalized, one_hot_labels)
    settings = SETTINGS["label_propagation"].model_copy(update={"steps": 200})
    outputs = predict_baseline("label_propagation", settings=settings)
    assert np.allclose(outputs, expected / expected.sum(1, keepdims=True), atol=1e-4)


def test_label_propagation_refuses_empty_known_labels():
    estimator = make_baseline("label_propagation", SETTINGS["label_propagation"])
    no_labels = Labels(np.zeros(0, int), np.zeros(0, int))
    with pytest.raises(ValueError, match="at least one node in known_labels"):
        estimator.restore_predictor(DATASET.task, {}).predict(DATASET.graph, FEATURES, no_labels)
