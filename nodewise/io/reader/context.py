"""The inputs that the steps of `read_dataset` share, and the report that they write."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from nodewise.data.schema import Schema
from nodewise.io.files import UNICODE_ENCODINGS
from nodewise.io.spec import TableSource
from nodewise.io.tables.dispatch import read_table
from nodewise.io.tables.edges import UnlistedEndpointsCheck
from nodewise.io.tables.header import TableHints
from nodewise.io.tables.table import Table


@dataclass(frozen=True)
class TrainingContext:
    """What a trained model determines about new tables."""

    schema: Schema  # how the training tables were parsed
    node_ids: list[str] = field(default_factory=list)  # of the training graph, if it is available
    check_unlisted_endpoints: UnlistedEndpointsCheck | None = None


@dataclass
class ReadContext:
    """The arguments of one `read_dataset` call, and the two values that its steps update."""

    spec: TableSource
    directory: Path
    in_memory_files: Mapping[str, Any]
    training: TrainingContext | None
    report_lines: list[str] = field(default_factory=list)
    code_page: str = ""  # the encoding of the text files that are not in UNICODE_ENCODINGS

    @property
    def encoding(self) -> str:
        """source.yaml has one `file_encoding`, so the first detected one applies to all files."""
        return self.code_page or self.spec.file_encoding

    def read_table(self, file_name: str, hints: TableHints) -> Table:
        if file_name in self.in_memory_files:
            return replace(self.in_memory_files[file_name], notes=[])
        return read_table(self.directory / file_name, replace(hints, encoding=self.encoding))

    def record_table(self, table: Table, summary: str) -> None:
        """Store the table's code page, and add a report line with `summary` and its notes."""
        if table.encoding not in ("", *UNICODE_ENCODINGS):
            self.code_page = table.encoding
        encoding = [f"encoding {table.encoding}"] if table.encoding else []
        self.report_lines.append("; ".join([f"{table.name}: {summary}", *encoding, *table.notes]))

    def record_roles(self, roles: dict[str, str]) -> None:
        pairs = (f"{role} {name!r}" for role, name in roles.items() if name)
        self.report_lines.append("  " + ", ".join(pairs))
