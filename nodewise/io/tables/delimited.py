"""Reads delimited text, detecting its separator, header, comments and quoting."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from nodewise.errors import UserError
from nodewise.io.files import read_text
from nodewise.io.tables.header import (
    ROWS_TO_INSPECT,
    Row,
    TableHints,
    find_header,
    find_modal_width,
    is_comment,
)
from nodewise.io.tables.numbers import is_number
from nodewise.io.tables.table import Table, is_one_of, to_mask

SEPARATORS = "\t;,|"  # in order of precedence: commas may be decimal marks
SAMPLE_BYTES = 2**21
KONECT_HEADER = re.compile(rb"% (?:a?sym|bip) (\w+)\s")
KONECT_WEIGHT_TYPES = (b"positive", b"posweighted", b"multiposweighted")  # others may be signed
MAX_CELL_LENGTH = 2**30


@contextmanager
def _allow_long_cells() -> Iterator[None]:
    """The csv module's limit is global, and is 131,072 characters by default."""
    previous_limit = csv.field_size_limit(MAX_CELL_LENGTH)
    try:
        yield
    finally:
        csv.field_size_limit(previous_limit)


@_allow_long_cells()
def read_delimited(path: Path, hints: TableHints, has_literal_quotes: bool = False) -> Table:
    file_name = path.name
    data, encoding, separator, width = _read_normalized(path, hints.encoding, has_literal_quotes)
    head = list(islice(_iterate_rows(data[:SAMPLE_BYTES], separator), ROWS_TO_INSPECT))
    if not any(any(row) for _, _, row in head):
        raise UserError(f"{file_name} is empty. Export the table again.")
    header, start = find_header(file_name, [row for _, _, row in head], width, hints)
    if header is None:  # without a header to mark the start, a short row may be a bad record
        start = next((i for i in range(start) if _has_content(head[i][2], 2)), start)
    skipped_lines = head[start - 1][1] if start else 0
    if (konect := KONECT_HEADER.match(data)) and konect[1] in KONECT_WEIGHT_TYPES and width <= 4:
        header = header or ["source", "target", "weight", "time"][:width]

    def iterate_record_lines(content: bytes, strict: bool = False) -> Iterator[int]:
        """Yield each record's line number. This is slower than Arrow, but can locate an error."""
        strict_file_name = file_name if strict else ""
        for line, _, row in _iterate_rows(content, separator, strict_file_name, skipped_lines):
            if len(row) + (separator == " " and row[0][:2] in ("# ", "% ")) == width:
                yield line
            elif _has_content(row):
                raise UserError(
                    f"{file_name}, row {line} has {len(row)} cells, but the table has {width} "
                    "columns. Give it a cell for each, and quote any value that contains "
                    f"{separator!r}."
                )

    try:
        cells, parse_error = _parse_columns(data, separator, width, skipped_lines), None
    except pa.ArrowInvalid as error:
        cells, parse_error = [], error
    has_line_breaks = b'"' in data and any(
        pc.any(pc.match_substring(c, "\n")).as_py() for c in cells
    )
    if parse_error or has_line_breaks:  # an unclosed quote absorbs the rows after it
        separator_counts = {
            line.count(separator.encode()) for line in data.splitlines()[skipped_lines:] if line
        }
        is_line_per_row = separator_counts == {width - 1} != {0}
        has_prose = separator in ",;" and f"{separator} ".encode() in data  # as in an address
        if is_line_per_row and not has_prose and not has_literal_quotes:
            return read_delimited(path, hints, has_literal_quotes=True)
        sum(iterate_record_lines(data, strict=True))
    if parse_error:
        raise UserError(f"{file_name} cannot be read as a table ({parse_error}). Export it again.")

    @_allow_long_cells()
    def describe_record(index: int) -> str:
        """Read the file again, so that the table does not keep it in memory."""
        data = _read_normalized(path, hints.encoding, has_literal_quotes)[0]
        return f"row {next(islice(iterate_record_lines(data), index, None))}"

    table = Table.from_cells(file_name, header, cells, describe_record, separator)
    if b"#" in data:
        table = _drop_comment_rows(table, data)
    if title_count := sum(any(row) for _, _, row in head[: start - bool(header)]):
        table.notes.append(f"{title_count} title or comment rows skipped")
    if header is None:
        table.notes.append("no header, so columns are named by position")
    return replace(table, encoding=encoding)


def _read_normalized(
    path: Path, encoding: str, has_literal_quotes: bool
) -> tuple[bytes, str, str, int]:
    """Return the file as UTF-8 that a CSV parser reads, its encoding, separator and width."""
    text, encoding = read_text(path, encoding)
    data = text.encode()
    del text
    separator, width = _choose_separator(data[:SAMPLE_BYTES])
    if separator == " ":
        data = _collapse_spaces(data)
    elif width == 1:  # an empty line is a blank cell, or the row numbers after it would shift
        data = re.sub(rb"(?m)^(?=\r?\n)", b'""', data.rstrip())
    if has_literal_quotes:  # quote each cell that opens a quote and does not close it
        boundary = re.escape(separator).encode() + rb"\r\n"
        unclosed = rb'"(?<![^%s]")(?:[^"%s]|"")*+(?![^%s])' % ((boundary,) * 3)
        data = re.sub(unclosed, lambda cell: b'"%s"' % cell[0].replace(b'"', b'""'), data)
    return data, encoding, separator, width


