"""`nodewise recipe [NAME]`."""

from itertools import count
from pathlib import Path

from nodewise import paths
from nodewise.cli.dvc_commands import run_dvc
from nodewise.cli.git_commands import run_git
from nodewise.cli.params_editing import set_params
from nodewise.cli.pipeline_outputs import find_unsaved_outputs, format_unsaved_outputs
from nodewise.config.keys import flatten_keys
from nodewise.config.reading import read_yaml
from nodewise.config.recipes import (
    Sweep,
    list_recipe_names,
    read_recipe,
    tabulate_against_reference,
)
from nodewise.data.artifacts import read_json, write_csv
from nodewise.errors import UserError
from nodewise.evaluation.formatting import format_effects_table, format_text_table

SWEEP_COLUMNS = ("model", "val_score", "test_score", "test_std")


def run_command(name: str | None) -> None:
    """Run the recipe `name` as a DVC experiment, or list the recipes if it is None."""
    if name is None:
        read_yaml(paths.PIPELINE)  # raises UserError outside a project
        rows = [[stem, read_recipe(stem).about] for stem in list_recipe_names()]
        print(format_text_table(rows))
        return
    recipe = read_recipe(name)
    if unsaved_outputs := find_unsaved_outputs():
        raise UserError(format_unsaved_outputs(unsaved_outputs))
    if recipe.sweep:
        _check_sweep_files(name)
    for change in set_params(flatten_keys(recipe.params.model_dump()), remove_others=True):
        print(f"params.yaml: {change}", flush=True)
    if recipe.sweep:
        _run_sweep(name, recipe.sweep)
        return
    run_dvc("exp", "run", "--name", _make_unused_name(name))

    results = flatten_keys(read_json(paths.DETAILS)) | flatten_keys(read_json(paths.SUMMARY))
    print(f"\n{name}: {recipe.about}")
    if recipe.reference:
        print(format_text_table(tabulate_against_reference(recipe, results)))
        print(f"Reference: {recipe.source}")
    if ablation := read_json(paths.ABLATION_DETAILS):
        print(format_effects_table(ablation))
    print(f"Figures: {paths.FIGURES}")


def _run_sweep(name: str, sweep: Sweep) -> None:
    from nodewise.report.figures.sweep import save_sweep

    leaderboards = {}
    for value in sweep.values:
        set_params({sweep.key: int(value) if value.is_integer() else value})
        run_dvc("exp", "run", "--name", _make_unused_name(f"{name}-at-{value:g}"), "compare")
        leaderboards[value] = read_json(paths.LEADERBOARD_DETAILS)
        if not leaderboards[value]:
            raise UserError(f"The recipe {name} has a sweep, which needs compare.models.")
    table_path, figure_path = _get_sweep_paths(name)
    write_csv(
        table_path,
        [
            {sweep.key: value} | {column: row[column] for column in SWEEP_COLUMNS}
            for value, leaderboard in leaderboards.items()
            for row in leaderboard["rows"]
        ],
    )
    save_sweep(sweep.key, leaderboards, figure_path)
    print(f"\nThe sweep is in {table_path} and {figure_path}")


def _get_sweep_paths(name: str) -> tuple[Path, Path]:
    return paths.SWEEPS / f"{name}.csv", paths.SWEEPS / f"{name}.png"


def _check_sweep_files(name: str) -> None:
    """A sweep replaces only an earlier sweep's table, and the figure beside it."""
    table_path, figure_path = _get_sweep_paths(name)
    header = (
        table_path.read_text("utf-8", "replace").partition("\n")[0] if table_path.is_file() else ""
    )
    existing_paths = [path for path in (table_path, figure_path) if path.exists()]
    if existing_paths and tuple(header.split(",")[1:]) != SWEEP_COLUMNS:
        raise UserError(
            f"The recipe {name} would overwrite {existing_paths[0]}, which no sweep wrote. "
            "Move or rename that file."
        )


def _make_unused_name(name: str) -> str:
    """`name`, or else `name-2` and so on, so that no earlier experiment is replaced."""
    used_names = run_git("for-each-ref", "--format=%(refname:lstrip=-1)", "refs/exps").split()
    names = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(candidate for candidate in names if candidate not in used_names)
