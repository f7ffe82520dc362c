"""Encodings, separators, comments and quotes in delimited text."""

import csv

import pandas as pd
import pytest
import yaml

from nodewise.errors import UserError
from nodewise.io import load_source
from tests.tables import (
    HEADER,
    assert_same_dataset,
    format_csv,
    get_edge_pairs,
    make_edge_rows,
    make_node_rows,
    read_result,
    read_tables,
    write_file,
)

TABLES = [HEADER, *make_node_rows()], [["source", "target"], *make_edge_rows()]


def map_column(rows, column, convert):
    """Apply `convert` to one column of the node table. Return the edge table unchanged."""
    if len(rows[0]) < len(HEADER):
        return rows
    return [
        rows[0],
        *([*row[:column], convert(row[column]), *row[column + 1 :]] for row in rows[1:]),
    ]


def make_date_writer(pattern):
    return lambda rows: format_csv(
        map_column(rows, 2, lambda day: pd.Timestamp(day).strftime(pattern))
    )


def format_german_number(number):
    return f"{float(number):,.2f}".translate(str.maketrans(",.", ".,"))


WRITERS = {
    "byte-order mark": lambda rows: format_csv(rows).encode("utf-8-sig"),
    "UTF-16": lambda rows: format_csv(rows, "\t").encode("utf-16"),
    "Windows-1252": lambda rows: format_csv(rows).encode("cp1252"),
    "CRLF": lambda rows: format_csv(rows, lineterminator="\r\n"),
    "CR": lambda rows: format_csv(rows, lineterminator="\r"),
    "tabs": lambda rows: format_csv(rows, "\t"),
    "pipes": lambda rows: format_csv(rows, "|"),
    "spaces": lambda rows: format_csv(rows, " "),
    "aligned": lambda rows: "".join(
        f"  {format_csv([r], ' ').replace(' ', '   ', 1)}" for r in rows
    ),
    "all quoted": lambda rows: format_csv(rows, quoting=1),
    "padded cells": lambda rows: format_csv([[f" {cell} " for cell in row] for row in rows]),
    "decimal commas": lambda rows: format_csv(map_column(rows, 1, format_german_number), ";"),
    "thousands": lambda rows: format_csv(map_column(rows, 1, lambda n: f"${float(n):,.2f}")),
    "day first": make_date_writer("%d/%m/%Y"),
    "month first": make_date_writer("%m/%d/%y"),
    "dotted dates": make_date_writer("%d.%m.%Y"),
    "month names": make_date_writer("%b %d, %Y"),
    "midnights": make_date_writer("%Y-%m-%dT%H:%M:%SZ"),
    "TRUE and FALSE": lambda rows: format_csv(
        map_column(rows, 4, lambda v: str(v == "yes").upper())
    ),
    "blank rows": lambda rows: (
        "\n\n" + format_csv([*rows[:3], [], [" "], [""] * len(rows[0]), *rows[3:]])
    ),
    "a title": lambda rows: "Export of 2 January, by region\n\n" + format_csv(rows),
    "a padded title": lambda rows: format_csv([["Customers", *[""] * (len(rows[0]) - 1)], *rows]),
    "comments": lambda rows: (
        "# made by a script, today\n# rows: 24\n" + format_csv(rows) + "# end\n"
    ),
    "a commented header": lambda rows: "# " + format_csv(rows),
    "sep=": lambda rows: "sep=;\n" + format_csv(rows, ";"),
    "upper-case headers": lambda rows: format_csv([[name.upper() for name in rows[0]], *rows[1:]]),
    "no header": lambda rows: format_csv(rows[1:]),
    "no header, but comments": lambda rows: "# a b\n" + format_csv(rows[1:], "\t"),
    "the header again": lambda rows: format_csv([*rows[:5], rows[0], *rows[5:]]),
    "trailing separators": lambda rows: format_csv([[*row, ""] for row in rows]),
    "full-width digits": lambda rows: format_csv(
        map_column(rows, 1, lambda n: n.replace("0", "\uff10"))
    ),
    "no-break spaces": lambda rows: format_csv(
        map_column(rows, 5, lambda t: t.replace(" ", "\xa0"))
    ),
    "a total": lambda rows: format_csv(rows) + "Total,9999,,,,,\n" * (rows[0] == HEADER),
    "no last line end": lambda rows: format_csv(rows).rstrip(),
    "reversed rows": lambda rows: format_csv([rows[0], *rows[:0:-1]]),
}


def make_nodes(classes):
    return format_csv([["id", "label"], *([f"n{index}", classes[index % 2]] for index in range(8))])


@pytest.mark.parametrize("variant", WRITERS)
def test_text_variant_equals_the_clean_table(tmp_path, variant):
    label = "7" if "no header" in variant else "segment"
    assert_same_dataset(
        read_tables(tmp_path, *map(WRITERS[variant], TABLES), label=label), read_tables(tmp_path)
    )


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ("\n \n", "nodes.csv (is empty|has no)"),
        ("id,label\n", "no rows"),
        ("Title\n\nid,label\na,x\n\nb,y,z\nc,x\n", "nodes.csv, row 6 has 3 cells"),
        ('id,label,note\na,x,"one\ntwo"\nb,y,"open\nc,x,lost\n', "row 4 has a quote"),
        (b"PK\x03\x04\x00\x00", "not text"),
        ("id,label,label\na,x,x\nb,y,y\n", "two columns named 'label'"),
        ("id,label,day\na,x,01/02/2024\nb,y,03/04/2024\n", "row 2: '01/02/2024' .* --dates"),
        ("id,label,day\na,x,13/02/2024\nb,y,03/14/2024\nc,x,14/02/2024\n", "row 3.* another order"),
        ("id;label;n\na;x;950\nb;y;1.234\n", "row 3: '1.234' .* --decimal"),
        ("id;label;n\na;x;1,5\nb;y;2.5\nc;x;3,5\n", "row 3: '2.5' .* another decimal mark"),
    ],
)
def test_invalid_or_ambiguous_table_error_names_the_row(tmp_path, nodes, message):
    with pytest.raises(UserError, match=message):
        read_tables(tmp_path, nodes, None)


