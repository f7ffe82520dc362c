"""Selection of the source and target columns of an edge table."""

import numpy as np
import pytest

from nodewise.errors import UserError
from tests.io.helpers import NUMBERED_NODES, read_as_stored
from tests.tables import (
    NODES,
    assert_same_dataset,
    format_csv,
    get_edge_pairs,
    make_edge_rows,
    read_tables,
)


def make_edges(**value_counts):
    """Return 300 rows in which each column has its count of distinct integers, from 0."""
    columns = (
        np.random.default_rng(index).permutation(300) % count
        for index, count in enumerate(value_counts.values())
    )
    return format_csv([list(value_counts), *zip(*columns, strict=True)])


HUNDRED_NODES = format_csv([["id", "label"], *([index, "xy"[index % 2]] for index in range(100))])


def test_unnamed_first_column_of_ids_is_an_endpoint(tmp_path):
    edges = format_csv([["", "friend", "since"], *([*edge, 2020] for edge in make_edge_rows())])
    assert_same_dataset(read_tables(tmp_path, NODES, edges), read_tables(tmp_path))


@pytest.mark.parametrize(
    "edges",
    [
        "edge_id,node_a,node_b\n0,4,2\n1,5,3\n",
        "id,payer,payee\n0,4,2\n1,5,3\n",
        "count,payer,payee\n1,4,2\n1,5,3\n",
        "kind,payer,day,payee\nloan,4,2024-01-01,2\ngift,5,2024-01-02,3\n",
        "start,end,u,v\n2020,2021,4,2\n2020,2022,5,3\n",
        "payer,payee,fee\n4,2,1\n5,3,1\n4,2,70\n",
        "dst_idx,src_idx\n2,4\n3,5\n",
        "node_id,node_id\n4,2\n5,3\n",
        ",0,1\n0,4,2\n1,5,3\n",
        "4,2,1\n4,2,3\n5,3,2\n",
        "4,2,1\n5,3,1\n",
        "4 pays 2\n5 pays 3\n",
        "# payments of the year\n4 2\n# second half\n5 3\n# end\n",
        "4.000000000000000000e+00 2.000000000000000000e+00\n5.000000000000000000e+00 3.0\n",
    ],
)
def test_endpoints_are_inferred_from_names_and_values(tmp_path, edges):
    assert get_edge_pairs(read_as_stored(tmp_path, NUMBERED_NODES, edges)) == {
        ("4", "2"),
        ("5", "3"),
    }


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ("week,payer,payee\n1,4,2\n2,5,3\n", "endpoint columns cannot be inferred"),
        ("0,4,2\n1,5,3\n2,1,0\n", "endpoint columns cannot be inferred"),
        ("0,1,2,3,4,5,0\n1,2,3,4,5,0,2\n", "two rows"),
        (format_csv([[(row + column) % 2 for column in range(6)] for row in range(6)]), "matrix"),
    ],
)
def test_ambiguous_or_unsupported_layout_is_an_error(tmp_path, edges, message):
    with pytest.raises(UserError, match=message):
        read_tables(tmp_path, NUMBERED_NODES, edges)


@pytest.mark.parametrize(
    ("value_counts", "expected"),
    [
        ({"team_a": 100, "team_b": 100, "score1": 9, "score2": 9}, ("team_a", "team_b")),
        ({"week": 52, "node_a": 100, "node_b": 100}, ("node_a", "node_b")),
        ({"id": 100, "friend": 100, "age": 80}, ("id", "friend")),
        ({"payer": 100, "payee": 100, "fee": 300}, ("payer", "payee")),
    ],
)
def test_small_integer_columns_are_not_endpoints(tmp_path, value_counts, expected):
    roles = read_tables(tmp_path, HUNDRED_NODES, make_edges(**value_counts)).schema["roles"]
    assert (roles["source"], roles["target"]) == expected


@pytest.mark.parametrize(
    "edges",
    [
        make_edges(user=100, friend=100, start_week=52, end_week=52),
        make_edges(home=20, away=20, points_1=90, points_2=90),
        make_edges(week=52, payer=100, payee=105),
        format_csv([["user", "item", "stars"], *([n % 100, f"i{n}", n % 5] for n in range(300))]),
        format_csv([["user", "item", "units"], *([n % 100, f"i{n}", n % 90] for n in range(300))]),
    ],
    ids=["weeks", "points", "week first", "stars", "units"],
)
def test_ambiguous_small_integer_columns_are_an_error(tmp_path, edges):
    with pytest.raises(UserError, match="endpoint columns cannot be inferred"):
        read_tables(tmp_path, HUNDRED_NODES, edges, unknown_nodes="drop")


def test_column_of_unlisted_nodes_is_not_skipped(tmp_path):
    with pytest.raises(UserError, match="endpoint columns cannot be inferred"):
        read_tables(
            tmp_path, NUMBERED_NODES, "user,item,stars\n1,i2,3\n2,i3,4\n", unknown_nodes="add"
        )
