"""All of params.yaml, with the `ablate` and `compare` sections, which refer to the others."""

import math
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidationError, field_validator

from nodewise.config.baselines import Baselines
from nodewise.config.data import Data
from nodewise.config.ensemble import EnsembleSettings
from nodewise.config.evaluate import Evaluate, Plot
from nodewise.config.keys import flatten_keys, nest_keys
from nodewise.config.models import ESTIMATOR_CLASSES, UNTUNED_NAMES, ModelSettings, check_model_name
from nodewise.config.preprocess import Preprocess, Split
from nodewise.config.reading import PARAMS_FILE, read_yaml, validate_settings
from nodewise.config.runs import Runs
from nodewise.config.section import Section
from nodewise.config.train import Train
from nodewise.config.walks import Walks
from nodewise.errors import suggest_name

MAX_GRID_SIZE = 1000


class Ablate(Section):
    grid: dict[str, list[Any]] = Field(default_factory=dict)

    @field_validator("grid", mode="before")
    @classmethod
    def parse_grid(cls, grid: Any) -> dict[str, list[Any]]:
        """Keys may be nested or dotted. Each value is converted to the type of its key."""
        if not isinstance(grid, dict):
            raise ValueError("it should hold keys with lists, as in {model: {layers: [2, 3]}}.")
        levels_by_key = {
            key: _parse_levels(key, values) for key, values in flatten_keys(grid).items()
        }
        if (size := math.prod(map(len, levels_by_key.values()))) > MAX_GRID_SIZE:
            raise ValueError(f"it has {size:,} settings, and the limit is {MAX_GRID_SIZE:,}.")
        return levels_by_key


def _parse_levels(key: str, values: Any) -> list[Any]:
    defaults = flatten_keys(Params().model_dump(include={"model", "train"}))
    if key not in defaults:
        raise ValueError(f"{key} is not a model or train key. {suggest_name(key, defaults)}")
    if not isinstance(values, list) or not 0 < len(values) <= MAX_GRID_SIZE:
        raise ValueError(f"{key} needs a list of values, such as [{defaults[key]}].")
    levels = []
    for value in values:
        try:
            levels.append(flatten_keys(Params(**nest_keys({key: value})).model_dump())[key])
        except ValidationError as error:
            raise ValueError(f"{key} cannot be {value!r}: {error.errors()[0]['msg']}.") from None
    return [level for index, level in enumerate(levels) if level not in levels[:index]]


class Compare(Section):
    models: list[str] = Field(default_factory=list)
    trials: Annotated[int, Field(ge=1, le=1000)] = 16

    @field_validator("models")
    @classmethod
    def check_model_names(cls, names: list[str]) -> list[str]:
        return [check_model_name(name, [*ESTIMATOR_CLASSES, "all"]) for name in names]

    @property
    def model_names(self) -> list[str]:
        """`models` without duplicates, and with "all" expanded."""
        all_names = [name for name in ESTIMATOR_CLASSES if name not in UNTUNED_NAMES]
        expanded = (all_names if name == "all" else [name] for name in self.models)
        return list(dict.fromkeys(name for names in expanded for name in names))


class Params(Section):
    data: Data = Field(default_factory=Data)
    preprocess: Preprocess = Field(default_factory=Preprocess)
    split: Split = Field(default_factory=Split)
    walks: Walks = Field(default_factory=Walks)
    runs: Runs = Field(default_factory=Runs)
    model: ModelSettings = Field(default_factory=ModelSettings)
    train: Train = Field(default_factory=Train)
    baselines: Baselines = Field(default_factory=Baselines)
    ensemble: EnsembleSettings = Field(default_factory=EnsembleSettings)
    ablate: Ablate = Field(default_factory=Ablate)
    compare: Compare = Field(default_factory=Compare)
    evaluate: Evaluate = Field(default_factory=Evaluate)
    plot: Plot = Field(default_factory=Plot)

    def with_values(self, values: dict[str, Any]) -> "Params":
        """A validated copy in which the dotted keys of `values` are replaced."""
        return Params(**nest_keys(flatten_keys(self.model_dump()) | values))


def load_params(path: Path = PARAMS_FILE) -> Params:
    return validate_settings(Params, read_yaml(path), path)
