"""A table, independent of its file format. cells.py lists the types of its columns."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Self
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.errors import UserError, format_list, suggest_name
from nodewise.io.tables.cells import convert_column, to_text

MAX_COLUMN_COUNT = 20_000
DATABASE_NULL = "\\N"  # how databases export a null
PANDAS_INDEX = "__index_level_0__"  # the column of an unnamed index in Parquet
UNNAMED_INDEXES = ("1", PANDAS_INDEX)
DUPLICATE_SUFFIX = " (again)"  # makes a repeated column name unique; saved schemas contain it


def normalize_name(name: str) -> str:
    """Remove the letter case, spaces and punctuation of a column name."""
    return "".join(filter(str.isalnum, normalize("NFKC", name).casefold()))


def to_mask(flags: pa.Array) -> np.ndarray:
    return flags.to_numpy(zero_copy_only=False)


def is_one_of(values: pa.Array, tokens: Iterable[str]) -> np.ndarray:
    return to_mask(pc.is_in(values, _make_token_array(tuple(tokens))))


@lru_cache(16)  # a wide table has the same few sets tested for each column
def _make_token_array(tokens: tuple[str, ...]) -> pa.Array:
    return pa.array(tokens, pa.string())


def match_regex(values: pa.Array, pattern: str) -> np.ndarray:
    return to_mask(pc.match_substring_regex(values, pattern))


def normalize_unicode(values: pa.Array) -> pa.Array:
    """Apply NFKC, which unifies full-width letters, combining accents and no-break spaces."""
    if pc.all(pc.string_is_ascii(values)).as_py() is False:
        return pa.array([normalize("NFKC", text) for text in values.to_pylist()], pa.string())
    return values


def cast_text(values: pa.Array, data_type: pa.DataType) -> pa.Array | None:
    """The fast path of a parser: return None unless Arrow can cast every non-blank cell."""
    try:
        for part in (values[:100], values):  # a failing cast is slow on a whole column
            result = pc.if_else(pc.equal(part, ""), None, part).cast(data_type)
    except pa.ArrowInvalid:
        return None
    return result


def factorize_values(values: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """Return the distinct values, and each cell's index among them."""
    encoded = values.dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()


