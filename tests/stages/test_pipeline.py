"""The pipeline under DVC, on Karate."""

import pandas as pd
import pytest
import yaml

from nodewise.report.figures.render import FIGURE_MODULES
from nodewise.runtime.stage_outputs import list_outputs
from tests.helpers import list_stages_run, read_project_json


def test_karate_runs_offline_and_writes_its_results(reproduced_project):
    summary = read_project_json(reproduced_project)
    runs = pd.read_csv(reproduced_project.path / "metrics/runs.csv").query("method == 'gcn'")
    assert runs.seed.tolist() == list(range(42, 52))
    assert summary["model"]["accuracy"] == pytest.approx(runs.accuracy.mean(), abs=1e-4)
    assert summary["model"]["accuracy_std"] == pytest.approx(runs.accuracy.std(), abs=1e-4)
    classes = pd.read_csv(reproduced_project.path / "metrics/classes.csv")
    assert classes.support.tolist() == [6, 5]
    assert classes.f1.mean() == pytest.approx(summary["ensemble"]["macro_f1"], abs=1e-4)
    table = pd.read_csv(reproduced_project.path / "data/results/predictions.csv")
    assert list(table)[:5] == ["id", "split", "label", "predicted", "confidence"]
    assert table.split.value_counts().to_dict() == {"train": 19, "test": 11, "val": 4}
    assert "plots/figures" in reproduced_project.run("nodewise", "show")


def test_declared_outputs_are_exactly_the_files_that_stages_write(reproduced_project):
    declared = list_outputs(yaml.safe_load((reproduced_project.path / "dvc.yaml").read_text()))
    written = {
        path.relative_to(reproduced_project.path)
        for directory in ("data", "metrics", "plots")
        for path in (reproduced_project.path / directory).rglob("*")
        if path.is_file() and path.name != "source.yaml"
    }
    assert written == set(declared)
    assert {path.stem for path in declared if path.suffix == ".png"} == set(FIGURE_MODULES)


@pytest.mark.slow
def test_dvc_neither_deletes_nor_commits_user_files(project):
    directories = ["data/raw", "data/prepared", "data/train", "data/results", "plots/figures"]
    directories += ["models", "models/checkpoints", "nodewise/estimators", "data/sources/karate"]
    user_files = [project.path / directory / "table.parquet" for directory in directories]
    for path in user_files:
        path.parent.mkdir(exist_ok=True)
        path.write_text("private rows")
    (project.path / "models/checkpoints/net.py").write_text("# code")
    project.run("dvc", "exp", "run", "--name", "trial", "-S", "runs.count=1", "-S", "split.seed=1")
    project.run("dvc", "checkout", "--force")
    assert [path for path in user_files if not path.exists()] == []
    commits = project.run("git", "rev-list", "--all").split()
    assert project.run("git", "grep", "-l", "private rows", *commits, fails=True) == ""
    assert "models/checkpoints/net.py" in project.run("git", "grep", "-l", "# code", *commits)


@pytest.mark.slow
def test_forced_run_leaves_git_clean_with_any_number_of_workers(project):
    output = project.run("dvc", "repro", "-f", NODEWISE_JOBS="1")
    assert {"download", "train", "baselines@mlp", "plot"} <= list_stages_run(output)
    assert project.run("git", "status", "--porcelain") == ""


@pytest.mark.slow
def test_small_learning_rate_is_parsed_as_a_number(project):
    assert "train.lr=1e-05" in project.run("dvc", "exp", "run", "-S", "train.lr=0.00001", "train")
