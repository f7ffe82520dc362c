"""GML, parsed by networkx once its values are spelled as networkx expects."""

import re

from nodewise.io.graph_files.records import (
    EdgeRecord,
    GraphFile,
    NodeRecord,
    build_graph_file,
    use_value_as_weight,
)

COMMENT_OR_PAIR = re.compile(r'#.*|\b(?P<key>\w++)(?P<gap>\s*)(?P<value>"[^"]*"|\[|[^\s\[\]"]+)')


def parse_gml(file_name: str, text: str) -> GraphFile:
    import networkx as nx

    try:
        network = nx.parse_gml(COMMENT_OR_PAIR.sub(_normalize_pair, text).split("\n"), label="id")
    except nx.NetworkXError as error:
        raise ValueError(error) from None
    nodes = [NodeRecord(*node) for node in network.nodes(data=True)]
    edges = [
        # In a graph with both kinds of edge, each edge has a `directed` key of its own.
        EdgeRecord(source, target, values, network.is_directed() and values.get("directed") != 0)
        for source, target, values in network.edges(data=True)
    ]
    return use_value_as_weight(build_graph_file(file_name, nodes, edges), edges)


def _normalize_pair(match: re.Match[str]) -> str:
    key, gap, value = match.group("key", "gap", "value")
    if key is None or key == "multigraph":
        return ""
    if (key, value) == ("graph", "["):  # networkx rejects a repeated edge in a simple graph
        return f"graph{gap}[ multigraph 1 "
    if value.startswith('"'):
        value = re.sub(r"\s*\n\s*", " ", value) if "\n" in value else value
    elif value != "[" and key != "directed" and not re.fullmatch(r"[+-]?\d+", value):
        try:
            value = f"{float(value):.17E}"  # networkx reads 2e-05 as the number 2 and a key `e`
        except ValueError:
            value = f'"{value}"'
    return f"{key}{gap}{value}"
