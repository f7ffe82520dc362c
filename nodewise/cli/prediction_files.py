"""Recognise a predictions file that nodewise wrote, and that no other program has saved since."""

from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np
import pyarrow as pa
from pyarrow import csv, parquet
from python_calamine import CalamineError, CalamineWorkbook

SHARED_COLUMNS = ["id", "split", "label", "predicted"]
LEADING_COLUMNS = [*SHARED_COLUMNS, "confidence", "label_set", "flag"]  # before the probabilities
INTERVAL_COLUMNS = [*SHARED_COLUMNS, "lower", "upper", "flag"]  # all columns of a numeric label
ROUNDING_ERROR = 5.1e-5  # of one probability, which has four decimals
# A workbook that gains a sheet, comment or chart, or is saved by a spreadsheet, has other parts.
WORKBOOK_PARTS = {
    "xl/_rels/workbook.xml.rels",
    "xl/styles.xml",
    "xl/theme/theme1.xml",
    "xl/workbook.xml",
    "xl/worksheets/sheet1.xml",
}


def is_predictions_file(path: Path) -> bool:
    """Whether `path` is in the format of `write_table`, with the columns of either task."""
    readers = {".csv": _read_csv, ".parquet": _read_parquet, ".xlsx": _read_workbook}
    try:
        table = readers[path.suffix.lower()](path)
        if table is not None and table.column_names == INTERVAL_COLUMNS:
            return True
        if table is None or table.column_names[: len(LEADING_COLUMNS)] != LEADING_COLUMNS:
            return False
        class_columns = table.column_names[len(LEADING_COLUMNS) :]
        if not class_columns or not all(name.startswith("p_") for name in class_columns):
            return False
        # An added column such as `p_value` passes by its name, but not by the sum.
        row_sums = sum(np.asarray(table[name], float) for name in class_columns)
        return np.allclose(row_sums, 1, rtol=0, atol=ROUNDING_ERROR * len(class_columns))
    except (OSError, ValueError, KeyError, TypeError, pa.ArrowException, BadZipFile, CalamineError):
        return False


def _read_csv(path: Path) -> pa.Table | None:
    header = "".join(f'"{name}",' for name in SHARED_COLUMNS).encode()
    with path.open("rb") as file:
        if file.read(len(header)) != header:
            return None
    return csv.read_csv(
        path,
        parse_options=csv.ParseOptions(newlines_in_values=True),
        convert_options=csv.ConvertOptions(
            column_types=dict.fromkeys([*LEADING_COLUMNS, *INTERVAL_COLUMNS], pa.string())
        ),
    )


def _read_parquet(path: Path) -> pa.Table | None:
    with parquet.ParquetFile(path) as file:
        schema = file.schema_arrow
        return file.read() if LEADING_COLUMNS[-1] in schema.names and not schema.metadata else None


def _read_workbook(path: Path) -> pa.Table | None:
    with ZipFile(path) as archive:
        if {name for name in archive.namelist() if name.startswith("xl/")} != WORKBOOK_PARTS:
            return None
    with CalamineWorkbook.from_path(str(path)) as workbook:
        sheet = workbook.get_sheet_by_name("predictions", load_merged_cells=False)
        columns = list(zip(*sheet.to_python(), strict=True))
    return pa.table([column[1:] for column in columns], [column[0] for column in columns])
