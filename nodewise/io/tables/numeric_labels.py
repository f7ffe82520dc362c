"""Parses a label column of numbers, and tells measurements from numeric codes."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.errors import UserError
from nodewise.io.spec import TableSource
from nodewise.io.tables.ids import KEY_NAME, normalize_ids
from nodewise.io.tables.labels import normalize_tokens
from nodewise.io.tables.numbers import (
    MAJORITY_SHARE,
    MISSING_TOKENS,
    is_number,
    parse_number_column,
    parse_numbers,
    sample_cells,
)
from nodewise.io.tables.table import Table, is_one_of, match_regex
from nodewise.tasks.regression import find_label_problem

BLANK_TOKENS = {token for token in MISSING_TOKENS if "inf" not in token}
CODE_NAME = re.compile(
    r"(?i)(^|[\W_])(zip|post(al)?|fips|code|year|class|category|cluster)s?($|[\W_])"
)
SENTINELS = (-1, *(sign * (10**digits - 1) for sign in (-1, 1) for digits in range(2, 9)))
MIN_SENTINEL_RATIO = 3  # of a sentinel's magnitude to that of every other label


def is_numeric(cells: pa.Array) -> bool:
    """Whether nearly all of `cells`, which are text, are numbers or blanks."""
    sample = sample_cells(cells.filter(~is_one_of(pc.utf8_lower(cells), BLANK_TOKENS)))
    return len(sample) > 0 and is_number(sample).mean() >= MAJORITY_SHARE


def is_measurement(name: str, values: pa.Array) -> bool:
    """Whether a column's many distinct `values`, as text, are quantities and not codes or ids."""
    if not is_numeric(values):
        return False
    numbers = values.filter(is_number(values))
    integers = numbers.filter(match_regex(numbers, r"^-?\d+(\.0)?$"))
    if len(integers) < len(numbers):
        return True
    digits = pc.replace_substring_regex(integers, r"^-|\.0$", "")
    has_fixed_width = len(pc.utf8_length(digits).unique()) == 1  # as years and most codes have
    is_counter = np.ptp(parse_numbers(integers, ".")) < len(integers) / MAJORITY_SHARE
    has_code_name = KEY_NAME.search(name) or CODE_NAME.search(name)
    return not (
        has_fixed_width or is_counter or has_code_name or match_regex(digits, r"^0\d").any()
    )


def parse_numeric_labels(table: Table, name: str, spec: TableSource) -> np.ndarray:
    """Return NaN where a cell is blank, is in `spec.missing` or is not a finite number."""
    values = parse_number_column(table, name, spec.decimal)
    missing_values = parse_numbers(pa.array(spec.missing, pa.string()), spec.decimal)
    return np.where(np.isin(values, missing_values), np.nan, values) + 0.0  # turns -0.0 into 0.0


def check_numeric_labels(table: Table, name: str, spec: TableSource, values: np.ndarray) -> None:
    """Raise unless `values`, the result of `parse_numeric_labels`, can be learned."""
    rows = np.flatnonzero(np.isnan(values))
    cells = table.get_text(name).take(rows)
    is_blank = is_one_of(pc.utf8_lower(cells), BLANK_TOKENS)
    is_blank |= is_one_of(normalize_ids(cells), normalize_tokens(spec.missing))
    is_blank |= ~np.isnan(parse_number_column(table, name, spec.decimal)[rows])  # in spec.missing
    if len(rows := rows[~is_blank]):
        row = table.find_first_row(rows)
        raise UserError(
            f"{table.describe_rows(row)}: the label {table.get_cell(name, row)!r} in the column "
            f"{name!r} is not a finite number (rows like it: {len(rows):,}). Correct it or, if it "
            "means no label, add it with --missing. For classes, use --task classification."
        )
    if problem := find_label_problem(values):
        raise UserError(f"{table.name}: the label column {name!r} {problem}")
    sentinel = _find_sentinel(values[~np.isnan(values)])
    if sentinel and sentinel not in parse_numbers(pa.array(spec.keep, pa.string()), "."):
        rows = np.flatnonzero(values == sentinel)
        raise UserError(
            f"{table.describe_rows(rows)}: {len(rows):,} nodes have the label {sentinel}, which is "
            f"unlike the others. If it means no label, add --missing={sentinel}. If it is a "
            f"value, add --keep={sentinel}."
        )


def _find_sentinel(values: np.ndarray) -> int | None:
    """A value such as -1 or 9999 that is the only negative one, or is far beyond all others."""
    for sentinel in filter({values.min(), values.max()}.__contains__, SENTINELS):
        others = values[values != sentinel]
        if sentinel < 0 <= others.min() or abs(sentinel) > MIN_SENTINEL_RATIO * abs(others).max():
            return sentinel
    return None
