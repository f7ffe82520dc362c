"""Reads the edges from a table, an edge file or a graph file."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.data.matrices import as_csr
from nodewise.errors import UserError, format_list
from nodewise.io.edge_matrices import build_edge_matrices
from nodewise.io.graph_files import GraphFile
from nodewise.io.graph_files.edge_files import detect_edge_format, read_edge_file
from nodewise.io.reader.apoc import EDGE_KEY, select_apoc_rows
from nodewise.io.reader.context import ReadContext
from nodewise.io.tables.edges import DEFAULT_EDGE_NAMES, ParsedEdges, parse_edges
from nodewise.io.tables.endpoints import select_endpoint_columns
from nodewise.io.tables.header import TableHints
from nodewise.io.tables.ids import ROW_NUMBER_IDS, normalize_ids
from nodewise.io.tables.table import Table, is_one_of, to_mask


def read_edges(
    context: ReadContext, nodes: Table, id_name: str, graph_file: GraphFile | None
) -> ParsedEdges:
    """The result's `roles` are values for the flags --source, --target and --weight."""
    spec, no_ids = context.spec, pa.array([], pa.string())
    if graph_file:
        table, id_name = graph_file.edges, "id"
        spec = spec.model_copy(update={"weight": graph_file.select_weight_column(spec.weight)})
    elif spec.edges:
        table = _read_edge_table(context, nodes, id_name)
    else:
        context.report_lines.append("no edges were given")
        no_indices = np.zeros(0, np.int32)
        return ParsedEdges(build_edge_matrices(no_indices, no_indices, len(nodes)), no_ids, {})

    training_ids, check = no_ids, None
    # A row number does not identify a node of another table.
    if context.training and id_name not in ROW_NUMBER_IDS:
        training_ids = pa.array(context.training.node_ids, pa.string())
        check = context.training.check_unlisted_endpoints
        if _replaces_training_graph(context, nodes, id_name, table, training_ids):
            context.report_lines.append(
                "these tables are the whole graph, since they list nodes of the training graph"
            )
            training_ids = no_ids
    is_undirected = graph_file is not None and not graph_file.directed
    edges = parse_edges(table, nodes, id_name, spec, training_ids, check, is_undirected)
    adjacency = edges.matrices.adjacency
    if len(table) and not adjacency.nnz and not context.training:
        raise UserError(
            f"{table.name}: all of its {len(table):,} edges were dropped "
            f"({'; '.join(table.notes)}). Check the endpoint and weight columns."
        )
    context.record_table(table, f"{len(table):,} edges read, {adjacency.nnz:,} kept")
    context.record_roles(edges.roles)
    used_names = {*edges.roles.values(), edges.direction_column}
    if unused_names := [name for name in table.columns if name not in used_names]:
        context.report_lines.append(f"  not used: {format_list(unused_names, 30)}")
    if is_undirected:
        adjacency = as_csr(adjacency.maximum(adjacency.T), adjacency.dtype)
    roles = {role: table.get_reference(name) for role, name in edges.roles.items()}
    return replace(edges, matrices=edges.matrices._replace(adjacency=adjacency), roles=roles)


def _read_edge_table(context: ReadContext, nodes: Table, id_name: str) -> Table:
    spec, node_ids = context.spec, nodes.columns[id_name]
    path = context.directory / spec.edges
    is_node_file = path.resolve() == (context.directory / spec.nodes).resolve()
    hints = TableHints(
        ["edges"],
        DEFAULT_EDGE_NAMES,
        [spec.source, spec.target, spec.weight if spec.weight != "none" else ""],
        contains_node=lambda row: bool(is_one_of(node_ids, row).any()),
        # A first row without a known node is an edge only if unknown nodes are allowed.
        default_has_header=True if spec.unknown_nodes == "error" else None,
        last_sheet=nodes.name if is_node_file else "",
    )
    if spec.edges in context.in_memory_files or not (edge_format := detect_edge_format(path)):
        return select_apoc_rows(context.read_table(spec.edges, hints), EDGE_KEY)
    if spec.source and spec.target:  # a file that has these columns is a table
        with suppress(UserError):
            table = context.read_table(spec.edges, hints)
            if table.match_column(spec.source) and table.match_column(spec.target):
                return table
    return read_edge_file(path, edge_format, node_ids, context.encoding)


def _replaces_training_graph(
    context: ReadContext, nodes: Table, id_name: str, edges: Table, training_ids: pa.Array
) -> bool:
    """Return whether the tables are a complete graph, and not new nodes for the training graph."""
    is_listed = to_mask(pc.is_in(training_ids, nodes.columns[id_name]))
    if not is_listed.any():
        return False
    if is_listed.mean() >= 0.5:
        return True
    names = select_endpoint_columns(edges, nodes.columns[id_name], context.spec)
    endpoint_ids = pa.concat_arrays([edges.get_text(name) for name in names]).unique()
    is_endpoint = to_mask(pc.is_in(normalize_ids(training_ids), normalize_ids(endpoint_ids)))
    adds_majority = context.spec.unknown_nodes == "add" and (is_listed | is_endpoint).mean() >= 0.5
    if (is_endpoint & ~is_listed).any() and not adds_majority:
        raise UserError(
            f"{nodes.name} lists {is_listed.sum():,} of the training graph's {len(training_ids):,} "
            f"nodes, such as {training_ids[is_listed.argmax()].as_py()!r}, and the edges name "
            "others. To attach new nodes to that graph, list only the new ones. To score a whole "
            "graph, list all of its nodes."
        )
    return True
