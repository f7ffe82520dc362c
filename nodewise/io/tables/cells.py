"""Column types: what a `Table` stores for each kind of input, and its conversion to text.

A column is trimmed text with "" for a blank, or one of these with null for a blank: numbers, dates
or timestamps, lists of numbers, a dictionary array (a declared category), or a struct of `text` and
`number` for a spreadsheet column that has cells of both types.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

NUMBER_CLASSES = (int, float, Decimal, np.integer, np.floating)
UUID_TYPES = (pa.uuid(), pa.binary(16))


def is_number_type(data_type: pa.DataType) -> bool:
    return types.is_integer(data_type) or types.is_floating(data_type)


def convert_column(values: Any) -> pa.Array | None:
    """Convert an Arrow array or Python values to a column. Return None for an unsupported type."""
    if isinstance(values, pa.ChunkedArray):
        values = values.combine_chunks()
    if not isinstance(values, pa.Array):
        return _convert_objects(values)
    try:
        return _convert_array(values)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None


def to_text(values: pa.Array) -> pa.Array:
    """Format a column as text, with "" for a blank and no fraction on a whole number."""
    if types.is_string(values.type) and not values.null_count:
        return values
    if types.is_struct(values.type):
        return values.field("text")
    if types.is_dictionary(values.type):
        values = to_text(values.dictionary).take(values.indices)
    elif types.is_large_list(values.type):
        elements = pc.binary_join(values.cast(pa.list_(pa.string())), ", ")
        values = pc.binary_join_element_wise("[", elements, "]", "")
    elif types.is_floating(values.type):
        is_whole = pc.and_(pc.equal(values, pc.floor(values)), pc.less(pc.abs(values), 2.0**53))
        digits = pc.if_else(is_whole, values, None).cast(pa.int64()).cast(pa.string())
        values = pc.coalesce(digits, values.cast(pa.string()))
    return values.cast(pa.string()).fill_null("")


def format_cell(value: Any) -> str:
    """Format a Python value as `to_text` formats a column."""
    if value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>", "NaT")):
        return ""
    if isinstance(value, float | Decimal) and math.isfinite(value) and value == int(value):
        return str(int(value))
    return str(value).strip()


def _convert_array(values: pa.Array) -> pa.Array | None:
    data_type = values.type
    if types.is_integer(data_type) or types.is_timestamp(data_type) or types.is_date(data_type):
        return values
    if types.is_floating(data_type):
        values = values.cast(pa.float32()) if types.is_float16(data_type) else values
        return pc.if_else(pc.is_nan(values), None, values)
    if types.is_decimal(data_type):
        with suppress(pa.ArrowInvalid):
            return values.cast(pa.int64())
        with suppress(pa.ArrowInvalid):  # whole numbers beyond 64 bits stay exact, as text
            return to_text(values.cast(pa.decimal256(76, 0)))
        return values.cast(pa.string()).cast(pa.float64())  # the direct cast rounds 0.1 wrongly
    if types.is_duration(data_type):
        seconds = values.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s")
        return pa.array(seconds, from_pandas=True)
    if data_type in UUID_TYPES:
        raw_ids = values.cast(pa.binary(16)).to_pylist()
        return pa.array([str(UUID(bytes=raw)) if raw else "" for raw in raw_ids], pa.string())
    if types.is_dictionary(data_type):
        categories = _convert_array(values.dictionary)
        if categories is None or not is_number_type(categories.type):
            return _convert_array(values.dictionary_decode())
        return values
    if isinstance(data_type, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        is_vector = is_number_type(data_type.value_type)
        return values.cast(pa.large_list(pa.float64()), safe=False) if is_vector else None
    return None if types.is_nested(data_type) else pc.utf8_trim_whitespace(to_text(values))


def _convert_objects(values: Sequence[Any]) -> pa.Array:
    classes = set(map(type, values)) - {type(None)}
    number_classes = {c for c in classes if issubclass(c, NUMBER_CLASSES) and c is not bool}
    if classes == number_classes or all(
        issubclass(c, list | np.ndarray | timedelta) for c in classes
    ):
        with suppress(pa.ArrowException, OverflowError, TypeError):
            if (column := _convert_array(pa.array(values, from_pandas=True))) is not None:
                return column
    text = pa.array([format_cell(value) for value in values], pa.string())
    if not number_classes:
        return text
    numbers = [float(value) if type(value) in number_classes else None for value in values]
    return pa.StructArray.from_arrays(
        [text, pa.array(numbers, pa.float64(), from_pandas=True)], ["text", "number"]
    )
