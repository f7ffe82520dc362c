"""Inference, validation and matching of node ids."""

from itertools import pairwise

import pytest

from nodewise.errors import UserError
from tests.io.helpers import (
    NAMED_NODES,
    NODES_WITHOUT_IDS,
    NUMBERED_NODES,
    THREE_NODES,
    read_as_stored,
)
from tests.tables import format_csv, get_edge_pairs, read_report, read_tables


def test_ids_are_kept_verbatim(tmp_path):
    ids = ["7", "007", "1E5", "100000", "NA", "null", str(2**53), str(2**53 + 1), "#tag", "a", "A"]
    nodes = format_csv([["id", "label"], *([node, "xy"[i % 2]] for i, node in enumerate(ids))])
    chain = list(pairwise(ids))
    dataset = read_tables(tmp_path, nodes, format_csv(chain))
    assert sorted(dataset.graph.ids) == sorted(ids)
    assert get_edge_pairs(dataset) == set(chain)


def test_normalized_id_is_matched_and_reported(tmp_path):
    tables = "id,label\n12,x\nAda ,y\n3.0,x\n", "source,target\n12.0, ADA\n3,12\n"
    assert get_edge_pairs(read_tables(tmp_path, *tables)) == {("12", "Ada"), ("3.0", "12")}
    assert "'12.0' for '12'" in read_report(tmp_path, *tables)
    with pytest.raises(
        UserError, match=r"row 2: 'ada' could be the node '(Ada' or 'ADA|ADA' or 'Ada)'"
    ):
        read_tables(tmp_path, "id,label\nAda,x\nADA,y\n", "source,target\nada,Ada\n")


def test_repeated_id_is_an_error_unless_the_rows_are_identical(tmp_path):
    assert "4 rows read, 3 nodes kept" in read_report(tmp_path, THREE_NODES + "a,x\n", None)
    with pytest.raises(UserError, match="row 2, row 5: both have the id 'a'"):
        read_tables(tmp_path, THREE_NODES + "a,y\n", None)
    with pytest.raises(UserError, match=r"row 5: the id .* is blank"):
        read_tables(tmp_path, THREE_NODES + ",y\n", None)


def test_thousands_separators_do_not_merge_classes_or_ids(tmp_path):
    nodes = 'id,label\n1,10\n2,"10,000"\n1000,10.0\n'
    assert read_tables(tmp_path, nodes, None).task.output_names == ("10", "10,000")
    with pytest.raises(UserError, match="such as '1,000'"):
        read_tables(tmp_path, nodes, 'source,target\n"1,000",2\n')


@pytest.mark.parametrize(
    ("nodes", "expected_ids"),
    [
        (NODES_WITHOUT_IDS, ["0", "1", "2"]),
        ("day,label\n2024-01-01,x\n2024-01-02,y\n", ["0", "1"]),
        ("color,n,label\nred,1,x\nred,2,y\nred,3,x\nred,3,x\n", ["0", "1", "2", "3"]),
        ("spend,shop_id,label\n0.5,7,x\n1.5,9,y\n", ["7", "9"]),
        ("vertex,id,label\np,7,x\nq,9,y\n", ["7", "9"]),
        (",paid,label\n0,70,x\n1,90,y\n", ["0", "1"]),
        ("person,label\nbo,x\ncy,y\nbo,x\ncy,y\n", ["bo", "cy"]),
    ],
)
def test_id_column_is_inferred_without_a_default_name(tmp_path, nodes, expected_ids):
    assert read_as_stored(tmp_path, nodes, None).graph.ids == expected_ids


def test_repeated_value_in_an_inferred_id_column_is_an_error(tmp_path):
    with pytest.raises(UserError, match=r"both have the id 'ada'.*row-from-0"):
        read_tables(tmp_path, NAMED_NODES + "ada,y\n", None)


def test_endpoints_with_three_decimals_are_floats_unless_thousands_are_ids(tmp_path):
    assert get_edge_pairs(read_tables(tmp_path, NUMBERED_NODES, "4.000 2.000\n")) == {("4", "2")}
    with pytest.raises(UserError, match=r"such as '4\.000'"):
        read_tables(tmp_path, NUMBERED_NODES + "4000,x\n", "source,target\n4.000,2\n")
