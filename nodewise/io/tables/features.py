"""Reads the --features file: a JSON map, a table in long format, or a table of vectors."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from nodewise.data.digests import digest_texts, find_digest_indices
from nodewise.data.matrices import as_csr
from nodewise.errors import UserError
from nodewise.io.files import convert_parse_errors, get_suffix, read_text
from nodewise.io.spec import TableSource
from nodewise.io.tables import ids as node_ids
from nodewise.io.tables.dispatch import read_table
from nodewise.io.tables.header import TableHints
from nodewise.io.tables.numbers import parse_number_column, sample_cells
from nodewise.io.tables.table import Table, is_one_of, match_regex
from nodewise.io.tables.vectors import infer_vector_size, read_vectors

DEFAULT_FEATURE_NAMES = (*node_ids.DEFAULT_ID_NAMES, "feature", "feature id", "index", "value")
VECTOR_ELEMENT = "[{}]"  # the name of a feature that is an element of a dense vector


def read_features(
    path: Path, ids: pa.Array, spec: TableSource, saved_digests: list[str] | None
) -> tuple[sparse.csr_array, list[str], Table]:
    """Return the matrix, the digests of its column names, and the table that was read.

    Args:
        ids: The node ids, in the order of the matrix's rows.
        saved_digests: The columns of a trained model. Other features are dropped.
    """
    hints = TableHints(
        ["features"],
        DEFAULT_FEATURE_NAMES,
        contains_node=lambda row: bool(is_one_of(ids, row[:1]).any()),
        encoding=spec.file_encoding,
    )
    is_dense = None  # unless a model determines it, it is inferred from the file
    if saved_digests is not None:
        is_dense = saved_digests[:1] == digest_texts([VECTOR_ELEMENT.format(0)])
    table = _read_json(path, is_dense) if get_suffix(path) == ".json" else read_table(path, hints)
    if len(table.columns) == 2 and is_dense is not False:
        table = _expand_vectors(table, saved_digests)
    if len(table.columns) not in (2, 3):
        raise UserError(
            f"{table.name} has {len(table.columns)} columns, but --features takes a row for each "
            "entry: the node's id, the feature and, optionally, its value."
        )
    id_name, feature_name, *value_name = table.columns
    rows = node_ids.find_node_indices(table, [id_name], ids)[id_name]
    if len(unknown_rows := np.flatnonzero(rows == node_ids.UNKNOWN_INDEX)):
        if spec.unknown_nodes == "error":
            raise UserError(
                f"{table.describe_rows(unknown_rows)}: {len(unknown_rows):,} entries are for "
                "nodes that are not in the node table. Drop them with --unknown-nodes drop."
            )
        table.notes.append(f"{len(unknown_rows):,} dropped for an unknown node")

    values = np.ones(len(table))
    for name in value_name:
        values = parse_number_column(table, name, spec.decimal)
        if len(invalid_rows := np.flatnonzero(~(abs(values) < 1e30))):
            raise UserError(
                f"{table.describe_rows(invalid_rows)}: the value is not a finite number. "
                "Correct it."
            )

    cells = table.get_text(feature_name)
    # Codes such as 250.01 are names too, but they recur, or a node has several.
    sample = sample_cells(cells)
    fractions = sample.filter(match_regex(sample, r"^-?\d*[.,]\d*[1-9]"))
    if node_ids.is_unique(table, id_name) and len(fractions.unique()) > len(sample) / 2:
        raise UserError(
            f"{table.name}: the column {feature_name!r} has values where --features takes names "
            "of features. Put dense feature columns in the node table."
        )
    digests = saved_digests
    if digests is None:
        names = pc.unique(cells.filter(rows != node_ids.UNKNOWN_INDEX))
        digests = digest_texts(names.take(node_ids.argsort_ids(names)).to_pylist())
    columns = find_digest_indices(cells, digests)
    entries = np.flatnonzero((rows != node_ids.UNKNOWN_INDEX) & (columns >= 0))
    # A repeated entry keeps its largest value, as a repeated edge does.
    entries = entries[np.argsort(-values[entries], kind="stable")]
    keys = rows[entries].astype(np.int64) * len(digests) + columns[entries]
    entries = entries[np.unique(keys, return_index=True)[1]]
    shape = len(ids), len(digests)
    matrix = sparse.coo_array((values[entries], (rows[entries], columns[entries])), shape)
    return as_csr(matrix), digests, table


def _expand_vectors(table: Table, saved_digests: list[str] | None) -> Table:
    """Convert a table of ids and vectors to a row for each element. Return any other unchanged."""
    id_name, name = table.columns
    if not (size := len(saved_digests or ()) or infer_vector_size(table.columns[name])):
        if pa.types.is_large_list(table.columns[name].type):
            raise UserError(f"{table.name}: its dense vectors differ in length. Use one length.")
        return table
    rows, elements = np.divmod(np.arange(len(table) * size), size)
    columns = {
        "id": table.get_text(id_name).take(rows),
        "feature": pa.array(map(VECTOR_ELEMENT.format, range(size))).take(elements),
        "value": pa.array(read_vectors(table, name, size).ravel()),
    }
    table.notes.append("read as dense vectors")
    return replace(table, columns=columns, record_indices=table.record_indices[rows])


def _read_json(path: Path, is_dense: bool | None) -> Table:
    with convert_parse_errors(path, "JSON", ValueError, RecursionError):
        content = json.loads(read_text(path, "utf-8")[0])
    lists: list[Any] = list(content.values()) if isinstance(content, dict) else [None]
    if not all(isinstance(x, list) and set(map(type, x)) <= {int, float, str} for x in lists):
        raise UserError(
            f'{path.name} must map each id to a list of its features, like {{"a": [3, 17]}}, or '
            "to a dense vector of numbers."
        )
    if _are_dense(lists) if is_dense is None else is_dense:
        ids, features = list(content), lists
    else:
        ids = [node for node, features in content.items() for _ in features]
        features = [feature for features in lists for feature in features]
    return Table.from_cells(
        path.name, ["id", "feature"], [ids, features], lambda i: f"id {ids[i]!r}"
    )


def _are_dense(lists: list[Any]) -> bool:
    """Lists of feature indices have no fractions, and seldom one length with repeated values."""
    values = {value for items in lists for value in items}
    if any(isinstance(value, str) for value in values):
        return False
    if any(value % 1 for value in values):
        return True
    if len(set(map(len, lists))) != 1 or len(lists[0]) < 2:
        return False
    repeat_count = sum(len(set(items)) < len(items) for items in lists)
    return 2 * repeat_count > len(lists) or len(values) <= len(lists[0])
