"""Reads one sheet of an xlsx workbook as a table."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable
from functools import reduce
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from nodewise.errors import UserError
from nodewise.io.files import convert_parse_errors, read_archive
from nodewise.io.tables.cells import format_cell
from nodewise.io.tables.header import (
    MAX_TITLE_ROWS,
    ROWS_TO_INSPECT,
    TableHints,
    find_header,
    normalize_names,
)
from nodewise.io.tables.table import Table, normalize_name

MAX_CELL_COUNT = 5 * 10**7


def read_workbook(path: Path, hints: TableHints) -> Table:
    with convert_parse_errors(path, "xlsx", CalamineError, zipfile.BadZipFile, zlib.error):
        has_merged_cells = _inspect_sheets(path, archive := read_archive(path, "xlsx"))
        book = CalamineWorkbook.from_filelike(archive)
        table_names = {
            name: f"{path.name}, sheet {name!r}" if len(book.sheet_names) > 1 else path.name
            for name in book.sheet_names
        }
        sheets = (
            book.get_sheet_by_name(name, load_merged_cells=has_merged_cells)
            for name in _rank_sheets(book, table_names, hints)
        )
        sheet = _select_sheet(sheets, hints)
        if sheet.start is None:
            raise UserError(f"{path.name} is empty. Export the table again.")
        rows, (top, left) = sheet.to_python(empty_as_none=True), sheet.start
    table_name, width = table_names[sheet.name], len(rows[0])
    head = [[format_cell(value) for value in row] for row in rows[:ROWS_TO_INSPECT]]
    header, start = find_header(table_name, head, width, hints)

    # Only the top left cell of a merged range stores its value, which applies to all its rows.
    for (first_row, column), (last_row, _) in sheet.merged_cell_ranges if has_merged_cells else ():
        merged_rows = rows[first_row - top : last_row - top + 1]
        if first_row - top >= start and 0 <= column - left < width:
            for row in merged_rows:
                row[column - left] = merged_rows[0][column - left]
    cells = list(zip(*rows[start:], strict=True)) or [()] * width
    return Table.from_cells(table_name, header, cells, lambda i: f"row {top + start + i + 1}")


def _rank_sheets(
    book: CalamineWorkbook, table_names: dict[str, str], hints: TableHints
) -> list[str]:
    """Return the sheet names in order of preference."""

    def get_rank(sheet: Any) -> tuple[bool, bool, bool]:
        return (
            normalize_name(sheet.name) not in hints.sheet_names,
            table_names[sheet.name] == hints.last_sheet,
            sheet.visible != SheetVisibleEnum.Visible,
        )

    return [sheet.name for sheet in sorted(book.sheets_metadata, key=get_rank)]


def _select_sheet(sheets: Iterable[Any], hints: TableHints) -> Any:
    """Return the first table that has the requested columns, or else the first table."""
    requested = normalize_names(hints.requested_names)
    tables, others = [], []
    for sheet in sheets:
        is_preferred = normalize_name(sheet.name) in hints.sheet_names
        if min(sheet.height, sheet.width) < 2 and not is_preferred:
            others.append(sheet)
            continue
        head = sheet.to_python(nrows=MAX_TITLE_ROWS)
        if requested <= normalize_names([format_cell(value) for row in head for value in row]):
            return sheet
        tables.append(sheet)
    return (tables or others)[0]


def _inspect_sheets(path: Path, archive: io.BytesIO) -> bool:
    """Return whether any sheet has merged cells, and check each against MAX_CELL_COUNT.

    calamine allocates a sheet's whole rectangle, which one distant cell can make very large.
    """
    has_merged_cells = False
    with zipfile.ZipFile(archive) as book:
        for sheet in (book.read(name) for name in book.namelist() if "worksheets/" in name):
            has_merged_cells |= b"mergeCell " in sheet
            letters = set(re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>', sheet)) or {b"Z"}
            column_count = max(reduce(lambda n, code: 26 * n + code - 64, s, 0) for s in letters)
            last_row_xml = sheet[max(0, sheet.rfind(b"<row ", 0, sheet.rfind(b"</c>"))) :][:100]
            row = re.search(rb' r="(\d{1,9})', last_row_xml)
            if row and int(row[1]) * column_count > MAX_CELL_COUNT:
                raise UserError(
                    f"{path.name} has values as far as row {int(row[1]):,} and column "
                    f"{column_count:,}, and the limit is {MAX_CELL_COUNT:,} cells. Clear stray "
                    "cells, or save it as CSV."
                )
    archive.seek(0)
    return has_merged_cells
