"""Parses the feature columns of the node table, and builds the schema that a model saves."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import asdict, replace
from typing import Any, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.data.schema import ColumnSchema, Schema
from nodewise.errors import UserError, format_list
from nodewise.io.spec import TableSource
from nodewise.io.tables.cells import to_text
from nodewise.io.tables.columns import Column, blank_missing_values, infer_column, parse_column
from nodewise.io.tables.dates import infer_date_order
from nodewise.io.tables.ids import normalize_whole_numbers
from nodewise.io.tables.labels import normalize_tokens
from nodewise.io.tables.numbers import MISSING_TOKENS, infer_decimal_mark
from nodewise.io.tables.table import Table, is_one_of, normalize_unicode
from nodewise.io.tables.vectors import infer_vector_size, read_vectors


def infer_columns(
    nodes: Table, spec: TableSource, label: str, excluded: Collection[str]
) -> tuple[pa.Table, Schema, list[str]]:
    """Return the parsed columns, their schema, and the lines that `add` prints about them."""
    # A token that marks unlabelled nodes, such as -1, may be a true value in other columns.
    label_keys = set(normalize_tokens(nodes.get_text(label).unique().to_pylist() if label else []))
    missing = [token for token in spec.missing if normalize_tokens([token])[0] not in label_keys]
    kinds = {nodes.find_column("columns", name): str(kind) for name, kind in spec.columns.items()}
    kinds |= {nodes.find_column("--ignore", name): "left out (--ignore)" for name in spec.ignore}
    nodes = _clean_columns(nodes, missing)

    columns, vector_sizes = {}, {}
    for name, values in nodes.columns.items():
        if name in excluded:
            continue
        if name not in kinds and (size := infer_vector_size(values)):
            columns[name], vector_sizes[name] = Column("vector"), size
        elif name not in kinds and pa.types.is_large_list(values.type):
            columns[name] = Column("left out (lists of different lengths)")
        else:
            columns[name] = infer_column(nodes, name, spec, kinds.get(name, ""))
    schema: Schema = {"missing": missing, "missing_by_value": True, "vectors": vector_sizes}
    table, lines = _parse_columns(nodes, columns, schema)
    # Each element of a vector is a number column.
    schema["columns"] = {
        n: cast(ColumnSchema, asdict(columns.get(n, Column("number")))) for n in table.column_names
    }
    if kept_columns := [nodes.find_column("--keep-column", name) for name in spec.keep_column]:
        schema["kept_columns"] = [name for name in kept_columns if name]
    return table, schema, lines


def read_columns(nodes: Table, spec: TableSource, schema: Schema) -> tuple[pa.Table, list[str]]:
    """Parse new nodes with the `schema` of a trained model."""
    vector_sizes = schema["vectors"]
    elements = {f"{name}[{i}]" for name, size in vector_sizes.items() for i in range(size)}
    columns = dict.fromkeys(vector_sizes, Column("vector"))
    for name, saved in schema["columns"].items():
        if name not in elements:
            columns[name] = Column(saved["kind"], saved["spelling"], saved["first_year"])
    selected = {name: nodes.columns[_find_saved_column(nodes, name)] for name in columns}
    nodes = _clean_columns(replace(nodes, columns=selected), schema["missing"])

    for name, column in columns.items():  # the saved format applies unless the cells contradict it
        if column.kind == "number":
            mark = infer_decimal_mark(nodes, name, spec.decimal, column.spelling)
            columns[name] = replace(column, spelling=mark)
        elif column.kind == "date":
            order = infer_date_order(nodes, name, spec.dates, column.spelling)
            columns[name] = replace(column, spelling=order)
    return _parse_columns(nodes, columns, schema)


def _find_saved_column(nodes: Table, name: str) -> str:
    if matched_name := nodes.match_column(name):
        return matched_name
    raise UserError(
        f"{nodes.name} has no column {name!r}, which the model was trained on. "
        "Add it, with blank cells where the value is not known."
    )


def _clean_columns(nodes: Table, missing: list[str]) -> Table:
    """Blank the cells that equal a token in `missing`, and normalize Unicode."""

    def clean_column(values: pa.Array) -> pa.Array:
        if pa.types.is_string(values.type):
            return normalize_unicode(blank_missing_values(values, missing))
        if pa.types.is_struct(values.type):
            text = clean_column(values.field("text"))
            numbers = values.field("number").take(_mask_indices(is_one_of(text, [""])))
            return pa.StructArray.from_arrays([text, numbers], fields=list(values.type))
        if not missing or pa.types.is_large_list(values.type):
            return values
        whole_numbers = normalize_whole_numbers(pa.array(missing)).to_pylist()
        return values.take(_mask_indices(is_one_of(to_text(values), [*missing, *whole_numbers])))

    return replace(nodes, columns={name: clean_column(v) for name, v in nodes.columns.items()})


def _mask_indices(is_null: np.ndarray) -> pa.Array:
    return pa.array(np.arange(len(is_null)), mask=is_null)


def _parse_columns(
    nodes: Table, columns: dict[str, Column], schema: Schema
) -> tuple[pa.Table, list[str]]:
    missing = pa.array(schema["missing"] if schema["missing_by_value"] else [], pa.string())
    parsed: dict[str, Any] = {}
    names_by_kind = defaultdict(list)
    for name, column in columns.items():
        suffix = ""
        if column.kind == "vector":
            matrix = read_vectors(nodes, name, schema["vectors"][name])
            matrix[~np.isfinite(matrix)] = np.nan
            parsed |= {f"{name}[{index}]": values for index, values in enumerate(matrix.T)}
            suffix = f" ({matrix.shape[1]:,} numbers)"
            suffix += _describe_missing_values(nodes, name, matrix[:, 0])
        elif column.is_used:
            parsed[name] = values = parse_column(nodes.columns[name], column)
            is_declared: Any = False
            if len(missing) and column.kind in ("number", "date"):  # -999 also stands for -999.0
                is_declared = np.isin(values, parse_column(missing, column))
                values[is_declared] = np.nan
            suffix = _describe_missing_values(nodes, name, values, is_declared)
        names_by_kind[column.kind].append(name + suffix)
    lines = [f"  {kind}: {format_list(names, 30)}" for kind, names in names_by_kind.items()]
    return pa.table(parsed), lines


def _describe_missing_values(nodes: Table, name: str, values: Any, is_declared: Any = False) -> str:
    """Count the missing values, and those that are neither declared nor in MISSING_TOKENS."""
    is_text = isinstance(values, pa.Array)
    is_missing = is_one_of(values, [""]) if is_text else np.isnan(values)
    if not (missing_count := np.count_nonzero(is_missing)):
        return ""
    rows = np.flatnonzero(is_missing & np.logical_not(is_declared))
    rows = rows[~is_one_of(pc.utf8_lower(to_text(nodes.columns[name].take(rows))), MISSING_TOKENS)]
    if is_text or not len(rows):
        return f" ({missing_count:,} missing)"
    row = nodes.find_first_row(rows)
    example = f"{nodes.get_cell(name, row)!r} in {nodes.describe_record(nodes.record_indices[row])}"
    return f" ({missing_count:,} missing, {len(rows):,} of them unreadable, such as {example})"
