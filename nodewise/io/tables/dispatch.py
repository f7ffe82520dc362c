"""Selects the reader of a table by its file name."""

from pathlib import Path

from nodewise.io.files import get_suffix
from nodewise.io.tables.delimited import read_delimited
from nodewise.io.tables.header import TableHints
from nodewise.io.tables.parquet import read_parquet
from nodewise.io.tables.table import Table
from nodewise.io.tables.workbook import read_workbook


def read_table(path: Path, hints: TableHints) -> Table:
    if get_suffix(path) in (".parquet", ".pq") or path.is_dir():
        return read_parquet(path)
    if get_suffix(path) in (".xlsx", ".xlsm"):
        return read_workbook(path, hints)
    return read_delimited(path, hints)
