"""Parses numbers with either decimal mark, digit grouping, currency symbols and percent signs."""

from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.errors import UserError
from nodewise.io.tables.cells import is_number_type, to_text
from nodewise.io.tables.table import Table, cast_text, match_regex, to_mask

# These mean a missing value in a number or date column. In a category column they are values.
MISSING_TOKENS = {"", "\\n", "na", "n/a", "n.a.", "nan", "nat", "null", "none", "nil", "missing"}
MISSING_TOKENS |= {"unknown", "?", "-", "--", "\u2013", "\u2014", ".", "<na>", "0000-00-00"}
MISSING_TOKENS |= {"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
MISSING_TOKENS |= {f"{sign}{word}" for sign in ("", "+", "-") for word in ("inf", "infinity")}
UNAMBIGUOUS_POINT = r"^[-+]?(\d*\.(\d\d?|\d{4,})|(0|\d{4,})\.\d+)$"  # no thousands separator
SAMPLE_SIZE = 5000
MAJORITY_SHARE = 0.9  # the share of cells that decides a column's kind


def sample_cells(values: pa.Array, size: int = SAMPLE_SIZE) -> pa.Array:
    """Return at most `size` evenly spaced cells that are not blank, as text."""
    if pa.types.is_struct(values.type):
        values = to_text(values)
    is_present = pc.not_equal(values, "") if values.type == pa.string() else values.is_valid()
    rows = np.flatnonzero(to_mask(is_present))
    indices = np.linspace(0, len(rows) - 1, min(len(rows), size)).astype(int)
    return to_text(values.take(rows[indices]))


def cast_numbers(values: pa.Array) -> np.ndarray | None:
    """Return None unless every cell is blank or a plain number literal."""
    numbers = cast_text(values, pa.float64())
    return None if numbers is None else parse_numbers(numbers, ".")


def parse_numbers(values: pa.Array, decimal: str) -> np.ndarray:
    """Return NaN where a cell is not a finite number. `decimal` applies only to text cells."""
    if is_number_type(values.type):
        typed = values.to_numpy(zero_copy_only=False).astype(np.float64)
        return np.where(np.isfinite(typed), typed, np.nan)
    if pa.types.is_struct(values.type):
        typed = parse_numbers(values.field("number"), decimal)
        return np.where(np.isnan(typed), parse_numbers(values.field("text"), decimal), typed)
    if pa.types.is_dictionary(values.type):
        return parse_numbers(values.dictionary_decode(), decimal)
    values, decimal = to_text(values), "," if decimal == "," else "."
    if decimal == "." and (numbers := cast_numbers(values)) is not None:
        return numbers
    is_percentage = match_regex(values, "%$")
    for pattern, replacement in (
        (r"\s*[$€£¥%]\s*|^(USD|EUR|GBP|CHF)\s*|\s*(USD|EUR|GBP|CHF)$", ""),
        (r"^\((.*)\)$|^\x{2212}(.*)$|^(.*\d)-$", r"-\1\2\3"),
    ):
        values = pc.replace_substring_regex(values, pattern, replacement)
    group_separator = rf"[{',' if decimal == '.' else '.'} '\x{{2019}}\x{{a0}}\x{{202f}}]"
    integer_part = rf"(\d+|[1-9]\d{{0,2}}({group_separator}\d\d)*({group_separator}\d{{3}})+)"
    pattern = rf"^[-+]?({integer_part}([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?$"
    is_valid = match_regex(values, pattern)
    digits = pc.replace_substring_regex(pc.if_else(is_valid, values, ""), group_separator, "")
    numbers = cast_numbers(pc.replace_substring(digits, ",", "."))
    assert numbers is not None
    return np.where(is_percentage, numbers / 100, numbers)


def _find_unambiguous_marks(cells: pa.Array) -> dict[str, np.ndarray]:
    """Return, by decimal mark, which cells are numbers with that mark only, if any are."""
    has_point, has_comma = (~np.isnan(parse_numbers(cells, mark)) for mark in ".,")
    evidence = {".": has_point & ~has_comma, ",": has_comma & ~has_point}
    return {mark: mask for mark, mask in evidence.items() if mask.any()}


def is_number(cells: pa.Array) -> np.ndarray:
    """Return whether each cell is a number with either decimal mark."""
    if cast_numbers(cells) is not None:
        return np.ones(len(cells), bool)
    if not match_regex(cells, r"^(\W|USD|EUR|GBP|CHF)*\d").any():  # skips two slow parses of words
        return np.zeros(len(cells), bool)
    return ~np.isnan(np.fmin(parse_numbers(cells, "."), parse_numbers(cells, ",")))


def infer_decimal_mark(table: Table, name: str, requested: str, saved: str = "auto") -> str:
    """Return the decimal mark of a column, or `saved` if no cell depends on one.

    Evidence counts in this order: `requested`, the column's cells, the other columns, the `saved`
    mark of the training table, and the separator.
    """
    if requested != "auto":
        return requested
    cells = _sample_text_cells(table.columns[name])
    if not match_regex(cells, "[.,]").any():
        return saved
    if not match_regex(cells, ",").any() and match_regex(cells[:100], UNAMBIGUOUS_POINT).any():
        return "."
    if len(evidence := _find_unambiguous_marks(cells)) == 1:
        return next(iter(evidence))

    def describe_first(is_selected: np.ndarray) -> str:
        cell = cells[int(is_selected.argmax())]
        return table.describe_cell(name, pc.index(table.get_text(name), cell).as_py())

    if evidence:
        cell = describe_first(min(evidence.values(), key=np.sum))
        raise UserError(f"{cell} has another decimal mark than the rest. Use one mark throughout.")
    is_ambiguous = np.not_equal(*(np.nan_to_num(parse_numbers(cells, mark)) for mark in ".,"))
    if not is_ambiguous.any():
        return saved
    if table.separator == "," and saved == "auto":
        return "."
    if (mark := _infer_table_mark(table) or saved) != "auto":
        return mark
    if table.separator != ";" and not match_regex(cells, ",").any():
        return "."
    raise UserError(
        f"{describe_first(is_ambiguous)} is ambiguous. Name the decimal mark: --decimal . or "
        "--decimal ,"
    )


def _sample_text_cells(values: pa.Array, size: int = SAMPLE_SIZE) -> pa.Array:
    if pa.types.is_struct(values.type):
        values = values.field("text").filter(values.field("number").is_null())
    return sample_cells(values, size) if values.type == pa.string() else pa.array([], pa.string())


def _infer_table_mark(table: Table) -> str:
    """Return the decimal mark on which the first number columns agree, or "" if there is none."""
    samples = (_sample_text_cells(values, 200) for values in islice(table.columns.values(), 50))
    numbers = (
        cells for cells in samples if len(cells) and is_number(cells).mean() >= MAJORITY_SHARE
    )
    marks = {mark for cells in numbers for mark in _find_unambiguous_marks(cells)}
    return marks.pop() if len(marks) == 1 else ""


def parse_number_column(table: Table, name: str, requested_mark: str) -> np.ndarray:
    return parse_numbers(table.columns[name], infer_decimal_mark(table, name, requested_mark))
