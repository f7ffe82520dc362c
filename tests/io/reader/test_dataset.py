"""Datasets that `read_dataset` builds, and their use in training."""

import gzip
import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT, NodeFlag
from nodewise.data.matrices import to_dense
from nodewise.pipeline.train import train_model
from tests.helpers import prepare_data, prepare_dataset
from tests.io.helpers import make_column_table, make_label_table, read_as_stored
from tests.tables import (
    EDGES,
    HEADER,
    NODES,
    assert_same_dataset,
    format_csv,
    get_edge_pairs,
    make_edge_rows,
    make_node_rows,
    read_tables,
    write_file,
)


def encode_column(directory, cells):
    dataset = read_tables(directory, make_column_table(cells), None)
    return prepare_data(dataset).features.columns.values


def test_clean_table_has_the_expected_values(tmp_path):
    dataset = read_tables(tmp_path)
    assert (dataset.graph.ids[:3], dataset.graph.ids[-1]) == (["n0", "n1", "n2"], "n23")
    assert dataset.task.output_names == ("north", "Zürich")
    assert dataset.graph.columns.slice(1, 1).to_pylist() == [
        {
            "spend": 937.25,
            "joined": (np.datetime64("2024-02-02") - np.datetime64(0, "D")).astype(float),
            "plan": "plus",
            "active": 1.0,
            "about": "likes trail shoes and bbb",
        }
    ]
    assert get_edge_pairs(dataset) == set(map(tuple, make_edge_rows()))


def test_gzip_parquet_and_xlsx_equal_csv(tmp_path):
    nodes, edges = (pd.read_csv(io.StringIO(t), keep_default_na=False) for t in (NODES, EDGES))
    nodes = nodes.assign(joined=pd.to_datetime(nodes.joined), active=nodes.active == "yes")
    write_file(tmp_path, "edges.csv.gz", gzip.compress(EDGES.encode()))
    nodes.astype({"plan": "category"}).set_index("id").to_parquet(tmp_path / "nodes.parquet")
    with pd.ExcelWriter(book := tmp_path / "both.xlsx") as writer:
        edges.to_excel(writer, sheet_name="Edges", index=False)
        nodes.to_excel(writer, sheet_name="Nodes", index=False, startrow=3, startcol=1)
        writer.sheets["Nodes"].write(1, 1, "Our customers")
    for tables in ((tmp_path / "nodes.parquet", tmp_path / "edges.csv.gz"), (book, book)):
        assert_same_dataset(read_tables(tmp_path, *tables, label="segment"), read_tables(tmp_path))


@pytest.mark.parametrize("kind", ["graphml", "gexf", "gml"])
def test_graph_file_equals_csv(tmp_path, kind):
    network = nx.Graph(make_edge_rows())
    for row in make_node_rows():
        network.add_node(row[0], **dict(zip(HEADER[1:], row[1:], strict=True)))
    getattr(nx, f"write_{kind}")(network, path := tmp_path / f"graph.{kind}")
    options = {"gml": {"id": "label"}, "gexf": {"ignore": ["label"]}}.get(kind, {})
    dataset = read_tables(tmp_path, None, None, graph=str(path), label="segment", **options)
    assert_same_dataset(dataset, read_tables(tmp_path))


def test_added_node_has_blank_columns(tmp_path):
    raw_dataset = read_tables(tmp_path, NODES, EDGES + "n0,stranger\n", unknown_nodes="add")
    dataset, features = prepare_data(raw_dataset)
    assert np.isfinite(to_dense(features.columns.values)).all()
    assert dataset.flags.tolist() == [0] * 24 + [NodeFlag.MOSTLY_BLANK.value]


@pytest.mark.parametrize("seed", range(3))
def test_dataset_is_invariant_to_row_order_repeated_edges_and_direction(tmp_path, seed):
    generator = np.random.default_rng(seed)
    edges = [
        *make_edge_rows(),
        *(edge[::-1] for edge in make_edge_rows()[::2]),
        *make_edge_rows()[:9],
    ]
    nodes = format_csv([HEADER, *generator.permutation(make_node_rows())])
    assert_same_dataset(
        read_tables(tmp_path, nodes, format_csv(generator.permutation(edges))),
        read_tables(tmp_path),
    )


@pytest.mark.parametrize("edges", [None, "source,target\n", "source,target\nn0,n1\n"])
@pytest.mark.parametrize("nodes", [NODES, make_label_table("xy" * 12)])
def test_isolated_nodes_are_predicted_and_flagged(tmp_path, nodes, edges):
    dataset, features = prepare_data(read_tables(tmp_path, nodes, edges))
    result = train_model(dataset, features, Params(runs={"count": 1}, train={"max_epochs": 3}))
    assert np.allclose(result.predictions.average_runs(PRIMARY_SPLIT).sum(1), 1)
    assert dataset.flags[-1] & NodeFlag.ISOLATED.value


def test_graph_without_columns_is_learned_from_its_structure(tmp_path):
    nodes, edges = make_label_table("xy" * 30), format_csv(make_edge_rows(60))
    dataset, features = prepare_data(read_tables(tmp_path, nodes, edges))
    assert (features.columns.values.shape, features.structure.shape) == ((60, 0), (60, 130))
    predictions = train_model(dataset, features, Params(runs={"count": 1})).predictions
    predicted = predictions.average_runs(PRIMARY_SPLIT).argmax(1)
    assert np.mean(predicted == dataset.labels) > 0.95


@pytest.mark.parametrize(
    ("cells", "metric"),
    [("xy" * 20, "accuracy"), ("x" * 36 + "y" * 4, "roc_auc"), ("x" * 32 + "yz" * 4, "macro_f1")],
)
def test_auto_metric_depends_on_class_balance(tmp_path, cells, metric):
    dataset = prepare_dataset(read_tables(tmp_path, make_label_table(cells), None))
    assert dataset.task.metric_name == metric


def test_numbers_are_scaled_by_column_and_imputed_with_an_indicator(tmp_path):
    def encode_numbers(unit):
        cells = [repr(value * unit) for value in (1.0, 2.0, 3.0, 4.0, 5.0)] + ["", "inf", "NaN"]
        return encode_column(tmp_path, cells)

    assert np.allclose(encode_numbers(1e-6), encode_numbers(1e200))
    assert encode_numbers(1)[:, 1].tolist() == [0] * 5 + [1] * 3
    assert np.allclose(
        encode_numbers(1)[:, 0], np.arcsinh(np.array([-2, -1, 0, 1, 2, 0, 0, 0]) * 1.349 / 2)
    )


def test_text_encoding_matches_scikit_learn(tmp_path):
    from sklearn.feature_extraction.text import TfidfVectorizer

    cells = [f"{a} {b} {a}" for a in ("red", "tall", "old") for b in ("fox", "oak", "elder")]
    vectorizer = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(2, 4), min_df=2, sublinear_tf=True
    )
    actual = encode_column(tmp_path, cells)
    assert np.allclose(to_dense(actual), vectorizer.fit_transform(cells).toarray(), atol=1e-4)


def test_apoc_export_has_nodes_and_edges(tmp_path):
    export = "_id,_labels,team,_start,_end,_type\n7,:P,x,,,\n8,:P,y,,,\n,,,8,7,KNOWS\n"
    dataset = read_as_stored(tmp_path, export, export, label="team")
    assert (dataset.graph.ids, get_edge_pairs(dataset)) == (["7", "8"], {("8", "7")})
