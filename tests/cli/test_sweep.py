import pandas as pd
import pytest


@pytest.mark.slow
def test_sweep_runs_compare_at_each_value(new_project):
    recipe_path = "recipes/homophily-sweep.yaml"
    new_project.edit(recipe_path, "0, 0.1, 0.25, 0.4, 0.55, 0.7, 0.85, 1", "0.25, 1")
    new_project.edit(recipe_path, "gcn, sage, gprgnn, h2gcn, mlp", "logreg")
    new_project.run("nodewise", "recipe", "homophily-sweep")
    table = pd.read_csv(new_project.path / "plots/sweeps/homophily-sweep.csv")
    best_models = table[table.model != "ensemble"].groupby("data.synthetic.homophily").model.first()
    assert best_models.tolist() == ["logreg", "label_propagation"]
    assert (new_project.path / "plots/sweeps/homophily-sweep.png").exists()
