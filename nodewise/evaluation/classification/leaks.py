"""How well a column gives the class: its accuracy."""

import numpy as np
from scipy.special import bdtrc

from nodewise.data.matrices import Matrix
from nodewise.evaluation.audit.leaks import MIN_LEAK_SCORE, LabelSample
from nodewise.features.encoding import is_blank

MAX_SINGLE_CLASS_SHARE = 0.5  # a sparse column's values are often all in a larger class
SINGLE_CLASS_SIGNIFICANCE_LEVEL = 1e-6  # low, since every column and class is tested


class TaskSample(LabelSample):
    @property
    def guessing_score(self) -> float:
        return float(np.bincount(self.labels).max() / len(self.labels))

    def score_bins(self, bin_indices: np.ndarray) -> float:
        labels = self.labels
        counts = np.zeros((bin_indices.max() + 1, labels.max() + 1), np.int32)
        np.add.at(counts, (bin_indices, labels), 1)
        other_counts = counts[bin_indices]
        other_counts[np.arange(len(labels)), labels] -= 1
        majority = np.bincount(labels).argmax()
        predicted = np.where(other_counts.any(1), other_counts.argmax(1), majority)
        return float(np.mean(predicted == labels))

    def score_tree(self, features: Matrix, holdout_count: int) -> float:
        """The tree can test one feature for each class."""
        from sklearn.tree import DecisionTreeClassifier

        labels = self.labels[: features.shape[0]]
        tree = DecisionTreeClassifier(max_leaf_nodes=2 * (labels.max() + 1), random_state=0)
        tree.fit(features[holdout_count:], labels[holdout_count:])
        return float(tree.score(features[:holdout_count], labels[:holdout_count]))

    def describe_score(self, score: float) -> str:
        return (
            f"gives the label with accuracy {score:.3f} (the majority: {self.guessing_score:.3f})"
        )

    def describe_presence(self, name: str) -> str:
        """A predicate if the column `name` has values for essentially one class, and else ""."""
        counts = np.bincount(self.labels[~is_blank(self.get_values(name))], minlength=1)
        label, value_count = counts.argmax(), counts.sum()
        class_share = np.mean(self.labels == label)
        if (
            class_share > MAX_SINGLE_CLASS_SHARE
            or counts[label] <= MIN_LEAK_SCORE * value_count
            or bdtrc(counts[label] - 1, value_count, class_share) > SINGLE_CLASS_SIGNIFICANCE_LEVEL
        ):
            return ""
        return (
            f"identifies the class {self.output_names[label]!r}, which has "
            f"{counts[label] / value_count:.0%} of its values and {class_share:.0%} of the labels"
        )
