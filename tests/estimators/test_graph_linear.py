"""graph_linear never forms its design matrix. These tests do."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT
from nodewise.data.matrices import as_csr, to_simple_graph
from nodewise.estimators import graph_linear, make_estimator
from nodewise.features.compression import fit_feature_weights
from tests.helpers import (
    compute_test_accuracy,
    make_multigraph_dataset,
    make_planted_dataset,
    prepare_data,
)

ESTIMATOR = make_estimator(Params(model={"name": "graph_linear"}))
NOISE = np.random.default_rng(0).normal(size=(60, 80)).astype(np.float32)
COLUMNS = {"dense": NOISE[:, :5], "sparse": as_csr(NOISE > 1.3), "none": NOISE[:, :0]}


@pytest.fixture(params=COLUMNS, scope="module")
def data(request):
    raw_dataset = make_multigraph_dataset().replace_graph(vectors=COLUMNS[request.param])
    return prepare_data(raw_dataset).with_engineered()


def build_design_matrix(dataset, features):
    """[D, X, Â X, Â² X, A] for all nodes, with each column's hops adjacent."""
    train, engineered = dataset.get_fold(PRIMARY_SPLIT).train, features.engineered
    label_rows = ESTIMATOR.get_propagator(dataset.graph, features, dataset.task).get_features(train)
    adjacency, x = to_simple_graph(dataset.graph.adjacency).toarray(), features.columns.values
    if not x.shape[1]:
        x = np.zeros((len(dataset), 0))
    elif isinstance(x, np.ndarray):
        x = StandardScaler().fit_transform(x) / np.sqrt(x.shape[1])
    else:
        x = TfidfTransformer().fit_transform(x).toarray()
    degrees = adjacency.sum(1).clip(1)
    a_hat = adjacency / np.sqrt(np.outer(degrees, degrees))
    hops = [np.linalg.matrix_power(a_hat, k) @ x for k in range(graph_linear.HOP_COUNT + 1)]
    return np.column_stack(
        [
            graph_linear.ENGINEERED_SCALE * np.c_[engineered.columns, engineered.neighborhood],
            graph_linear.LABEL_SCALE * label_rows,
            np.ones(len(dataset)),
            np.stack(hops, axis=2).reshape(len(dataset), -1),
            TfidfTransformer().fit_transform(adjacency).toarray(),
        ]
    )


def fit_and_predict(dataset, features):
    fold = dataset.get_fold(PRIMARY_SPLIT)
    [predictor] = ESTIMATOR.fit_runs(dataset.graph, features, dataset.task, [fold], [0])
    return predictor.predict(dataset.graph, features, fold.train)


def test_products_equal_those_of_the_explicit_matrix(data):
    dataset, features = data
    train, scales = (
        dataset.get_fold(PRIMARY_SPLIT).train,
        fit_feature_weights(features.columns.values),
    )
    arguments = dataset.graph, features, dataset.task, train, train.node_indices, scales
    design, matrix = (
        graph_linear._Design(ESTIMATOR, *arguments),
        build_design_matrix(*data)[train.node_indices],
    )
    generator = np.random.default_rng(0)
    values, weights = (
        generator.normal(size=(count, 3)).astype(np.float32) for count in matrix.shape
    )
    np.testing.assert_allclose(design.multiply(weights), matrix @ weights, atol=1e-4)
    np.testing.assert_allclose(design.multiply_transposed(values), matrix.T @ values, atol=1e-4)


def test_predictions_equal_the_optimum_of_scikit_learn(data):
    matrix, train = build_design_matrix(*data), data.dataset.get_fold(PRIMARY_SPLIT).train
    reference = LogisticRegression(
        C=graph_linear.INVERSE_STRENGTH_BY_TASK["classification"],
        fit_intercept=False,
        tol=1e-8,
        max_iter=1000,
    )
    reference.fit(matrix[train.node_indices], train.values)
    expected = softmax(reference.decision_function(matrix), axis=1)
    np.testing.assert_allclose(fit_and_predict(*data), expected, atol=2e-3)


def test_offsets_and_a_constant_column_do_not_prevent_learning():
    raw_dataset = make_planted_dataset(300, homophily=0, signal=3)
    vectors = np.c_[raw_dataset.graph.vectors + 300, np.full(300, 50, np.float32)]
    data = prepare_data(raw_dataset.replace_graph(vectors=vectors)).with_engineered()
    assert compute_test_accuracy(data.dataset, fit_and_predict(*data)) > 0.85
