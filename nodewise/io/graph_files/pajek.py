"""Pajek's .net format.

networkx's parser merges vertices that share a label, and reads every section after the first as
part of that one, so it is not used.
"""

import re
from collections.abc import Collection, Iterator
from typing import Any

from nodewise.io.graph_files.records import EdgeRecord, build_edge_table
from nodewise.io.tables.table import Table

TOKEN = re.compile(r'"[^"]*"|\S+')
SECTIONS = ("*network", "*vertices", "*arcs", "*edges", "*arcslist", "*edgeslist")


def parse_pajek(file_name: str, text: str, node_ids: Collection[str]) -> Table:
    """Endpoints are the vertices' labels, unless more of their numbers are in `node_ids`."""
    labels: dict[str, str] = {}
    edges: list[EdgeRecord] = []
    for section, row_number, tokens in _iterate_rows(text):
        if section == "*vertices":
            labels[tokens[0]] = tokens[min(1, len(tokens) - 1)]
        elif section.endswith("list"):
            edges += [
                EdgeRecord(tokens[0], target, {}, section == "*arcslist") for target in tokens[1:]
            ]
        elif section != "*network":
            if len(tokens) < 2:
                raise ValueError(f"row {row_number} of {section} has one vertex")
            edges.append(
                EdgeRecord(tokens[0], tokens[1], _parse_weight(tokens), section == "*arcs")
            )

    label_matches = len({label for label in labels.values() if label in node_ids})
    uses_labels = label_matches >= max(1, sum(number in node_ids for number in labels))
    if uses_labels:
        edges = [
            EdgeRecord(labels.get(source, source), labels.get(target, target), attributes, directed)
            for source, target, attributes, directed in edges
        ]
    table = build_edge_table(file_name, edges)
    table.notes.append(f"vertices matched to nodes by {'label' if uses_labels else 'number'}")
    return table


def _iterate_rows(text: str) -> Iterator[tuple[str, int, list[str]]]:
    """Yield each row's section, number in that section and tokens."""
    section, row_number = "*network", 0
    for line in text.splitlines():
        tokens = [token.strip('"') for token in TOKEN.findall(line)]
        if not tokens or tokens[0].startswith(("%", "#")):
            continue
        row_number += 1
        if tokens[0].startswith("*"):
            section, row_number = tokens[0].lower(), 0
            if section not in SECTIONS:
                raise ValueError(f"the section {tokens[0]} is not read; use *Arcs or *Edges")
        else:
            yield section, row_number, tokens


def _parse_weight(tokens: list[str]) -> dict[str, Any]:
    """The third token is the weight, or else the first drawing parameter."""
    try:
        return {"weight": float(tokens[2])}
    except (IndexError, ValueError):
        return {}
