import shutil

import pytest

from tests.helpers import read_project_json

DIFF = "nodewise", "diff"
UNDERTRAINED = "-S", "train.max_epochs=1", "-S", "train.lr=0.00001"


@pytest.mark.slow
def test_diff_compares_workspace_commit_and_experiment(project):
    output = project.run(*DIFF, "--fail-on-regression")
    assert all(text in output for text in ("is within noise", "0 of 34 predictions", "No param"))
    assert "no commit, branch or experiment" in project.run(*DIFF, "nothing", fails=True)

    project.edit("nodewise/estimators/gcn.py", "class GCN", "# An edit.\nclass GCN")
    assert "older than its code" in project.run(*DIFF, "--fail-on-regression", fails=True)
    project.run("git", "checkout", ".")
    project.edit("params.yaml", "hidden: 64", "hidden: 63")
    output = project.run(*DIFF, "--fail-on-regression", fails=True)
    assert "older than its `model.hidden`" in output
    assert "95%" not in output

    project.run("dvc", "exp", "run", "--name", "short", *UNDERTRAINED, "evaluate")
    output = project.run(*DIFF, "--fail-on-regression", fails=True)
    assert "accuracy is worse" in output
    assert "| `train.max_epochs` | `500` | `1` |" in output
    assert f"{read_project_json(project)['model']['accuracy']:.4f}" in output
    assert "accuracy is better" in project.run(*DIFF, "short", "main", "--fail-on-regression")

    project.run("git", "checkout", ".")  # which leaves the experiment's outputs in data/
    assert "`workspace`. Its outputs are missing" in project.run(*DIFF)
    shutil.rmtree(project.path / ".dvc/cache")
    assert "dvc fetch" in project.run(*DIFF, "short", "HEAD")
