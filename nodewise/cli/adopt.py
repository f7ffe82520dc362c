"""`nodewise adopt [MODEL]`."""

import csv

from nodewise import paths
from nodewise.cli.dvc_commands import is_stage_current
from nodewise.cli.params_editing import set_params
from nodewise.config.keys import flatten_keys
from nodewise.config.schema import Params, load_params
from nodewise.errors import UserError, suggest_name
from nodewise.estimators import get_effective_settings

COMPARE_COMMAND = "dvc exp run -S 'compare.models=[all]'"


def run_command(model: str | None) -> None:
    """Set `model.*` and `train.*` to the leaderboard row `model`.

    The default is the best single model on the primary test set's validation nodes.
    """
    params, rows = load_params(), _read_leaderboard_rows()
    if not is_stage_current("compare"):
        raise UserError(f"{paths.LEADERBOARD} is older than its inputs. Run `dvc repro compare`.")
    row = _select_row(rows, model)
    name = row["model"]
    settings = dict(assignment.split("=") for assignment in row["settings"].split())
    settings |= {"model.name": name, "train.device": params.train.device}
    adopted_params = Params(preprocess=params.preprocess).with_values(settings)
    get_effective_settings(adopted_params)  # raises now what the train stage would raise later
    values = flatten_keys(adopted_params.model_dump())
    model_values = {key: values[key] for key in values if key.startswith(("model.", "train."))}
    for change in set_params(model_values):
        print(f"params.yaml: {change}")
    print(f"Adopted {name}. {_describe_expected_score(row)}")


def _describe_expected_score(row: dict[str, str]) -> str:
    score, setting_count = row["test_score"] or "null", int(row["setting_count"])
    if setting_count == 1:
        return f"`dvc repro` will give its test score, {score}, under `model` in {paths.SUMMARY}."
    return (
        f"The test sets selected {setting_count} different settings, and these are the primary "
        "one's. Its validation nodes may be test nodes of the others, so report the leaderboard's "
        f"test score, {score}, and not the one that `dvc repro` will give under `model`."
    )


def _read_leaderboard_rows() -> dict[str, dict[str, str]]:
    """The rows of the single models, by name."""
    lines = (
        paths.LEADERBOARD.read_text("utf-8").splitlines(True) if paths.LEADERBOARD.exists() else []
    )
    rows = {row["model"]: row for row in csv.DictReader(lines) if row["model"] != "ensemble"}
    if not rows:
        raise UserError(f"There is no leaderboard yet. Run `{COMPARE_COMMAND}` first.")
    return rows


def _select_row(rows: dict[str, dict[str, str]], model: str | None) -> dict[str, str]:
    if model == "ensemble":
        raise UserError(
            "The ensemble is not a single model. The search's leaders already join the default "
            f"ensemble, whose predictions `dvc repro` writes to {paths.PREDICTIONS_TABLE}."
        )
    if model and model not in rows:
        raise UserError(f"The leaderboard has no {model}. {suggest_name(model, rows)}")
    row = rows[model or next(name for name in rows if rows[name]["primary_rank"] == "1")]
    if not row["val_score"]:
        raise UserError(f"{row['model']} did not run. {row['note']}")
    return row
