"""Classification metrics in NumPy, without input checks, since training calls them every epoch.

Each takes true labels and a row of class scores (probabilities or their logarithms) for each node.
Each returns a finite float for non-empty labels, so that training can always compare two epochs.
"""

import numpy as np

from nodewise.data.task import Metric, has_distinct_labels, has_labels

MIN_PROBABILITY = 1e-7  # in a log loss


def compute_accuracy(labels: np.ndarray, scores: np.ndarray) -> float:
    return int(np.count_nonzero(scores.argmax(1) == labels)) / len(labels)


def compute_macro_f1(labels: np.ndarray, scores: np.ndarray) -> float:
    """The mean F1 of the classes that occur in `labels`."""
    class_scores = compute_class_scores(compute_confusion(labels, scores))
    return float(class_scores["f1"][class_scores["support"] > 0].mean())


def compute_roc_auc(labels: np.ndarray, scores: np.ndarray) -> float:
    """The constant 0.5 if `labels` has one class. Evaluation reports that case as null."""
    positive, negative = scores[labels == 1, 1], scores[labels == 0, 1]
    if not len(positive) or not len(negative):
        return 0.5
    return float(compute_rank_shares(np.sort(positive), negative).mean())


def compute_log_loss(labels: np.ndarray, probabilities: np.ndarray) -> float:
    true_class_probabilities = probabilities[np.arange(len(labels)), labels].astype(float)
    return float(-np.log(np.maximum(true_class_probabilities, MIN_PROBABILITY)).mean())


def compute_confusion(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Counts at [true class, predicted class]."""
    class_count = scores.shape[1]
    cell_indices = labels.astype(np.int64) * class_count + scores.argmax(1)
    return np.bincount(cell_indices, minlength=class_count**2).reshape(class_count, class_count)


def compute_class_scores(confusion: np.ndarray) -> dict[str, np.ndarray]:
    """For every class of a confusion matrix. A score whose denominator is 0 is 0."""
    true_positives = confusion.diagonal()
    support, predicted_counts = confusion.sum(1), confusion.sum(0)
    return {
        "precision": true_positives / np.maximum(predicted_counts, 1),
        "recall": true_positives / np.maximum(support, 1),
        "f1": 2 * true_positives / np.maximum(support + predicted_counts, 1),
        "support": support,
    }


def compute_rank_shares(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each value, the share of `others` below it, a tie counting half."""
    others = np.sort(others)
    doubled_ranks = others.searchsorted(values, "left") + others.searchsorted(values, "right")
    return doubled_ranks / (2 * len(others))


def _compute_accuracy_influence(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    is_correct = scores.argmax(1) == labels
    return (is_correct - is_correct.mean()) / len(labels)


def _compute_f1_influence(
    labels: np.ndarray, scores: np.ndarray, class_weights: np.ndarray
) -> np.ndarray:
    """The derivative of the weighted sum of the classes' F1 with respect to each node's weight."""
    confusion, predicted = compute_confusion(labels, scores), scores.argmax(1)
    f1 = compute_class_scores(confusion)["f1"]
    factors = class_weights / np.maximum(confusion.sum(0) + confusion.sum(1), 1)
    true_class_term = (2 * (predicted == labels) - f1[labels]) * factors[labels]
    return true_class_term - f1[predicted] * factors[predicted]


def _compute_macro_f1_influence(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    has_support = np.bincount(labels, minlength=scores.shape[1]) > 0
    return _compute_f1_influence(labels, scores, has_support / has_support.sum())


def _compute_roc_auc_influence(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """DeLong's placements: the share of the other class that a node is ranked correctly against."""
    influence = np.zeros(len(labels))
    for label, sign in ((1, 1), (0, -1)):
        mask = labels == label
        if mask.any() and not mask.all():
            placements = compute_rank_shares(sign * scores[mask, 1], sign * scores[~mask, 1])
            influence[mask] = (placements - placements.mean()) / mask.sum()
    return influence


def make_class_f1(class_index: int) -> Metric:
    """The F1 of one class. It is undefined for labels that lack the class."""

    def compute_f1(labels: np.ndarray, scores: np.ndarray) -> float:
        return compute_class_scores(compute_confusion(labels, scores))["f1"][class_index]

    def compute_influence(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return _compute_f1_influence(labels, scores, np.arange(scores.shape[1]) == class_index)

    return Metric("f1", compute_f1, compute_influence, lambda labels: class_index in labels, (0, 1))


METRICS = {
    metric.name: metric
    for metric in (
        Metric("accuracy", compute_accuracy, _compute_accuracy_influence, has_labels, (0, 1)),
        Metric("macro_f1", compute_macro_f1, _compute_macro_f1_influence, has_labels, (0, 1)),
        Metric("roc_auc", compute_roc_auc, _compute_roc_auc_influence, has_distinct_labels, (0, 1)),
    )
}