@pytest.mark.parametrize(
    ("encoding", "classes"),
    [
        ("cp1251", ["берёза", "сосна"]),
        ("cp1250", ["Příbram", "Łódź"]),
        ("cp1252", ["São Paulo", "Zürich"]),
    ],
)
def test_code_page_is_detected_printed_and_stored(tmp_path, encoding, classes):
    result = read_result(tmp_path, make_nodes(classes).encode(encoding), None)
    assert result.dataset.task.output_names == tuple(classes)
    assert f"encoding {encoding}" in result.report_lines[0]
    assert result.resolved_options["file_encoding"] == encoding


def test_file_encoding_overrides_detection_except_for_utf8(tmp_path):
    nodes, edges = "id,label\né,x\nñ,y\n".encode("mac-roman"), "source,target\né,ñ\n".encode()
    assert get_edge_pairs(read_tables(tmp_path, nodes, edges, file_encoding="mac-roman")) == {
        ("é", "ñ")
    }
    for encoding, message in (("utf-8", "is not text in utf-8"), ("cp9", "not a known encoding")):
        with pytest.raises(UserError, match=message):
            read_tables(tmp_path, nodes, None, file_encoding=encoding)


def test_encoding_is_detected_from_the_whole_file(tmp_path):
    nodes = "id,label\n" + "a,x\n" * 60_000 + "b,Zürich\n"
    assert read_tables(tmp_path, nodes, None).task.output_names == ("x", "Zürich")


@pytest.mark.parametrize(
    ("encoding", "classes"),
    [("cp1252", ["España", "Ålesund"]), ("cp932", ["名古屋。", "東京、大阪"])],
)
def test_source_without_file_encoding_is_windows_1252_if_valid(tmp_path, encoding, classes):
    write_file(tmp_path, "nodes.csv", make_nodes(classes).encode(encoding))
    write_file(
        tmp_path, "source.yaml", yaml.dump({"format": 1, "kind": "tables", "nodes": "nodes.csv"})
    )
    assert load_source(tmp_path).task.output_names == tuple(classes)


def test_long_cell_is_read_and_the_csv_limit_is_restored(tmp_path):
    limit = csv.field_size_limit()
    nodes = f"id,label,note\na,x,{'w' * (limit + 1)}\nb,y,short\n"
    assert len(read_tables(tmp_path, nodes, None).graph.columns["note"][0].as_py()) == limit + 1
    with pytest.raises(UserError, match="row 3, row 4: both have the id 'b'"):
        read_tables(tmp_path, nodes + "b,x,other\n", None)
    assert csv.field_size_limit() == limit


def test_control_characters_are_text(tmp_path):
    classes = ["a\x01b\x02", "c\x01d\x02"]
    assert read_tables(tmp_path, make_nodes(classes), None).task.output_names == tuple(classes)


def test_row_with_a_comment_prefix_is_kept_if_its_cells_match_the_columns(tmp_path):
    assert "# 1 Parts" in read_tables(tmp_path, "id,label\na,x\n# 1 Parts,y\nb,y\n", None).graph.ids


def test_lines_of_a_quoted_address_are_not_rows(tmp_path):
    address = "1 main st, apt 2\noslo, norway"
    nodes = format_csv([["id", "address", "label"], [1, address, "x"], [2, f"1{address}", "y"]])
    assert read_tables(tmp_path, nodes, None).graph.columns["address"][0].as_py() == address


def test_comment_with_the_width_of_a_row_is_skipped_unless_quoted(tmp_path):
    nodes = 'id,label\na,x\n"# b",y\n#c,y\n# exported by a script, today\n'
    assert read_tables(tmp_path, nodes, None).graph.ids == ["a", "#c", "# b"]


def test_error_row_number_counts_comment_lines(tmp_path):
    with pytest.raises(UserError, match="row 4: 1 of 2 edges"):
        read_tables(tmp_path, make_nodes("xy"), "n0 n1\n# end\n# of part\nn1 n9\n")


@pytest.mark.parametrize("separator", "\t,|")
@pytest.mark.parametrize("last_note", ['a screen of 24"', "no quote"])
def test_unclosed_quotes_do_not_merge_rows(tmp_path, separator, last_note):
    notes = ['"first part', "middle part", last_note]
    rows = [["id", "note", "label"], *zip("123", notes, "xyx", strict=True)]
    nodes = "".join(separator.join(row) + "\n" for row in rows)
    assert read_tables(tmp_path, nodes, None).graph.columns["note"].to_pylist() == notes


def test_quoted_cells_keep_line_breaks_and_tabs(tmp_path):
    notes = ["two\nlines", "a\ttab"]
    nodes = format_csv([["id", "label", "note"], [1, "x", notes[0]], [2, "y", notes[1]]], "\t")
    assert read_tables(tmp_path, nodes, None).graph.columns["note"].to_pylist() == notes
