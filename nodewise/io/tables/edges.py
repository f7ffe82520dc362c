"""Parses the edge table as the edge matrices of a graph."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.errors import UserError, format_list
from nodewise.io.edge_matrices import EdgeMatrices, build_edge_matrices
from nodewise.io.spec import TableSource
from nodewise.io.tables.columns import blank_missing_values
from nodewise.io.tables.endpoints import DEFAULT_NAME_PAIRS, select_endpoint_columns
from nodewise.io.tables.ids import (
    ROW_NUMBER_IDS,
    UNKNOWN_INDEX,
    argsort_ids,
    find_node_indices,
    is_unique,
    normalize_ids,
)
from nodewise.io.tables.numbers import parse_number_column, parse_numbers, sample_cells
from nodewise.io.tables.table import Table, factorize_values, is_one_of, to_mask

DEFAULT_WEIGHT_NAMES = ("weight", "weights", "edge weight")
DEFAULT_EDGE_NAMES = (*DEFAULT_NAME_PAIRS, *DEFAULT_NAME_PAIRS.values(), *DEFAULT_WEIGHT_NAMES)
MAX_WEIGHT = 1e30  # sums of weights must fit in single precision
# Receives the listed ids, the added ids and the share of edges with an unlisted endpoint.
UnlistedEndpointsCheck = Callable[[list[str], list[str], float], None]
# For the source column and then the target column, by name: each row's node index.
Endpoints = dict[str, np.ndarray]


@dataclass(frozen=True)
class ParsedEdges:
    matrices: EdgeMatrices  # over the rows of the node table, followed by `added_ids`
    added_ids: pa.Array  # the nodes that only the edge table names
    roles: dict[str, str]  # the columns for `source`, `target` and `weight`
    training_node_count: int = 0  # how many of `added_ids` are nodes of the training graph
    direction_column: str = ""  # the column that says Directed or Undirected


def parse_edges(
    table: Table,
    nodes: Table,
    id_name: str,
    spec: TableSource,
    training_ids: pa.Array,
    check_unlisted_endpoints: UnlistedEndpointsCheck | None = None,
    is_undirected: bool = False,
) -> ParsedEdges:
    """Match the endpoints in `table` to the column `id_name` of `nodes`, and parse the weights.

    Args:
        training_ids: Ids that are added as nodes if an edge names them, for any `unknown_nodes`.
        check_unlisted_endpoints: Called if an endpoint is not in `nodes`. It may raise.
        is_undirected: Whether the file declares all of its edges undirected.
    """
    ids = nodes.columns[id_name]
    source, target = select_endpoint_columns(table, ids, spec)
    table = table.convert_to_text(source, target)
    weight = None
    if spec.weight != "none":
        weight = table.find_column("--weight", spec.weight, DEFAULT_WEIGHT_NAMES)
    endpoints = find_node_indices(table, [source, target], ids)
    if id_name in ROW_NUMBER_IDS and not spec.id and len(table):
        _check_inferred_row_numbers(table, endpoints, nodes)

    added_ids, training_node_count = pa.array([], pa.string()), 0
    if any(indices.min(initial=0) == UNKNOWN_INDEX for indices in endpoints.values()):
        _check_id_column(table, endpoints, nodes, id_name)
        if not len(training_ids):
            _check_endpoints_are_not_row_numbers(table, endpoints, nodes)
        unlisted_ids = _find_unlisted_ids(table, endpoints, spec.missing)
        added_ids = _select_added_ids(unlisted_ids, training_ids, spec.unknown_nodes == "add")
        if check_unlisted_endpoints:
            is_unlisted = [to_mask(pc.is_in(table.columns[n], unlisted_ids)) for n in endpoints]
            if share := float(np.logical_or(*is_unlisted).mean()):
                check_unlisted_endpoints(ids.to_pylist(), added_ids.to_pylist(), share)
    if len(added_ids):
        table.notes.clear()
        endpoints = find_node_indices(table, [source, target], pa.concat_arrays([ids, added_ids]))
        training_node_count = len(training_ids.filter(pc.is_in(training_ids, added_ids)))
        if new_count := len(added_ids) - training_node_count:
            table.notes.append(f"{new_count:,} nodes added that only edges name")

    sources, targets = endpoints.values()
    if len(invalid_rows := np.flatnonzero(np.minimum(sources, targets) == UNKNOWN_INDEX)):
        if spec.unknown_nodes == "error":
            row = table.find_first_row(invalid_rows)
            example = table.get_cell(source if sources[row] == UNKNOWN_INDEX else target, row)
            raise UserError(
                f"{table.describe_rows(invalid_rows)}: {len(invalid_rows):,} of {len(table):,} "
                f"edges have an endpoint that is blank or not in {nodes.name}, such as "
                f"{example!r}. Drop them with --unknown-nodes drop, or create those nodes with "
                "--unknown-nodes add."
            )
        table.notes.append(f"{len(invalid_rows):,} dropped for a blank or unknown endpoint")
        table = table.drop_rows(invalid_rows)
        sources, targets = np.delete(sources, invalid_rows), np.delete(targets, invalid_rows)

    weights = _parse_weights(table, weight, spec) if weight else None
    direction_column, is_undirected_row = _parse_directions(table)
    matrices = build_edge_matrices(
        sources, targets, len(ids) + len(added_ids), weights, is_undirected or is_undirected_row
    )
    edge_count = len(table) if weights is None else np.count_nonzero(weights)
    if merged_count := edge_count - matrices.adjacency.nnz:
        weight_rule = ", with the largest weight" if weight else ""
        table.notes.append(f"{merged_count:,} repeats merged into counts{weight_rule}")
    if loop_count := np.count_nonzero(matrices.adjacency.diagonal()):
        table.notes.append(f"{loop_count:,} self loops")
    roles = {"source": source, "target": target, "weight": weight or "none"}
    return ParsedEdges(matrices, added_ids, roles, training_node_count, direction_column)


def _parse_directions(table: Table) -> tuple[str, np.ndarray | bool]:
    """Return the name of Gephi's column `Type`, and which rows it declares undirected.

    The name is empty if there is no such column, or if it has other values, such as relations.
    """
    if not (name := table.match_column("Type")):
        return "", False
    values, indices = factorize_values(table.get_text(name))
    values = pc.utf8_lower(values)
    if not is_one_of(values, ["directed", "undirected", ""]).all():
        return "", False
    is_undirected = is_one_of(values, ["undirected"])[indices]
    if undirected_count := np.count_nonzero(is_undirected):
        table.notes.append(f"{undirected_count:,} undirected according to {name!r}")
    return name, is_undirected


def _find_unlisted_ids(table: Table, endpoints: Endpoints, missing: list[str]) -> pa.Array:
    """Return the distinct endpoints that are neither blank, in `missing` nor matched to a node."""
    cells = [table.columns[n].filter(indices == UNKNOWN_INDEX) for n, indices in endpoints.items()]
    ids = blank_missing_values(pa.concat_arrays(cells), missing).unique()
    return ids.filter(pc.not_equal(ids, ""))


def _select_added_ids(unlisted_ids: pa.Array, training_ids: pa.Array, adds_all: bool) -> pa.Array:
    """Return the `training_ids` in `unlisted_ids` and, if `adds_all`, the other ids.

    Of several spellings of one id, the first in sort order is used.
    """
    keys = normalize_ids(unlisted_ids)
    linked_ids = training_ids.filter(pc.is_in(normalize_ids(training_ids), keys))
    if not adds_all:
        return linked_ids
    new_ids = unlisted_ids.filter(pc.invert(pc.is_in(keys, normalize_ids(linked_ids))))
    new_ids = new_ids.take(argsort_ids(new_ids))
    first_indices = np.unique(factorize_values(normalize_ids(new_ids))[1], return_index=True)[1]
    return pa.concat_arrays([linked_ids, new_ids.take(first_indices)])


def _sample_endpoints(table: Table, endpoints: Endpoints) -> pa.Array:
    return pa.concat_arrays([sample_cells(table.columns[name]) for name in endpoints])


def _check_inferred_row_numbers(table: Table, endpoints: Endpoints, nodes: Table) -> None:
    """Any small integer is some row's number, so a match alone does not confirm the inference."""
    cells = _sample_endpoints(table, endpoints).unique()
    matching = [n for n in nodes.columns if pc.all(pc.is_in(cells, nodes.get_text(n))).as_py()]
    first_column = next(iter(nodes.columns))
    has_other_id = any(
        name == first_column or (name not in ROW_NUMBER_IDS and is_unique(nodes, name))
        for name in matching
    )
    if has_other_id or not any((indices == 0).any() for indices in endpoints.values()):
        options = (f"--id {name!r}" for name in dict.fromkeys([*matching, *ROW_NUMBER_IDS]))
        raise UserError(
            f"{nodes.name} has no id column. Specify what the endpoints in {table.name} refer to, "
            f"a column or row numbers: {format_list(options, 7, ' or ')}."
        )