@dataclass(frozen=True)
class Table:
    name: str  # for messages: the file name, with the sheet name if there are several sheets
    columns: dict[str, pa.Array]
    record_indices: np.ndarray  # each row's index among the file's records
    describe_record: Callable[[int], str]  # maps a record index to text such as "row 7"
    separator: str = ""
    notes: list[str] = field(default_factory=list)  # for the report; derived tables share the list
    index_column: str = ""  # a pandas index or R's row names
    encoding: str = ""  # of a text file

    @classmethod
    def from_cells(
        cls,
        table_name: str,
        header: Sequence[str] | None,
        cells: Sequence[Any],
        describe_record: Callable[[int], str],
        separator: str = "",
    ) -> Self:
        """Build a table without the blank rows and the rows that repeat the header.

        Args:
            header: The column names. A column without one is named by its position from 1.
            cells: For each column, an Arrow array or a sequence of Python values.
        """
        if len(cells) > MAX_COLUMN_COUNT:
            raise UserError(
                f"{table_name} has {len(cells):,} columns, and the limit is {MAX_COLUMN_COUNT:,}. "
                "Pass sparse features as a separate file, with --features."
            )
        columns: dict[str, pa.Array] = {}
        notes = []
        for index, values in enumerate(cells):
            name = (header[index] if header else "") or str(index + 1)
            while name in columns:
                name += DUPLICATE_SUFFIX
            if (column := convert_column(values)) is None:
                notes.append(f"the column {name!r} of type {values.type} is not read")
                column = pa.repeat("", len(values))
            columns[name] = column
        index_column = "1" if header and len(header) > 2 and not header[0] and header[1] else ""
        indices = np.arange(len(cells[0]))
        table = cls(table_name, columns, indices, describe_record, separator, notes, index_column)
        if len(cells) == 1:  # a blank is an unlabelled node, and a label may equal the header
            return table
        for skipped_row in ([""] * len(cells), *([header] if header else [])):
            table = table.drop_rows(table._find_equal_rows(skipped_row))
        return table

    def __len__(self) -> int:
        return len(self.record_indices)

    @property
    def has_header(self) -> bool:
        return not all(name.isdecimal() for name in self.columns)

    def get_text(self, name: str) -> pa.Array:
        return to_text(self.columns[name])

    def convert_to_text(self, *names: str) -> Self:
        return replace(self, columns=self.columns | {name: self.get_text(name) for name in names})

    def get_cell(self, name: str, row: int) -> str:
        return to_text(self.columns[name].slice(row, 1))[0].as_py()

    def get_reference(self, name: str) -> str:
        """Return the flag value that selects this column: its position if `name` is repeated."""
        if name.removesuffix(DUPLICATE_SUFFIX) + DUPLICATE_SUFFIX in self.columns:
            return str(list(self.columns).index(name) + 1)
        return name

    def take_rows(self, rows: np.ndarray) -> Self:
        columns = {name: values.take(rows) for name, values in self.columns.items()}
        return replace(self, columns=columns, record_indices=self.record_indices[rows])

    def drop_rows(self, rows: np.ndarray) -> Self:
        return self.take_rows(np.delete(np.arange(len(self)), rows)) if len(rows) else self

    def describe_rows(self, rows: Any) -> str:
        """Return the table's name and the locations of the first three of `rows`."""
        indices = np.sort(self.record_indices[np.atleast_1d(rows)])[:3]
        return f"{self.name}, {format_list(self.describe_record(int(i)) for i in indices)}"

    def describe_cell(self, name: str, rows: Any) -> str:
        """Return the location and value of the cell in the first of `rows`."""
        row = self.find_first_row(np.atleast_1d(rows))
        return f"{self.describe_rows(row)}: {self.get_cell(name, row)!r} in the column {name!r}"

    def find_first_row(self, rows: np.ndarray) -> int:
        """Return the element of `rows` that comes first in the file."""
        return int(rows[self.record_indices[rows].argmin()])

    def match_column(self, reference: str) -> str | None:
        """Match `reference` as an exact name, a normalized name, or a position from 1."""
        if reference in self.columns:
            return reference
        key = normalize_name(reference)
        matching = [name for name in self.columns if key and normalize_name(name) == key]
        if len(matching) == 1:
            return matching[0]
        if reference.isdecimal() and 1 <= int(reference) <= len(self.columns):
            return list(self.columns)[int(reference) - 1]
        return None

    def find_column(self, flag: str, requested: str, defaults: Sequence[str] = ()) -> str | None:
        """Return the column `requested` or, if that is empty, the first of `defaults` that exists.

        Raises a UserError that names `flag` if the column `requested` does not exist.
        """
        references = [requested] if requested else defaults
        name = next(filter(None, map(self.match_column, references)), None)
        if requested and name is None:
            raise UserError(
                f"{self.name} has no column {requested!r}, which {flag} names. "
                f"{suggest_name(requested, self.columns)} A position from 1 is also valid."
            )
        if f"{name}{DUPLICATE_SUFFIX}" in self.columns and not requested.isdecimal():
            raise UserError(f"{self.name} has two columns named {name!r}. Rename one.")
        return name

    def _find_equal_rows(self, cells: Sequence[str]) -> np.ndarray:
        rows = None
        for values, cell in zip(self.columns.values(), cells, strict=True):
            values = to_text(values if rows is None else values.take(rows))
            equal_rows = np.flatnonzero(to_mask(pc.equal(values, cell)))
            rows = equal_rows if rows is None else rows[equal_rows]
            if not len(rows):
                break
        assert rows is not None
        return rows