def _drop_comment_rows(table: Table, data: bytes) -> Table:
    """Drop the comment lines that have as many cells as a row.

    A `#` is data if it is quoted, or if another cell of its row is a number or recurs in its
    column, as in `# 1 Auto Parts,retail`.
    """
    starts = re.findall(rb"\n(#+[ \t][^\r\n]*)", data)
    first_cells = {line.decode().split(table.separator)[0].strip() for line in starts}
    if table.separator == "\t":  # `#` before a tab is a value
        first_cells.discard("#")
    first_column, *other_columns = table.columns.values()
    is_marked = is_one_of(first_column, first_cells)
    rows = np.flatnonzero(is_marked)
    for values in other_columns if table.separator != " " and len(rows) else ():
        cells = values.take(rows)
        is_value = is_number(cells) | to_mask(pc.is_in(cells, values.filter(~is_marked)))
        rows = rows[~is_value | is_one_of(cells, [""])]
    if len(rows):
        table.notes.append(f"{len(rows):,} comment rows skipped")
    return table.drop_rows(rows)


def _iterate_rows(
    data: bytes, separator: str, strict_file_name: str = "", skipped_lines: int = 0
) -> Iterator[tuple[int, int, Row]]:
    """Yield the first line number, last line number and cells of each non-empty row.

    With `strict_file_name`, an unclosed quote raises a UserError that names that file.
    """
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", "ignore", newline="")
    reader = csv.reader(
        islice(lines, skipped_lines, None), delimiter=separator, strict=bool(strict_file_name)
    )
    line = skipped_lines + 1
    try:
        for row in reader:
            if row:
                yield line, skipped_lines + reader.line_num, _strip_cells(row, separator)
            line = skipped_lines + reader.line_num + 1
    except csv.Error:
        raise UserError(
            f"{strict_file_name}, row {line} has a quote that is not closed at the end of its "
            'cell. Close it, or double it ("") if it is part of the value.'
        ) from None


def _strip_cells(row: Row, separator: str) -> Row:
    if separator == " " and len(row) > 1 and row[0] in ("#", "%"):  # it starts a comment
        row = [f"{row[0]} {row[1]}", *row[2:]]
    return [cell.strip() for cell in row]


def _has_content(row: Row, min_cell_count: int = 1) -> bool:
    return sum(bool(cell.strip()) for cell in row) >= min_cell_count and not is_comment(row)


def _choose_separator(sample: bytes) -> tuple[str, int]:
    """Return the separator that gives the most rows of one width, and that width.

    A space is the last choice, because text cells contain spaces.
    """
    scores = {}
    for separator in SEPARATORS + " ":
        text = _collapse_spaces(sample[: SAMPLE_BYTES // 4]) if separator == " " else sample
        rows = [row for _, _, row in islice(_iterate_rows(text, separator), ROWS_TO_INSPECT)]
        count, width = find_modal_width(rows)
        scores[separator] = count / max(1, sum(map(_has_content, rows))), width
    best = max(SEPARATORS, key=lambda separator: scores[separator][0])
    if scores[best][0] < 0.5 < scores[" "][0] or KONECT_HEADER.match(sample):
        best = " "
    return best, scores[best][1]


def _collapse_spaces(data: bytes) -> bytes:
    irregular_gaps = b"  ", b"\t", b" \n", b" \r", b"\n "
    if any(gap in data for gap in irregular_gaps) or data.strip(b" ") != data:
        return re.sub(rb"(?m)^ | (?=\r?$)", b"", re.sub(rb"[ \t]+", b" ", data))
    return data


def _parse_columns(data: bytes, separator: str, width: int, skipped_lines: int) -> list[Any]:
    offset = 0
    for line_end in islice(re.finditer(rb"\r\n?|\n|\Z", data), skipped_lines):
        offset = line_end.end()
    if not re.compile(rb"\S").search(data, offset):
        return [[]] * width

    def handle_invalid_row(row: Any) -> str:
        cells = _strip_cells(next(csv.reader([row.text], delimiter=separator)), separator)
        return "error" if _has_content(cells) else "skip"

    names = [str(position) for position in range(width)]
    return arrow_csv.read_csv(
        pa.py_buffer(data).slice(offset),
        arrow_csv.ReadOptions(column_names=names, block_size=2**24),
        arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=b'"' in data,
            invalid_row_handler=handle_invalid_row,
        ),
        arrow_csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
    ).columns
