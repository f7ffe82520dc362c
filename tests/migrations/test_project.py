"""A project of the release with format 1, with its own source, params and model.

The fixtures were written by that release, and must never be regenerated.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.project import ROOT, Project
from nodewise import paths
from nodewise.cli.dvc_state import compute_hash, open_repository
from nodewise.cli.model_freshness import check_model_freshness
from nodewise.cli.revisions import read_revision
from nodewise.cli.template import MANIFEST
from nodewise.config.keys import flatten_keys
from nodewise.config.reading import read_yaml
from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT
from nodewise.errors import UserError
from nodewise.migrations import FORMAT_1_WALKS, plan_params_migration
from tests.helpers import assert_stored_predictions

FIXTURES = ROOT / "tests/fixtures/format_1/project"
USER_FILES = {
    "released_params.yaml": "params.yaml",
    "released_source.yaml": "data/sources/members/source.yaml",
    "nodes.csv": "data/sources/members/nodes.csv",
    "edges.csv": "data/sources/members/edges.csv",
    "small_net.py": "models/small_net.py",
}
OUTPUT_FILES = {
    "model.safetensors": paths.MODEL,
    "outputs/predictions.safetensors": paths.MODEL_PREDICTIONS,
    "outputs/summary.json": paths.SUMMARY,
    "outputs/data.json": paths.DATA_METRICS,
    **{
        f"outputs/{part}.safetensors": paths.PREPARED / f"{part}.safetensors"
        for part in ("nodes", "schema", "features", "adjacency")
    },
}
# Stand-ins for the released code. None of them may survive the upgrade.
OUTDATED_FILES = {
    "dvc.yaml": "stages: {}\n",
    "stages/train.py": "raise SystemExit('outdated')\n",
    "nodewise/core/graph.py": "raise SystemExit('outdated')\n",
}


@pytest.fixture
def upgraded_project(new_project):
    """Its HEAD is the released revision, with the outputs in git in place of DVC's cache."""
    project = new_project
    (project.path / MANIFEST).unlink()
    project.edit(".gitignore", "/data/ensemble/\n", "")
    contents = {
        **{
            path: (FIXTURES / name).read_bytes()
            for name, path in (USER_FILES | OUTPUT_FILES).items()
        },
        **{path: text.encode() for path, text in OUTDATED_FILES.items()},
        paths.LOCK: b"schema: '2.0'\nstages: {}\n",
    }
    for path, content in contents.items():
        (project.path / path).parent.mkdir(parents=True, exist_ok=True)
        (project.path / path).write_bytes(content)
    project.run("git", "add", "--force", *OUTPUT_FILES.values())
    project.commit()
    project.run("git", "rm", "--cached", "-r", paths.PREPARED, paths.MODEL.parent)
    Project(ROOT).run("nodewise", "init", project.path, "--upgrade")
    assert not (project.path / "nodewise/core").exists()
    return project


def test_params_migration_adds_the_missing_keys_and_changes_no_value():
    params = read_yaml(FIXTURES / "released_params.yaml")
    changes, released_values = plan_params_migration(params), flatten_keys(params)
    assert changes["model.logreg.c"] == Params().model.logreg.c
    assert not changes.keys() & released_values.keys()
    assert (released_values | changes).keys() == flatten_keys(Params().model_dump()).keys()


def test_params_migration_keeps_a_nested_ablation_grid():
    assert "ablate.grid" not in plan_params_migration(
        {"ablate": {"grid": {"model": {"layers": [1]}}}}
    )


def test_upgraded_project_predicts_with_the_released_model(upgraded_project):
    project = upgraded_project
    for name in ("new_nodes.csv", "new_edges.csv"):
        shutil.copy(FIXTURES / name, project.path)
    files = "--nodes", "new_nodes.csv", "--edges", "new_edges.csv"
    output = project.run("nodewise", "predict", *files, "--out", "new.csv")
    assert "attached to the training graph of 36 nodes" in output
    assert_stored_predictions(
        pd.read_csv(project.path / "new.csv"), FIXTURES / "new_predictions.csv"
    )


def test_model_in_a_lock_with_directory_outputs_is_checked(new_project, monkeypatch):
    monkeypatch.chdir(new_project.path)
    source, adjacency = Path("data/sources/members"), paths.PREPARED / "adjacency.safetensors"
    walks = Path("data", FORMAT_1_WALKS)
    for path in (source / "nodes.csv", paths.RAW / "nodes", adjacency, walks, paths.MODEL):
        path.parent.mkdir(parents=True)
        path.write_text(path.name)
    deps_and_outs = {
        "download": ([source], [paths.RAW]),
        "preprocess": ([paths.RAW], [paths.PREPARED]),
        "walks": ([adjacency], [walks]),
        "train": ([paths.PREPARED, walks], [paths.MODEL.parent]),
    }
    with open_repository() as repository:
        stages = {
            name: {
                key: [{"path": str(path), "md5": compute_hash(repository, path)} for path in files]
                for key, files in zip(("deps", "outs"), lists, strict=True)
            }
            for name, lists in deps_and_outs.items()
        }
    paths.LOCK.write_text(json.dumps({"schema": "2.0", "stages": stages}))
    assert check_model_freshness(source) == []
    adjacency.write_text("other edges")
    with pytest.raises(UserError, match="the graph has changed"):
        check_model_freshness(source)


def test_diff_reads_the_outputs_of_the_released_revision(upgraded_project, monkeypatch):
    monkeypatch.chdir(upgraded_project.path)
    outputs = read_revision("HEAD").outputs
    dataset, predictions = outputs.dataset, outputs.methods["model"]
    expected = pd.read_csv(FIXTURES / "predictions.csv")
    assert dataset.graph.ids == expected.id.tolist()
    class_names = np.array(dataset.task.output_names)
    assert class_names[dataset.labels].tolist() == expected.label.tolist()
    predicted_classes = predictions.average_runs(PRIMARY_SPLIT).argmax(1)
    assert class_names[predicted_classes].tolist() == expected.predicted.tolist()


@pytest.mark.slow
def test_upgraded_project_trains_an_ensemble_on_the_released_test_set(upgraded_project):
    project, predictions_path = upgraded_project, upgraded_project.path / paths.PREDICTIONS_TABLE
    assert read_yaml(project.path / "params.yaml")["ensemble"] == {"members": ["auto"]}
    project.set({"ensemble.members": ["model", "graph_linear"]})
    project.run("dvc", "repro", "evaluate")
    assert "data/ensemble" not in project.run("git", "status", "--porcelain", "-uall")
    table, released = pd.read_csv(predictions_path), pd.read_csv(FIXTURES / "predictions.csv")
    assert table.columns.tolist() == released.columns.tolist()
    pd.testing.assert_frame_equal(table[["id", "label"]], released[["id", "label"]])
    assert (table.split == "test").equals(released.split == "test")
    files = [f"--{name}=data/sources/members/{name}.csv" for name in ("nodes", "edges")]
    project.run("nodewise", "predict", *files, "--out", "again.csv")
    assert (project.path / "again.csv").read_bytes() == predictions_path.read_bytes()
    # The exit code is 2 if the nodes or predictions of either revision cannot be read.
    project.run("nodewise", "diff", "HEAD", "--fail-on-regression")
