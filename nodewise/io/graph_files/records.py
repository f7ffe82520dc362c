"""Builds the node table and the edge table from the records that a parser yields."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from nodewise.errors import format_list
from nodewise.io.tables.cells import format_cell
from nodewise.io.tables.edges import DEFAULT_WEIGHT_NAMES
from nodewise.io.tables.numbers import parse_numbers
from nodewise.io.tables.table import Table, normalize_name

Attributes = Mapping[Any, Any]
# Gephi writes these as ordinary attributes, and its colours usually encode the label.
COLOR_ATTRIBUTES = {"r", "g", "b"}
LAYOUT_ATTRIBUTES = {"x", "y", "size"}
WEIGHT_NAMES = {normalize_name(name) for name in DEFAULT_WEIGHT_NAMES}


class NodeRecord(NamedTuple):
    id: Any
    attributes: Attributes


class EdgeRecord(NamedTuple):
    source: Any
    target: Any
    attributes: Attributes
    directed: bool = True


@dataclass(frozen=True)
class GraphFile:
    nodes: Table  # its first column, `id`, has the keys that `edges` refers to
    edges: Table
    directed: bool
    features: Any = None
    splits: np.ndarray | None = None
    default_weight_column: str = ""

    def select_weight_column(self, requested: str) -> str:
        """Return the value of `--weight` in effect. `weight` is valid for every graph file."""
        if requested == "weight" and requested not in self.edges.columns:
            name = self.edges.match_column(requested)
            if not name or not (parse_numbers(self.edges.columns[name], ".") >= 0).all():
                return "none"
        return requested or self.default_weight_column


def convert_network(file_name: str, network: Any) -> GraphFile:
    """Convert a networkx graph, with the attribute defaults that networkx's readers store."""
    node_defaults = network.graph.get("node_default", {})
    edge_defaults = network.graph.get("edge_default", {})
    nodes = [NodeRecord(key, node_defaults | values) for key, values in network.nodes(data=True)]
    edges = [
        EdgeRecord(source, target, edge_defaults | values, network.is_directed())
        for source, target, values in network.edges(data=True)
    ]
    return build_graph_file(file_name, nodes, edges)


def build_graph_file(
    file_name: str, nodes: Sequence[NodeRecord], edges: Sequence[EdgeRecord]
) -> GraphFile:
    rows = [node.attributes for node in nodes]
    has_colors = bool(rows) and rows[0].keys() >= COLOR_ATTRIBUTES
    excluded = COLOR_ATTRIBUTES | LAYOUT_ATTRIBUTES if has_colors else set()
    node_table = _build_table(file_name, "node", {"id": [n.id for n in nodes]}, rows, excluded)
    directed = any(edge.directed for edge in edges)
    edge_table = build_edge_table(file_name, edges, add_reverse_edges=directed)
    return GraphFile(node_table, edge_table, directed)


def use_value_as_weight(graph_file: GraphFile, edges: Iterable[EdgeRecord]) -> GraphFile:
    """GML and d3 files name the weight `value`. A signed or textual `value` is no weight."""
    values = [edge.attributes.get("value") for edge in edges]
    has_weight = any(normalize_name(name) in WEIGHT_NAMES for name in graph_file.edges.columns)
    if values and not has_weight and all(isinstance(v, int | float) and v > 0 for v in values):
        return replace(graph_file, default_weight_column="value")
    return graph_file


def build_edge_table(
    file_name: str, edges: Sequence[EdgeRecord], add_reverse_edges: bool = True
) -> Table:
    """With `add_reverse_edges`, an undirected edge becomes one row for each direction."""
    reverse_edges = [
        EdgeRecord(edge.target, edge.source, edge.attributes)
        for edge in edges
        if add_reverse_edges and not edge.directed and edge.source != edge.target
    ]
    edges = [*edges, *reverse_edges]
    names = dict.fromkeys(name for edge in edges for name in edge.attributes)
    default_weights = {name: 1 for name in names if normalize_name(str(name)) in WEIGHT_NAMES}
    keys = {"source": [edge.source for edge in edges], "target": [edge.target for edge in edges]}
    rows = [{**default_weights, **edge.attributes} for edge in edges]
    table = _build_table(file_name, "edge", keys, rows)
    if reverse_edges:
        table.notes.append(f"{len(reverse_edges):,} undirected edges counted in both directions")
    return table


def _are_nested(values: list[Any]) -> bool:
    """GML has a list only where a key is repeated, so a column with any plain value is kept."""
    present = [value for value in values if value is not None]
    return bool(present) and all(map(_is_nested, present))


def _is_nested(value: Any) -> bool:
    """A list of numbers is a vector, which a table can hold."""
    if isinstance(value, list):
        return not all(isinstance(item, Real) for item in value)
    return isinstance(value, dict)


def _describe_record(element_name: str, key_columns: list[list[str]], index: int) -> str:
    return f"{element_name} {' to '.join(column[index] for column in key_columns)}"


def _build_table(
    file_name: str,
    element_name: str,
    keys: dict[str, list[Any]],
    rows: Sequence[Attributes],
    excluded: Collection[str] = (),
) -> Table:
    header, unread_names = list(keys), []
    # Ids are text, even where networkx has a tuple of numbers, which would be parsed as a vector.
    cells: list[list[Any]] = [list(map(format_cell, values)) for values in keys.values()]
    for name in dict.fromkeys(name for row in rows for name in row):
        values = [row.get(name) for row in rows]
        if name in excluded or _are_nested(values):
            unread_names.append(name)
        else:
            header.append(f"{name} attribute" if name in keys else str(name))
            cells.append(values)

    describe_record = partial(_describe_record, element_name, cells[: len(keys)])
    table = Table.from_cells(file_name, header, cells, describe_record)
    if unread_names:
        table.notes.append(
            f"nested or drawing attributes left out: {format_list(unread_names, 30)}"
        )
    return table
