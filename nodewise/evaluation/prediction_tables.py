"""The tables with a row for each node, and their writers."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

from nodewise.data.csv_formulas import FORMULA_START, escape_formulas
from nodewise.data.dataset import PRIMARY_SPLIT, SUBSET_NAMES, Dataset, NodeFlag
from nodewise.data.task import Calibration
from nodewise.data.text_columns import join_names
from nodewise.errors import UserError

TABLE_SUFFIXES = (".csv", ".parquet", ".xlsx")
MAX_SHEET_ROW_COUNT = 2**20 - 1


def make_predictions_table(
    dataset: Dataset, outputs: np.ndarray, calibration: Calibration, coverage: float
) -> pa.Table:
    """The columns of predictions.csv.

    Args:
        dataset: The nodes to list. If it has no splits, the `split` column says "new".
        outputs: The uncalibrated outputs, with a row for each node.
        calibration: Fitted on the training data set's validation nodes.
        coverage: The value of `evaluate.coverage`.
    """
    subsets = pa.repeat("new", len(dataset))
    if len(dataset.splits):
        indices = np.where(dataset.is_labelled, dataset.splits[PRIMARY_SPLIT], len(SUBSET_NAMES))
        subsets = pa.array([*SUBSET_NAMES, "unlabelled"]).take(indices)
    flags = np.column_stack([dataset.flags & flag.value > 0 for flag in NodeFlag])
    return pa.table(
        {
            "id": pa.array(dataset.graph.ids),
            "split": subsets,
            "label": dataset.task.format_labels(dataset.labels),
            **calibration.make_output_columns(outputs, coverage),
            "flag": join_names(flags, [str(flag.name).lower() for flag in NodeFlag]),
            **calibration.make_detail_columns(outputs),
        }
    )


def make_embeddings_table(dataset: Dataset, embedding: np.ndarray) -> pa.Table:
    columns = {f"e{index}": values for index, values in enumerate(embedding.T)}
    return pa.table({"id": pa.array(dataset.graph.ids), **columns})


def write_table(table: pa.Table, path: Path) -> None:
    """Write `table` in the format of the suffix of `path`, which is one of `TABLE_SUFFIXES`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    match path.suffix.lower():
        case ".csv":
            csv.write_csv(_escape_table(table, path), path)
        case ".parquet":
            parquet.write_table(table, path, use_dictionary=False)
        case _:
            _write_workbook(table, path)


def _escape_table(table: pa.Table, path: Path) -> pa.Table:
    """Escape the formulas in the header and the text columns of the CSV file at `path`."""
    text_columns = {
        index: column
        for index, column in enumerate(table.columns)
        if column.type in (pa.string(), pa.large_string())
    }
    candidates = list(table.column_names)
    for column in text_columns.values():
        candidates += column.filter(pc.match_substring_regex(column, FORMULA_START)).to_pylist()
    if not (escaped_cells := escape_formulas(candidates, path)):
        return table
    columns = table.columns
    for index, column in text_columns.items():
        columns[index] = pa.array([escaped_cells.get(cell, cell) for cell in column.to_pylist()])
    return pa.table(columns, [escaped_cells.get(name, name) for name in table.column_names])


def _write_workbook(table: pa.Table, path: Path) -> None:
    from xlsxwriter import Workbook

    if len(table) > MAX_SHEET_ROW_COUNT:
        raise UserError(
            f"A sheet holds {MAX_SHEET_ROW_COUNT:,} rows, but the table has {len(table):,}. "
            "Write .csv or .parquet instead."
        )
    options = {"constant_memory": True, "tmpdir": str(path.parent)}  # temporary files hold rows too
    with path.open("wb") as file, Workbook(file, options) as workbook:
        sheet = workbook.add_worksheet("predictions")
        sheet.freeze_panes(1, 1)
        rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
        for row_index, cells in enumerate([table.column_names, *rows]):
            for column_index, cell in enumerate(cells):
                if cell is not None:  # by type, since `write` would parse "=1" as a formula
                    is_text = isinstance(cell, str)
                    write_cell = sheet.write_string if is_text else sheet.write_number
                    write_cell(row_index, column_index, cell)
