"""Small files that would expand to huge ones, read under a memory limit."""

import gzip
import io
import zipfile

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet
from xlsxwriter import Workbook

from benchmarks.project import ROOT, Project

READ_SCRIPT = """
import resource, sys
from pathlib import Path
from nodewise.errors import UserError
from nodewise.config.schema import load_params
from nodewise.io.reader import read_dataset
from nodewise.io.spec import TableSource

resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
for path in map(Path, sys.argv[1:]):
    flag = "graph" if path.suffix in (".npz", ".graphml", ".gml") else "nodes"
    try:
        if path.suffix == ".yaml":
            load_params(path)
        else:
            read_dataset(TableSource(kind="tables", **{flag: str(path)}))
    except UserError as error:
        print(path.name, repr(str(error)[:300]))
"""


def make_npz_archive(**members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in members.items():
            file.writestr(f"{name}.npy", content)
    return buffer.getvalue()


def make_npy_header(shape):
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(buffer := io.BytesIO(), header)
    return buffer.getvalue()


def make_wide_npz():
    empty = {"data": np.zeros(0), "indices": np.zeros(0, int), "indptr": np.zeros(3, int)}
    arrays = {f"{name}_{part}": v for name in ("adj", "attr") for part, v in empty.items()}
    np.savez(
        buffer := io.BytesIO(), labels=[0, 1], adj_shape=[2, 2], attr_shape=[2, 10**10], **arrays
    )
    return buffer.getvalue()


def make_xlsx_with_distant_cell():
    with Workbook(buffer := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "label"])
        sheet.write(1_000_000, 16_000, "stray")
    return buffer.getvalue()


def make_long_parquet():
    table = pa.table({str(column): pa.nulls(10**7) for column in range(60)})
    parquet.write_table(table, buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.slow
def test_each_exceeded_limit_is_an_error(tmp_path):
    aliases = "a0: &a0 [x, x]\n" + "".join(
        f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(15)
    )
    levels = list(range(1, 41))
    cases = {
        "bomb.csv.gz": (gzip.compress(b"0" * 10**7) * 201, "the limit"),
        "columns.csv": (
            ",".join(f"c{i}" for i in range(20_001)) + "\n" + "1," * 20_000 + "1",
            "the limit",
        ),
        "classes.csv": (
            "id,label\n" + "".join(f"n{i},c{i % 1001}\n" for i in range(9009)),
            "at most 1,000",
        ),
        "rows.parquet": (make_long_parquet(), "the limit"),
        "far.xlsx": (make_xlsx_with_distant_cell(), "the limit"),
        "claim.npz": (
            make_npz_archive(node_labels=make_npy_header((10**11,)), edges=b""),
            "not valid npz",
        ),
        "wide.npz": (make_wide_npz(), "more than 2,000,000"),
        "entity.graphml": ('<!DOCTYPE a [<!ENTITY b "c">]><graphml/>', "XML entities"),
        "deep.graphml": ("<a>" * 200_000 + "</a>" * 200_000, "not valid GRAPHML"),
        "deep.gml": ("graph [ " + "a [ " * 50_000 + "] " * 50_001, "not valid GML"),
        "aliases.yaml": (aliases, "the limit"),
        "deep.yaml": ("a: " + "[" * 2000 + "]" * 2000, "nested more than 20"),
        "long.yaml": ("#" * 10**7, "the limit"),
        "grid.yaml": (
            f"ablate: {{grid: {{model: {{hidden: {levels}, layers: {levels}}}}}}}",
            "the limit",
        ),
    }
    for name, (content, _) in cases.items():
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    output = Project(ROOT).run("python", "-c", READ_SCRIPT, *(tmp_path / name for name in cases))
    messages = dict(line.split(" ", 1) for line in output.splitlines())
    for name, (_, expected) in cases.items():
        assert expected in messages[name], messages[name]
