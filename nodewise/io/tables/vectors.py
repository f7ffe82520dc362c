"""Columns with a vector in each cell: a list of numbers, or its text such as "[0.1, 0.2]"."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.errors import UserError
from nodewise.io.tables.cells import to_text
from nodewise.io.tables.numbers import MISSING_TOKENS, is_number, sample_cells
from nodewise.io.tables.table import Table, is_one_of, match_regex

_NUMBER = r"(?:[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?i:nan))"
_BRACKETS = "[](){} \t\r\n"
# A vector has one kind of separator. In `0,5;2,5` the commas are decimal marks.
_TAILS = "|".join(rf"(?:{gap}{_NUMBER})+" for gap in (r"\s*,\s*", r"\s*;\s*", r"\s+"))
_NUMBERS = rf"\s*{_NUMBER}(?:{_TAILS})\s*"
VECTOR = rf"^({_NUMBERS}|\[{_NUMBERS}\]|\({_NUMBERS}\)|\{{{_NUMBERS}\}})$"  # (1, 2] is an interval
MIN_INTEGER_COUNT = 7  # fewer integers without brackets may be a telephone number


def infer_vector_size(values: pa.Array) -> int:
    """Return the length that the column's vectors share, or 0 if it has no such vectors."""
    if pa.types.is_string(values.type):
        head = values[:20].filter(pc.not_equal(values[:20], ""))
        # Arrow compiles a pattern in every call, so the short one comes first.
        if len(head) and not all(match_regex(head, each).any() for each in (r"[,;\s]", VECTOR)):
            return 0
        cells = sample_cells(values, 200)
        cells = cells.filter(~is_one_of(pc.utf8_lower(cells), MISSING_TOKENS))
        if not len(cells) or not match_regex(cells, VECTOR).all() or is_number(cells).all():
            return 0
        size = len(_split_vectors(cells[:1])[0])
        if size < MIN_INTEGER_COUNT and not match_regex(cells, r"^[\[({]|\.").any():
            return 0
        values = _split_vectors(values)  # a rare other length may not be in the sample
    elif not pa.types.is_large_list(values.type):
        return 0
    sizes = set(pc.list_value_length(values).unique().to_pylist()) - {None, 0}
    return sizes.pop() if len(sizes) == 1 else 0


def read_vectors(table: Table, name: str, size: int) -> np.ndarray:
    """Return a matrix of `size` columns, with a row of NaN for each cell without a vector."""
    values = table.columns[name]
    if not pa.types.is_large_list(values.type):
        values = _split_vectors(to_text(values)).cast(pa.large_list(pa.float64()))
    sizes = pc.list_value_length(values).fill_null(0).to_numpy()
    if len(invalid_rows := np.flatnonzero((sizes != size) & (sizes > 0))):
        row = table.find_first_row(invalid_rows)
        raise UserError(
            f"{table.describe_rows(row)}: the vector in {name!r} has {sizes[row]:,} elements, and "
            f"the column's size is {size:,}. Correct the cell, or leave it blank."
        )
    matrix = np.full((len(values), size), np.nan, order="F")
    matrix[sizes > 0] = values.flatten().to_numpy(zero_copy_only=False).reshape(-1, size)
    return matrix


def _split_vectors(cells: pa.Array) -> pa.Array:
    vectors = pc.utf8_trim(pc.if_else(match_regex(cells, VECTOR), cells, None), _BRACKETS)
    for separator in ",;":
        vectors = pc.replace_substring(vectors, separator, " ")
    return pc.ascii_split_whitespace(vectors)
