"""Conversion of parsed records to tables, and invalid graph files."""

import networkx as nx
import pytest

from nodewise.errors import UserError
from nodewise.io.graph_files import convert_network
from tests.io.graph_files.helpers import make_gml, make_graphml, read_graph


def test_nested_attribute_is_reported_as_left_out(tmp_path):
    _, report = read_graph(tmp_path, "g.gml", make_gml("", ["graphics [ x 1.0 ]"] * 4))
    assert "left out: graphics" in report


def test_networkx_tuple_ids_keep_their_text():
    graph_file = convert_network("graph", nx.Graph([((0, 0), (0, 1))]))
    assert graph_file.nodes.columns["id"].to_pylist() == ["(0, 0)", "(0, 1)"]
    assert graph_file.edges.columns["target"].to_pylist() == ["(0, 1)"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.graphml", make_graphml("<hyperedge/>"), "hyperedges"),
        ("g.graphml", make_graphml("")[:-5], "not valid GRAPHML"),
        ("g.gml", make_gml("edge [ source 0 target 9 ]"), "undefined target 9"),
        ("g.json", '{"elements": []}', "not node-link JSON"),
        ("g.json", "[1]", "not node-link JSON"),
        ("g.json", '{"nodes": [', "not valid JSON"),
        ("g.net", "*Vertices 1", "--edges"),
    ],
)
def test_invalid_graph_file_is_an_error(tmp_path, name, content, message):
    with pytest.raises(UserError, match=message):
        read_graph(tmp_path, name, content)
