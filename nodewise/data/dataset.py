"""A graph with its labels and splits. Estimators receive only its graph and folds."""

from dataclasses import dataclass, field, replace
from enum import Flag, auto
from typing import Any, Self

import numpy as np

from nodewise.data.graph import Graph
from nodewise.data.labels import NO_GROUP, Fold, Labels
from nodewise.data.schema import Schema
from nodewise.data.task import Task

UNUSED, TRAIN, VAL, TEST = range(4)
SUBSET_NAMES = ("unused", "train", "val", "test")
PRIMARY_SPLIT = 0  # its test set gives predictions.csv, the calibration and the audit


class NodeFlag(Flag):
    """Bit flags that mark unreliable predictions."""

    ISOLATED = auto()
    MOSTLY_BLANK = auto()
    NEW_CATEGORY = auto()


@dataclass(frozen=True)
class Dataset:
    graph: Graph
    task: Task
    labels: np.ndarray  # each node's label value, or `task.missing_label`
    splits: np.ndarray  # splits by nodes, holding UNUSED, TRAIN, VAL or TEST
    name: str = ""
    is_public: bool = False  # whether figures show ids by default
    # Each node's `NodeFlag` bits. Empty before preprocess.
    flags: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint8))
    # Each node's entity index, or NO_GROUP. Empty if no node has a group.
    groups: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))
    schema: Schema = field(default_factory=lambda: Schema())
    # How many splits share each test set. Their validation sets are the folds of the other labels.
    fold_count: int = 1

    def __len__(self) -> int:
        return len(self.graph)

    @property
    def is_labelled(self) -> np.ndarray:
        return self.task.is_labelled(self.labels)

    @property
    def test_set_count(self) -> int:
        """Split i has test set i modulo this, so the first splits have distinct test sets."""
        return len(self.splits) // self.fold_count

    def list_splits(self, test_set: int) -> range:
        """The splits that share `test_set`, which is the index of the first of them."""
        return range(test_set, len(self.splits), self.test_set_count)

    def select_labels(self, is_selected: np.ndarray) -> Labels:
        node_indices = np.flatnonzero(is_selected)
        return Labels(node_indices, self.labels[node_indices], self._get_groups(node_indices))

    def _get_groups(self, node_indices: np.ndarray) -> np.ndarray | None:
        return self.groups[node_indices] if len(self.groups) else None

    def get_nodes(self, subset: int, split: int) -> np.ndarray:
        """The sorted indices of the nodes in `subset` (TRAIN, VAL or TEST) of `split`."""
        return np.flatnonzero(self.splits[split] == subset)

    def get_labels(self, subset: int, split: int) -> Labels:
        return self.select_labels(self.splits[split] == subset)

    def get_fold(self, split: int) -> Fold:
        train, val = self.get_labels(TRAIN, split), self.get_labels(VAL, split)
        return Fold(train, val, has_other_folds=len(self.splits) > 1)

    def get_entity_indices(self, node_indices: np.ndarray) -> np.ndarray:
        """Dense indices for the nodes: one for each group, and one for each ungrouped node."""
        if not len(self.groups):
            return np.arange(len(node_indices))
        keys = np.where(
            self.groups[node_indices] == NO_GROUP, -1 - node_indices, self.groups[node_indices]
        )
        return np.unique(keys, return_inverse=True)[1]

    def replace_graph(self, **changes: Any) -> Self:
        """A copy whose graph has these fields changed."""
        return replace(self, graph=replace(self.graph, **changes))
