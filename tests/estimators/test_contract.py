"""The contract of `Estimator` and `Predictor`, over the whole registry and the mlp baseline."""

import pickle
from dataclasses import fields, replace
from functools import cache

import numpy as np
import pytest
from safetensors.numpy import load_file

from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT
from nodewise.data.labels import Labels
from nodewise.data.matrices import as_csr
from nodewise.estimators import load_predictor, make_estimator
from nodewise.estimators.base import Tags
from nodewise.estimators.baselines import make_baseline
from nodewise.features.engineering import apply_engineered_features, fit_engineered_features
from nodewise.io.edge_matrices import EdgeMatrices
from nodewise.pipeline.featurize import featurize_graph
from tests.estimators.cases import MODEL_SETTINGS, make_case_params
from tests.helpers import (
    PreparedData,
    change_test_labels,
    make_irregular_dataset,
    make_planted_dataset,
    prepare_data,
    remove_edges,
)

CASES = [*MODEL_SETTINGS, "mlp baseline", "mlp with walks"]
MAX_EPOCHS, SEED = 4, 3
pytestmark = pytest.mark.parametrize("case", CASES)


def make_case_estimator(case, **model_settings):
    if case == "mlp baseline":
        settings = Params().baselines.mlp.model_copy(update={"max_iter": MAX_EPOCHS})
        return make_baseline("mlp", settings)
    if case == "mlp with walks":
        case, model_settings = "mlp", model_settings | {"walk_features": True}
    return make_estimator(make_case_params(case, MAX_EPOCHS, **model_settings))


def compute_features(graph, columns):
    features = featurize_graph(graph, columns, Params().preprocess)
    data = PreparedData(replace(DATASET, graph=graph), features)
    return data.with_mock_walks().with_engineered().features


def compute_inference_features(graph, columns, training_indices):
    """The features of another graph, with the engineering state of DATASET."""
    engineered = apply_engineered_features(graph, columns, ENGINEERING_STATE, training_indices)
    return replace(compute_features(graph, columns), engineered=engineered)


def prepare_inputs(raw_dataset, params=None):
    return prepare_data(raw_dataset, params).with_mock_walks().with_engineered()


DATASET, FEATURES = prepare_inputs(make_planted_dataset(90))
FOLD = DATASET.get_fold(PRIMARY_SPLIT)
ENGINEERING_STATE = fit_engineered_features(DATASET.graph, FEATURES.columns)[1]
OTHER_DATASET, OTHER_FEATURES = prepare_inputs(make_planted_dataset(90, seed=1))


def fit_predictor(estimator, dataset=DATASET, features=FEATURES, seed=SEED):
    fold = dataset.get_fold(PRIMARY_SPLIT)
    [predictor] = estimator.fit_runs(dataset.graph, features, dataset.task, [fold], [seed])
    return predictor


def fit_and_predict(estimator, dataset=DATASET, features=FEATURES, seed=SEED):
    predictor = fit_predictor(estimator, dataset, features, seed)
    return predictor.predict(dataset.graph, features, dataset.get_fold(PRIMARY_SPLIT).train)


@cache
def get_reference_fit(case):
    """A predictor for DATASET, and its outputs."""
    predictor = fit_predictor(make_case_estimator(case))
    return predictor, predictor.predict(DATASET.graph, FEATURES, FOLD.train)


def assert_probabilities(outputs, node_count):
    assert (outputs.shape, outputs.dtype) == ((node_count, 3), np.float32)
    assert outputs.min() >= 0
    assert np.allclose(outputs.sum(1), 1, atol=1e-5)


def test_outputs_are_probabilities_and_node_indices_select_rows(case):
    predictor, outputs = get_reference_fit(case)
    assert_probabilities(outputs, len(DATASET))
    for node_indices in (np.array([71, 2, 2, 40]), np.zeros(0, int)):
        selected = predictor.predict(DATASET.graph, FEATURES, FOLD.train, node_indices)
        assert np.array_equal(selected, outputs[node_indices])
    embedded_outputs, embedding = predictor.predict_and_embed(DATASET.graph, FEATURES, FOLD.train)
    assert np.array_equal(embedded_outputs, outputs)
    assert len(embedding) == len(DATASET)


def test_run_is_deterministic_and_independent_of_other_runs(case):
    other_fold = replace(FOLD, train=FOLD.train.sample(30, np.random.default_rng(0)))
    estimator = pickle.loads(pickle.dumps(make_case_estimator(case)))  # as a worker receives it
    first, second = estimator.fit_runs(
        DATASET.graph, FEATURES, DATASET.task, [other_fold, FOLD], [SEED + 1, SEED]
    )
    expected = get_reference_fit(case)[1]
    assert np.array_equal(second.predict(DATASET.graph, FEATURES, FOLD.train), expected)
    assert not np.array_equal(first.predict(DATASET.graph, FEATURES, other_fold.train), expected)


