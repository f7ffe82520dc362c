"""Named experiments: overrides of the default params, and reference results."""

from typing import Any

from pydantic import Field

from nodewise import paths
from nodewise.config.reading import read_yaml, validate_settings
from nodewise.config.schema import Params
from nodewise.config.section import Section
from nodewise.errors import UserError, suggest_name


class Sweep(Section):
    """Runs the compare stage at each value of one numeric key."""

    key: str
    values: list[float] = Field(min_length=2, max_length=100)


class Recipe(Section):
    about: str
    params: Params
    reference: dict[str, str] = Field(default_factory=dict)  # by result key
    source: str = ""
    target: float | None = None  # the expected value of the first result in `reference`
    sweep: Sweep | None = None


def list_recipe_names() -> list[str]:
    return sorted(path.stem for path in paths.RECIPES.glob("*.yaml"))


def read_recipe(name: str) -> Recipe:
    if name not in (names := list_recipe_names()):
        raise UserError(
            f"There is no recipe {name} in {paths.RECIPES}/. {suggest_name(name, names)}"
        )
    path = paths.RECIPES / f"{name}.yaml"
    return validate_settings(Recipe, read_yaml(path), path)


def tabulate_against_reference(recipe: Recipe, results: dict[str, Any]) -> list[list[str]]:
    """A header, and a row with the measured and the reference value of each result key."""
    rows = [["", "ours", "reference"]]
    for key, reference in recipe.reference.items():
        value = results.get(key, "not measured")
        text = f"{value:.3f}" if isinstance(value, float) else str(value)
        std = results.get(f"{key}_std")
        rows.append([key, f"{text} +- {std:.3f}" if std else text, reference])
    return rows
