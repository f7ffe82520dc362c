"""Reads a Parquet file, or a directory of part files, as a table."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from nodewise.errors import UserError
from nodewise.io.files import check_size_limit, convert_parse_errors, read_bytes
from nodewise.io.tables.table import PANDAS_INDEX, Table


def read_parquet(path: Path) -> Table:
    if (path / "_delta_log").is_dir():
        raise UserError(
            f"{path} is a Delta table, whose part files include deleted rows. Export it as Parquet."
        )
    with convert_parse_errors(path, "Parquet", pa.ArrowException, OSError):
        # Nanoseconds, the default for Spark's INT96 timestamps, overflow after the year 2262.
        if path.is_dir():
            dataset = parquet.ParquetDataset(path, coerce_int96_timestamp_unit="us")
            parts = [fragment.metadata for fragment in dataset.fragments]
        else:  # ParquetDataset rejects a repeated column name
            source = pa.py_buffer(read_bytes(path))
            dataset = parquet.ParquetFile(source, coerce_int96_timestamp_unit="us")
            parts = [dataset.metadata]
        groups = (part.row_group(i) for part in parts for i in range(part.num_row_groups))
        check_size_limit(path, sum(group.total_byte_size for group in groups))
        # Run-length encoding makes the size in the file no bound on the size in memory.
        check_size_limit(path, sum(part.num_rows * part.num_columns * 4 for part in parts))
        if not parts:
            raise UserError(f"The directory {path} has no Parquet files. Check the path.")
        content, index_column = _restore_pandas_index(dataset.read())
    names = [name.strip() for name in content.column_names]
    table = Table.from_cells(path.name, names, content.columns or [[]], lambda i: f"row {i + 1}")
    return replace(table, index_column=index_column if index_column in table.columns else "")


def _restore_pandas_index(content: pa.Table) -> tuple[pa.Table, str]:
    """Return the table and its index column's name. A RangeIndex is stored only as metadata."""
    levels = (content.schema.pandas_metadata or {}).get("index_columns", [])
    if len(levels) != 1:
        return content, ""
    if isinstance(index := levels[0], str):
        return content, index
    values = np.arange(index["start"], index["stop"], index["step"])
    name = str(index["name"] or PANDAS_INDEX)
    is_default = index["name"] is None and (index["start"], index["step"]) == (0, 1)
    if is_default or len(values) != len(content) or name in content.column_names:
        return content, ""
    return content.append_column(name, pa.array(values)), name
