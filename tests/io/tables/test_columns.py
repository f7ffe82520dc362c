"""The kind and the values of feature columns, for training and for new nodes."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from nodewise.errors import UserError
from nodewise.migrations import MIGRATIONS
from tests.io.helpers import make_column_table, read_with_schema
from tests.tables import read_report, read_tables

GENERATOR = np.random.default_rng(0)


def read_column(directory, cells, **flags):
    return (
        read_tables(directory, make_column_table(cells), None, **flags)
        .graph.columns["c"]
        .to_pylist()
    )


def count_days(*dates):
    return [(date.fromisoformat(day) - date(1970, 1, 1)).days for day in dates]


def test_decimal_and_dates_flags_resolve_ambiguous_values(tmp_path):
    nodes = "id;label;n;day\na;x;950;01/02/1970\nb;y;1.234;03/01/1970\n"
    table = read_tables(tmp_path, nodes, None, decimal=",", dates="day-first").graph.columns
    assert table.to_pydict() == {"n": [950, 1234], "day": [31, 2]}
    table = read_tables(tmp_path, nodes, None, decimal=".", dates="month-first").graph.columns
    assert table.to_pydict() == {"n": [950, 1.234], "day": [1, 59]}


@pytest.mark.parametrize(
    ("name", "cells", "expected_line"),
    [
        ("c", ["1.5", "", "inf", "\\N", "NA", "2"], "number: c (4 missing)"),
        ("c", [*map(str, range(5, 100, 5)), "12 kg"], "unreadable, such as '12 kg' in row 21"),
        ("c", ["7"] * 6, "left out (constant): c"),
        ("c", ["none", "NA", "high"] * 4, "category: c\n"),
        ("c", ["01067", "10115"] * 6, "category: c"),
        ("c", [f"AC-{i * 7919}" for i in range(30)], "left out (an id): c"),
        ("account_no", [str(i * 7919) for i in range(30)], "left out (an id): account_no"),
        ("income", [str(i * 7919) for i in range(30)], "number: income"),
        ("c", [f"{a} {b}" for a in ("red", "tall", "old") for b in ("fox", "oak")], "text: c"),
    ],
)
def test_report_names_the_column_kind(tmp_path, name, cells, expected_line):
    assert expected_line in read_report(tmp_path, make_column_table(cells, name), None)


def test_options_override_or_ignore_a_column(tmp_path):
    report = read_report(tmp_path, columns={"spend": "category"}, ignore=["3"])
    assert "category: spend" in report
    assert "left out (--ignore): joined" in report


@pytest.mark.parametrize(
    ("name", "cells", "expected_kind"),
    [
        ("created", GENERATOR.integers(16 * 10**11, 17 * 10**11, 40), "number"),
        ("created", GENERATOR.integers(16 * 10**17, 17 * 10**17, 40), "number"),
        ("revenue", GENERATOR.integers(10**11, 10**13, 40), "number"),
        ("rank", GENERATOR.permutation(40), "number"),
        ("lines_of_code", [10, 20, 35, 80] * 10, "number"),
        ("linesOfCode", [10, 20, 35, 80] * 10, "number"),
        ("num_ids", [1, 2, 3, 8] * 10, "number"),
        ("paid", [10, 20, 35, 80] * 10, "number"),
        ("market", ["market-01", "market-02"] * 10, "category"),
        (
            "due",
            [*(f"01/{month:02}/2024" for month in range(1, 13)), *["never"] * 4] * 3,
            "category",
        ),
        ("v", ["0,5;0,25;1,5;2,5", "0,5;0,75;1,5;3,5"] * 10, "category"),
        ("v", [*["[1, 2]"] * 501, "[1, 2, 3]", *["[3, 4]"] * 500], "category"),
        ("income", [*GENERATOR.integers(10**4, 10**5, 30), *["refused"] * 10], "number"),
        ("rooms", ["1", "2", "3", "4 or more"] * 10, "category"),
        ("driverId", [3, 14, 159, 26] * 10, "category"),
        ("store_id", ["3.0", "14.0", ""] * 10, "category"),
        ("shop", [*(f"S{index}" for index in range(120)), *["S7", "S8"] * 30], "category"),
        ("card", GENERATOR.integers(4 * 10**15, 5 * 10**15, 40), "left out (an id)"),
        ("phone", [f"020 7946 {1000 + index}" for index in range(40)], "left out (an id)"),
        ("total", [f"1,234,{100 + index}.5" for index in range(40)], "number"),
        ("day", ["Jan 24", "Feb 13"] * 10, "category"),
        ("band", ["(0.5, 2.5]", "(2.5, 4.0]"] * 10, "category"),
        ("v", [f"[{index} 2 3]" for index in range(40)], "vector"),
    ],
)
def test_inferred_kind(tmp_path, name, cells, expected_kind):
    assert f"  {expected_kind}: {name}" in read_report(
        tmp_path, make_column_table(cells, name), None
    )


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["AA", "Aa", "aa"], ["AA", "Aa", "aa"]),
        (["Gold", "GOLD", "gold"], ["gold"] * 3),
        (["5", "5,000", "5.000", "5.0", "many"], ["5", "5,000", "5.000", "5", "many"]),
        (["007", "7", "08"], ["007", "7", "08"]),
    ],
)
def test_only_spellings_of_one_category_are_merged(tmp_path, cells, expected):
    assert read_column(tmp_path, cells * 4) == expected * 4


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["Jan-24", "Dec-99"], ["2024-01-01", "1999-12-01"]),
        (["25/03/55", "14/07/68", "21/05/02"], ["1955-03-25", "1968-07-14", "2002-05-21"]),
        (["13-Mar-44", "13-Mar-48", "13-Mar-51"], ["1944-03-13", "1948-03-13", "1951-03-13"]),
        (["3/25/31 0:00", "3/25/45 0:00"], ["2031-03-25", "2045-03-25"]),
        (
            ["2023-01-14T09:00:00+09:00[Asia/Tokyo]", "2023-02-01T00:00Z[UTC]"],
            ["2023-01-14", "2023-02-01"],
        ),
    ],
)
def test_date_values(tmp_path, cells, expected):
    assert read_column(tmp_path, cells) == count_days(*expected)


def test_declared_missing_number_matches_in_any_spelling(tmp_path):
    cells = ["-999.0", "0.5", "-999.00", "-9.99"]
    values = read_column(tmp_path, cells, missing=["-999"])
    np.testing.assert_array_equal(values, [np.nan, 0.5, np.nan, -9.99])
    assert "c (2 missing)" in read_report(
        tmp_path, make_column_table(cells), None, missing=["-999"]
    )


@pytest.mark.parametrize("template", ["{},{}", "[{}, {}]", "[{}\n {}]", "{};{}", "{} {}"])
def test_vector_in_a_text_cell(tmp_path, template):
    cells = [template.format(0.5, -1.5), "", template.format(2.5, "1e-3")]
    dataset = read_tables(tmp_path, make_column_table(cells), None)
    np.testing.assert_array_equal(dataset.graph.columns["c[1]"].to_numpy(), [-1.5, np.nan, 0.001])
    new = read_with_schema(tmp_path, dataset.schema, make_column_table(["[7, 8]"]))
    assert new.graph.columns.to_pylist() == [{"c[0]": 7, "c[1]": 8}]
    with pytest.raises(UserError, match=r"row 2: .* has 3 elements"):
        read_with_schema(tmp_path, dataset.schema, make_column_table(["[7, 8, 9]"]))


@pytest.mark.parametrize(
    ("training_cells", "new_cells", "delimiter", "expected"),
    [
        (["1,25", "2,50"], ["1,125"], ",", [1.125]),
        (["1.250,25", "2.250,50"], ["1.250", "12.000"], "\t", [1250, 12000]),
        (["1,25", "2,50"], ["1.5"], ",", [1.5]),
        (["1.25", "2.5"], ["1,125"], ";", [1125]),
        (["01640", "10115"] * 3, ["1640", "01640"], ",", ["1640", "1640"]),
        (["13/03/44", "13/03/48", "13/03/51"], ["01/02/46"], ",", count_days("1946-02-01")),
    ],
)
def test_new_rows_use_the_saved_format(tmp_path, training_cells, new_cells, delimiter, expected):
    schema = read_tables(
        tmp_path, make_column_table(training_cells, delimiter=delimiter), None
    ).schema
    new = read_with_schema(tmp_path, schema, make_column_table(new_cells, delimiter=delimiter))
    assert new.graph.columns["c"].to_pylist() == expected


@pytest.mark.parametrize("suffix", ["parquet", "xlsx"])
def test_typed_numbers_ignore_the_saved_decimal_mark(tmp_path, suffix):
    schema = read_tables(tmp_path, make_column_table(["1,125", "2,250"]), None, decimal=",").schema
    frame, path = pd.DataFrame({"id": ["p", "q"], "c": [1.125, 3.5]}), tmp_path / f"new.{suffix}"
    (frame.to_parquet if suffix == "parquet" else frame.to_excel)(path, index=False)
    assert read_with_schema(tmp_path, schema, path).graph.columns["c"].to_pylist() == [1.125, 3.5]


def test_decimal_mark_is_inferred_from_other_columns(tmp_path):
    nodes = "id\tlabel\tspend\trate\na\tx\t1.250\t0,5\nb\ty\t12.000\t1,75\n"
    assert read_tables(tmp_path, nodes, None).graph.columns["spend"].to_pylist() == [1250, 12000]


def test_schema_of_format_1_parses_as_it_was_fitted(tmp_path):
    columns = {"code": ("category", "auto"), "born": ("date", "day-first"), "n": ("number", ".")}
    old_schema = {
        "columns": {
            name: {"kind": kind, "spelling": spelling, "encoder": {}}
            for name, (kind, spelling) in columns.items()
        },
        "missing": ["-9"],
        "features": [],
        "spec": {},
        "roles": {"id": "id", "label": "label"},
    }
    schema = MIGRATIONS["schema"][1](old_schema)
    nodes = 'id,code,born,n\na,AA,01/02/68,-9.0\nb,"5,000",01/02/80,1\nc,007,01/02/02,2\n'
    assert read_with_schema(tmp_path, schema, nodes).graph.columns.to_pydict() == {
        "code": ["aa", "5", "007"],
        "born": count_days("2068-02-01", "1980-02-01", "2002-02-01"),
        "n": [-9, 1, 2],
    }
