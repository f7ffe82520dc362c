"""GraphML and GEXF files."""

import pytest

from tests.io.graph_files.helpers import get_weights, make_gexf, make_graphml, read_graph


def test_graphml_nested_graph_has_its_own_edge_direction(tmp_path):
    body = (
        '<node id="e"><graph edgedefault="undirected"><node id="f"/><node id="g"/>'
        '<edge source="f" target="g"/></graph></node><edge source="a" target="f"/>'
        '<edge source="b" target="c" directed="false"/>'
    )
    dataset, _ = read_graph(tmp_path, "g.graphml", make_graphml(body))
    assert dataset.graph.ids == list("abcdefg")
    assert set(get_weights(dataset)) == {"fg", "gf", "af", "bc", "cb"}


@pytest.mark.parametrize(("default", "expected"), [("", 1), ("<default>3</default>", 3)])
def test_graphml_weight_has_any_case_and_a_default(tmp_path, default, expected):
    keys = f'<key id="w" for="edge" attr.name="Weight" attr.type="double">{default}</key>'
    body = (
        '<edge source="a" target="b"><data key="w">2.5</data></edge><edge source="c" target="d"/>'
    )
    dataset, _ = read_graph(tmp_path, "g.graphml", make_graphml(body, keys))
    assert get_weights(dataset) == {"ab": 2.5, "cd": expected}


def test_graphml_undeclared_key_and_default_for_all_domains(tmp_path):
    keys = '<key id="s" attr.name="size" attr.type="int"><default>5</default></key>'
    content = make_graphml('<node id="e"><data key="s">8</data></node>', keys)
    dataset, _ = read_graph(
        tmp_path, "g.graphml", content.replace('key="k"', 'key="labels"'), label="labels"
    )
    assert dataset.task.output_names == ("x", "y")
    assert dataset.graph.columns["size"].to_pylist() == [5, 5, 5, 5, 8]


def test_node_declared_twice_is_merged(tmp_path):
    keys = '<key id="s" for="node" attr.name="size" attr.type="int"><default>5</default></key>'
    body = '<node id="a"><data key="s">8</data></node><node id="a"><data key="k">y</data></node>'
    dataset, report = read_graph(tmp_path, "g.graphml", make_graphml(body, keys))
    assert (dataset.labels.tolist(), dataset.graph.columns["size"].to_pylist()) == (
        [1, 0, 1, 1],
        [8, 5, 5, 5],
    )
    assert "2 repeated nodes merged" in report
    content = make_gexf().replace("</nodes>", '<node id="a" label="again"/></nodes>')
    assert read_graph(tmp_path, "g.gexf", content)[0].labels.tolist() == [0, 0, 1, 1]


def test_graphml_graphs_after_the_first_are_not_read(tmp_path):
    second_graph = '<graph><node id="a"><data key="k">y</data></node></graph></graphml>'
    content = make_graphml("").replace("</graphml>", second_graph)
    dataset, report = read_graph(tmp_path, "g.graphml", content)
    assert dataset.labels.tolist() == [0, 0, 1, 1]
    assert "1 graphs after the first" in report


def test_stored_default_weight_does_not_select_a_signed_attribute(tmp_path):
    keys = '<key id="w" for="edge" attr.name="Weight" attr.type="double"/>'
    content = make_graphml('<edge source="a" target="b"><data key="w">-2</data></edge>', keys)
    assert get_weights(read_graph(tmp_path, "g.graphml", content, weight="weight")[0]) == {"ab": 1}


def test_edge_label_can_be_the_weight(tmp_path):
    data = '<data key="g"><PolyLineEdge><EdgeLabel>3</EdgeLabel></PolyLineEdge></data>'
    for name, content in {
        "g.graphml": make_graphml(f'<edge source="a" target="b">{data}</edge>'),
        "g.gexf": make_gexf('<edge source="a" target="b" label="3"/>'),
    }.items():
        assert get_weights(read_graph(tmp_path, name, content, weight="label")[0]) == {"ab": 3}


