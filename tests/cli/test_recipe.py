from pathlib import Path

import pytest

from nodewise.cli import recipe
from nodewise.errors import UserError


@pytest.mark.parametrize(
    "name",
    ["plots/sweeps/homophily-sweep.csv", "plots/sweeps/homophily-sweep.png", "metrics/runs.csv"],
)
def test_recipe_does_not_overwrite_user_file(current_project, name):
    Path(name).parent.mkdir(parents=True)
    Path(name).write_text("mine")
    with pytest.raises(UserError, match=f"overwrite {name}"):
        recipe.run_command("homophily-sweep")
    assert current_project.run("git", "status", "--porcelain", "-uall") == f"?? {name}\n"
