"""GML files."""

import gzip

import pytest

from tests.io.graph_files.helpers import get_weights, make_gml, read_graph


def test_key_that_one_node_repeats_is_a_column(tmp_path):
    content = make_gml("", ['tag "p"', 'tag "p"', 'tag "q"', 'tag "p" tag "q"'])
    assert "(--ignore): tag" in read_graph(tmp_path, "g.gml", content, ignore=["tag"])[1]


def test_numbers_unquoted_values_comments_and_multiline_strings(tmp_path):
    values = ["rank 2e-05", "rank -1E+3 note plain", 'rank .5 note "a # b\n 2e-05"', "rank 3"]
    content = make_gml('Creator Gephi # a lone " and graph [', values)
    dataset, _ = read_graph(tmp_path, "g.gml.gz", gzip.compress(content.encode()))
    assert dataset.graph.columns["rank"].to_pylist() == pytest.approx([2e-05, -1000, 0.5, 3])
    assert "e" not in dataset.graph.columns.column_names


@pytest.mark.parametrize(
    ("attributes", "flags", "expected"),
    [
        ("value 3", {}, 3),
        ("value 3 weight 2", {}, 2),
        ("value -3", {}, 1),
        ('value "friend"', {}, 1),
        ("value 3", {"weight": "none"}, 1),
        ("value 3", {"weight": "weight"}, 1),  # what source.yaml of format 1 may hold
    ],
)
def test_positive_value_is_the_default_weight(tmp_path, attributes, flags, expected):
    content = make_gml(f"edge [ source 0 target 1 {attributes} ]")
    dataset, _ = read_graph(tmp_path, "g.gml", content, **flags)
    assert get_weights(dataset) == {"01": expected, "10": expected}


def test_undirected_edge_in_a_directed_graph(tmp_path):
    body = "directed 1 edge [ source 0 target 1 ] edge [ source 2 target 3 directed 0 ]"
    assert set(get_weights(read_graph(tmp_path, "g.gml", make_gml(body))[0])) == {"01", "23", "32"}
