"""The input of the figures and the page."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nodewise.config.evaluate import Plot
from nodewise.data.dataset import Dataset


@dataclass(frozen=True)
class Results:
    dataset: Dataset
    embedding: np.ndarray  # of the first run, with a row for each node
    summary: dict[str, Any]  # summary.json
    details: dict[str, Any]  # details.json
    settings: Plot
    ablation: dict[str, Any] = field(default_factory=dict)  # ablation.json
    leaderboard: dict[str, Any] = field(default_factory=dict)  # leaderboard.json

    @property
    def has_embedding(self) -> bool:
        """False if all nodes have the same one."""
        return bool(np.ptp(self.embedding, axis=0).any())

    @property
    def shows_ids(self) -> bool:
        mode = self.settings.node_ids
        return mode == "always" or (mode == "auto" and self.dataset.is_public)
