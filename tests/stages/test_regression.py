"""A numeric label through `add`, `dvc repro`, `show`, `predict` and `diff`."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from tests.helpers import make_numeric_dataset, read_project_json

pytestmark = pytest.mark.slow


def write_tables(directory):
    """The last node is new, and the ten before it are unlabelled."""
    dataset = make_numeric_dataset(201)
    nodes = pd.DataFrame(dataset.graph.vectors).add_prefix("x").rename_axis("id")
    edges = pd.DataFrame(np.transpose(dataset.graph.adjacency.tocoo().coords))
    edges, is_new = edges.set_axis(["source", "target"], axis=1), (edges == 200).any(axis=1)
    nodes[:200].assign(price=pd.Series(dataset.labels[:190])).to_csv(directory / "nodes.csv")
    nodes[200:].to_csv(directory / "new_nodes.csv")
    edges[~is_new].to_csv(directory / "edges.csv", index=False)
    edges[is_new].to_csv(directory / "new_edges.csv", index=False)
    return dataset.labels


def test_numeric_label_runs_through_the_pipeline_and_the_commands(new_project, tmp_path):
    project, labels = new_project, write_tables(tmp_path)
    files = [f"--{name}={tmp_path / name}.csv" for name in ("nodes", "edges")]
    assert "task regression" in project.run("nodewise", "add", "homes", *files, "--label=price")
    project.set({"runs.count": 5, "compare.models": ["logreg", "sgc"], "compare.trials": 1})
    project.run("dvc", "repro")
    project.commit()

    table = pd.read_csv(project.path / "data/results/predictions.csv")
    test, summary = table[table["split"] == "test"], read_project_json(project)
    r2 = r2_score(test["label"], test["predicted"])
    assert summary["ensemble"]["r2"] == pytest.approx(r2, abs=1e-4)
    assert r2 > 0.8
    assert summary["ensemble"]["graph_gain"]["verdict"] == "helps"
    coverage = test["label"].between(test["lower"], test["upper"]).mean()
    assert summary["calibration"]["coverage"] == pytest.approx(coverage, abs=1e-4)
    assert "The 90% intervals hold the label" in project.run("nodewise", "show")
    assert "Predicted against actual" in (project.path / "data/results/report.html").read_text()
    assert "WARNING" not in project.run("dvc", "plots", "show")
    assert "0 of 200 predictions changed." in project.run("nodewise", "diff")

    new_files = [f"--{name}={tmp_path}/new_{name}.csv" for name in ("nodes", "edges")]
    for _ in range(2):  # the second call recognises and replaces the first one's file
        project.run("nodewise", "predict", *new_files, "--out", tmp_path / "scored.csv")
    [row] = pd.read_csv(tmp_path / "scored.csv").itertuples()
    assert row.lower < row.predicted < row.upper
    assert abs(row.predicted - labels[200]) < labels.std()
