from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pytest

from nodewise.cli.prediction_files import is_predictions_file
from nodewise.evaluation.prediction_tables import TABLE_SUFFIXES, write_table
from tests.evaluation.helpers import make_calibrated_table
from tests.helpers import make_planted_dataset, prepare_dataset


@pytest.fixture(scope="module")
def predictions():
    dataset = prepare_dataset(make_planted_dataset(class_count=5))
    probabilities = np.random.default_rng(0).dirichlet(np.ones(5), len(dataset))
    return make_calibrated_table(dataset, probabilities)


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
def test_only_unmodified_columns_are_recognised(tmp_path, predictions, suffix):
    path, row_count = tmp_path / f"out{suffix}", len(predictions)
    write_table(predictions, path)
    assert is_predictions_file(path)
    for table in (
        predictions.append_column("notes", pa.repeat("call", row_count)),
        predictions.append_column("p_value", pa.repeat(0.01, row_count)),
        predictions.append_column("p_owner", pa.repeat("me", row_count)),
        predictions.append_column("p_later", pa.nulls(row_count, pa.float64())),
        predictions.add_column(1, "name", pa.repeat("x", row_count)),
        predictions.select(["id", "label"]),
    ):
        write_table(table, path)
        assert not is_predictions_file(path), table.column_names
    for content in (b"", b"\xff\x00 not a table"):
        path.write_bytes(content)
        assert not is_predictions_file(path)


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
def test_files_of_the_first_release_are_recognised(suffix):
    assert is_predictions_file(Path(__file__).with_name("first_release") / f"predictions{suffix}")


def test_file_saved_by_another_program_is_not_recognised(tmp_path, predictions):
    corrected = predictions.to_pandas().assign(label="checked")
    corrected.to_csv(tmp_path / "out.csv", index=False)
    corrected.to_parquet(tmp_path / "out.parquet")
    write_table(predictions, tmp_path / "out.xlsx")
    workbook = openpyxl.load_workbook(tmp_path / "out.xlsx")
    workbook.create_sheet("notes")
    workbook.save(tmp_path / "out.xlsx")
    assert not any(is_predictions_file(tmp_path / f"out{suffix}") for suffix in TABLE_SUFFIXES)
