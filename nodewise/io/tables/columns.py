"""Infers the kind of each feature column, and parses its values as that kind."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.errors import UserError
from nodewise.io.spec import TableSource
from nodewise.io.tables.cells import to_text
from nodewise.io.tables.dates import (
    DATE,
    DEFAULT_FIRST_YEAR,
    infer_date_order,
    infer_first_year,
    parse_dates,
)
from nodewise.io.tables.ids import ID_NAME, KEY_NAME, normalize_whole_numbers
from nodewise.io.tables.numbers import (
    MAJORITY_SHARE,
    MISSING_TOKENS,
    SAMPLE_SIZE,
    infer_decimal_mark,
    is_number,
    parse_numbers,
    sample_cells,
)
from nodewise.io.tables.table import (
    DATABASE_NULL,
    UNNAMED_INDEXES,
    Table,
    factorize_values,
    is_one_of,
    match_regex,
)

TRUE_TOKENS, FALSE_TOKENS = ("true", "yes", "y", "t", "1"), ("false", "no", "n", "f", "0")
MAX_LOW_CARDINALITY = 50
MIN_REPEATED_SHARE = 0.2  # of rows whose code occurs again, for a category and not an id
LEFT_OUT_AS_ID = "left out (an id)"


@dataclass(frozen=True)
class Column:
    """How a column is parsed. It is saved with the model, to parse new nodes identically."""

    kind: str  # number, boolean, date, category, text, or "left out (REASON)"
    # A number's decimal mark, a date's order, or a mode of `_normalize_categories`.
    spelling: str = "auto"
    first_year: int = DEFAULT_FIRST_YEAR  # two-digit years denote the 100 years from this one

    @property
    def is_used(self) -> bool:
        return not self.kind.startswith("left out")


def blank_missing_values(values: pa.Array, missing: Collection[str]) -> pa.Array:
    is_blank = is_one_of(values, [DATABASE_NULL, *missing])
    return pc.if_else(is_blank, "", values) if is_blank.any() else values


def infer_column(table: Table, name: str, spec: TableSource, kind: str = "") -> Column:
    values = table.columns[name]
    if not kind:
        with suppress(UserError):  # an ambiguous spelling is an error only if most cells have it
            return _make_column(table, name, spec, _infer_kind(values, name, _is_majority))
    return _make_column(table, name, spec, kind or _infer_kind(values, name, _is_cell_majority))


def _make_column(table: Table, name: str, spec: TableSource, kind: str) -> Column:
    if kind == "number":
        return Column(kind, infer_decimal_mark(table, name, spec.decimal))
    if kind == "date":
        return Column(
            kind, infer_date_order(table, name, spec.dates), infer_first_year(table.columns[name])
        )
    if kind == "category":
        return Column(kind, _infer_category_mode(table.get_text(name)))
    return Column(kind)


def parse_column(values: pa.Array, column: Column) -> Any:
    """Return floats with NaN, or text with "", where a value is missing."""
    if column.kind == "number":
        return parse_numbers(values, column.spelling)
    if column.kind == "date":
        return parse_dates(values, column.spelling, column.first_year)
    if column.kind == "text":
        return pc.utf8_lower(to_text(values))
    spellings, indices = factorize_values(to_text(values))
    if column.kind == "category":
        return _normalize_categories(spellings, column.spelling).take(indices)
    tokens = _normalize_categories(spellings, "auto")
    return np.select(
        [is_one_of(tokens, TRUE_TOKENS), is_one_of(tokens, FALSE_TOKENS)], [1, 0], np.nan
    )[indices]


def _normalize_categories(values: pa.Array, mode: str) -> pa.Array:
    if mode == "auto":  # for booleans, and for the categories of a schema that has no mode
        return pc.replace_substring_regex(pc.utf8_lower(values), r"^(-?\d+)[.,]0+$", r"\1")
    values = normalize_whole_numbers(values if mode == "case-sensitive" else pc.utf8_lower(values))
    if mode == "zero-padded":  # a spreadsheet saves 01640 as 1640
        return pc.replace_substring_regex(values, r"^0+(\d+)$", r"\1")
    return values


def _infer_category_mode(values: pa.Array) -> str:
    """Ignore case and leading zeros, unless they distinguish values of this column."""
    spellings, indices = factorize_values(values)

    def count_categories(selected: pa.Array, mode: str) -> int:
        return len(_normalize_categories(selected, mode).unique())

    # `Gold` and `GOLD` are one word, but `AA`, `Aa` and `aa` are three codes if each recurs.
    is_code = match_regex(spellings, r"^.{1,3}$|\p{Ll}\p{Lu}")
    codes = spellings.filter(is_code & (np.bincount(indices, minlength=len(spellings)) > 1))
    if count_categories(codes, "case-sensitive") > count_categories(codes, "lowercase"):
        return "case-sensitive"
    if count_categories(spellings, "zero-padded") == count_categories(spellings, "lowercase"):
        return "zero-padded"
    return "lowercase"


def _infer_kind(
    values: pa.Array, name: str, is_majority: Callable[[pa.Array, np.ndarray], bool]
) -> str:
    cells = pc.utf8_lower(sample_cells(values))
    if not len(cells):
        return "left out (empty)"
    if pc.all(pc.equal(cells, cells[0])).as_py() and len(to_text(values).unique()) == 1:
        return "left out (constant)"
    if pa.types.is_dictionary(values.type):
        return "category"
    present = cells.filter(~is_one_of(cells, MISSING_TOKENS))
    if not len(present):
        return _infer_text_kind(to_text(values), cells)
    if is_one_of(
        present, TRUE_TOKENS + FALSE_TOKENS
    ).all():  # a rare third value may not be in the sample
        tokens = pc.utf8_lower(to_text(values).unique())
        if is_one_of(tokens, [*TRUE_TOKENS, *FALSE_TOKENS, *MISSING_TOKENS]).all():
            return "boolean"
    is_zero_padded = match_regex(present, r"^0\d+$").mean() > 0.02
    if not is_zero_padded and is_majority(present, is_number(present)):
        if _is_id_column(present, name):
            return LEFT_OUT_AS_ID
        if not KEY_NAME.search(name) or not match_regex(present, r"^-?\d+(\.0)?$").all():
            return "number"
    elif is_majority(present, match_regex(present, DATE)):
        return "date"
    return _infer_text_kind(to_text(values), cells)


def _is_cell_majority(_cells: pa.Array, is_match: np.ndarray) -> bool:
    return bool(is_match.mean() >= MAJORITY_SHARE)


def _is_majority(cells: pa.Array, is_match: np.ndarray) -> bool:
    """Count by cells or by distinct values, since a word such as `refused` may fill many cells."""
    if _is_cell_majority(cells, is_match):
        return True
    return len(cells.filter(is_match).unique()) >= MAJORITY_SHARE * len(cells.unique())


def _infer_text_kind(values: pa.Array, cells: pa.Array) -> str:
    word_count = pc.mean(pc.count_substring(cells, " ")).as_py() + 1
    if len(values) > SAMPLE_SIZE and word_count <= 3:  # values repeat less often in a sample
        counted_cells = pc.utf8_lower(values.filter(pc.not_equal(values, "")))
    else:
        counted_cells = cells
    counts = np.bincount(factorize_values(counted_cells)[1])
    has_few_values = len(counts) <= MAX_LOW_CARDINALITY and len(counts) < 0.8 * len(counted_cells)
    if has_few_values or (len(counts) <= len(counted_cells) / 2 and word_count <= 3):
        return "category"
    if match_regex(cells, r"^\S*\d\S*$|^[\d\W]*$").mean() <= 0.5:
        return "text"
    is_long_tailed = counts[counts > 1].sum() >= MIN_REPEATED_SHARE * len(counted_cells)
    return "category" if is_long_tailed else LEFT_OUT_AS_ID


def _is_id_column(cells: pa.Array, name: str) -> bool:
    """Distinct whole numbers that are named like an id, count the rows, or are card numbers."""
    if not match_regex(cells, r"^\d+$").all() or len(pc.unique(cells)) < 0.98 * len(cells):
        return False
    numbers = cells.cast(pa.float64()).to_numpy()
    is_row_counter = len(cells) >= 10 and np.ptp(numbers) < len(cells) and numbers.min() <= 1
    is_row_counter &= "rank" not in name.casefold()
    # Amounts vary in length, and Unix times in microseconds or nanoseconds start with 1.
    lengths = pc.binary_length(cells).unique().to_pylist()
    is_long_code = len(lengths) == 1 and lengths[0] >= 15 and not match_regex(cells, "^1").all()
    return bool(ID_NAME.search(name) or name in UNNAMED_INDEXES or is_long_code or is_row_counter)
