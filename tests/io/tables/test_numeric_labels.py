import numpy as np
import pytest

from nodewise.errors import UserError
from tests.io.helpers import make_label_table
from tests.tables import format_csv, read_result

MEASUREMENTS = [f"{1.37 * index:.2f}" for index in range(30)]
INCOMES = [str(9000 + 1013 * index) for index in range(30)]


def read_labels(directory, cells, **flags):
    return read_result(directory, make_label_table(cells), None, id="id", **flags)


def get_labels_by_row(dataset):
    return dataset.labels[np.argsort([int(node_id[1:]) for node_id in dataset.graph.ids])]


@pytest.mark.parametrize("cells", [MEASUREMENTS, INCOMES, [f"{i % 20}.5" for i in range(200)]])
def test_measurement_is_inferred_reported_and_stored(tmp_path, cells):
    result = read_labels(tmp_path, cells)
    assert result.dataset.task.name == result.resolved_options["task"] == "regression"
    assert get_labels_by_row(result.dataset).tolist() == list(map(float, cells))
    assert "  task regression, since the label is a measurement" in result.report_lines
    with pytest.raises(UserError, match="an id or a measurement"):
        read_labels(tmp_path, cells, task="classification")


@pytest.mark.parametrize(
    ("cells", "has_hint"),
    [([1, 2, 3, 4, 5] * 6, False), ([0.5, 1, 1.5] * 10, True), (list(range(1990, 2020)) * 3, True)],
)
def test_few_repeated_numbers_stay_classes_unless_the_task_is_named(tmp_path, cells, has_hint):
    result = read_labels(tmp_path, cells)
    assert result.dataset.task.output_width == len(set(cells))
    assert any("--task regression" in line for line in result.report_lines) == has_hint
    dataset = read_labels(tmp_path, cells, task="regression").dataset
    assert get_labels_by_row(dataset).tolist() == cells


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("label", range(1900, 2020, 4)),
        ("label", range(30)),
        ("label", [f"0{cell}" for cell in INCOMES]),
        ("zip", INCOMES),
    ],
)
def test_many_years_counters_or_codes_need_the_task(tmp_path, name, cells):
    table = format_csv([["id", name], *([f"n{i}", cell] for i, cell in enumerate(cells))])
    with pytest.raises(UserError, match="--task regression"):
        read_result(tmp_path, table, None, label=name)


def test_formatted_numbers_and_blanks_are_read(tmp_path):
    cells = ["$1,200.50", "(3.5)", "", "NA", "pending", "-999.0", "7"]
    result = read_labels(tmp_path, cells, task="regression", missing=["pending", "-999"])
    expected = [1200.5, -3.5, np.nan, np.nan, np.nan, np.nan, 7]
    assert np.array_equal(get_labels_by_row(result.dataset), expected, equal_nan=True)


@pytest.mark.parametrize(
    ("cells", "flags", "message"),
    [
        ([*MEASUREMENTS, "high"], {}, r"row 32: the label 'high' .* is not a finite number"),
        ([*MEASUREMENTS, "inf"], {}, "'inf' .* is not a finite number"),
        ([*MEASUREMENTS, "-1"], {}, "--missing=-1"),
        ([*MEASUREMENTS, "9999"], {}, "--keep=9999"),
        (MEASUREMENTS, {"positive_class": "0"}, "--positive-class names a class"),
        (["2.5"] * 9, {"task": "regression"}, "only the value 2.5"),
        ([""] * 9, {"task": "regression"}, "no labels"),
        (["1e39", "1"], {"task": "regression"}, "use another unit"),
        (["1700000001", "1700000002"], {"task": "regression"}, "Subtract a constant"),
    ],
)
def test_invalid_numeric_label_is_an_error(tmp_path, cells, flags, message):
    with pytest.raises(UserError, match=message):
        read_labels(tmp_path, cells, **flags)


def test_sentinel_is_a_value_if_it_is_kept_or_like_the_others(tmp_path):
    assert read_labels(tmp_path, [*MEASUREMENTS, "-1"], keep=["-1"]).dataset.labels.min() == -1
    assert read_labels(tmp_path, [*MEASUREMENTS, "99"]).dataset.labels.max() == 99


@pytest.mark.parametrize(
    ("cells", "last_label", "expected_count"),
    [(MEASUREMENTS, "595.95", 30), (INCOMES, "710,655", 30), (["1", "2"] * 15, "2", 31)],
)
def test_row_of_totals_is_dropped_unless_it_has_a_class(
    tmp_path, cells, last_label, expected_count
):
    rows = [["id", "label"], *enumerate(cells), ["Total", last_label]]
    assert len(read_result(tmp_path, format_csv(rows), None, id="id").dataset) == expected_count
