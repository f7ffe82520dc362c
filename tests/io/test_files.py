"""Files whose content does not match their format, or exceeds a limit."""

import gzip

import pytest

from nodewise.errors import UserError
from nodewise.io import files
from tests.tables import format_csv, read_tables, write_file


@pytest.mark.parametrize(
    ("flag", "name"),
    [("nodes", n) for n in ("a.xlsx", "a.parquet", "a.csv.gz")]
    + [("graph", n) for n in ("a.graphml", "a.gexf", "a.gml", "a.npz")],
)
def test_content_that_contradicts_the_suffix_is_an_error(tmp_path, flag, name):
    write_file(tmp_path, name, "<html>Sign in</html>")
    tables = {"nodes": [tmp_path / name, None], "graph": [None, None]}[flag]
    with pytest.raises(UserError, match=f"{name} is not valid"):
        read_tables(
            tmp_path, *tables, **({"graph": str(tmp_path / name)} if flag == "graph" else {})
        )


def test_exceeded_limit_is_an_error(tmp_path):
    write_file(tmp_path, "big.csv.gz", gzip.compress(b"0" * 3 * 10**6))
    with pytest.raises(UserError, match="more than 2 MB"):
        files.read_bytes(tmp_path / "big.csv.gz", max_bytes=2 * 10**6)
    cases = {
        "e.graphml": ('<!DOCTYPE g [<!ENTITY a "aaaa">]><graphml>&a;</graphml>', "entities"),
        "n.gml": ("graph [" + " a [" * 5000 + " ]" * 5001, "not valid GML"),
    }
    for name, (content, message) in cases.items():
        with pytest.raises(UserError, match=message):
            read_tables(tmp_path, None, None, graph=write_file(tmp_path, name, content))
    with pytest.raises(UserError, match="20,001 columns"):
        read_tables(tmp_path, format_csv([["id", "label", *range(19_999)], [0] * 20_001]), None)
