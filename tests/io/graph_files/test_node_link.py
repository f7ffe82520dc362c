"""Node-link JSON files."""

import json

import networkx as nx
import pytest

from tests.io.graph_files.helpers import get_weights, read_graph


@pytest.mark.parametrize("edges_key", ["links", "edges"])
@pytest.mark.parametrize(
    ("graph_class", "expected"), [(nx.DiGraph, {"13": 2}), (nx.MultiGraph, {"13": 2, "31": 2})]
)
def test_networkx_layout(tmp_path, edges_key, graph_class, expected):
    network = graph_class()
    network.add_nodes_from((node, {"kind": node % 2}) for node in (3, 2, 1, 0))
    network.add_edge(1, 3, weight=2)
    content = json.dumps(nx.node_link_data(network, edges=edges_key))
    assert get_weights(read_graph(tmp_path, "g.json", content)[0]) == expected


@pytest.mark.parametrize(
    ("key", "endpoints", "expected"),
    [("id", (0, 2), "ac"), ("name", ("a", "c"), "ac"), ("name", (0, 2), "02")],
)
def test_d3_layout(tmp_path, key, endpoints, expected):
    nodes = [{key: node, "kind": kind} for node, kind in zip("abcd", "xxyy", strict=True)]
    links = [{"source": endpoints[0], "target": endpoints[1], "value": 5}]
    dataset, _ = read_graph(tmp_path, "g.json", json.dumps({"nodes": nodes, "links": links}))
    assert get_weights(dataset) == {expected: 5, expected[::-1]: 5}
