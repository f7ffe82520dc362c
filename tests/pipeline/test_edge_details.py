"""Edge directions and repeat counts, from each kind of source to the prepared graph."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest

from nodewise.api.sources import from_networkx
from nodewise.config.data import Synthetic
from nodewise.config.schema import Params
from nodewise.features.adjacency import clean_graph
from nodewise.features.attachment import attach_graph
from nodewise.io.arrays import build_numbered_dataset
from nodewise.io.synthetic import generate_block_model
from nodewise.pipeline import storage
from nodewise.pipeline.preprocess import preprocess_dataset
from tests.helpers import prepare_dataset
from tests.io.graph_files.helpers import make_graphml, read_graph
from tests.tables import EDGES, NODES, read_result, read_tables

MATRIX_NAMES = "adjacency", "directed_adjacency", "repeat_counts"


def get_entries(graph, name):
    """The entries of the matrix `name`, keyed by source id and target id concatenated."""
    entries = getattr(graph, name).tocoo()
    return {
        graph.ids[source] + graph.ids[target]: value
        for target, source, value in zip(*entries.coords, entries.data, strict=True)
    }


def make_dataset(edges, node_count, weights=None):
    return build_numbered_dataset(None, np.arange(node_count) % 2, edges, weights=weights)


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("edge_weights", [False, True])
def test_prepared_edge_details_match_dense_computation(reverse, edge_weights):
    generator = np.random.default_rng(0)
    edges, weights = generator.integers(12, size=(2, 90)), 7.0 * generator.integers(5, size=90)
    params = Params(preprocess={"reverse": reverse, "edge_weights": edge_weights})
    dataset = prepare_dataset(make_dataset(edges, 12, weights), params)

    expected_weights, expected_counts = np.zeros((2, 12, 12))
    coordinates = tuple(edges if reverse else edges[::-1])
    scaled_weights = weights / dataset.schema["weight_unit"] if edge_weights else weights > 0
    np.maximum.at(expected_weights, coordinates, scaled_weights)
    np.add.at(expected_counts, coordinates, weights > 0)
    assert dataset.schema["has_edge_details"]
    for matrix, expected in (
        (dataset.graph.directed_adjacency, expected_weights),
        (dataset.graph.repeat_counts, expected_counts),
    ):
        assert (matrix.dtype, matrix.indices.dtype) == (np.float32, np.int32)
        assert matrix.has_canonical_format
        assert matrix.nnz == np.count_nonzero(expected)
        np.testing.assert_allclose(matrix.toarray(), expected, 1e-6)


def test_graph_without_one_way_or_repeated_edges_has_no_edge_details():
    both_directions = make_dataset(np.array([[0, 1, 2, 3, 3], [1, 0, 3, 2, 3]]), 12)
    for raw_dataset in (both_directions, generate_block_model(Synthetic(nodes=50))):
        dataset = prepare_dataset(raw_dataset)
        assert dataset.graph.directed_adjacency.shape == dataset.graph.repeat_counts.shape == (0, 0)
        assert "has_edge_details" not in dataset.schema


def test_directed_cycle_is_directed():
    assert make_dataset(np.array([[0, 1, 2], [1, 2, 0]]), 3).graph.is_directed


@pytest.mark.parametrize(
    ("pairs", "edge_default", "expected_directions", "expected_counts"),
    [
        ("ab ba ab cc", "undirected", "", "ab ab ab ba ba ba cc"),
        ("ab cd", "undirected", "", ""),
        ("ab ba cd dc", "undirected", "", ""),
        ("ab ab cd", "directed", "ab cd", "ab ab cd"),
    ],
)
def test_graph_file_declares_direction(
    tmp_path, pairs, edge_default, expected_directions, expected_counts
):
    body = "".join(f'<edge source="{pair[0]}" target="{pair[1]}"/>' for pair in pairs.split())
    graph = read_graph(tmp_path, "g.graphml", make_graphml(body, "", edge_default))[0].graph
    assert get_entries(graph, "directed_adjacency") == Counter(expected_directions.split())
    assert get_entries(graph, "repeat_counts") == Counter(expected_counts.split())


@pytest.mark.parametrize(
    ("types", "expected_directions", "expected_counts"),
    [
        (["Undirected"] * 3, "", "ab ab ba ba bc cb"),
        (["Undirected", "undirected", "Directed"], "ab ba bc", "ab ab ba ba bc"),
        (["Undirected", "friend", "friend"], "ab bc", "ab ab bc"),
    ],
)
def test_gephi_type_column_affects_only_edge_details(
    tmp_path, types, expected_directions, expected_counts
):
    edges = "Source,Target,Type\na,b,{}\na,b,{}\nb,c,{}\n".format(*types)
    result = read_result(tmp_path, "id,label\na,x\nb,y\nc,x\n", edges)
    graph, report = result.dataset.graph, "\n".join(result.report_lines)
    assert get_entries(graph, "adjacency") == {"ab": 1, "bc": 1}
    assert get_entries(graph, "directed_adjacency") == Counter(expected_directions.split())
    assert get_entries(graph, "repeat_counts") == Counter(expected_counts.split())
    assert "1 repeats merged into counts" in report
    assert ("not used: Type" in report) == ("friend" in types)


@pytest.mark.parametrize("graph_type", [nx.MultiGraph, nx.MultiDiGraph])
def test_networkx_multigraph_keeps_direction_and_counts(graph_type):
    network = graph_type([("a", "b"), ("a", "b"), ("b", "c"), ("d", "c")])
    nx.set_node_attributes(network, dict(zip("abcd", "xxyy", strict=True)), "label")
    graph = from_networkx(network).read()[0].graph
    assert graph.is_directed == network.is_directed()
    expected = nx.to_numpy_array(network, graph.ids).T
    assert np.array_equal(graph.repeat_counts.toarray(), expected)


@pytest.mark.parametrize("symmetric", [False, True])
def test_edge_details_round_trip_and_are_loaded_only_on_request(tmp_path, symmetric):
    params = Params(preprocess={"symmetric": symmetric})
    raw_dataset = read_tables(tmp_path, NODES, EDGES + "n0,n2\n")
    dataset, columns = preprocess_dataset(raw_dataset, params.preprocess, params.split)
    storage.save_dataset(tmp_path, dataset, columns)
    loaded = storage.load_dataset(tmp_path, with_edge_details=True).graph
    for name in MATRIX_NAMES:
        assert get_entries(loaded, name) == get_entries(dataset.graph, name) != {}
    assert (loaded.directed_adjacency is loaded.adjacency) != symmetric
    (tmp_path / storage.EDGE_DETAILS_FILE).unlink()
    assert not storage.load_dataset(tmp_path).graph.is_directed


def make_edges(pairs, is_directed, has_repeats):
    pairs = pairs + ([] if is_directed else [pair[::-1] for pair in pairs])
    return np.array(pairs + pairs[:1] * has_repeats).T


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("old_kind", [(0, 0), (0, 1), (1, 0), (1, 1)])
@pytest.mark.parametrize("new_kind", [(0, 0), (0, 1), (1, 0), (1, 1)])
def test_attached_graph_equals_graph_of_all_edges(old_kind, new_kind, reverse):
    settings = Params(preprocess={"reverse": reverse}).preprocess
    old_edges = make_edges([(0, 1), (1, 2), (3, 2)], *old_kind)
    new_edges, indices = make_edges([(0, 1), (2, 3), (2, 0)], *new_kind), np.array([4, 3, 5, 0])
    old = clean_graph(make_dataset(old_edges, 4).graph, settings)
    new = make_dataset(new_edges, 4).replace_graph(ids=list(map(str, indices))).graph
    actual = clean_graph(attach_graph(old, new, indices, reverse), settings)
    all_edges = np.hstack([old_edges, indices[new_edges]])
    expected = clean_graph(make_dataset(all_edges, 6).graph, settings)
    assert actual.ids == expected.ids
    for name in MATRIX_NAMES:
        assert get_entries(actual, name) == get_entries(expected, name)
