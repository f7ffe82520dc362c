"""Infers, validates and matches node ids. An id is text, and is never parsed."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.errors import UserError
from nodewise.io.tables.cells import to_text
from nodewise.io.tables.dates import DATE
from nodewise.io.tables.numbers import sample_cells
from nodewise.io.tables.table import (
    UNNAMED_INDEXES,
    Table,
    factorize_values,
    match_regex,
    normalize_name,
    normalize_unicode,
    to_mask,
)

DEFAULT_ID_NAMES = ("id", "node id", "node", "vertex", "key")
ROW_NUMBER_IDS = {"row-from-0": 0, "row-from-1": 1}  # values of --id, and the first row's id
KEY_NAME = re.compile(
    r"(?i:(^|[\W_])(id|key|(?<!of[\W_])code|zip|zipcode|postcode)$|^id[\W_])"
    r"|[a-z](I[dD]|Key|(?<!Of)Code)$"
)
ID_NAME = re.compile(rf"{KEY_NAME.pattern}|(?i:(^|[\W_])(no|nr|number|index|phone|account)$)")
# Words that end in "id" and name a measurement.
ID_LIKE_WORD = re.compile(r"(?i)(paid|(^|[\W_])(bid|humid|acid|lipid|liquid|fluid))$")
UNKNOWN_INDEX = -1


def infer_id_column(table: Table, label: str | None) -> str:
    """Return the name of the id column, or "row-from-0" if the table has none."""
    if {"Vertex", "ID"} <= table.columns.keys():  # NodeXL's edges refer to the former
        return "Vertex"
    if name := table.find_column("--id", "", DEFAULT_ID_NAMES):
        return name
    names = [name for name in table.columns if name != label]
    if table.index_column in names:
        names.remove(table.index_column)
        # An unnamed index is often only the row number from before the table was saved.
        if table.index_column in UNNAMED_INDEXES and names and _is_named_id(table, names[0]):
            return names[0]
        return table.index_column
    if names and _can_be_id(table, names[0]):
        return names[0]
    return next((n for n in names if KEY_NAME.search(n) and is_unique(table, n)), "row-from-0")


def _is_named_id(table: Table, name: str) -> bool:
    is_named = normalize_name(name).endswith(("id", "name")) and not ID_LIKE_WORD.search(name)
    return is_named and is_unique(table, name)


def is_unique(table: Table, name: str) -> bool:
    return len(table.get_text(name).unique()) == len(table)


def _can_be_id(table: Table, name: str) -> bool:
    """A few repeated or blank values do not exclude a column: `deduplicate_nodes` reports them."""
    cells = sample_cells(table.columns[name])
    if not len(cells):
        return not len(table)
    is_measurement = match_regex(normalize_whole_numbers(cells), rf"^[-+]?\d*[.,]\d+$|{DATE}")
    if pa.types.is_large_list(table.columns[name].type) or (
        is_measurement.mean() > 0.5 and not KEY_NAME.search(name)
    ):
        return False
    distinct_count = len(table.get_text(name).unique())
    if distinct_count >= 0.8 * len(table) - 1:
        return True
    rows = pa.table({key: to_text(values) for key, values in table.columns.items()})
    distinct_row_count = len(rows.group_by(rows.column_names).aggregate([]))
    return 2 * distinct_count >= len(table) and distinct_count == distinct_row_count


def add_row_numbers(table: Table, name: str) -> Table:
    numbers = pa.array(table.record_indices + ROW_NUMBER_IDS[name])
    return replace(table, columns={**table.columns, name: numbers})


def argsort_ids(ids: pa.Array) -> np.ndarray:
    """Sort by length and then by text, so that 9 precedes 10 and the file's order is irrelevant."""
    keys = pa.table({"length": pc.binary_length(ids), "id": ids})
    indices = pc.sort_indices(keys, [("length", "ascending"), ("id", "ascending")])
    return indices.to_numpy().astype(int)


def deduplicate_nodes(table: Table, name: str) -> Table:
    """Sort by the id column `name` and drop identical rows. Raise on a blank or conflicting id."""
    if not len(table):
        raise UserError(f"{table.name} has no rows under its header. Export the table again.")
    table = table.convert_to_text(name)
    table = table.take_rows(argsort_ids(table.columns[name]))
    ids = table.columns[name]
    if len(blank_rows := np.flatnonzero(to_mask(pc.equal(ids, "")))):
        raise UserError(
            f"{table.describe_rows(blank_rows)}: the id ({name!r}) is blank. Fill it in, delete "
            "the row, or name another column with --id (--id row-from-0 numbers the rows)."
        )
    repeated_rows = np.flatnonzero(to_mask(pc.equal(ids[1:], ids[:-1]))) + 1
    for column_name, values in table.columns.items() if len(repeated_rows) else ():
        later = to_text(values.take(repeated_rows))
        earlier = to_text(values.take(repeated_rows - 1))
        differing_rows = repeated_rows[to_mask(pc.not_equal(later, earlier))]
        if len(differing_rows):
            row = table.find_first_row(differing_rows)
            raise UserError(
                f"{table.describe_rows([row - 1, row])}: both have the id {ids[row].as_py()!r}, "
                f"but they differ in {column_name!r}. Keep one of them, or name another column "
                "with --id (--id row-from-0 numbers the rows)."
            )
    if len(repeated_rows):
        table.notes.append(f"{len(repeated_rows):,} repeated rows dropped")
    return table.drop_rows(repeated_rows)


