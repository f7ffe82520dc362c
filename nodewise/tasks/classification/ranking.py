"""Scores of one class against the rest, from the order of its scores, and the best F1 threshold.

Functions take a boolean `is_positive` and one score for each node. No result depends on the order
of tied nodes. The metrics are 0 without a positive node.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np

from nodewise.data.task import Metric

THRESHOLD_SMOOTHING = 0.5  # in standard errors of the best F1


class PrecisionCurve(NamedTuple):
    """One point for each distinct score, in descending order."""

    scores: np.ndarray
    selected_counts: np.ndarray  # of the nodes with at least this score
    true_positives: np.ndarray  # among those nodes

    @classmethod
    def from_scores(cls, is_positive: np.ndarray, scores: np.ndarray) -> Self:
        distinct, counts = np.unique(scores, return_counts=True)
        positives = np.sort(scores[is_positive])
        true_positives = len(positives) - positives.searchsorted(distinct)
        return cls(distinct[::-1], counts[::-1].cumsum(), true_positives[::-1])

    @property
    def positive_count(self) -> int:
        return int(self.true_positives[-1])

    @property
    def precisions(self) -> np.ndarray:
        return self.true_positives / self.selected_counts

    @property
    def recall_steps(self) -> np.ndarray:
        return np.diff(self.true_positives, prepend=0) / max(self.positive_count, 1)

    def find_points(self, scores: np.ndarray) -> np.ndarray:
        """The index of each of `scores`, all of which are on the curve."""
        return len(self.scores) - 1 - self.scores[::-1].searchsorted(scores)

    def count_true_positives(self, node_count: int) -> float:
        """The expected number among the first `node_count` nodes, with ties in a random order."""
        counts, true_positives = np.r_[0, self.selected_counts], np.r_[0, self.true_positives]
        return float(np.interp(node_count, counts, true_positives))

    def compute_precision_at(self, node_count: int) -> float:
        return self.count_true_positives(node_count) / max(node_count, 1)


def compute_average_precision(is_positive: np.ndarray, scores: np.ndarray) -> float:
    curve = PrecisionCurve.from_scores(is_positive, scores)
    return float((curve.precisions * curve.recall_steps).sum())


def compute_precision_at_k(is_positive: np.ndarray, scores: np.ndarray) -> float:
    """R-precision: k is the number of positive nodes."""
    curve = PrecisionCurve.from_scores(is_positive, scores)
    return curve.compute_precision_at(curve.positive_count)


def _compute_average_precision_influence(is_positive: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The jackknife: how much the score falls without each node, centred.

    A node changes the precision at every positive node that does not outrank it, and a positive
    node also adds its own. The derivative gives intervals that are too narrow for few positives.
    """
    curve = PrecisionCurve.from_scores(is_positive, scores)
    precisions, steps, k = curve.precisions, curve.recall_steps, curve.positive_count
    other_counts = np.maximum(curve.selected_counts - 1, 1)
    reduced_precisions = (curve.true_positives - 1) / other_counts  # without one positive node
    gains, losses = (
        (steps * changes)[::-1].cumsum()[::-1]
        for changes in (precisions - reduced_precisions, precisions / other_counts)
    )
    positive_terms = (k * gains + reduced_precisions - (precisions * steps).sum()) / max(k - 1, 1)
    points = curve.find_points(scores)
    influence = np.where(is_positive, positive_terms[points], -losses[points])
    return influence - influence.mean()


def _compute_precision_at_k_influence(is_positive: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """A selected node displaces the node at rank k, and a positive node increases k by one.

    The probability that the node at rank k is positive is estimated from the ranks around k.
    """
    curve = PrecisionCurve.from_scores(is_positive, scores)
    k, tie_counts = curve.positive_count, np.diff(curve.selected_counts, prepend=0)
    selected_shares = np.clip(1 + (k - curve.selected_counts) / tie_counts, 0, 1)
    selected = selected_shares[curve.find_points(scores)]
    radius = math.ceil(k ** (2 / 3)) + 1
    first, last = max(k - radius, 0), min(k + radius, len(scores))
    rate = (curve.count_true_positives(last) - curve.count_true_positives(first)) / (last - first)
    terms = is_positive * (selected + rate - curve.compute_precision_at(k)) - rate * selected
    return terms / max(k, 1)


def make_ranking_metrics(class_index: int | None) -> list[Metric]:
    """The metrics of one class. `class_index` is None for a task that is restricted to others."""

    def select_class(function: Callable[..., Any]) -> Callable[[np.ndarray, np.ndarray], Any]:
        return lambda labels, scores: function(labels == class_index, scores[:, class_index or 0])

    def is_defined(labels: np.ndarray) -> bool:
        return bool(0 < np.count_nonzero(labels == class_index) < len(labels))

    return [
        Metric(name, select_class(compute), select_class(compute_influence), is_defined, (0, 1))
        for name, compute, compute_influence in (
            ("average_precision", compute_average_precision, _compute_average_precision_influence),
            ("precision_at_k", compute_precision_at_k, _compute_precision_at_k_influence),
        )
    ]


def fit_threshold(is_positive: np.ndarray, probabilities: np.ndarray) -> float | None:
    """The threshold with the best expected F1, or None unless both kinds of node are present.

    The maximum of the sample's F1 is noisy. This takes the weighted median of all cuts between
    distinct probabilities instead. A cut's weight decays exponentially with its distance from the
    best F1, and is divided by its rank, or the many low cuts would outweigh the few high ones.
    """
    if is_positive.all() or not is_positive.any():
        return None
    curve = PrecisionCurve.from_scores(is_positive, probabilities.astype(float))
    f1 = 2 * curve.true_positives / (curve.positive_count + curve.selected_counts)
    best_f1 = f1.max()
    standard_error = max(math.sqrt(best_f1 * (1 - best_f1) / curve.positive_count), 1e-9)
    weights = np.exp((f1 - best_f1) / (THRESHOLD_SMOOTHING * standard_error))
    cumulative_weights = (weights / curve.selected_counts).cumsum()
    index = cumulative_weights.searchsorted(cumulative_weights[-1] / 2)
    return float(np.append(curve.scores, 0)[index : index + 2].mean())
