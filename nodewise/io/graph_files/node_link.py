"""Node-link JSON, as d3 reads it and networkx writes it."""

import json
from typing import Any

from nodewise.errors import UserError
from nodewise.io.graph_files.records import (
    EdgeRecord,
    GraphFile,
    NodeRecord,
    build_graph_file,
    use_value_as_weight,
)


def parse_node_link(file_name: str, text: str) -> GraphFile:
    document = json.loads(text)
    try:
        node_objects = document["nodes"]
        edge_objects = document["links" if "links" in document else "edges"]
        endpoints = [(edge.pop("source"), edge.pop("target")) for edge in edge_objects]
        node_ids = _pop_node_ids(
            node_objects, {endpoint for pair in endpoints for endpoint in map(str, pair)}
        )
    except (LookupError, TypeError, AttributeError):
        raise UserError(
            f"{file_name} is not node-link JSON, which is an object with `nodes`, a list of "
            "objects, and `links` or `edges`, a list of objects with a `source` and a `target`. "
            "Export it in that layout, or as GraphML."
        ) from None
    if _are_list_indices([endpoint for pair in endpoints for endpoint in pair], node_ids):
        endpoints = [(node_ids[source], node_ids[target]) for source, target in endpoints]
    directed = bool(document.get("directed"))
    nodes = [NodeRecord(*node) for node in zip(node_ids, node_objects, strict=True)]
    edges = [
        EdgeRecord(*pair, attributes, directed)
        for pair, attributes in zip(endpoints, edge_objects, strict=True)
    ]
    return use_value_as_weight(build_graph_file(file_name, nodes, edges), edges)


def _pop_node_ids(node_objects: list[dict[str, Any]], endpoints: set[str]) -> list[Any]:
    """Remove and return each node's `id`, else the `name` that edges use, else its list index."""
    if any("id" in node for node in node_objects):
        return [node.pop("id", None) for node in node_objects]
    if any(node.get("name") in endpoints for node in node_objects):
        return [node.pop("name", None) for node in node_objects]
    return list(range(len(node_objects)))


def _are_list_indices(endpoints: list[Any], node_ids: list[Any]) -> bool:
    """d3 before version 4 refers to nodes by index. With numeric ids that cannot be told apart."""
    has_numeric_id = any(str(node_id).isdecimal() for node_id in node_ids)
    return not has_numeric_id and all(
        isinstance(endpoint, int) and 0 <= endpoint < len(node_ids) for endpoint in endpoints
    )
