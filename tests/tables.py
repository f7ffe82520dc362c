"""Small node and edge tables, and functions that write and read them."""

import csv
import io
from pathlib import Path

import numpy as np

from nodewise.data.matrices import to_dense
from nodewise.io.reader import read_dataset
from nodewise.io.spec import TableSource
from tests.helpers import prepare_data

HEADER = ["id", "spend", "joined", "plan", "active", "about", "segment"]
TOPICS = [("café crème", "espresso, short"), ("trail shoes", 'a 20" bike')]


def make_node_rows(count=24):
    """Return rows for HEADER, which has a column of every kind."""
    return [
        [
            f"n{i}",
            f"{37.25 * i + 900 * (i % 2):.2f}",
            f"2024-{i % 12 + 1:02}-{i % 28 + 1:02}",
            ("basic", "plus", "none")[i % 3],
            ("yes", "no")[i // 2 % 2],
            f"likes {TOPICS[i % 2][i // 2 % 2]} and {'abcdefghijklmnopqrstuvwxyz'[i % 26] * 3}",
            ("Zürich", "north")[i % 2],
        ]
        for i in range(count)
    ]


def make_edge_rows(count=24):
    return [[f"n{i}", f"n{(i + step) % count}"] for i in range(count) for step in (2, 4)]


def format_csv(rows, delimiter=",", **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return buffer.getvalue()


NODES, EDGES = (
    format_csv([HEADER, *make_node_rows()]),
    format_csv([["source", "target"], *make_edge_rows()]),
)


def write_file(directory, name, content):
    if isinstance(content, Path):
        return str(content)
    (directory / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return str(directory / name)


def read_result(directory, nodes=NODES, edges=EDGES, training=None, **flags):
    """Write each table that is not a path to `directory`, and read both with `flags`."""
    files = {"nodes": nodes, "edges": edges}
    files = {
        key: write_file(directory, f"{key}.csv", content)
        for key, content in files.items()
        if content
    }
    default = {"label": "segment"} if "segment" in str(nodes) else {}
    return read_dataset(
        TableSource(kind="tables", **files, **{**default, **flags}), training=training
    )


def read_tables(directory, *tables, **flags):
    return read_result(directory, *tables, **flags).dataset


def read_report(directory, *tables, **flags):
    return "\n".join(read_result(directory, *tables, **flags).report_lines)


def assert_same_dataset(dataset, expected):
    """Assert that every input of training is equal."""
    (dataset, features), (expected, expected_features) = map(prepare_data, (dataset, expected))
    assert dataset.graph.ids == expected.graph.ids
    assert dataset.task.output_names == expected.task.output_names
    assert np.array_equal(dataset.labels, expected.labels)
    assert np.array_equal(dataset.splits, expected.splits)
    assert np.array_equal(
        to_dense(features.columns.values), to_dense(expected_features.columns.values)
    )
    assert np.array_equal(
        to_dense(features.normalized_adjacency), to_dense(expected_features.normalized_adjacency)
    )


def get_edge_pairs(dataset):
    """Return the edges as (source id, target id) pairs."""
    ids, (targets, sources) = dataset.graph.ids, dataset.graph.adjacency.nonzero()
    return {(ids[source], ids[target]) for source, target in zip(sources, targets, strict=True)}
