"""A run, and the outputs of an estimator for a list of runs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from nodewise.config.runs import Runs
from nodewise.data import artifacts


class Run(NamedTuple):
    seed: int
    split: int


def plan_runs(settings: Runs, split_count: int) -> list[Run]:
    """Runs with consecutive seeds, which cycle through the splits."""
    return [Run(settings.seed + index, index % split_count) for index in range(settings.count)]


def average_outputs(outputs: list[np.ndarray]) -> np.ndarray:
    """The mean as a new array, without the copy of all `outputs` that `np.mean` would stack."""
    return sum(outputs[1:], outputs[0]) / len(outputs)


@dataclass(frozen=True)
class Predictions:
    """One estimator's outputs, for each run. A disabled baseline has no runs."""

    name: str
    runs: list[Run]
    outputs: list[np.ndarray]  # nodes by `Task.output_names`
    uses_edges: bool = True  # if false, the scores cannot show whether the edges help

    def average_runs(self, split: int) -> np.ndarray:
        """The mean output of the runs of `split`, whose test nodes other splits train on."""
        pairs = zip(self.runs, self.outputs, strict=True)
        return average_outputs([outputs for run, outputs in pairs if run.split == split])

    def get_state(self) -> dict[str, Any]:
        # An unseeded estimator gives one array to all runs of a split, which is stored once.
        identities = [id(array) for array in self.outputs]
        keys = [f"run_{identities.index(identity)}" for identity in identities]
        arrays = dict(zip(keys, self.outputs, strict=True))
        metadata = {"name": self.name, "runs": self.runs, "uses_edges": self.uses_edges}
        return {**metadata, "keys": keys, **arrays}

    def save(self, path: Path) -> None:
        artifacts.save(path, "predictions", **self.get_state())

    @classmethod
    def load(cls, path: Path, load_content: artifacts.Loader = artifacts.load) -> Self:
        return cls.from_state(load_content(path, "predictions"))

    @classmethod
    def from_state(cls, content: dict[str, Any]) -> Self:
        runs = [Run(*run) for run in content["runs"]]
        outputs = [content[key] for key in content["keys"]]
        return cls(content["name"], runs, outputs, content["uses_edges"])
