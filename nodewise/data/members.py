"""A fitted candidate for the ensemble, as arrays. Reading one imports no estimator."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from nodewise.data import artifacts
from nodewise.data.artifacts import nest_content, unnest_content
from nodewise.data.dataset import VAL, Dataset
from nodewise.data.predictions import Predictions, average_outputs


class Refit(NamedTuple):
    """An estimator that was fitted on every known label, including those of the test nodes."""

    outputs: np.ndarray  # nodes by outputs; never scored
    predictors: dict[str, Any]  # the result of `pack_predictors`
    needs_training_graph: bool  # whether it reads the labels or the identities of training nodes
    uses_engineered: bool = False  # whether it reads `Features.engineered`

    def get_state(self) -> dict[str, Any]:
        content = {key: value for key, value in self._asdict().items() if key != "predictors"}
        return content | nest_content("predictors", self.predictors)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        predictors = unnest_content("predictors", state)
        return cls(
            state["outputs"], predictors, state["needs_training_graph"], state["uses_engineered"]
        )


@dataclass(frozen=True)
class Member:
    name: str
    # By test set. A validation node's row comes from the runs of its own fold, and a test node's
    # is the mean over all folds. Other rows are undefined. A missing test set excludes the member.
    outputs: dict[int, np.ndarray]
    splits: list[int]  # those whose validation nodes have an out-of-fold row
    uses_edges: bool
    refit: Refit | None = None  # without one, it cannot be in the saved ensemble

    @classmethod
    def from_predictions(
        cls, dataset: Dataset, predictions: Predictions, refit: Refit | None = None
    ) -> Self:
        """Pool the runs of each test set."""
        splits, outputs = sorted({run.split for run in predictions.runs}), {}
        for test_set in sorted({split % dataset.test_set_count for split in splits}):
            own_splits = [split for split in dataset.list_splits(test_set) if split in splits]
            fold_outputs = [predictions.average_runs(split) for split in own_splits]
            outputs[test_set] = pooled = average_outputs(fold_outputs)
            for split, rows in zip(own_splits, fold_outputs, strict=True):
                nodes = dataset.get_nodes(VAL, split)
                pooled[nodes] = rows[nodes]
        return cls(predictions.name, outputs, splits, predictions.uses_edges, refit)

    def get_state(self) -> dict[str, Any]:
        state = {key: getattr(self, key) for key in ("name", "splits", "uses_edges")}
        state |= nest_content("outputs", {str(key): rows for key, rows in self.outputs.items()})
        return state | nest_content("refit", self.refit.get_state() if self.refit else {})

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        outputs = {int(key): rows for key, rows in unnest_content("outputs", state).items()}
        refit_state = unnest_content("refit", state)
        refit = Refit.from_state(refit_state) if refit_state else None
        return cls(state["name"], outputs, state["splits"], state["uses_edges"], refit)


def save_members(path: Path, members: Sequence[Member]) -> None:
    content: dict[str, Any] = {"count": len(members)}
    for index, member in enumerate(members):
        content |= nest_content(str(index), member.get_state())
    artifacts.save(path, "members", **content)


def load_members(path: Path) -> list[Member]:
    content = artifacts.load(path, "members")
    return [Member.from_state(unnest_content(str(i), content)) for i in range(content["count"])]


def load_search_members(path: Path) -> list[Member]:
    """Like `load_members`. Without a search, the compare stage writes only a line break."""
    is_empty = path.is_file() and path.stat().st_size == len("\n")
    return [] if is_empty else load_members(path)
