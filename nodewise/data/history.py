"""Training curves and embeddings for evaluation and figures, readable without torch."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from nodewise.data import artifacts


@dataclass(frozen=True)
class Curve:
    """One run's training. An estimator that is not iterative has the default: no epochs."""

    # Epochs by (training loss, validation loss, validation score).
    epochs: np.ndarray = field(default_factory=lambda: np.zeros((0, 3), np.float32))
    kept_epoch: int = 0  # counted from 1
    # Epochs by nodes: the predicted label, under `train.trace`.
    trace: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int16))


@dataclass(frozen=True)
class History:
    curves: np.ndarray  # runs by epochs by (train loss, val loss, val score); NaN after a run's end
    kept_epochs: list[int]
    traces: np.ndarray  # runs by epochs by nodes: predicted classes, -1 after a run's end
    embedding: np.ndarray  # the first run's last hidden layer
    learned_filter: dict[str, list[list[float]]]  # for each run, where the model learns one

    def save(self, path: Path) -> None:
        artifacts.save(path, "history", **vars(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**artifacts.load(path, "history"))