def normalize_whole_numbers(values: pa.Array) -> pa.Array:
    """Write a float such as 12.0 as an integer. In 5,000 and 5.000 the zeros may be thousands."""
    if not match_regex(values, r"^-?\d+[.,]\d").any():
        return values
    values = pc.replace_substring_regex(
        values, r"^(-?\d+)[.,](?:00?|0{4,})$|^(0|-?\d{4,})[.,]000$", r"\1\2"
    )
    # numpy.savetxt writes all digits. A spreadsheet's 1.23457E+11 has lost some.
    is_exact = match_regex(values, r"^-?\d\.\d{15,}e\+(0\d|1[0-4])$")
    if not is_exact.any():
        return values
    numbers = pc.if_else(is_exact, values, None).cast(pa.float64())
    return pc.if_else(is_exact, to_text(numbers), values)


def normalize_ids(ids: pa.Array) -> pa.Array:
    """Remove what exports change: letter case, runs of spaces, and the fraction of a float."""
    ids = normalize_whole_numbers(pc.utf8_lower(normalize_unicode(ids)))
    return pc.replace_substring_regex(ids, r"\s+", " ")


def find_node_indices(table: Table, names: list[str], ids: pa.Array) -> dict[str, np.ndarray]:
    """Return, for each column in `names`, each cell's index in `ids`, or UNKNOWN_INDEX.

    A cell without an exact match is compared after `normalize_ids`.
    """
    columns = {name: table.get_text(name) for name in names}
    with ThreadPoolExecutor() as pool:
        results = pool.map(_find_indices, columns.values(), repeat(ids))
        indices_by_name = dict(zip(columns, results, strict=True))
    if all(indices.min(initial=0) != UNKNOWN_INDEX for indices in indices_by_name.values()):
        return indices_by_name

    keys, key_of_node = factorize_values(normalize_ids(ids))
    node_counts = np.bincount(key_of_node)
    node_of_key = np.empty(len(keys), np.int32)
    node_of_key[key_of_node] = np.arange(len(ids))
    for name, indices in indices_by_name.items():
        values, rows = columns[name], np.flatnonzero(indices == UNKNOWN_INDEX)
        spellings, spelling_of_row = factorize_values(values.take(rows))
        references = _normalize_references(spellings, values, keys)
        key_of_row = _find_indices(references, keys)[spelling_of_row]
        is_matched = key_of_row != UNKNOWN_INDEX
        rows, key_of_row = rows[is_matched], key_of_row[is_matched]
        if (is_ambiguous := node_counts[key_of_row] > 1).any():
            row = rows[is_ambiguous][0]
            pair = ids.filter(key_of_node == key_of_row[is_ambiguous][0])
            raise UserError(
                f"{table.describe_rows(row)}: {values[row].as_py()!r} could be the node "
                f"{pair[0].as_py()!r} or {pair[1].as_py()!r}. Spell it exactly as in the node "
                "table."
            )
        indices[rows] = node_of_key[key_of_row]
        if len(rows):
            table.notes.append(
                f"{len(rows):,} ids in {name!r} matched in another spelling, such as "
                f"{values[rows[0]].as_py()!r} for {ids[indices[rows[0]]].as_py()!r}"
            )
    return indices_by_name


def _normalize_references(spellings: pa.Array, column: pa.Array, keys: pa.Array) -> pa.Array:
    """If every cell of `column` ends in .000, that is a float format, unless thousands are ids."""
    if match_regex(spellings, r"\.000$").any() and match_regex(column, r"^(-?\d+\.000)?$").all():
        as_thousands = pc.replace_substring_regex(spellings, r"^([1-9]\d{0,2})\.", r"\1")
        if not pc.any(pc.is_in(as_thousands, keys)).as_py():
            return pc.replace_substring(spellings, ".000", "")
    return normalize_ids(spellings)


def _find_indices(values: pa.Array, ids: pa.Array) -> np.ndarray:
    return pc.index_in(values, ids).fill_null(UNKNOWN_INDEX).to_numpy().copy()
