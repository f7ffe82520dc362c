"""Endpoint matching, unknown nodes and weights."""

import pytest

from nodewise.data.matrices import to_dense
from nodewise.errors import UserError
from tests.io.helpers import (
    NAMED_NODES,
    NODES_WITHOUT_IDS,
    NUMBERED_NODES,
    THREE_NODES,
    read_as_stored,
)
from tests.tables import EDGES, NODES, assert_same_dataset, format_csv, get_edge_pairs, read_tables


def test_dropping_all_edges_is_an_error(tmp_path):
    with pytest.raises(UserError, match="all of its 1 edges were dropped"):
        read_tables(tmp_path, NODES, "source,target\na,b\n", unknown_nodes="drop")


def test_unknown_nodes_rule_applies_to_unknown_and_blank_endpoints(tmp_path):
    edges = "source,target\na,b\nb,z\nc,\n\\N,a\nZ,c\n"
    message = "row 3, row 4, row 5: 4 of 5 edges .* --unknown-nodes drop.* --unknown-nodes add"
    with pytest.raises(UserError, match=message):
        read_tables(tmp_path, THREE_NODES, edges)
    assert get_edge_pairs(read_tables(tmp_path, THREE_NODES, edges, unknown_nodes="drop")) == {
        ("a", "b")
    }
    dataset = read_tables(tmp_path, THREE_NODES, edges, unknown_nodes="add")
    assert get_edge_pairs(dataset) == {("a", "b"), ("b", "Z"), ("Z", "c")}
    assert dataset.labels.tolist() == [0, 1, 0, -1]


@pytest.mark.parametrize("rule", ["error", "drop", "add"])
def test_error_names_the_column_that_the_endpoints_match(tmp_path, rule):
    tables = "id,name,label\n1,ada,x\n2,bo,y\n", "from,to\nada,bo\n"
    with pytest.raises(UserError, match="--id 'name'"):
        read_tables(tmp_path, *tables, unknown_nodes=rule)
    assert get_edge_pairs(read_tables(tmp_path, *tables, id="name")) == {("ada", "bo")}


def test_weights_and_self_loops(tmp_path):
    dataset = read_tables(
        tmp_path, THREE_NODES, "source,target,weight\na,b,2\na,b,5\nb,c,0\nc,c,1\n"
    )
    assert to_dense(dataset.graph.adjacency).tolist() == [[0, 0, 0], [5, 0, 0], [0, 0, 1]]
    assert_same_dataset(read_tables(tmp_path, NODES, EDGES + "n3,n3\n"), read_tables(tmp_path))


@pytest.mark.parametrize("weight", ["-1", "NaN", "inf", "", "heavy", "1e99"])
def test_invalid_weight_error_names_the_row(tmp_path, weight):
    edges = f"source,target,weight\na,b,1\nb,c,{weight}\n"
    with pytest.raises(UserError, match=r"edges\.csv, row 3: the weight"):
        read_tables(tmp_path, THREE_NODES, edges)
    assert read_tables(tmp_path, THREE_NODES, edges, weight="none").graph.adjacency.sum() == 2


def test_endpoints_that_are_row_numbers_require_the_id_flag(tmp_path):
    with pytest.raises(UserError, match=r"row number from 0\. Add --id row-from-0"):
        read_tables(tmp_path, NAMED_NODES, "source,target\n0,2\n", unknown_nodes="add")
    with pytest.raises(UserError, match="--id 'row-from-0' or --id 'row-from-1'"):
        read_tables(tmp_path, NODES_WITHOUT_IDS, "source,target\n1,2\n")
    assert get_edge_pairs(
        read_tables(tmp_path, NODES_WITHOUT_IDS, "source,target\n1,3\n", id="row-from-1")
    ) == {("1", "3")}
    repeated_ids = format_csv(
        [["user", "n", "label"], *([n // 3, n, "xy"[n % 2]] for n in range(9))]
    )
    with pytest.raises(UserError, match="--id 'user'"):
        read_tables(tmp_path, repeated_ids, "source,target\n0,2\n")


def test_row_numbers_do_not_replace_a_column_that_the_edges_match(tmp_path):
    with pytest.raises(UserError, match="--id 'user'"):
        read_tables(
            tmp_path, "spend,user,label\n0.5,2,x\n1.5,0,y\n2.5,1,x\n", "source,target\n0,2\n"
        )


def test_konect_weights_are_read(tmp_path):
    edges = "% asym positive\n% 2 6 6\n1 2 3\t1000000000\n2 5 1\t1000000001\n"
    adjacency = to_dense(read_as_stored(tmp_path, NUMBERED_NODES, edges).graph.adjacency)
    assert (adjacency[2, 1], adjacency.sum()) == (3, 4)
