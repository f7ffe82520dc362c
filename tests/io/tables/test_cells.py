"""Columns of Parquet files and DataFrames keep their types."""

from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from nodewise import api
from nodewise.errors import UserError
from tests.io.helpers import LABELS, write_parquet
from tests.tables import get_edge_pairs, read_report, read_tables


def test_decimals_are_ids_classes_booleans_and_numbers(tmp_path):
    cells = {"id": "0 1 2 3", "label": "0 1 0 1", "active": "0 0 1 1", "balance": "0 0.1 2.125 7"}
    columns = {
        name: pa.array(map(Decimal, values.split()), pa.decimal128(38, 10))
        for name, values in cells.items()
    }
    path = write_parquet(tmp_path, columns)
    dataset = read_tables(tmp_path, path, "source,target\n0,3\n", decimal=",")
    assert (dataset.graph.ids, dataset.task.output_names, get_edge_pairs(dataset)) == (
        [*"0123"],
        ("0", "1"),
        {("0", "3")},
    )
    assert dataset.graph.columns.to_pydict() == {
        "active": [0, 0, 1, 1],
        "balance": [0, 0.1, 2.125, 7],
    }
    assert dataset.schema["columns"]["active"]["kind"] == "boolean"


def test_decimal_ids_beyond_64_bits_are_exact(tmp_path):
    ids = pa.array([Decimal(10**25 + index) for index in range(4)], pa.decimal128(38, 4))
    assert read_tables(tmp_path, write_parquet(tmp_path, {"id": ids}), None).graph.ids[1] == str(
        10**25 + 1
    )


def test_uuids_match_their_text_form(tmp_path):
    ids = [UUID(int=2**127 + index) for index in range(4)]
    path = write_parquet(tmp_path, {"id": pa.array([value.bytes for value in ids], pa.uuid())})
    dataset = read_tables(tmp_path, path, f"source,target\n{ids[0]},{ids[2]}\n")
    assert get_edge_pairs(dataset) == {(str(ids[0]), str(ids[2]))}


def test_list_column_is_a_vector(tmp_path):
    columns = {"v": [[1.5, 0], [2, 1], None, [4, 1]], "ragged": [[1], [1, 2], [], [3]]}
    path = write_parquet(tmp_path, {**columns, "place": [{"city": "Oslo"}] * 4})
    table = read_tables(tmp_path, path, None).graph.columns
    assert table.column_names == ["v[0]", "v[1]"]
    np.testing.assert_array_equal(table["v[0]"].to_numpy(), [1.5, 2, np.nan, 4])
    report = read_report(tmp_path, path, None)
    assert "left out (lists of different lengths): ragged" in report
    assert "'place' of type struct<city: string> is not read" in report
    with pytest.raises(UserError, match="several labels"):
        read_tables(tmp_path, path, None, label="ragged")


def test_dataframe_dtypes_are_kept():
    columns = {
        "label": LABELS,
        "region": pd.Categorical([10, 20, 10, 30]),
        "wait": pd.to_timedelta([1, 2, 3, 4], "min"),
        "price": [Decimal("1.125"), Decimal("0E-10"), Decimal(2), Decimal(3)],
        "seen": pd.date_range("1970-01-02 09:00", periods=4, tz="Asia/Tokyo"),
        "v": list(np.arange(8, dtype=np.float32).reshape(4, 2)),
    }
    dataset, _ = api.from_frames(pd.DataFrame(columns), decimal=",").read()
    expected = {"region": "10", "wait": 60, "price": 1.125, "seen": 1, "v[0]": 0, "v[1]": 1}
    assert dataset.graph.columns.to_pylist()[0] == expected


def test_dataframe_tuples_and_lists_keep_their_text():
    frame = pd.DataFrame({"id": [(0, 1), (1, 0)], "label": ["x", "y"], "tags": [[1, 2], [3]]})
    dataset, _ = api.from_frames(frame, columns={"tags": "category"}).read()
    assert dataset.graph.ids == ["(0, 1)", "(1, 0)"]
    assert dataset.graph.columns["tags"].to_pylist() == ["[1, 2]", "[3]"]


def test_missing_number_matches_in_single_precision(tmp_path):
    path = write_parquet(tmp_path, {"depth": pa.array([-999.9, 1.5, -9, 2], pa.float32())})
    depths = (
        read_tables(tmp_path, path, None, missing=["-999.9", "-9.0"])
        .graph.columns["depth"]
        .to_numpy()
    )
    np.testing.assert_array_equal(depths, [np.nan, 1.5, np.nan, 2])
