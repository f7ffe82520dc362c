"""Sheet selection, merged cells and typed cells in xlsx workbooks."""

import io

import numpy as np
import pandas as pd
import pytest
from xlsxwriter import Workbook

from nodewise.errors import UserError
from tests.io.helpers import LABELS
from tests.tables import NODES, assert_same_dataset, get_edge_pairs, make_edge_rows, read_tables


def write_workbook(path, sheets):
    """Return the open workbook, so that a test can hide sheets and merge cells."""
    book = Workbook(path)
    for name, rows in sheets.items():
        sheet = book.add_worksheet(name)
        for index, row in enumerate(rows):
            sheet.write_row(index, 0, row)
    return book


def test_workbook_with_custom_sheet_and_column_names(tmp_path):
    with pd.ExcelWriter(book := tmp_path / "staff.xlsx") as writer:
        nodes = pd.read_csv(io.StringIO(NODES), keep_default_na=False)
        nodes.to_excel(writer, sheet_name="Staff", index=False)
        pd.DataFrame(make_edge_rows(), columns=["Sender", "Recipient"]).to_excel(
            writer, sheet_name="Emails"
        )
    for endpoint_flags in ({}, {"source": "Sender", "target": "Recipient"}):
        assert_same_dataset(
            read_tables(tmp_path, book, book, label="segment", **endpoint_flags),
            read_tables(tmp_path),
        )
    with pytest.raises(UserError, match="sheet 'Staff' has no column 'team'"):
        read_tables(tmp_path, book, book, label="team")


def test_naming_the_inferred_endpoint_columns_selects_the_same_sheet(tmp_path):
    staff = pd.DataFrame(
        {"id": [*"abcd"], "boss": [*"bcda"], "mate": [*"cdab"], "label": [*"xyxy"]}
    )
    with pd.ExcelWriter(book := tmp_path / "staff.xlsx") as writer:
        pd.DataFrame({"Our staff": []}).to_excel(writer, sheet_name="Cover", index=False)
        staff.to_excel(writer, sheet_name="Staff", index=False)
        pd.DataFrame({"id": ["a"], "boss": ["d"]}).to_excel(
            writer, sheet_name="Reviews", index=False
        )
    for endpoint_flags in ({}, {"source": "id", "target": "boss"}):
        assert get_edge_pairs(read_tables(tmp_path, book, book, **endpoint_flags)) == {("a", "d")}
    assert ("a", "c") in get_edge_pairs(
        read_tables(tmp_path, book, book, source="id", target="mate")
    )


def test_decimal_mark_applies_only_to_text_cells(tmp_path):
    rows = [["id", "label", "dose"], *zip("abcd", LABELS, [1.125, "2,5", "n/a", -999], strict=True)]
    write_workbook(path := tmp_path / "nodes.xlsx", {"Sheet1": rows}).close()
    doses = read_tables(tmp_path, path, None, missing=["-999"]).graph.columns["dose"].to_numpy()
    np.testing.assert_array_equal(doses, [1.125, 2.5, np.nan, np.nan])


def test_hidden_sheets_are_skipped_and_merged_cells_fill_their_rows(tmp_path):
    old_rows = [["id", "label"], ["p", "x"], ["q", "y"]]
    rows = [[], [None, "id", "label"], *([None, node] for node in "abcd")]
    with write_workbook(path := tmp_path / "nodes.xlsx", {"old": old_rows, "new": rows}) as book:
        old, new = book.worksheets()
        new.activate()
        old.hide()
        new.merge_range("B1:C1", "Our customers")
        new.merge_range("C3:C5", "x")
        new.write("C6", "y")
    dataset = read_tables(tmp_path, path, None)
    assert (dataset.graph.ids, dataset.labels.tolist()) == ([*"abcd"], [0, 0, 0, 1])


def test_hidden_sheet_is_read_if_only_it_has_the_requested_columns(tmp_path):
    sheets = {"data": [["id", "team"], ["a", "x"], ["b", "y"]], "sums": [["k", "n"], ["x", 1]]}
    with write_workbook(path := tmp_path / "nodes.xlsx", sheets) as book:
        data, sums = book.worksheets()
        sums.activate()
        data.hide()
    assert read_tables(tmp_path, path, None, label="team").graph.ids == ["a", "b"]


def test_nodexl_edges_refer_to_the_vertex_column(tmp_path):
    edges = [[None, None, "Do Not Edit"], ["Vertex 1", "Vertex 2", "ID"], ["b", "a", 3]]
    nodes = [[None, "Do Not Edit", "Other"], ["Vertex", "ID", "team"], ["a", 3, "x"], ["b", 4, "y"]]
    write_workbook(path := tmp_path / "book.xlsx", {"Edges": edges, "Vertices": nodes}).close()
    assert get_edge_pairs(read_tables(tmp_path, path, path, label="team")) == {("b", "a")}
