"""Detection of the header row."""

import json

import pytest

from nodewise.errors import UserError
from tests.io.helpers import NAMED_NODES, read_as_stored
from tests.tables import format_csv, get_edge_pairs, read_result, read_tables


@pytest.mark.parametrize(
    "rows",
    [
        [["ada@example.org", "Ada Stores", "gold"], ["bo@example.org", "Bo Shop", "basic"]],
        [["ada", "1984-03-02", "gold"], ["bo", "1958-01-10", "basic"]],
        [["ada", "Ada Stores", "gold"], ["bo", "Bo Shop", "gold"], ["cy", "Cy Ltd", "basic"]],
        [["k1", "key", "gold"], ["k2", "lock", "gold"], ["k3", "door", "basic"]],
    ],
)
def test_first_data_row_is_not_saved_as_a_header(tmp_path, rows):
    result = read_result(tmp_path, format_csv(rows), None, label="3")
    dataset = result.dataset
    assert len(dataset) == len(rows)
    saved = json.dumps([result.resolved_options, dataset.schema])
    assert not any(cell in saved for cell in rows[0])


def test_ambiguous_first_row_is_an_error(tmp_path):
    nodes = "person,town,tier\nada,Oslo,gold\nbo,Bern,basic\n"
    with pytest.raises(UserError, match="could be a header or data"):
        read_tables(tmp_path, nodes, None, label="3")
    assert read_tables(tmp_path, nodes, None, label="tier").graph.ids == ["bo", "ada"]
    with pytest.raises(UserError, match="could be a header or data"):
        read_tables(tmp_path, NAMED_NODES, "eve,fay\ngus,hal\n", unknown_nodes="add")


@pytest.mark.parametrize("label", ["fraud", "3"])
def test_header_cell_may_equal_a_value(tmp_path, label):
    nodes = "account,amount,fraud\na1,1.5,legit\na2,2.5,fraud\na3,3.5,legit\n"
    assert read_as_stored(tmp_path, nodes, None, label=label).labels.tolist() == [1, 0, 1]


def test_r_tables_have_no_header_cell_above_the_row_names(tmp_path):
    nodes = '"id" "size" "label"\n"1" "ada" 1.5 "x"\n"2" "bo" 2.5 "y"\n'
    dataset = read_as_stored(tmp_path, nodes, '"from" "to"\n"1" "bo" "ada"\n"2" "bo" "ada"\n')
    assert (dataset.task.output_names, get_edge_pairs(dataset)) == (("x", "y"), {("bo", "ada")})
    assert read_tables(tmp_path, "size\tlabel\nada\t1.5\tx\nbo\t2.5\ty\n", None).graph.ids == [
        "bo",
        "ada",
    ]


def test_header_without_its_last_cell_is_not_shifted(tmp_path):
    dataset = read_tables(
        tmp_path, "id,label\n1,x,0.5\n2,y,1.5\n3,x,2.5\n", "from,to\n1,2,3\n1,3,3\n"
    )
    assert (dataset.task.output_names, get_edge_pairs(dataset)) == (
        ("x", "y"),
        {("1", "2"), ("1", "3")},
    )


def test_stored_positions_keep_an_atypical_first_row(tmp_path):
    nodes = "ada,refused,x\nn1,10,y\nn2,20,x\nn3,30,y\n"
    assert "ada" in read_tables(tmp_path, nodes, None, id="1", label="3").graph.ids


def test_years_can_be_column_names(tmp_path):
    dataset = read_tables(tmp_path, "country,2019,2020,label\nfr,1,2,x\nde,3,4,y\n", None)
    assert dataset.graph.columns.column_names == ["2019", "2020"]


@pytest.mark.parametrize(
    ("nodes", "label"),
    [
        ("ada,withheld,rare\nbo,31,red\ncy,45,blue\ndi,27,red\n", "3"),
        ("ada,Oslo,red\nbo,Bern,red\ncy,Rome,blue\ndi,Graz,blue\n", "red"),
    ],
)
def test_weak_evidence_of_a_header_is_an_error(tmp_path, nodes, label):
    with pytest.raises(UserError, match="could be a header or data"):
        read_tables(tmp_path, nodes, None, label=label)
