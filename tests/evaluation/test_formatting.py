from nodewise.evaluation.formatting import format_text_table


def test_text_table_does_not_parse_cells_as_numbers():
    table = format_text_table([["007", "1e3", "True"], ["1.50", "+0.10", ""]])
    assert table == "007    1e3     True\n1.50   +0.10"
