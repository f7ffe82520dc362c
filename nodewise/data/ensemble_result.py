"""What the ensemble stage gives to evaluation."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from nodewise.data import artifacts
from nodewise.data.artifacts import nest_content, unnest_content
from nodewise.data.dataset import Dataset
from nodewise.data.predictions import Predictions


@dataclass(frozen=True)
class EnsembleResult:
    """Both `Predictions` have one run for each test set, and are scored on `pool_folds`.

    Their validation rows are out of fold for the members and for the weights. Their test rows
    depend on no test label. Their other rows are undefined.
    """

    splits: np.ndarray  # a row for each test set, in which every out-of-fold node is VAL
    predictions: Predictions
    no_edge_predictions: Predictions  # without runs if every member and baseline uses edges
    # The rows of predictions.csv: held-out for validation and test nodes, or else the refit's.
    final_outputs: np.ndarray
    # For the primary test set: each candidate's `name`, `weight`, `val_score` and `uses_edges`.
    leaderboard: list[dict[str, Any]]

    def pool_folds(self, dataset: Dataset) -> Dataset:
        """`dataset` with one split for each test set, whose validation set joins all its folds."""
        return replace(dataset, splits=self.splits, fold_count=1)

    def save(self, path: Path) -> None:
        content = {key: getattr(self, key) for key in ("splits", "final_outputs", "leaderboard")}
        content |= nest_content("all", self.predictions.get_state())
        content |= nest_content("no_edges", self.no_edge_predictions.get_state())
        artifacts.save(path, "ensemble", **content)

    @classmethod
    def load(cls, path: Path, load_content: artifacts.Loader = artifacts.load) -> Self:
        content = load_content(path, "ensemble")
        return cls(
            content["splits"],
            Predictions.from_state(unnest_content("all", content)),
            Predictions.from_state(unnest_content("no_edges", content)),
            content["final_outputs"],
            content["leaderboard"],
        )
