"""One module for each estimator. `nodewise.config.models.ESTIMATOR_CLASSES` is the registry."""

from importlib import import_module
from pathlib import Path
from typing import Any

from nodewise.config.keys import flatten_keys, format_param_value
from nodewise.config.models import ESTIMATOR_CLASSES
from nodewise.config.reading import validate_settings
from nodewise.config.schema import Params
from nodewise.data import artifacts
from nodewise.errors import UserError
from nodewise.estimators.base import Estimator, Predictor, State
from nodewise.tasks import restore_task

ALWAYS_READ_KEYS = (
    "model.name",
    "train.device",
    "preprocess.symmetric",
    "preprocess.reverse",
    "preprocess.edge_weights",
)


def make_estimator(params: Params) -> Estimator:
    """The estimator that `params.model.name` names. Only its own module is imported."""
    name = params.model.name
    is_external = ":" in name
    module = import_module(f"nodewise.estimators.{'external' if is_external else name}")
    return getattr(module, "ExternalEstimator" if is_external else ESTIMATOR_CLASSES[name])(params)


def get_effective_settings(params: Params) -> dict[str, object]:
    """The settings that the model reads, by dotted key.

    Raises UserError if another `model`, `train` or `preprocess` key differs from its default.
    """
    name, sections = params.model.name, {"model", "train", "preprocess"}
    read_keys = {*ALWAYS_READ_KEYS, *make_estimator(params).get_param_keys()}
    if not params.train.batch_size and "train.fanout" in read_keys:
        read_keys.remove("train.fanout")
        if params.train.fanout != Params().train.fanout:
            raise UserError(
                "params.yaml: train.fanout has no effect until you set train.batch_size."
            )
    defaults, settings = flatten_keys(Params().model_dump(include=sections)), {}
    for key, value in flatten_keys(params.model_dump(include=sections)).items():
        if key in read_keys or key.startswith(f"model.{name}."):
            settings[key] = value
        elif value != defaults[key]:
            raise UserError(
                f"params.yaml: {key} is {format_param_value(value)}, but the model {name} does not "
                f"read it. Set it back to {format_param_value(defaults[key])}."
            )
    return settings


def load_predictor(path: Path, own_model: str = "") -> Predictor:
    """Read a file of `Predictor.save`. See `check_import_permitted` for `own_model`."""
    content = artifacts.load(path, "predictor")
    check_import_permitted(content, path, own_model)
    return unpack_predictors(content)[0]


def check_import_permitted(content: dict[str, Any], path: Path, own_model: str) -> None:
    """Validate a result of `pack_predictors` that was read from a file.

    Args:
        content: The artifact's content.
        path: Its file, for error messages.
        own_model: The `module:Class` that the user permits to be imported. A file alone never
            causes an import.
    """
    name = validate_settings(Params, content["params"], path).model.name
    if ":" in name and not name.startswith("pyg:") and name != own_model:
        raise UserError(
            f"{path} needs the code of {name}, which is imported only if you name it: as "
            "model.name in params.yaml or, from Python, as own_model."
        )


def unpack_predictors(content: dict[str, Any]) -> list[Predictor]:
    """The inverse of `pack_predictors`. A file needs `check_import_permitted` first."""
    states: list[State] = [{} for _ in content["predictor_tasks"]]
    for stored_key, array in content.items():
        index, _, key = stored_key.partition("/")
        if key:
            states[int(index)][key] = array
    estimator, tasks = (
        make_estimator(Params(**content["params"])),
        map(restore_task, content["predictor_tasks"]),
    )
    return list(map(estimator.restore_predictor, tasks, states))
