"""Parquet files and directories."""

from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from nodewise.errors import UserError
from tests.io.helpers import LABELS, write_parquet
from tests.tables import read_tables


def test_int96_timestamps_do_not_overflow(tmp_path):
    times = [datetime(1970, 1, 2), datetime(9999, 12, 31), datetime(1970, 1, 1, 12), None]
    path = write_parquet(tmp_path, {"until": times}, use_deprecated_int96_timestamps=True)
    days = read_tables(tmp_path, path, None).graph.columns["until"].to_numpy()
    np.testing.assert_array_equal(days, [1, 2932896, 0.5, np.nan])


@pytest.mark.parametrize(
    ("index", "expected_ids"),
    [
        (pd.RangeIndex(4, name="customer"), ["0", "1", "2", "3"]),
        (pd.RangeIndex(10, 18, 2), ["10", "12", "14", "16"]),
        (pd.Index([*"abcd"], name="customer"), [*"abcd"]),
        (pd.Index([*"abcd"]), [*"abcd"]),
    ],
)
def test_pandas_index_is_the_id(tmp_path, index, expected_ids):
    frame = pd.DataFrame({"score": [7, 5, 9, 8], "label": LABELS}, index)
    frame.to_parquet(tmp_path / "nodes.parquet")
    dataset = read_tables(tmp_path, tmp_path / "nodes.parquet", None)
    assert (dataset.graph.ids, dataset.graph.columns.to_pydict()) == (
        expected_ids,
        {"score": [7, 5, 9, 8]},
    )


@pytest.mark.parametrize("partition_columns", [None, ["label"]])
def test_directory_of_part_files_is_one_table(tmp_path, partition_columns):
    directory = tmp_path / "export"
    for ids in ("ab", "cd"):
        part = pa.table({"id": [*ids], "label": ["x", "y"]})
        parquet.write_to_dataset(part, directory, partition_cols=partition_columns)
    (directory / "_SUCCESS").touch()
    dataset = read_tables(tmp_path, directory, None)
    assert (dataset.graph.ids, dataset.labels.tolist()) == ([*"abcd"], [0, 1, 0, 1])
    (directory / "_delta_log").mkdir()
    with pytest.raises(UserError, match="Delta table"):
        read_tables(tmp_path, directory, None)


def test_empty_directory_is_an_error(tmp_path):
    with pytest.raises(UserError, match="has no Parquet files"):
        read_tables(tmp_path, tmp_path, None)


def test_column_name_may_repeat(tmp_path):
    columns = [list("abcd"), LABELS, [1.5, 2, 3, 4], [2.5, 2, 3, 4]]
    parquet.write_table(pa.table(columns, ["id", "label", "v", "v"]), tmp_path / "nodes.parquet")
    assert read_tables(tmp_path, tmp_path / "nodes.parquet", None).graph.columns.num_columns == 2


def test_unnamed_pandas_index_is_not_a_feature(tmp_path):
    frame = pd.DataFrame({"id": [*"abcd"], "label": LABELS}, pd.RangeIndex(10, 18, 2))
    frame.to_parquet(tmp_path / "nodes.parquet")
    assert read_tables(tmp_path, tmp_path / "nodes.parquet", None).graph.columns.num_columns == 0
