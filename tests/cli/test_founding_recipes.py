"""The two founding experiments, through the commands that users run."""

import pytest

from tests.helpers import read_project_json


@pytest.mark.slow
def test_karate_original_reproduces_reference(new_project):
    assert "karate-original" in new_project.run("nodewise", "recipe")
    assert "Did you mean" in new_project.run("nodewise", "recipe", "karate-orignal", fails=True)
    new_project.edit("params.yaml", "hidden: 64", "hidden: many\n  typo: 1")
    output = new_project.run("nodewise", "recipe", "karate-original")
    assert "model.hidden: many -> 16" in output
    assert "reference" in output
    assert "karate-original" in new_project.run("dvc", "exp", "list")

    data = read_project_json(new_project, "metrics/data.json")
    assert (data["train"], data["val"], data["test"]) == (23, 0, 11)
    assert read_project_json(new_project)["model"]["accuracy"] >= 0.90
    details = read_project_json(new_project, "data/results/details.json")
    assert details["boundary_node"]["id"] == "8"
    assert details["curves"].keys() == {"train_loss", "train_accuracy", "test_accuracy"}
    for name in ("graph", "curves", "embedding"):
        assert (new_project.path / f"plots/figures/{name}.png").stat().st_size > 10_000


@pytest.mark.slow
def test_cora_defaults_and_original_recipe_reproduce_reference(mirror, new_project):
    new_project.run("dvc", "exp", "run", "-S", "data.name=cora", "evaluate")
    summary = read_project_json(new_project)
    assert 0.800 <= summary["model"]["accuracy"] <= 0.820
    assert 0.49 <= summary["baselines"]["mlp"]["accuracy"] <= 0.53
    assert summary["graph_gain"]["verdict"] == "helps"
    assert read_project_json(new_project, "metrics/data.json")["homophily"]["adjusted"] == 0.7711

    new_project.run("nodewise", "recipe", "cora-original")
    summary = read_project_json(new_project)
    assert summary["model"]["accuracy"] == 0.809
    assert summary["model"]["macro_f1"] == pytest.approx(0.798, abs=5e-4)
    assert summary["baselines"]["logreg"]["accuracy"] == 0.576
