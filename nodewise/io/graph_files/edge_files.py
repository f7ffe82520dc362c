"""Files given with --edges that are in a graph format and are not tables."""

import ast
import gzip
import io
import re
import zlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
from scipy import sparse

from nodewise.errors import UserError
from nodewise.io.files import convert_parse_errors, get_suffix, read_text
from nodewise.io.graph_files import MAX_FILE_BYTES, PARSE_ERRORS
from nodewise.io.graph_files.pajek import parse_pajek
from nodewise.io.graph_files.records import EdgeRecord, build_edge_table
from nodewise.io.tables.table import Table

Parser = Callable[[str, str, Collection[str]], Table]  # file name, text and node ids
SIGNATURE_BYTES = 2**16
MATRIX_MARKET_SIGNATURE = re.compile(r"%%?MatrixMarket\s", re.IGNORECASE)
PAJEK_SIGNATURE = re.compile(r"(?:\s|[%#].*)*+\*(network|vertices)\b", re.IGNORECASE)
EDGE_LIST_SIGNATURE = re.compile(r"(?:\s|#.*)*+[^{\n]+[\t ,;]\{('.*)?\}\r?$", re.MULTILINE)
EDGE_LIST_LINE = re.compile(r"(?P<endpoints>[^{]+)(?P<delimiter>[\t ,;])(?P<attributes>\{.*\})")
NUMPY_SCALAR = re.compile(r"\bnp\.\w+\(([^()]*)\)")  # the repr of NumPy 2, np.float64(0.5)


def read_edge_file(
    path: Path, edge_format: tuple[str, Parser], node_ids: pa.Array, encoding: str
) -> Table:
    format_name, parse = edge_format
    text, encoding = read_text(path, encoding, MAX_FILE_BYTES)
    remedy = "Export it again or, if it is a table, name its columns with --source and --target."
    with convert_parse_errors(
        path, format_name, *PARSE_ERRORS, MemoryError, OverflowError, remedy=remedy
    ):
        table = parse(path.name, text, set(node_ids.to_pylist()))
    table.notes.insert(0, f"read as {format_name}")
    return replace(table, encoding=encoding)


def detect_edge_format(path: Path) -> tuple[str, Parser] | None:
    """Return the name and the parser of the file's graph format, or None for a table."""
    if get_suffix(path) in (".graphml", ".gexf", ".gml"):
        raise UserError(f"{path.name} has both nodes and edges. Give it alone, with --graph.")
    if get_suffix(path) == ".sif":
        return "SIF", _parse_sif
    if get_suffix(path) == ".adjlist":
        return "adjacency list", _parse_adjacency_list
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            head = file.read(SIGNATURE_BYTES).decode("utf-8-sig", "replace")
    except (OSError, EOFError, zlib.error):
        return None  # the table reader reports it
    if MATRIX_MARKET_SIGNATURE.match(head):
        return "Matrix Market", _parse_matrix_market
    if PAJEK_SIGNATURE.match(head):
        return "Pajek", parse_pajek
    if EDGE_LIST_SIGNATURE.match(head):
        return "networkx edge list", _parse_edge_list
    return None


def _parse_matrix_market(file_name: str, text: str, node_ids: Collection[str]) -> Table:
    from scipy.io import mminfo, mmread

    data = f"{text}\n".encode()
    row_count, column_count, _, _, field, _ = mminfo(io.BytesIO(data))
    if row_count != column_count or field == "complex":
        raise UserError(
            f"{file_name} is a {field} matrix of {row_count:,} by {column_count:,}. An adjacency "
            "matrix is square and real: export one, or give a table of sources and targets."
        )
    matrix = sparse.coo_array(mmread(io.BytesIO(data), spmatrix=False))
    first_id = 0 if "0" in node_ids and str(row_count) not in node_ids else 1
    columns = {"source": matrix.row + first_id, "target": matrix.col + first_id}
    if field != "pattern":
        columns["weight"] = matrix.data

    def describe_entry(index: int) -> str:
        return f"entry ({matrix.row[index] + 1}, {matrix.col[index] + 1})"

    cells = [pa.array(values) for values in columns.values()]
    table = Table.from_cells(file_name, list(columns), cells, describe_entry)
    table.notes.append(f"the first row and column are the node {first_id}")
    return table


def _iterate_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield the number and content of each line that is neither blank nor a comment."""
    for line_number, line in enumerate(text.splitlines(), 1):
        if (content := line.strip()) and not content.startswith("#"):
            yield line_number, content


def _parse_sif(file_name: str, text: str, _node_ids: Collection[str]) -> Table:
    """A line is a source, an interaction type and targets. Any tab makes tabs the delimiter."""
    delimiter = "\t" if "\t" in text else None
    rows, line_numbers = [], []
    for line_number, line in _iterate_lines(text):
        source, *fields = filter(None, line.split(delimiter))
        if len(fields) == 1:
            raise ValueError(f"line {line_number} needs a source, an interaction and a target")
        rows += [(source, fields[0], target) for target in fields[1:]]
        line_numbers += [line_number] * len(fields[1:])
    cells = list(zip(*rows, strict=True)) or [()] * 3
    header = ["source", "interaction", "target"]
    return Table.from_cells(file_name, header, cells, lambda index: f"line {line_numbers[index]}")


def _parse_adjacency_list(file_name: str, text: str, _node_ids: Collection[str]) -> Table:
    """A line is a source and its targets."""
    text = re.sub(r"(?m)(^|[ \t])#.*", "", text)
    delimiter = next((character for character in "\t," if character in text), None)
    edges = []
    for _, line in _iterate_lines(text):
        source, *targets = filter(None, line.split(delimiter))
        edges += [EdgeRecord(source, target, {}) for target in targets]
    return build_edge_table(file_name, edges)


def _parse_edge_list(file_name: str, text: str, _node_ids: Collection[str]) -> Table:
    """A line is a source, a target and a Python dict. networkx's parser skips malformed lines."""
    edges = []
    for line_number, line in _iterate_lines(text):
        try:
            if not (match := EDGE_LIST_LINE.fullmatch(line)):
                raise ValueError
            source, target = filter(None, match["endpoints"].split(match["delimiter"]))
            attributes = dict(ast.literal_eval(NUMPY_SCALAR.sub(r"\1", match["attributes"])))
        except PARSE_ERRORS:
            raise ValueError(f"line {line_number} is not two ids and a dict of literals") from None
        edges.append(EdgeRecord(source, target, attributes))
    return build_edge_table(file_name, edges)
