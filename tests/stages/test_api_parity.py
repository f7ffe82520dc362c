"""The API and `dvc repro` call the same pipeline functions."""

import pandas as pd
import pytest

from nodewise import api, paths
from nodewise.data import artifacts
from tests.helpers import assert_stored_predictions, read_project_json
from tests.tables import EDGES, NODES

SETTINGS = {
    "ensemble.members": ["model", "graph_boosting"],
    "runs.count": 2,
    "split.seed": 3,
    "model.features": "standard",
    "train.max_epochs": 20,
    "baselines.mlp.max_iter": 10,
    "baselines.trees.count": 10,
    "evaluate.coverage": 0.7,
}


@pytest.mark.slow
def test_api_and_dvc_repro_give_the_same_predictions_scores_and_model(new_project, tmp_path):
    nodes_path, edges_path = tmp_path / "nodes.csv", tmp_path / "edges.csv"
    nodes_path.write_text(NODES, encoding="utf-8")
    edges_path.write_text(EDGES, encoding="utf-8")
    files = "--nodes", nodes_path, "--edges", edges_path
    new_project.run("nodewise", "add", "people", *files, "--label", "segment")
    new_project.set({"data.name": "people", **SETTINGS})
    new_project.run("dvc", "repro", "evaluate")

    frames = (
        pd.read_csv(path, dtype=str, keep_default_na=False) for path in (nodes_path, edges_path)
    )
    model = api.fit(api.from_frames(*frames, label="segment"), SETTINGS)
    predictions_path = new_project.path / "data/results/predictions.csv"
    assert_stored_predictions(model.predict(coverage=0.7), predictions_path, tolerance=0)

    summary = model.evaluate()
    del summary["audit"]
    artifacts.write_json(tmp_path / "summary.json", summary)
    assert artifacts.read_json(tmp_path / "summary.json") == read_project_json(new_project)

    new_project.run("nodewise", "predict", *files, "--out", tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_bytes() == predictions_path.read_bytes()

    model.save(tmp_path / "model")
    assert (tmp_path / "model").read_bytes() == (new_project.path / paths.MODEL).read_bytes()
