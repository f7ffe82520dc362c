import csv

import pytest

from nodewise.config.schema import Params
from tests.helpers import read_project_json, requires_gensim

pytestmark = pytest.mark.slow


@requires_gensim
def test_adopting_any_row_reproduces_its_test_score(project):
    names = [*dict(Params().baselines), "sgc"]
    settings = {"data.name": "synthetic", "data.synthetic.nodes": 300, "split.val": 0.4}
    settings |= {"runs.count": 3, "walks.dimensions": 16, "walks.per_node": 2}
    settings |= {"ensemble.members": ["model"]}
    project.set(settings | {"compare.models": names, "compare.trials": 4})
    project.run("dvc", "repro", "compare")
    rows = csv.DictReader((project.path / "metrics/leaderboard.csv").read_text().splitlines())
    expected = {row["model"]: float(row["test_score"]) for row in rows}
    actual = {}
    for name in names:
        project.run("nodewise", "adopt", name)
        project.run("dvc", "repro", "evaluate")
        actual[name] = read_project_json(project)["model"]["accuracy"]
    assert actual == {name: expected[name] for name in names}
