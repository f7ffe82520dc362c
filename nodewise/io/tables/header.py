"""Finds the row where a table starts, and decides whether that row is a header."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass

from nodewise.errors import UserError
from nodewise.io.tables.dates import DATE
from nodewise.io.tables.numbers import MISSING_TOKENS
from nodewise.io.tables.table import normalize_name

ROWS_TO_INSPECT = 200
MAX_TITLE_ROWS = 40
Row = list[str]
CELL_SHAPES = {
    "number": re.compile(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?$"),
    "date": re.compile(DATE),
    "address": re.compile(r"\S+(@|://)\S+$"),
}


@dataclass(frozen=True)
class TableHints:
    """What the caller knows about a table before it is read."""

    sheet_names: Collection[str]  # the workbook sheets to prefer
    default_names: Collection[str]  # the column names that are recognized without a flag
    requested_names: Collection[str] = ()  # the columns that the user or a saved model names
    contains_node: Callable[[Row], bool] = lambda _: False
    default_has_header: bool | None = True  # if the cells do not decide; None raises an error
    last_sheet: str = ""  # the sheet to consider last, as the `name` of the table read from it
    encoding: str = ""  # of a text file that is not Unicode; "" detects it


def is_comment(row: Row) -> bool:
    """A cell such as `#tag`, or a column named `#`, does not start a comment."""
    pattern = r"[#%]+\s|##|#$" if len(row) == 1 else r"[#%]+\s|##"
    return bool(row and re.match(pattern, row[0]))


def find_modal_width(rows: list[Row]) -> tuple[int, int]:
    """Return the frequency and the value of the most frequent row width above 1."""
    widths = Counter(len(row) for row in rows if len(row) > 1 and not is_comment(row))
    return max(((count, width) for width, count in widths.items()), default=(0, 1))


def find_header(
    table_name: str, rows: list[Row], width: int, hints: TableHints
) -> tuple[Row | None, int]:
    """Return the header, or None if there is none, and the index of the first data row."""
    known_names = normalize_names([*hints.default_names, *hints.requested_names])

    def is_full_row(row: Row) -> bool:
        return len(row) == width and sum(map(bool, row)) >= min(2, width) and not is_comment(row)

    first = next((index for index, row in enumerate(rows) if is_full_row(row)), None)
    if first is None:  # a header with a single name, or no content
        first = next((index for index, row in enumerate(rows) if any(row)), 0)
    body = [row for row in rows[first + 1 :] if is_full_row(row) and row != rows[first]]
    if width == 1:  # equal rows are values here, not a repeated header
        body = list(filter(is_full_row, rows[first + 1 :]))

    for index, row in enumerate(rows[:MAX_TITLE_ROWS]):
        cells = [row[0].lstrip("#% "), *row[1:]] if is_comment(row) else row
        is_aligned = len(cells) == width if is_comment(row) else not any(cells[width:])
        name_count = len(normalize_names(cells) & known_names)
        if index == first - 1 and name_count and _has_row_names(row, rows[first:], known_names):
            return ["", *cells], first
        if name_count >= 2 and is_aligned and (index <= first or not hints.contains_node(row)):
            return [*cells, *[""] * width][:width], index + 1
    row = rows[first]
    if row == ["", *map(str, range(width - 1))] and width > 2:  # pandas' default column labels
        return ["", *map(str, range(2, width + 1))], first + 1
    if len(row) == width and _is_header(table_name, row, body, hints):
        return row, first + 1
    return None, first


def normalize_names(names: Collection[str]) -> set[str]:
    return {normalize_name(name) for name in names if not name.isdecimal()} - {""}


def _has_row_names(header: Row, rows: list[Row], known_names: set[str]) -> bool:
    """R's write.table writes no header cell above its row names, which are distinct.

    A header that lacks its last cell is as short, and shifting it would misname every column.
    """
    if not len(header) == len(rows[0]) - 1 > 1 or not rows[0][-1] or is_comment(header):
        return False
    rows = [row for row in rows if len(row) == len(header) + 1]
    key_count = 2 if normalize_name(header[0]) == "id" else 1
    has_distinct_keys = all(len({row[i] for row in rows}) == len(rows) for i in range(key_count))
    return has_distinct_keys and not normalize_names(rows[0]) & known_names


def _get_shape(cell: str) -> str:
    """Return a key of CELL_SHAPES, "word", or the cell with 0 for each run of digits."""
    shape = next((name for name, pattern in CELL_SHAPES.items() if pattern.match(cell)), None)
    return shape or (re.sub(r"\d+", "0", cell) if re.search(r"\d", cell) else "word")


def _is_header(table_name: str, row: Row, body: list[Row], hints: TableHints) -> bool:
    """Compare each cell with the values below it. Header cells are saved, so a tie is no header."""
    requested = normalize_names(hints.requested_names)
    defaults = normalize_names(hints.default_names)
    position_count = sum(name.isdecimal() for name in hints.requested_names)
    if not position_count and not hints.contains_node(row):
        decisive = requested | defaults
    else:  # positions suggest that there is no header, and a value may equal a default name
        decisive = requested
    name_count = value_count = number_count = 0
    for cell, *below in zip(row, *body, strict=True):
        if cell.casefold() in MISSING_TOKENS:
            continue
        if normalize_name(cell) in decisive and cell not in below:
            return True
        shape = _get_shape(cell)
        shapes = {_get_shape(text) for text in below[:20] if text.casefold() not in MISSING_TOKENS}
        if cell in below or (shape != "word" and shape in (shapes or CELL_SHAPES)):
            number_count += shape == "number"
            value_count += shape != "number"
        elif normalize_name(cell) in defaults:
            name_count += 1
        elif shapes and "word" not in shapes:
            is_uniform = len(shapes) == 1 and (len(below) > 2 or shapes <= CELL_SHAPES.keys())
            name_count += shape == "word" or is_uniform

    if normalize_names(row) & requested and value_count <= name_count + 1:
        if not name_count:
            raise _make_ambiguous_header_error(table_name)
        return True  # a column has its own name among its values, such as `fraud`
    if hints.contains_node(row) or value_count > name_count or (number_count and not name_count):
        return False
    if value_count and position_count >= 2:  # as source.yaml describes a table without a header
        return False
    data_count = value_count + number_count
    if name_count > data_count:
        # One word above numbers can be a value such as `withheld`, and positions suggest no header.
        is_only_evidence = name_count == 1 and not normalize_names(row) & defaults
        if is_only_evidence and position_count and not requested:
            raise _make_ambiguous_header_error(table_name)
        return True
    if not data_count and sum(map(hints.contains_node, body[:10])) > len(body[:10]) / 2:
        return True
    if hints.default_has_header is None:
        raise _make_ambiguous_header_error(table_name)
    return hints.default_has_header


def _make_ambiguous_header_error(table_name: str) -> UserError:
    return UserError(
        f"{table_name}: the first row could be a header or data. If it is a header, give columns "
        "by name and not by position, as in --id NAME --label NAME or --source NAME. Otherwise "
        "add a header row."
    )
