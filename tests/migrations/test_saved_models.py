"""The fixtures were written by the code of formats 1 and 2, and must never be regenerated."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.project import ROOT
from nodewise import api
from nodewise.api.sources import Source
from nodewise.data import artifacts
from nodewise.migrations import load_artifact
from tests.api.inputs import read_frames
from tests.helpers import assert_stored_predictions

FIXTURES = ROOT / "tests/fixtures/format_1"
FILES_BY_MODEL = {
    "columns": {"nodes": "nodes.csv", "edges": "edges.csv", "features": "features.csv"},
    "no_columns": {"nodes": "labels.csv", "edges": "edges.csv"},
    "weighted": {"nodes": "nodes.csv", "edges": "edges.csv"},
}
ROW_VALUES = ("member-", "example.org", "tag-", "rail")
# The first rows of each model in models/, all of which were trained on the tables in project/.
EXPECTED_ROWS = pd.read_csv(FIXTURES / "models/predictions.csv", index_col="model")


@pytest.fixture(autouse=True)
def change_to_fixtures_directory(monkeypatch):
    monkeypatch.chdir(FIXTURES)


@pytest.mark.parametrize("name", FILES_BY_MODEL)
def test_model_gives_its_predictions_and_is_saved_without_row_values(name, tmp_path):
    old_path, new_path = FIXTURES / f"{name}.safetensors", tmp_path / "model"
    api.load(old_path).save(new_path)
    for path, has_row_values in ((old_path, True), (new_path, False)):
        table = api.load(path).predict(Source(FILES_BY_MODEL[name]))
        assert_stored_predictions(table, f"{name}_predictions.csv")
        assert any(value.encode() in path.read_bytes() for value in ROW_VALUES) == has_row_values


@pytest.mark.parametrize("name", EXPECTED_ROWS.index.unique())
def test_each_kind_of_model_gives_its_predictions(name):
    """`short_years` has two-digit years, and -999.0 in a column where only -999 is missing."""
    source = Source({"nodes": "project/nodes.csv", "edges": "project/edges.csv"})
    table = api.load(f"models/{name}.safetensors").predict(source)
    expected = EXPECTED_ROWS.loc[name].reset_index(drop=True).fillna("")
    pd.testing.assert_frame_equal(table[expected.columns][: len(expected)], expected, atol=2e-4)


def test_model_from_frames_gives_its_predictions():
    table = api.load("people.safetensors").predict(api.from_frames(*read_frames()))
    expected = pd.read_csv("people_predictions.csv")
    assert table.predicted.tolist() == expected.predicted.tolist()
    assert np.allclose(table.p_north, expected.p_north, atol=2e-4)


def test_attached_edges_have_weights_in_the_unit_of_the_file():
    model = api.load("weighted.safetensors", training_graph=Source(FILES_BY_MODEL["weighted"]))
    table = model.predict(Source({"nodes": "new_nodes.csv", "edges": "new_edges.csv"}))
    assert_stored_predictions(table, "weighted_new_predictions.csv")


def test_model_without_columns_refuses_another_graph():
    nodes, edges = pd.read_csv("labels.csv"), pd.read_csv("edges.csv")
    other_edges = edges.assign(target=edges.source.to_numpy()[::-1])
    with pytest.raises(api.UserError, match="cannot score the unseen nodes"):
        api.load("no_columns.safetensors").predict(api.from_frames(nodes, other_edges))


def test_older_format_is_refused_without_a_migration():
    assert load_artifact(FIXTURES / "weighted.safetensors", "model")["schema"]["weight_unit"] == 1
    with pytest.raises(api.UserError, match="outdated format 1"):
        artifacts.load(FIXTURES / "weighted.safetensors", "model")


def test_model_with_walk_features_reads_them_from_its_project():
    model = api.load("walk_features/train/model.safetensors")
    table = model.predict(Source(FILES_BY_MODEL["no_columns"]))
    assert_stored_predictions(table.drop(columns="split"), "walk_features/predictions.csv")


@pytest.mark.parametrize("name", ["gcn", "logreg"])
def test_format_2_model_gives_its_predictions(name):
    """Each has three runs on two splits, of which only the first split's predict."""
    training_source = Source({"nodes": "project/nodes.csv", "edges": "project/edges.csv"})
    new_source = Source({"nodes": "project/new_nodes.csv", "edges": "project/new_edges.csv"})
    model = api.load(f"../format_2/{name}.safetensors", training_graph=training_source)
    tables = [model.predict(source) for source in (training_source, new_source)]
    table = pd.concat(tables, ignore_index=True)
    assert_stored_predictions(table, f"../format_2/{name}_predictions.csv")
