"""`nodewise adopt`: the row that it selects, which then trains and predicts as the model."""

import shutil

import pandas as pd
import pytest

from benchmarks.project import ROOT
from nodewise import paths
from nodewise.cli import adopt
from nodewise.config.schema import load_params
from nodewise.errors import UserError
from tests.helpers import read_project_json, requires_gensim

INPUT_FLAGS = "--nodes", "example/people.csv", "--edges", "example/links.csv"


def test_default_is_the_primary_test_sets_best_row(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(adopt, "is_stage_current", lambda _: True)
    shutil.copy(ROOT / "params.yaml", tmp_path)
    paths.METRICS.mkdir()
    paths.LEADERBOARD.write_text(
        "model,val_score,test_score,settings,note,primary_rank,setting_count\n"
        "ensemble,0.95,0.9,,weights: sgc 1.00,,\n"
        "sgc,0.9,0.85,,,2,1\n"
        "logreg,0.8,0.75,model.logreg.c=10.0,,1,3\n"
        "mlp,,,,It reads only features.,,\n"
    )
    adopt.run_command(None)
    assert (load_params().model.name, load_params().model.logreg.c) == ("logreg", 10)
    assert "selected 3 different settings" in capsys.readouterr().out
    adopt.run_command("sgc")
    assert "will give its test score, 0.85" in capsys.readouterr().out
    for name, message in (
        ("ensemble", "predictions.csv"),
        ("mlp", "did not run"),
        ("gat", "no gat"),
    ):
        with pytest.raises(UserError, match=message):
            adopt.run_command(name)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["logreg", "label_propagation", pytest.param("random_walk", marks=requires_gensim)]
)
def test_adopted_baseline_reproduces_leaderboard_score_and_predicts(new_project, name):
    new_project.run("nodewise", "example", "example")
    new_project.run("nodewise", "add", "shop", *INPUT_FLAGS, "--label", "segment")
    settings = {"runs.count": 2, "compare.models": [name], "compare.trials": 3, "walks.length": 10}
    settings |= {"ensemble.members": ["model"]}
    new_project.set(settings | {"baselines.mlp.enabled": False, "baselines.trees.enabled": False})
    new_project.run("dvc", "repro", "compare")
    (expected_score,) = pd.read_csv(new_project.path / paths.LEADERBOARD).test_score

    assert f"Adopted {name}" in new_project.run("nodewise", "adopt")
    assert load_params(new_project.path / "params.yaml").model.name == name
    new_project.run("dvc", "repro")
    assert read_project_json(new_project)["model"]["accuracy"] == expected_score

    output = new_project.run("nodewise", "predict", *INPUT_FLAGS, "--out", "scored.csv")
    assert f"scored by {name}" in output
    expected_table = (new_project.path / paths.PREDICTIONS_TABLE).read_bytes()
    assert (new_project.path / "scored.csv").read_bytes() == expected_table