def test_graphml_yed_label_is_a_column(tmp_path):
    nodes = "".join(
        f'<node id="n{index}"><data key="d"><y:ShapeNode><y:Geometry x="{index}.5" y="0"/>'
        f"<y:NodeLabel>{label}</y:NodeLabel></y:ShapeNode></data></node>"
        for index, label in enumerate("ppqq")
    )
    content = (
        '<graphml xmlns:y="http://www.yworks.com/xml/graphml">'
        f'<key id="d" for="node" yfiles.type="nodegraphics"/><graph>{nodes}</graph></graphml>'
    )
    dataset, _ = read_graph(tmp_path, "g.graphml", content, label="label")
    assert dataset.task.output_names == ("p", "q")
    assert dataset.graph.columns["x"].to_pylist() == [0.5, 1.5, 2.5, 3.5]


def test_xml_endpoint_without_a_node_is_added_and_reported(tmp_path):
    dataset, report = read_graph(
        tmp_path, "g.graphml", make_graphml('<edge source="a" target="z"/>')
    )
    assert dataset.graph.ids == list("abcdz")
    assert "1 nodes added" in report


@pytest.mark.parametrize(
    "namespace",
    ["http://www.gephi.org/gexf", "http://www.gexf.net/1.1draft", "http://gexf.net/1.3", ""],
)
def test_gexf_mixed_directions_in_any_namespace(tmp_path, namespace):
    edges = (
        '<edge source="a" target="b" weight="2"/><edge source="b" target="c" type="undirected"/>'
        '<edge source="c" target="d" type="mutual"/>'
    )
    dataset, _ = read_graph(tmp_path, "g.gexf", make_gexf(edges, namespace=namespace))
    assert get_weights(dataset) == {"ab": 2, "bc": 1, "cb": 1, "cd": 1, "dc": 1}


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ('start="9" end="10"', 'start="10"'),
        ('end="2020-01-01"', 'start="2020-01-02"'),
        ('timestamp="2020-03-01"', 'timestamp="2020-11-01"'),
    ],
)
def test_gexf_dynamic_attribute_has_its_latest_value(tmp_path, earlier, later):
    values = [
        f'<attvalue for="s" value="{size}" {later}/><attvalue for="s" value="0" {earlier}/>'
        for size in (1.5, 2, 7, 4)
    ]
    content = make_gexf("", '<attribute id="s" title="size" type="double"/>', values)
    dataset, report = read_graph(tmp_path, "g.gexf", content)
    assert dataset.graph.columns["size"].to_pylist() == [1.5, 2, 7, 4]
    assert "latest value: size" in report


def test_gexf_list_of_numbers_is_a_vector(tmp_path):
    values = [
        f'<attvalue for="v" value="{text}"/>' for text in ("[1, 5]", "[2.5,6]", "3|7", "[4, 8]")
    ]
    content = make_gexf("", '<attribute id="v" title="vector" type="listfloat"/>', values)
    dataset, _ = read_graph(tmp_path, "g.gexf", content)
    assert list(dataset.graph.columns.to_pydict().values()) == [[1, 2.5, 3, 4], [5, 6, 7, 8]]


def test_gexf_dynamic_weight_overrides_the_static_one(tmp_path):
    edges = (
        '<edge source="a" target="b" weight="1"><attvalues>'
        '<attvalue for="weight" value="4" start="1"/></attvalues></edge>'
    )
    assert get_weights(read_graph(tmp_path, "g.gexf", make_gexf(edges))[0]) == {"ab": 4}


def test_gexf_nested_nodes_and_edges(tmp_path):
    nested = (
        '<node id="p"><nodes><node id="q"/></nodes><edges><edge source="q" target="a"/></edges>'
        "</node></nodes>"
    )
    dataset, _ = read_graph(tmp_path, "g.gexf", make_gexf().replace("</nodes>", nested))
    assert (dataset.graph.ids, get_weights(dataset)) == (list("abcdpq"), {"qa": 1})


def test_gexf_attribute_titled_label_is_kept(tmp_path):
    content = make_gexf().replace('title="kind"', 'title="label"')
    assert read_graph(tmp_path, "g.gexf", content, label="label")[0].task.output_names == ("x", "y")
    content = content.replace("<node ", '<node label="name" ')
    assert read_graph(tmp_path, "g.gexf", content, label="label attribute")[
        0
    ].task.output_names == ("x", "y")
