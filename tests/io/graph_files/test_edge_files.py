"""Graph formats that --edges accepts."""

import gzip

import networkx as nx
import numpy as np
import pytest

from nodewise.errors import UserError
from tests.io.graph_files.helpers import get_weights, read_source

BANNER = "%%MatrixMarket matrix coordinate"
VERTICES = '% comment\n*Vertices 4\n1 "a" 0.1 0.2\n2 "b"\n3 "c"\n4 "d"\n'


def read_weights(directory, name, content=None, node_ids="abcd", **flags):
    rows = "".join(f"{node},{'xy'[index % 2]}\n" for index, node in enumerate(node_ids))
    (directory / "nodes.csv").write_text(f"id,class\n{rows}")
    if content is not None:
        data = content.encode()
        (directory / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    return get_weights(read_source(directory, nodes="nodes.csv", edges=name, **flags)[0])


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("g.net", VERTICES + "*Arcs\n1 2 2.5\n*Edges\n3 4 c Red", {"ab": 2.5, "cd": 1, "dc": 1}),
        ("g.txt", VERTICES + "*Arcslist\r\n1 2 3\r\n", {"ab": 1, "ac": 1}),
        ("g.net.gz", VERTICES + "*edgeslist\n1 2\n", {"ab": 1, "ba": 1}),
        ("g.net", "a b\nc d\n", {"ab": 1, "cd": 1}),
        ("g.sif", "a pp b c\nd\nc pd d\n", {"ab": 1, "ac": 1, "cd": 1}),
        ("g.sif", "a\tbinds to\tb\n", {"ab": 1}),
        ("g.adjlist", "# written, by hand\na b c # comment\nb\nc d\n", {"ab": 1, "ac": 1, "cd": 1}),
        ("g.txt", "a b {}\r\nc d {'weight': 2, 'note': 'x y'}\r\n", {"ab": 1, "cd": 2}),
    ],
)
def test_edge_file_has_the_expected_weights(tmp_path, name, content, expected):
    assert read_weights(tmp_path, name, content) == expected


@pytest.mark.parametrize(
    ("content", "node_ids", "expected"),
    [
        (VERTICES + "*Arcs\n1 4", "1234", {"14": 1}),
        ("*Vertices 4\n*Arcs\n1 4", "1234", {"14": 1}),
        ("*Vertices 4\n1 0\n2 1\n3 2\n4 3\n*Arcs\n1 4", "0123", {"03": 1}),
        (f"{BANNER} real general\n%\n4 4 2\n1 2 1.234\n4 3 2", "1234", {"12": 1.234, "43": 2}),
        (f"{BANNER} pattern symmetric\n4 4 1\n2 1\n", "1234", {"12": 1, "21": 1}),
        (f"{BANNER[1:]} pattern general\n4 4 1\n1 2\n", "0123", {"01": 1}),
    ],
)
def test_numbered_vertices_are_matched_to_node_ids(tmp_path, content, node_ids, expected):
    assert read_weights(tmp_path, "edges.txt", content, node_ids) == pytest.approx(expected)


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
def test_networkx_edge_list_keeps_numpy_weights(tmp_path, delimiter):
    network = nx.DiGraph([("a", "b", {"weight": np.float64(0.5)}), ("c", "d", {"weight": 2})])
    nx.write_edgelist(network, tmp_path / "edges.txt", delimiter=delimiter)
    assert read_weights(tmp_path, "edges.txt") == {"ab": 0.5, "cd": 2}


@pytest.mark.parametrize(
    ("name", "content", "source", "target"),
    [
        ("g.sif", "a pp b\n", "1", "3"),
        ("g.sif", "a pp b\n", "source", "target"),
        ("g.sif", "a\tb\n", "1", "2"),
        ("g.sif", "source\ttype\ttarget\na\tpp\tb\n", "source", "target"),
        ("g.adjlist", "a b 2\n", "1", "2"),
        ("g.txt", "a\tb\t{'time': Timestamp('2020')}\n", "1", "2"),
    ],
)
def test_file_with_the_named_endpoint_columns_is_a_table(tmp_path, name, content, source, target):
    assert read_weights(tmp_path, name, content, source=source, target=target) == {"ab": 1}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.mtx", f"{BANNER} real general\n4 4 3\n1 2 1\n", "not valid Matrix Market"),
        ("g.mtx", f"{BANNER} real general\n4 9 1\n1 2 1\n", "4 by 9"),
        ("g.net", VERTICES + "*Arcs\n1\n", "row 1 of .arcs has one vertex"),
        ("g.net", VERTICES + "*Matrix\n0 1 0 0\n", "section .Matrix is not read"),
        ("g.sif", "a pp b\nc d\n", "line 2 needs"),
        ("g.sif", "a pp b\n\nc pp z\n", "line 3.*--unknown-nodes"),
        ("g.txt", "a b {}\nc {}\n", "line 2 is not"),
        ("g.txt", "a b {'weight': print(1)}\n", "line 1 is not"),
        ("g.gexf", "<gexf/>", "--graph"),
    ],
)
def test_invalid_edge_file_is_an_error(tmp_path, name, content, message):
    with pytest.raises(UserError, match=message):
        read_weights(tmp_path, name, content)
