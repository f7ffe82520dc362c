"""The file that --features names."""

import json

import pandas as pd
import pytest

from nodewise.data.matrices import to_dense
from nodewise.errors import UserError
from tests.io.helpers import read_with_schema
from tests.tables import read_tables, write_file


def test_sparse_features_are_read_from_json_or_long_format(tmp_path):
    nodes = "id,label\na,x\nb,y\nc,x\n"
    contents = {
        "f.json": json.dumps({"c": [10**12, 3, 3], "a": [7], "b": []}),
        "f.csv": "node,feature\na,7\nc,3\nc,1000000000000\n",
        "f.tsv": "a\t7\t1\nc\t3\t1.0\nc\t1000000000000\t1\n",
    }
    for name, content in contents.items():
        dataset = read_tables(tmp_path, nodes, None, features=write_file(tmp_path, name, content))
        assert to_dense(dataset.graph.vectors).tolist() == [[0, 1, 0], [0, 0, 0], [1, 0, 1]]


@pytest.mark.parametrize("rows", [[[1, 0, 1], [0, 0, 1]], [[0.5, 2, 3], [4, 5, -1]]])
def test_dense_vectors_are_read_from_parquet_or_json(tmp_path, rows):
    nodes = "id,label\na,x\nb,y\n"
    pd.DataFrame({"id": ["a", "b"], "v": rows}).to_parquet(tmp_path / "f.parquet")
    write_file(tmp_path, "f.json", json.dumps(dict(zip("ab", rows, strict=True))))
    for name in ("f.parquet", "f.json"):
        dataset = read_tables(tmp_path, nodes, None, features=str(tmp_path / name))
        assert to_dense(dataset.graph.vectors).tolist() == rows
    features = write_file(tmp_path, "new.json", '{"p": [7, 8, 9]}')
    new = read_with_schema(tmp_path, dataset.schema, "id\np\n", features=features)
    assert to_dense(new.graph.vectors).tolist() == [[7, 8, 9]]


def test_feature_names_may_look_like_fractions(tmp_path):
    features = write_file(tmp_path, "f.csv", "id,feature\na,250.01\na,401.9\n")
    dataset = read_tables(tmp_path, "id,label\na,x\nb,y\n", None, features=features)
    assert to_dense(dataset.graph.vectors).tolist() == [[1, 1], [0, 0]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("f.csv", "id,x,y\na,0.5,1\nb,1.5,2\n", "Put dense feature columns in the node table"),
        ("f.json", '{"a": [0.5], "b": [1.5, 2]}', "differ in length"),
    ],
)
def test_invalid_dense_features_are_an_error(tmp_path, name, content, message):
    with pytest.raises(UserError, match=message):
        read_tables(
            tmp_path, "id,label\na,x\nb,y\n", None, features=write_file(tmp_path, name, content)
        )
