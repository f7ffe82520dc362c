"""No estimator that reads labels as inputs may see the label that it is to predict."""

from dataclasses import replace

import numpy as np
import pytest

from nodewise.data.dataset import PRIMARY_SPLIT
from nodewise.data.labels import NO_GROUP, Labels
from nodewise.estimators import label_sage, make_estimator
from nodewise.estimators.engineered import EngineeredEstimator
from nodewise.features import known_labels
from tests.estimators.cases import MODEL_SETTINGS, make_case_params
from tests.helpers import make_multigraph_dataset, prepare_data

LABEL_CASES = [
    case for case in MODEL_SETTINGS if make_estimator(make_case_params(case, 1)).tags.uses_labels
]
# label_propagation fits nothing, so it cannot learn from a training node's own label.
LEARNING_CASES = [case for case in LABEL_CASES if case != "label_propagation"]
NODES = np.arange(60)
GROUPS = np.where(NODES < 30, NODES // 3, NO_GROUP).astype(np.int32)
DATASET, FEATURES = prepare_data(
    replace(make_multigraph_dataset(), groups=GROUPS)
).with_engineered()
FOLD = DATASET.get_fold(PRIMARY_SPLIT)


def fit_predictor(case, fold=FOLD, max_epochs=2):
    estimator = make_estimator(make_case_params(case, max_epochs))
    return estimator.fit_runs(DATASET.graph, FEATURES, DATASET.task, [fold], [0])[0]


def list_leaking_nodes(case):
    """The training nodes whose label changes their own rows, or those of their group."""
    predictor, train = fit_predictor(case), FOLD.train

    def compute_rows(labels):
        """The inputs, or the outputs and embeddings of a network, whose inputs are not rows."""
        if isinstance(estimator := predictor.estimator, EngineeredEstimator):
            return estimator.build_rows(DATASET.graph, FEATURES, DATASET.task, labels, NODES)
        return np.hstack(predictor.predict_and_embed(DATASET.graph, FEATURES, labels))

    expected, entities, leaking_nodes = compute_rows(train), DATASET.get_entity_indices(NODES), []
    assert len(set(entities[train.node_indices])) < len(train)
    for node in train.node_indices[np.diff(DATASET.graph.adjacency.indptr)[train.node_indices] > 1]:
        values = np.where(train.node_indices == node, (train.values + 1) % 3, train.values)
        is_changed = (compute_rows(replace(train, values=values)) != expected).any(1)
        assert is_changed.any()
        if is_changed[entities == entities[node]].any():
            leaking_nodes.append(node)
    return leaking_nodes


@pytest.mark.parametrize("case", LEARNING_CASES)
def test_label_does_not_affect_the_inputs_of_its_node_or_group(case):
    assert list_leaking_nodes(case) == []


@pytest.mark.parametrize("case", ["graph_linear", "label_sage"])
@pytest.mark.parametrize("leak", ["own label", "group's labels"])
def test_planted_leak_is_detected(case, leak, monkeypatch):
    if leak == "own label":
        monkeypatch.setattr(Labels, "select", lambda labels, _: labels)
    else:
        assign_buckets = known_labels.assign_buckets
        for module in (known_labels, label_sage):
            monkeypatch.setattr(
                module,
                "assign_buckets",
                lambda labels, count: assign_buckets(replace(labels, groups=None), count),
            )
    monkeypatch.setitem(vars(FEATURES.engineered), "cache", {})
    assert list_leaking_nodes(case)


@pytest.mark.parametrize("case", LABEL_CASES)
def test_validation_labels_do_not_affect_predictions_at_a_fixed_epoch(case):
    folds = FOLD, replace(FOLD, val=replace(FOLD.val, values=(FOLD.val.values + 1) % 3))
    # After one epoch there is no other epoch to select.
    outputs = (
        fit_predictor(case, fold, 1).predict(DATASET.graph, FEATURES, fold.train) for fold in folds
    )
    assert np.array_equal(*outputs)
    if fit_predictor(case).curve.kept_epoch:
        curve, changed_curve = (fit_predictor(case, fold, 6).curve.epochs for fold in folds)
        assert np.array_equal(curve[:, 0], changed_curve[:, 0])  # the training losses
        assert not np.array_equal(curve[:, 1], changed_curve[:, 1])  # the validation losses
