"""Reads a graph file as the node table and the edge table that an export would give."""

from dataclasses import replace
from pathlib import Path

from nodewise.errors import UserError
from nodewise.io.files import convert_parse_errors, get_suffix, read_bytes, read_text
from nodewise.io.graph_files.gml import parse_gml
from nodewise.io.graph_files.node_link import parse_node_link
from nodewise.io.graph_files.npz import read_npz
from nodewise.io.graph_files.records import GraphFile, convert_network
from nodewise.io.graph_files.xml_formats import parse_gexf, parse_graphml

__all__ = ["GraphFile", "convert_network", "read_graph_file"]

MAX_FILE_BYTES = 200 * 10**6  # parsing needs about twenty times a file's size in memory
PARSE_ERRORS = SyntaxError, ValueError, LookupError, TypeError, AttributeError, RecursionError
XML_PARSERS = {".graphml": parse_graphml, ".gexf": parse_gexf}  # XML declares its own encoding
TEXT_PARSERS = {".gml": parse_gml, ".json": parse_node_link}


def read_graph_file(path: Path, encoding: str = "") -> GraphFile:
    suffix = get_suffix(path)
    if suffix == ".npz":
        with convert_parse_errors(path, "npz", ValueError, LookupError, TypeError, MemoryError):
            return read_npz(path)
    with convert_parse_errors(path, suffix[1:].upper(), *PARSE_ERRORS):
        if suffix in XML_PARSERS:
            return XML_PARSERS[suffix](path.name, read_bytes(path, MAX_FILE_BYTES))
        if suffix in TEXT_PARSERS:
            text, encoding = read_text(path, encoding, MAX_FILE_BYTES)
            graph_file = TEXT_PARSERS[suffix](path.name, text)
            return replace(graph_file, nodes=replace(graph_file.nodes, encoding=encoding))
    raise UserError(
        f"--graph reads .graphml, .gexf, .gml, node-link .json and .npz files, not {path.name}. "
        "Give a node table with --nodes, and an edge table or edge file with --edges."
    )
