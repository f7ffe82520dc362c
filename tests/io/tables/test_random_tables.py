"""Properties of the table reader on seeded random input."""

import random

import pytest

from nodewise.errors import UserError
from tests.tables import NODES, format_csv, get_edge_pairs, read_tables


@pytest.mark.parametrize("seed", range(20))
def test_ids_and_edges_round_trip_in_any_dialect(tmp_path, seed):
    generator = random.Random(seed)
    ids = [str(i) + "".join(generator.choices('aZé,;|" 名0', k=3)) + "x" for i in range(12)]
    labels = {node: "pq"[i % 2] for i, node in enumerate(ids)}
    edges = {tuple(generator.choices(ids, k=2)) for _ in range(20)}
    dialect = {
        "delimiter": generator.choice(",;\t|"),
        "lineterminator": generator.choice(["\n", "\r\n"]),
    }
    encoding = generator.choice(["utf-8", "utf-8-sig", "utf-16"])
    tables = [["id", "label"], *labels.items()], [["source", "target"], *sorted(edges)]
    dataset = read_tables(
        tmp_path, *(format_csv(rows, **dialect).encode(encoding) for rows in tables)
    )
    assert {
        n: dataset.task.output_names[c]
        for n, c in zip(dataset.graph.ids, dataset.labels, strict=True)
    } == labels
    assert get_edge_pairs(dataset) == edges


@pytest.mark.parametrize("seed", range(20))
def test_corrupted_table_is_read_or_raises_user_error(tmp_path, seed):
    generator, content = random.Random(seed), bytearray(NODES.encode())
    for _ in range(generator.randint(1, 6)):
        start = generator.randrange(len(content))
        content[start : start + generator.randrange(30)] = bytes(
            generator.choices(b'",\n;\xff1 ', k=2)
        )
    try:
        assert len(read_tables(tmp_path, bytes(content), None, label="7")) <= 30
    except UserError as error:
        assert "nodes.csv" in str(error)
