import csv

import pyarrow as pa
import pytest

from nodewise.data.artifacts import write_csv
from nodewise.evaluation.prediction_tables import write_table

FORMULAS = ["=1+2", " =A1", "\t=A1", "+1+2", "-A1", "-2+3", "@SUM(1)", "-1|cmd!A0", "=a\nb"]
LITERALS = ["-3", "+3", "-1.5e-3", "-5%", "@name", "@a.b-c", "-", "+/-", "=", "-1|1", "a=b", "'x"]


def write_rows(path, rows):
    write_csv(path, rows)


def write_arrow_table(path, rows):
    write_table(pa.Table.from_pylist(rows), path)


def read_cells(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("write", [write_rows, write_arrow_table])
def test_formulas_are_escaped_in_cells_and_headers(tmp_path, capsys, write):
    write(tmp_path / "out.csv", [{"=id": cell, "score": -0.5} for cell in [*FORMULAS, None, "-3"]])
    assert read_cells(tmp_path / "out.csv") == [
        ["'=id", "score"],
        *([f"'{cell}", "-0.5"] for cell in FORMULAS),
        ["", "-0.5"],
        ["-3", "-0.5"],
    ]
    assert "out.csv: values that a spreadsheet would run" in capsys.readouterr().out


@pytest.mark.parametrize("write", [write_rows, write_arrow_table])
def test_other_cells_stay_verbatim(tmp_path, capsys, write):
    write(tmp_path / "out.csv", [{"id": cell} for cell in LITERALS])
    assert read_cells(tmp_path / "out.csv") == [["id"], *([cell] for cell in LITERALS)]
    assert capsys.readouterr().out == ""