def test_outputs_are_independent_of_test_labels(case):
    outputs = fit_and_predict(make_case_estimator(case), change_test_labels(DATASET))
    assert np.array_equal(outputs, get_reference_fit(case)[1])


def test_predictor_saves_and_loads_without_pickle(case, tmp_path):
    predictor, expected = get_reference_fit(case)
    predictor.save(tmp_path / "predictor")
    for array in load_file(tmp_path / "predictor").values():
        assert array.dtype != np.uint8 or array.tobytes().isascii()  # text, and so not a pickle
    loaded = load_predictor(tmp_path / "predictor")
    assert loaded.task == predictor.task
    assert np.array_equal(loaded.predict(DATASET.graph, FEATURES, FOLD.train), expected)
    loaded.save(tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == (tmp_path / "predictor").read_bytes()


@pytest.mark.parametrize("is_sparse", [False, True])
def test_isolated_nodes_and_no_edges_give_probabilities(case, is_sparse):
    raw_dataset = make_irregular_dataset(0, is_sparse=is_sparse)[0]
    has_dropout = is_sparse and "model.input_dropout" in make_case_estimator(case).get_param_keys()
    estimator = make_case_estimator(case, input_dropout=0.2 * has_dropout)
    for dataset, features in (
        prepare_inputs(raw_dataset, Params(preprocess={"symmetric": False})),
        prepare_inputs(remove_edges(raw_dataset)),
    ):
        assert_probabilities(fit_and_predict(estimator, dataset, features), len(dataset))


def test_inductive_predictor_scores_a_graph_with_new_nodes(case):
    predictor, _ = get_reference_fit(case)
    if not predictor.estimator.get_tags().is_inductive:
        pytest.skip("it is transductive")
    dataset, features = prepare_data(make_planted_dataset(120, seed=2))
    training_indices = np.r_[np.arange(len(DATASET)), np.full(30, -1)]
    features = compute_inference_features(dataset.graph, features.columns, training_indices)
    assert_probabilities(predictor.predict(dataset.graph, features, FOLD.train), 120)


def changes_outputs(case, **changed_inputs):
    outputs = fit_and_predict(make_case_estimator(case), **changed_inputs)
    return not np.array_equal(outputs, get_reference_fit(case)[1])


def depends_on_columns(case):
    return changes_outputs(case, features=compute_features(DATASET.graph, OTHER_FEATURES.columns))


def depends_on_edges(case):
    dataset = replace(DATASET, graph=OTHER_DATASET.graph)
    features = compute_features(dataset.graph, FEATURES.columns)
    return changes_outputs(case, dataset=dataset, features=features)


def depends_on_walks(case):
    return changes_outputs(case, features=replace(FEATURES, walks=OTHER_FEATURES.walks))


def depends_on_engineered(case):
    return changes_outputs(case, features=replace(FEATURES, engineered=OTHER_FEATURES.engineered))


def depends_on_seed(case):
    return changes_outputs(case, seed=SEED + 1)


def depends_on_known_labels(case):
    predictor, outputs = get_reference_fit(case)
    shifted_labels = replace(FOLD.train, values=(FOLD.train.values + 1) % 3)
    return not np.array_equal(predictor.predict(DATASET.graph, FEATURES, shifted_labels), outputs)


def is_permutation_equivariant(case):
    """A predictor that has learned nothing by node index can score nodes that it has not seen.

    What it has learned for a training node must follow that node through `training_indices`.
    """
    predictor, expected = get_reference_fit(case)
    order = np.random.default_rng(0).permutation(len(DATASET))
    matrices = {key: getattr(DATASET.graph, key) for key in EdgeMatrices._fields}
    graph = replace(
        DATASET.graph, **{key: as_csr(matrix[order][:, order]) for key, matrix in matrices.items()}
    )
    columns = replace(FEATURES.columns, values=FEATURES.columns.values[order])
    known_nodes = np.flatnonzero(np.isin(order, FOLD.train.node_indices))
    known_labels = Labels(known_nodes, DATASET.labels[order][known_nodes])
    features = compute_inference_features(graph, columns, order)
    outputs = predictor.predict(graph, features, known_labels)
    # The labels that are hidden from a labelled node depend on the node indices.
    hidden_nodes = known_nodes if predictor.estimator.get_tags().uses_labels else []
    return np.allclose(np.delete(outputs - expected[order], hidden_nodes, 0), 0, atol=1e-5)


TAG_MEASUREMENTS = {
    "uses_columns": depends_on_columns,
    "uses_edges": depends_on_edges,
    "uses_walks": depends_on_walks,
    "uses_engineered": depends_on_engineered,
    "uses_labels": depends_on_known_labels,
    "is_inductive": is_permutation_equivariant,
    "is_seeded": depends_on_seed,
}


@pytest.mark.parametrize("tag", [field.name for field in fields(Tags)])
def test_tag_equals_measured_behaviour(case, tag):
    assert getattr(make_case_estimator(case).get_tags(), tag) == TAG_MEASUREMENTS[tag](case)
