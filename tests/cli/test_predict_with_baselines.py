"""`nodewise predict` when `model.name` is a baseline."""

import shutil

import pandas as pd
import pytest

from benchmarks.project import ROOT, Project
from nodewise import api, paths
from tests.api.inputs import MODEL_ONLY
from tests.helpers import assert_stored_predictions, requires_gensim

pytestmark = pytest.mark.slow
TABLES = ROOT / "tests/fixtures/format_1/project"
TRAINING_FILES = "--nodes", TABLES / "nodes.csv", "--edges", TABLES / "edges.csv"
NEW_FILES = "--nodes", TABLES / "new_nodes.csv", "--edges", TABLES / "new_edges.csv"


@pytest.fixture(scope="module")
def members_project(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("members") / "project")
    flags = "--label", "segment", "--ignore", "born", "--ignore", "balance"
    project.run("nodewise", "add", "members", *TRAINING_FILES, *flags)
    project.set({"data.name": "members", "runs.count": 2, **MODEL_ONLY})
    project.set({f"baselines.{name}.enabled": False for name in ("logreg", "mlp", "trees")})
    return project


def train_baseline_as_model(project, name):
    project.set({"model.name": name, "model.walk_features": name == "random_walk"})
    project.run("dvc", "repro", "ensemble")


def read_source(prefix="", **options):
    frames = (pd.read_csv(TABLES / f"{prefix}{table}.csv") for table in ("nodes", "edges"))
    return api.from_frames(*frames, **options)


def fit_with_api(name):
    settings = {"model.name": name, "model.walk_features": name == "random_walk", "runs.count": 2}
    return api.fit(read_source(label="segment", ignore=["born", "balance"]), settings | MODEL_ONLY)


@pytest.mark.parametrize("name", ["majority", "logreg", "trees", "label_propagation"])
def test_attached_nodes_get_the_predictions_of_the_api(members_project, tmp_path, name):
    train_baseline_as_model(members_project, name)
    output = members_project.run("nodewise", "predict", *NEW_FILES, "--out", tmp_path / "out.csv")
    assert f"2 nodes scored by {name}" in output
    assert_stored_predictions(fit_with_api(name).predict(read_source("new_")), tmp_path / "out.csv")


def test_label_propagation_requires_the_prepared_graph_or_the_labels(members_project, tmp_path):
    train_baseline_as_model(members_project, "label_propagation")
    shutil.rmtree(members_project.path / paths.PREPARED)
    command = "nodewise", "predict", "--out", tmp_path / "out.csv"
    pd.read_csv(TABLES / "nodes.csv").drop(columns="segment").to_csv(
        tmp_path / "n.csv", index=False
    )
    for files in (("--nodes", tmp_path / "n.csv", *TRAINING_FILES[2:]), NEW_FILES):
        assert paths.PREPARED.as_posix() in members_project.run(*command, *files, fails=True)
    members_project.run(*command, *TRAINING_FILES)
    assert_stored_predictions(fit_with_api("label_propagation").predict(), tmp_path / "out.csv")


@requires_gensim
def test_random_walk_scores_only_the_training_graph(members_project, tmp_path):
    train_baseline_as_model(members_project, "random_walk")
    command = "nodewise", "predict", "--out", tmp_path / "out.csv"
    assert "cannot score unseen nodes" in members_project.run(*command, *NEW_FILES, fails=True)
    members_project.run(*command, *TRAINING_FILES)
    assert_stored_predictions(fit_with_api("random_walk").predict(), tmp_path / "out.csv")