def _check_endpoints_are_not_row_numbers(table: Table, endpoints: Endpoints, nodes: Table) -> None:
    if any(indices.max() != UNKNOWN_INDEX for indices in endpoints.values()):
        return
    numbers = np.concatenate([parse_numbers(table.columns[name], ".") for name in endpoints])
    for id_name, first in ROW_NUMBER_IDS.items():
        if numbers.min() == first and np.isin(numbers - first, nodes.record_indices).all():
            raise UserError(
                f"{table.name}: no endpoint is an id of {nodes.name}, but each is a row number "
                f"from {first}. Add --id {id_name}, or replace the row numbers with ids."
            )


def _check_id_column(table: Table, endpoints: Endpoints, nodes: Table, id_name: str) -> None:
    """Raise if another column matches more endpoints, an error that `drop` or `add` would hide."""
    cells = _sample_endpoints(table, endpoints)
    if not len(cells):
        return
    matched_count = sum(np.sum(indices != UNKNOWN_INDEX) for indices in endpoints.values())
    id_share = matched_count / sum(np.sum(~is_one_of(table.columns[n], [""])) for n in endpoints)
    for name in nodes.columns:
        share = pc.mean(pc.is_in(cells, nodes.get_text(name))).as_py()
        if name != id_name and share > max(id_share + 0.05, 0.8):
            raise UserError(
                f"{table.name}: {share:.0%} of the endpoints are in the column {name!r} of "
                f"{nodes.name}, but {id_share:.0%} in {id_name!r}. Add --id {name!r}."
            )


def _parse_weights(table: Table, name: str, spec: TableSource) -> np.ndarray:
    weights = parse_number_column(table, name, spec.decimal)
    if len(invalid_rows := np.flatnonzero(~((weights >= 0) & (weights <= MAX_WEIGHT)))):
        cell = table.get_cell(name, table.find_first_row(invalid_rows))
        raise UserError(
            f"{table.describe_rows(invalid_rows)}: the weight {cell!r} in {name!r} is not a number "
            f"from 0 to {MAX_WEIGHT:g} ({len(invalid_rows):,} such rows). Correct it, or add "
            "--weight none."
        )
    if zero_count := np.count_nonzero(weights == 0):
        table.notes.append(f"{zero_count:,} dropped for a weight of zero")
    return weights
