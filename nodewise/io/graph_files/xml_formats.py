"""GraphML and GEXF.

networkx's readers drop nested graphs, and reject mixed edge directions, list types and several
namespaces. So the elements are taken from ElementTree, in any namespace and at any depth.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from nodewise.errors import UserError, format_list
from nodewise.io.graph_files.records import (
    EdgeRecord,
    GraphFile,
    NodeRecord,
    build_graph_file,
)

INTEGER_TYPES = {"int", "integer", "long", "short", "byte", "biginteger"}
NUMBER_TYPES = INTEGER_TYPES | {"float", "double", "bigdecimal"}
BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
# Column name: the element in a yEd node's <data>, and its XML attribute.
YED_PROPERTIES = {"x": ("Geometry", "x"), "y": ("Geometry", "y"), "shape_type": ("Shape", "type")}


class Declaration(NamedTuple):
    """A GraphML <key> or a GEXF <attribute>."""

    name: str
    value_type: str = "string"
    default: str | None = None


Declarations = dict[str, Declaration]  # by the id that values refer to


def parse_graphml(file_name: str, data: bytes) -> GraphFile:
    root = _parse_xml(file_name, data)
    if root.find(".//{*}hyperedge") is not None:
        raise UserError(f"{file_name} has hyperedges, which are not read. Export pairwise edges.")
    node_keys, edge_keys = _read_graphml_keys(root, "node"), _read_graphml_keys(root, "edge")
    edge_defaults = _get_defaults(edge_keys)
    nodes, edges = [], []
    first_graph, *other_graphs = root.findall("{*}graph")
    for graph in [first_graph, *first_graph.iterfind(".//{*}graph")]:
        for node in graph.iterfind("{*}node"):
            nodes.append(NodeRecord(node.get("id"), _read_graphml_data(node, node_keys)))
        for edge in graph.iterfind("{*}edge"):
            directed = BOOLEANS.get(
                edge.get("directed", ""), graph.get("edgedefault") == "directed"
            )
            attributes = edge_defaults | _read_graphml_data(edge, edge_keys)
            edges.append(EdgeRecord(edge.get("source"), edge.get("target"), attributes, directed))
    graph_file = _merge_records(file_name, nodes, edges, _get_defaults(node_keys))
    if other_graphs:
        graph_file.nodes.notes.append(f"{len(other_graphs):,} graphs after the first not read")
    return graph_file


def parse_gexf(file_name: str, data: bytes) -> GraphFile:
    graph = _parse_xml(file_name, data).findall("{*}graph")[0]
    node_keys, edge_keys = _read_gexf_keys(graph, "node"), _read_gexf_keys(graph, "edge")
    edge_defaults = _get_defaults(edge_keys)
    xml_names = {name for node in graph.iterfind(".//{*}node") for name in node.attrib} - {"id"}
    # Where a declared attribute has the name of an XML attribute in use, both are kept.
    for key_id, key in node_keys.items():
        if key.name in xml_names:
            node_keys[key_id] = key._replace(name=f"{key.name} attribute")
    dynamic_names: set[str] = set()
    nodes, edges = [], []
    for node, parent_id in _iterate_gexf_nodes(graph, None):
        attributes = _read_gexf_values(node, node_keys, dynamic_names)
        attributes |= {n: node.get(n) for n in ("label", "pid", "start", "end") if node.get(n)}
        attributes.setdefault("label", None)
        if parent_id:
            attributes.setdefault("pid", parent_id)
        nodes.append(NodeRecord(node.get("id"), attributes))
    for edge in graph.iterfind(".//{*}edge"):
        attributes = edge_defaults | _read_gexf_values(edge, edge_keys, dynamic_names)
        if "weight" in edge.attrib and "weight" not in dynamic_names.intersection(attributes):
            attributes["weight"] = _parse_value(edge.attrib["weight"], "double")
        if "label" in edge.attrib:
            attributes["label"] = edge.attrib["label"]
        directed = edge.get("type", graph.get("defaultedgetype")) == "directed"
        edges.append(EdgeRecord(edge.get("source"), edge.get("target"), attributes, directed))
    graph_file = _merge_records(file_name, nodes, edges, _get_defaults(node_keys))
    if dynamic_names:
        names = format_list(sorted(dynamic_names), 30)
        graph_file.nodes.notes.append(f"dynamic attributes read at their latest value: {names}")
    return graph_file


def _parse_xml(file_name: str, data: bytes) -> Element:
    if b"<!ENTITY" in data.replace(b"\0", b""):
        raise UserError(
            f"{file_name} declares XML entities, which are not read. Remove its DOCTYPE."
        )
    root = ElementTree.fromstring(data)
    if root.find("{*}graph") is None:
        raise ValueError("it has no <graph> element")
    return root


def _merge_records(
    file_name: str, nodes: list[NodeRecord], edges: list[EdgeRecord], defaults: dict[str, Any]
) -> GraphFile:
    """Merge the elements of each node, the later over the earlier, and add undeclared endpoints."""
    attributes_by_id: dict[str, dict[str, Any]] = {}
    for node_id, attributes in nodes:
        attributes_by_id.setdefault(node_id, dict(defaults)).update(attributes)
    records = [NodeRecord(*item) for item in attributes_by_id.items()]
    endpoints = {endpoint for edge in edges for endpoint in (edge.source, edge.target) if endpoint}
    implicit_nodes = [
        NodeRecord(endpoint, defaults) for endpoint in endpoints - attributes_by_id.keys()
    ]
    graph_file = build_graph_file(file_name, records + implicit_nodes, edges)
    if repeat_count := len(nodes) - len(records):
        graph_file.nodes.notes.append(f"{repeat_count:,} repeated nodes merged")
    if implicit_nodes:
        graph_file.nodes.notes.append(f"{len(implicit_nodes):,} nodes added that only edges name")
    return graph_file


def _parse_value(text: str, value_type: str) -> Any:
    """A value that contradicts its `value_type` stays text, for the column reader to report."""
    try:
        if value_type in NUMBER_TYPES:
            return int(text) if value_type in INTEGER_TYPES else float(text)
        if value_type.removeprefix("list") in NUMBER_TYPES:
            return [float(item) for item in re.findall(r"[^\s\[\](),;|]+", text)]
    except ValueError:
        return text
    return BOOLEANS.get(text.strip().lower(), text) if value_type == "boolean" else text


def _get_defaults(declarations: Declarations) -> dict[str, Any]:
    return {
        name: _parse_value(default, value_type)
        for name, value_type, default in declarations.values()
        if default
    }


def _read_graphml_keys(root: Element, domain: str) -> Declarations:
    keys = root.findall("{*}key")
    # Exporters reuse an id across domains, so the keys of `domain` come last and take precedence.
    keys.sort(key=lambda key: key.get("for", "all") in (domain, "all"))
    return {
        key.get("id", ""): Declaration(
            key.get("attr.name") or key.get("yfiles.type") or key.get("id", ""),
            key.get("attr.type", "string"),
            key.findtext("{*}default") if key.get("for", "all") in (domain, "all") else None,
        )
        for key in keys
    }


def _read_graphml_data(element: Element, keys: Declarations) -> dict[str, Any]:
    attributes: dict[str, Any] = {}
    for data in element.iterfind("{*}data"):
        key_id = data.get("key", "")
        name, value_type, _ = keys.get(key_id) or Declaration(key_id)
        if len(data):
            attributes = (_read_yed_properties(data) or {name: {}}) | attributes
        else:
            attributes[name] = _parse_value(data.text or "", value_type)
    return attributes


def _read_yed_properties(data: Element) -> dict[str, Any]:
    properties = {
        name: element.get(xml_attribute)
        for name, (tag, xml_attribute) in YED_PROPERTIES.items()
        if (element := data.find(f"*/{{*}}{tag}")) is not None
    }
    if (label := data.findtext(".//{*}NodeLabel", data.findtext(".//{*}EdgeLabel"))) is not None:
        properties["label"] = label
    return properties


def _read_gexf_keys(graph: Element, domain: str) -> Declarations:
    return {
        attribute.get("id", ""): Declaration(
            attribute.get("title") or attribute.get("id", ""),
            attribute.get("type", "string").lower(),
            attribute.findtext("{*}default"),
        )
        for attribute in graph.iterfind(f"{{*}}attributes[@class='{domain}']/{{*}}attribute")
    }


def _iterate_gexf_nodes(
    parent: Element, parent_id: str | None
) -> Iterator[tuple[Element, str | None]]:
    for node in parent.iterfind("{*}nodes/{*}node"):
        yield node, parent_id
        yield from _iterate_gexf_nodes(node, node.get("id"))


def _read_gexf_values(
    element: Element, keys: Declarations, dynamic_names: set[str]
) -> dict[str, Any]:
    """Return each attribute's latest value, and add those that have a time to `dynamic_names`."""
    attributes: dict[str, Any] = {}
    for value in sorted(element.iterfind("{*}attvalues/{*}attvalue"), key=_get_start_time):
        key_id = value.get("for") or value.get("id", "")  # GEXF 1.0 has `id`
        name, value_type, _ = keys.get(key_id) or Declaration(key_id)
        attributes[name] = _parse_value(value.get("value", ""), value_type)
        if value.attrib.keys() & {"start", "startopen", "end", "endopen", "timestamp"}:
            dynamic_names.add(name)
    return attributes


def _get_start_time(value: Element) -> tuple[float, str]:
    """Return a sort key: a time is a number or an ISO date, and an open start is earliest."""
    time = value.get("start") or value.get("startopen") or value.get("timestamp") or "-inf"
    try:
        return float(time), ""
    except ValueError:
        return 0, time
