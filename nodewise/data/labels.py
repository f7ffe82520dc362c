"""The labels that an estimator may see."""

from dataclasses import dataclass

import numpy as np

NO_GROUP = -1


@dataclass(frozen=True)
class Labels:
    node_indices: np.ndarray  # sorted
    values: np.ndarray  # one for each node index, in the encoding of a `Task`
    groups: np.ndarray | None = None  # each node's entity or NO_GROUP, if any node has one

    def __len__(self) -> int:
        return len(self.node_indices)

    def sample(self, max_count: int, generator: np.random.Generator) -> "Labels":
        """A uniform sample of at most `max_count` nodes."""
        selected = np.sort(generator.permutation(len(self))[:max_count])
        return self.select(selected)

    def select(self, rows: np.ndarray) -> "Labels":
        """The labels at `rows`, which is a mask or sorted indices."""
        groups = None if self.groups is None else self.groups[rows]
        return Labels(self.node_indices[rows], self.values[rows], groups)


@dataclass(frozen=True)
class Fold:
    """The nodes to fit on and to validate on. It never contains a test label."""

    train: Labels
    val: Labels  # may be empty
    # Whether the data set has other folds, with which this one may share a batch of runs.
    has_other_folds: bool = False
