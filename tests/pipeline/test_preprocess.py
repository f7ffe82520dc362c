import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.project import ROOT
from nodewise.config.preprocess import Preprocess, Split
from nodewise.config.schema import Params
from nodewise.data.dataset import TEST, TRAIN, VAL
from nodewise.data.matrices import build_adjacency, to_simple_graph
from nodewise.io import load_source
from nodewise.pipeline.preprocess import describe_dataset, preprocess_dataset
from tests.helpers import (
    make_irregular_dataset,
    make_planted_dataset,
    prepare_data,
    prepare_dataset,
)

EXPECTED_HOMOPHILY = {
    "karate": (0.8590, 0.8882, 0.7175, 0.7175, 0.4126),
    "cora": (0.8100, 0.8252, 0.7657, 0.7711, 0.5904),
    "texas": (0.0609, 0.0567, 0.0, -0.2936, 0.1923),
    "actor": (0.2167, 0.2199, 0.0064, 0.0028, 0.0002),
    "minesweeper": (0.6828, 0.6829, 0.0094, 0.0094, 0.0001),
    "tolokers": (0.5945, 0.6344, 0.1801, 0.0926, 0.0066),
}


def get_data_metrics(raw_dataset):
    prepared = preprocess_dataset(raw_dataset, Preprocess(), Split())
    return describe_dataset(prepared, to_simple_graph(prepared.dataset.graph.adjacency))


@pytest.mark.parametrize("name", EXPECTED_HOMOPHILY)
def test_homophily_of_public_graphs_matches_reference(load_public_source, name):
    actual = get_data_metrics(load_public_source(name))
    measures = *actual["homophily"].values(), actual["label_informativeness"]
    assert measures == pytest.approx(EXPECTED_HOMOPHILY[name], abs=6e-5)


@pytest.mark.parametrize("seed", range(5))
def test_homophily_ignores_direction_loops_and_unlabelled_nodes(seed):
    dataset, edges, _ = make_irregular_dataset(seed)
    dataset.labels[::7] = -1
    network = nx.Graph((u, v) for u, v in edges.T if u != v and u % 7 and v % 7)
    nx.set_node_attributes(network, dict(enumerate(dataset.labels)), "label")
    actual = get_data_metrics(dataset)
    expected = nx.attribute_assortativity_coefficient(network, "label")
    assert actual["homophily"]["adjusted"] == pytest.approx(expected)
    endpoint_labels = dataset.labels[np.array(network.to_directed().edges)].T
    assert actual["label_informativeness"] == pytest.approx(
        normalized_mutual_info_score(*endpoint_labels)
    )


def test_homophily_is_undefined_without_edges():
    no_nodes = np.array([], int)
    adjacency = build_adjacency(no_nodes, no_nodes, 150)
    actual = get_data_metrics(make_planted_dataset().replace_graph(adjacency=adjacency))
    assert (actual["edges"], actual["isolated"]) == (0, 150)
    assert set(actual["homophily"].values()) == {None}


def test_karate_has_its_published_weights_and_split():
    karate = load_source(ROOT / "data/sources/karate")
    dataset, features = prepare_data(karate, Params(split={"val": 0}))
    assert features.normalized_adjacency[[0, 0], [0, 1]] == pytest.approx(
        [0.0232558, 0.1113692], abs=1e-7
    )
    assert dataset.get_nodes(TEST, 0).tolist() == [4, 6, 7, 11, 13, 14, 17, 22, 24, 28, 30]
    assert len(dataset.get_nodes(TRAIN, 0)) == 23
    with_validation = prepare_dataset(karate)
    assert [len(with_validation.get_nodes(subset, 0)) for subset in (TRAIN, VAL, TEST)] == [
        19,
        4,
        11,
    ]
    assert np.array_equal(with_validation.get_nodes(TEST, 0), dataset.get_nodes(TEST, 0))
