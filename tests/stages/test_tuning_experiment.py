"""One experiment with ablate and compare, followed by `nodewise adopt`."""

import pandas as pd
import pytest

from nodewise import paths
from nodewise.data.members import load_search_members
from tests.helpers import list_stages_run, read_project_json, requires_gensim


@pytest.mark.slow
@requires_gensim
def test_ablate_compare_and_adopt(project):
    assert "no leaderboard yet" in project.run("nodewise", "adopt", fails=True)
    assert load_search_members(project.path / paths.SEARCH_MEMBERS) == []
    grid, models = "+ablate.grid.model.walk_features=[false,true]", "compare.models=[sgc,logreg]"
    settings = ("-S", grid, "-S", models, "-S", "compare.trials=3", "-S", "runs.count=2")
    project.run("dvc", "exp", "run", *settings)
    assert pd.read_csv(project.path / "metrics/ablation.csv").iloc[:, 0].tolist() == [False, True]
    leaders = load_search_members(project.path / paths.SEARCH_MEMBERS)
    assert [leader.name for leader in leaders if leader.refit] == ["logreg (tuned)", "sgc (tuned)"]
    for name in ("ablation", "leaderboard"):
        assert (project.path / f"plots/figures/{name}.png").exists()
    project.run("dvc", "plots", "diff")

    project.edit("params.yaml", "layers: 2", "layers: 3")
    project.edit("params.yaml", "trials: 3", "trials: 4")
    assert "older than its inputs" in project.run("nodewise", "adopt", fails=True)
    project.edit("params.yaml", "trials: 4", "trials: 3")
    leaderboard = pd.read_csv(project.path / "metrics/leaderboard.csv", index_col=0)
    for name, arguments in (("sgc", []), ("logreg", ["logreg"])):
        assert f"Adopted {name}" in project.run("nodewise", "adopt", *arguments)
        assert "compare" not in list_stages_run(project.run("dvc", "repro", "compare", "evaluate"))
        scores = read_project_json(project)["model"]
        expected = name, *leaderboard.loc[name, ["test_score", "macro_f1"]]
        assert (scores["name"], scores["accuracy"], scores["macro_f1"]) == expected
    project.run("dvc", "plots", "diff")  # now plots/curves.csv has no epochs
