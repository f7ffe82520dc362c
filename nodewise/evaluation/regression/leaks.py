"""How well a column gives a number: the R² of the label's ranks, which no outlier dominates."""

from functools import cached_property

import numpy as np

from nodewise.data.matrices import Matrix
from nodewise.evaluation.audit.leaks import LabelSample
from nodewise.tasks.regression.metrics import compute_r2

TREE_LEAF_COUNT = 32


class TaskSample(LabelSample):
    guessing_score = 0.0

    @cached_property
    def ranks(self) -> np.ndarray:
        """Equal labels share their mean rank."""
        _, indices, counts = np.unique(self.labels, return_inverse=True, return_counts=True)
        return (counts.cumsum() - counts / 2)[indices]

    def score_bins(self, bin_indices: np.ndarray) -> float:
        other_counts = np.bincount(bin_indices)[bin_indices] - 1
        other_sums = np.bincount(bin_indices, self.ranks)[bin_indices] - self.ranks
        means = np.where(other_counts, other_sums / np.maximum(other_counts, 1), self.ranks.mean())
        return compute_r2(self.ranks, means[:, None])

    def score_tree(self, features: Matrix, holdout_count: int) -> float:
        from sklearn.tree import DecisionTreeRegressor

        tree = DecisionTreeRegressor(max_leaf_nodes=TREE_LEAF_COUNT, random_state=0)
        tree.fit(features[holdout_count:], self.ranks[holdout_count : features.shape[0]])
        predicted = tree.predict(features[:holdout_count])
        return compute_r2(self.ranks[:holdout_count], predicted[:, None])

    def describe_score(self, score: float) -> str:
        return f"gives the order of the labels (R2 of their ranks: {score:.3f})"
