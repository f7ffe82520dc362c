"""`nodewise predict`: overwrite protection, interruption and outdated models."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks.project import Project
from nodewise import paths
from nodewise.cli import predict
from nodewise.cli.model_freshness import check_model_freshness
from nodewise.errors import UserError
from nodewise.pipeline.saved_model import SavedModel
from tests.cli.test_add import SOURCE, write_export
from tests.helpers import requires_gensim

KILL_AT_RENAME = """
import os, signal, sys
from nodewise.cli import main
sys.addaudithook(
    lambda event, arguments: event == "os.rename"
    and str(arguments[1]).endswith("scored.xlsx")
    and os.kill(os.getpid(), signal.SIGKILL)
)
main()
"""
FILES = {"nodes": str(SOURCE / "people.csv"), "edges": str(SOURCE / "links.csv")}
FILE_FLAGS = "--nodes", FILES["nodes"], "--edges", FILES["edges"]


@pytest.fixture(scope="module")
def shared_trained_project(tmp_path_factory):
    directory = tmp_path_factory.mktemp("trained")
    project, files = Project.create(directory / "project"), write_export(directory)
    flags = "--nodes", files["nodes"], "--edges", files["edges"], "--label", "tier"
    project.run("nodewise", "add", "shop", *flags, "--missing", "?")
    project.set({"runs.count": 1, "train.max_epochs": 2, "ensemble.members": ["model"]})
    project.set({f"baselines.{name}.enabled": False for name in ("logreg", "mlp", "trees")})
    project.run("dvc", "repro", "ensemble")
    project.commit()
    return project


@pytest.fixture
def trained_project(shared_trained_project, tmp_path, monkeypatch):
    project = Project(shutil.copytree(shared_trained_project.path, tmp_path / "project"))
    monkeypatch.chdir(project.path)
    return project


def test_out_overwrites_only_predictions_file(trained_project):
    for _ in range(2):
        predict.run_command(Path("scored.csv"), **FILES)
    paths.RESULTS.mkdir(exist_ok=True)
    shutil.copy("scored.csv", paths.PREDICTIONS_TABLE)
    Path("link.csv").symlink_to(paths.PREDICTIONS_TABLE)
    Path("mine.csv").write_text("id,label\n1,a\n")
    Path("directory.csv").mkdir()
    for name, message in {
        str(paths.PREDICTIONS_TABLE): "output of the pipeline",
        "link.csv": "output of the pipeline",
        "metrics/runs.csv": "output of the pipeline",
        "mine.csv": "not a predictions file",
        "directory.csv": "not a predictions file",
    }.items():
        with pytest.raises(UserError, match=message):
            predict.run_command(Path(name), **FILES)
    assert Path("mine.csv").read_text() == "id,label\n1,a\n"


def test_killed_predict_leaves_git_status_clean_and_rerun_cleans_up(trained_project):
    arguments = "predict", *FILE_FLAGS, "--out", "out/scored.xlsx"
    trained_project.run("python", "-c", KILL_AT_RENAME, *arguments, fails=True)
    assert list(Path("out").glob("*/scored.xlsx"))
    assert trained_project.run("git", "status", "--porcelain", "-uall") == ""
    predict.run_command(Path("out/scored.xlsx"), **FILES)
    assert [path.name for path in Path("out").iterdir()] == ["scored.xlsx"]
    assert trained_project.run("git", "status", "--porcelain", "-uall") == ""


@pytest.mark.slow
def test_model_is_rejected_after_its_tables_change(trained_project):
    trained_project.edit("nodewise/estimators/gcn.py", "class GCN", "# An edit.\nclass GCN")
    assert check_model_freshness(SOURCE) == []
    with pytest.raises(UserError, match="not trained on data/sources/karate"):
        check_model_freshness(SOURCE.with_name("karate"))
    trained_project.edit(SOURCE / "links.csv", "secret3,secret4\n", "")
    with pytest.raises(UserError, match="shop has changed"):
        predict.run_command(Path("scored.csv"), **FILES)
    for stage in ("download", "preprocess", "featurize"):
        trained_project.run("dvc", "repro", stage)
        with pytest.raises(UserError, match="the graph has changed"):
            check_model_freshness(SOURCE)
    assert not Path("scored.csv").exists()


def test_prepared_graph_with_other_nodes_is_not_used(trained_project):
    model = SavedModel.load(paths.MODEL)
    assert predict._load_training_graph(model) is not None
    assert predict._load_training_graph(replace(model, nodes_digest="other")) is None


def test_unverifiable_freshness_gives_note(trained_project):
    (SOURCE / "people.csv").unlink()
    assert "not pulled" in check_model_freshness(SOURCE)[0]
    paths.MODEL.write_bytes(b"another model")
    assert "not the model in dvc.lock" in check_model_freshness(SOURCE)[0]


@pytest.mark.slow
def test_model_is_rejected_if_training_skipped_featurize(trained_project):
    trained_project.edit(SOURCE / "links.csv", "secret3,secret4\n", "")
    trained_project.run("dvc", "repro", "preprocess")
    trained_project.run("dvc", "repro", "--single-item", "train")
    trained_project.run("dvc", "repro", "--single-item", "ensemble")
    with pytest.raises(UserError, match="the graph has changed"):
        check_model_freshness(SOURCE)


@pytest.mark.slow
@requires_gensim
def test_recomputed_walk_features_do_not_change_predictions(trained_project):
    trained_project.set({"model.walk_features": True})
    trained_project.run("dvc", "repro", "ensemble")
    predict.run_command(Path("expected.csv"), **FILES)
    training_walks = paths.MODEL_WALKS.read_bytes()
    trained_project.set({"walks.seed": 1})
    trained_project.run("dvc", "repro", "featurize")
    assert paths.MODEL_WALKS.read_bytes() != training_walks
    predict.run_command(Path("scored.csv"), **FILES)
    assert Path("scored.csv").read_bytes() == Path("expected.csv").read_bytes()
