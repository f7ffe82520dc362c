import numpy as np
import openpyxl
import pandas as pd

from nodewise.evaluation.prediction_tables import write_table
from tests.evaluation.helpers import make_calibrated_table
from tests.helpers import prepare_dataset
from tests.tables import format_csv, make_edge_rows, read_tables


def test_special_characters_stay_text_in_every_format(tmp_path):
    ids = ["=SUM(1)", "007", "<script>", "a|b", *(f"n{i}" for i in range(8))]
    rows = [[node_id, ("=1+1", "$x_$")[i % 2]] for i, node_id in enumerate(ids)]
    tables = format_csv([["id", "label"], *rows]), format_csv(make_edge_rows(8))
    dataset = prepare_dataset(read_tables(tmp_path, *tables))
    table = make_calibrated_table(dataset, np.eye(2)[dataset.labels])
    for suffix in ("csv", "parquet", "xlsx"):
        write_table(table, tmp_path / f"out.{suffix}")
    assert set(pd.read_csv(tmp_path / "out.csv", dtype=str).id) == {"'=SUM(1)", *ids[1:]}
    assert set(pd.read_parquet(tmp_path / "out.parquet").predicted) == {"=1+1", "$x_$"}
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert {cell.value for cell in sheet["A"]} == {"id", *ids}
    assert {cell.data_type for column in "ACD" for cell in sheet[column]} == {"s"}
