"""The weights of an average of members' outputs, fitted on out-of-fold predictions."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nodewise.data.task import Task

MAX_NODE_COUNT = 20_000  # more nodes hardly change the weights
MIN_WEIGHT = 0.03  # a smaller one is not worth the member's time in `predict`


@dataclass(frozen=True)
class Weighting:
    """A weighted average of scaled outputs. The keys name the members with a positive weight."""

    weights: dict[str, float]
    scales: dict[str, float]  # for `Task.scale_outputs`: inverse temperatures, in classification

    @classmethod
    def fit(
        cls,
        task: Task,
        values: np.ndarray,
        outputs: Mapping[str, np.ndarray],
        scales: Mapping[str, float] | None = None,
    ) -> Self:
        """Minimise the task's loss. Without any node, the weights are equal.

        Args:
            task: Gives the loss.
            values: The label values of the validation nodes.
            outputs: Each candidate's out-of-fold outputs for those nodes.
            scales: Each candidate's scale, if it is already fitted.
        """
        if len(outputs) == 1 or not len(values):
            return cls(dict.fromkeys(outputs, 1 / len(outputs)), dict.fromkeys(outputs, 1.0))
        rows = slice(None, None, -(-len(values) // MAX_NODE_COUNT))
        scales = scales or fit_scales(task, values, outputs)
        scaled = [task.scale_outputs(outputs[name][rows], scales[name]) for name in outputs]
        weights = task.fit_average_weights(values[rows], scaled)
        weights[weights < min(MIN_WEIGHT, weights.max())] = 0
        pairs = zip(outputs, (weights / weights.sum()).tolist(), strict=True)
        selected = {name: weight for name, weight in pairs if weight}
        return cls(selected, {name: scales[name] for name in selected})

    def drop(self, names: Collection[str]) -> Self:
        """The average of the members that are not in `names`."""
        weights = {name: weight for name, weight in self.weights.items() if name not in names}
        total = sum(weights.values())
        return replace(self, weights={name: weight / total for name, weight in weights.items()})

    def apply(self, task: Task, outputs: Mapping[str, np.ndarray]) -> np.ndarray:
        """The average of the members' `outputs`, which all have the same nodes."""
        first, *others = (
            np.float32(weight) * task.scale_outputs(outputs[name], self.scales[name])
            for name, weight in self.weights.items()
        )
        return sum(others, first)


def fit_scales(
    task: Task, values: np.ndarray, outputs: Mapping[str, np.ndarray]
) -> dict[str, float]:
    return {name: task.fit_output_scale(values, rows) for name, rows in outputs.items()}
