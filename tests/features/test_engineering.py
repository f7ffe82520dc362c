import networkx as nx
import numpy as np
import pytest
from scipy.stats import spearmanr

from nodewise.data import artifacts
from nodewise.features.edge_kinds import build_edge_matrix, list_edge_kinds
from nodewise.features.engineering import apply_engineered_features, fit_engineered_features
from nodewise.io.arrays import build_numbered_dataset
from tests.helpers import make_multigraph_dataset, make_planted_dataset, prepare_data, remove_edges

RAW_DATASETS = {
    "every edge kind": make_multigraph_dataset(),
    "wide columns": make_planted_dataset(90, feature_count=300),
    "no columns": make_planted_dataset(90).replace_graph(vectors=np.zeros((90, 0), np.float32)),
    "no edges": remove_edges(make_planted_dataset(90)),
}


def make_graph(edges, weights=None, node_count=3):
    labels = np.arange(node_count) % 2
    return build_numbered_dataset(None, labels, np.array(edges).T, weights=weights).graph


@pytest.mark.parametrize("raw_dataset", RAW_DATASETS.values(), ids=RAW_DATASETS)
def test_saved_state_reproduces_the_features_of_the_training_graph(raw_dataset, tmp_path):
    dataset, features = prepare_data(raw_dataset)
    expected, state = fit_engineered_features(dataset.graph, features.columns)
    artifacts.save(tmp_path / "state", "model", **state)
    loaded_state, indices = artifacts.load(tmp_path / "state", "model"), np.arange(len(dataset))
    actual = apply_engineered_features(dataset.graph, features.columns, loaded_state, indices)
    assert np.isfinite(expected.neighborhood).all()
    assert np.array_equal(actual.columns, expected.columns)
    assert np.array_equal(actual.neighborhood, expected.neighborhood)
    assert actual.edge_kinds == expected.edge_kinds


def test_graph_without_the_training_edge_kinds_gets_the_same_width():
    dataset, features = prepare_data(make_multigraph_dataset())
    expected, state = fit_engineered_features(dataset.graph, features.columns)
    graph = remove_edges(dataset).graph
    actual = apply_engineered_features(graph, features.columns, state, np.full(len(graph), -1))
    assert actual.neighborhood.shape == expected.neighborhood.shape
    assert np.isfinite(actual.neighborhood).all()


def test_a_feature_ranks_the_nodes_by_their_clustering_coefficient():
    network = nx.powerlaw_cluster_graph(90, 3, 0.5, seed=0)
    dataset = build_numbered_dataset(None, np.arange(90) % 2, np.array(network.edges).T)
    neighborhood = prepare_data(dataset).with_engineered().features.engineered.neighborhood
    expected = list(nx.clustering(network).values())
    assert max(spearmanr(column, expected).statistic for column in neighborhood.T) > 0.9999


@pytest.mark.parametrize(
    ("edges", "weights", "expected"),
    [
        ([(0, 1), (1, 0), (2, 2)], np.array([1.0, 1, 5]), ()),
        ([(0, 1), (1, 0), (1, 2), (2, 1)], np.array([1.0, 1, 2, 2]), ("weighted",)),
        ([(0, 1), (1, 0)] * 2, None, ("repeated",)),
        ([(0, 1)], None, ("incoming", "outgoing")),
    ],
)
def test_only_informative_edge_kinds_are_listed(edges, weights, expected):
    assert list_edge_kinds(make_graph(edges, weights)) == ("undirected", *expected)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("undirected", [[0, 1, 0], [1, 0, 1], [0, 1, 0]]),
        ("weighted", [[0, 2, 0], [2, 0, 5], [0, 5, 0]]),
        ("repeated", [[0, 3, 0], [3, 0, 1], [0, 1, 0]]),
        ("incoming", [[0, 0, 0], [2, 0, 0], [0, 5, 0]]),
        ("outgoing", [[0, 2, 0], [0, 0, 5], [0, 0, 0]]),
    ],
)
def test_edge_matrix_has_each_nodes_neighbors_in_its_row(kind, expected):
    graph = make_graph([(0, 1)] * 3 + [(1, 2), (2, 2)], np.array([2.0, 2, 2, 5, 7]))
    assert build_edge_matrix(graph, kind).toarray().tolist() == expected
