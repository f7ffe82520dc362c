"""The label, split, mask and group columns."""

import numpy as np
import pytest

from nodewise.data.dataset import TEST, TRAIN, UNUSED, VAL
from nodewise.data.labels import NO_GROUP
from nodewise.errors import UserError
from tests.helpers import prepare_data
from tests.io.helpers import make_column_table, make_label_table, read_as_stored
from tests.tables import format_csv, get_edge_pairs, read_result, read_tables


@pytest.mark.parametrize(
    ("cells", "classes", "labels"),
    [
        (["Yes", "yes ", "no", "Yes", ""], ["no", "Yes"], [1, 1, 0, 1, -1]),
        (["10", "1.0", "2", "1"], ["1", "2", "10"], [2, 0, 1, 0]),
        (["TRUE", "False", "TRUE", "true"], ["False", "TRUE"], [1, 0, 1, 1]),
    ],
)
def test_label_spellings_merge_into_sorted_classes(tmp_path, cells, classes, labels):
    dataset = read_tables(tmp_path, make_label_table(cells), None)
    assert (dataset.task.output_names, dataset.labels.tolist()) == (tuple(classes), labels)


@pytest.mark.parametrize("token", ["-1", "?", "NA", "\\N", "unknown"])
def test_placeholder_label_must_be_declared(tmp_path, token):
    nodes = make_label_table(["x", "y", token])
    with pytest.raises(UserError, match=r"row 4: .*--missing.*--keep"):
        read_tables(tmp_path, nodes, None)
    assert read_tables(tmp_path, nodes, None, missing=[token]).labels.tolist() == [0, 1, -1]
    assert token in read_tables(tmp_path, nodes, None, keep=[token]).task.output_names


def test_label_placeholder_stays_a_value_in_other_columns(tmp_path):
    nodes = "id,label,offset\na,0,-1\nb,1,-999\nc,-1,2\n"
    offsets = (
        read_tables(tmp_path, nodes, None, missing=["-1", "-999"])
        .graph.columns["offset"]
        .to_numpy()
    )
    assert np.array_equal(offsets, [-1, np.nan, 2], equal_nan=True)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("xxxx", "only one class"),
        ([f"user{i}" for i in range(30)], "an id or a measurement"),
    ],
)
def test_constant_or_id_label_is_an_error(tmp_path, cells, message):
    with pytest.raises(UserError, match=message):
        read_tables(tmp_path, make_label_table(cells), None)


def test_split_column_defines_the_subsets(tmp_path):
    subset_names = ["train", "Train", "val", "validation", "TEST", ""]
    dataset, features = prepare_data(
        read_tables(tmp_path, make_column_table(subset_names, "fold"), None, split="fold")
    )
    assert dataset.splits.tolist() == [[TRAIN, TRAIN, VAL, VAL, TEST, UNUSED]]
    assert features.columns.width == 0
    with pytest.raises(UserError, match=r"row 3: .* 'holdout'"):
        read_tables(tmp_path, make_column_table(["train", "holdout"], "fold"), None, split="fold")


def test_blank_line_in_a_single_label_column_is_an_unlabelled_node(tmp_path):
    dataset = read_as_stored(tmp_path, "0\n1\n\n1\n0\n", "0,4\n2,3\n", label="1")
    assert dataset.labels.tolist() == [0, 1, -1, 1, 0]
    assert get_edge_pairs(dataset) == {("0", "4"), ("2", "3")}


def test_missing_label_matches_with_three_decimals(tmp_path):
    nodes = "id,label\na,-1.000\nb,0.000\nc,1.000\n"
    assert read_tables(tmp_path, nodes, None, missing=["-1"]).labels.tolist() == [-1, 0, 1]


def test_mask_columns_define_the_split(tmp_path):
    nodes = "id,label,train_mask,val_mask,test_mask\na,x,True,0,0\nb,y,False,1,0\nc,x,False,0,1\n"
    dataset = read_as_stored(tmp_path, nodes, None)
    assert (dataset.splits.tolist(), dataset.graph.columns.num_columns) == ([[TRAIN, VAL, TEST]], 0)
    overlapping = read_result(tmp_path, nodes + "d,y,True,0,1\n", None)
    dataset = overlapping.dataset
    assert (len(dataset.splits), dataset.graph.columns.num_columns) == (0, 0)
    assert "overlap, so the split is generated" in "".join(overlapping.report_lines)
    flags = read_tables(tmp_path, "id,label,is_valid,is_test\na,x,1,1\nb,y,0,0\n", None)
    assert flags.graph.columns.column_names == ["is_valid", "is_test"]


def test_group_column_is_indexed_by_value_and_is_not_a_feature(tmp_path):
    rows = [["a", "x", "zeta"], ["b", "y", ""], ["c", "x", "alpha"], ["d", "y", "Zeta"]]
    flags = {"group_column": "Household", "unknown_nodes": "add"}
    for ordered in (rows, rows[::-1]):
        nodes = format_csv([["id", "label", "household"], *ordered])
        dataset = read_as_stored(tmp_path, nodes, "source,target\na,e\n", **flags)
        assert dataset.groups.tolist() == [1, NO_GROUP, 0, 1, NO_GROUP]
        assert dataset.graph.columns.num_columns == 0
