"""The probability from which each class is in a label set: Mondrian conformal prediction."""

import numpy as np

from nodewise.tasks.conformal import compute_min_node_count, count_allowed_misses


def compute_class_thresholds(
    true_class_probabilities: np.ndarray, class_counts: np.ndarray, coverage: float
) -> np.ndarray:
    """A threshold for each class, which about `coverage` of the nodes of that class reach.

    A class with enough calibration nodes gets their conformal quantile. The *small* classes share
    the quantile of all remaining nodes. That can be 0, which would put them in every set, so it is
    raised to (1 - coverage) times the class's frequency. If the probabilities are calibrated, at
    most 1 - coverage of a class's nodes are below that bound.

    Args:
        true_class_probabilities: The calibrated probability of each calibration node's class.
        class_counts: The lengths of its consecutive segments, one for each class. Any further
            nodes are pooled with those of the small classes.
        coverage: The value of `evaluate.coverage`.
    """
    min_count = compute_min_node_count(coverage)
    *segments, remainder = np.split(true_class_probabilities, class_counts.cumsum())
    pool = np.concatenate([remainder, *(each for each in segments if len(each) < min_count)])
    thresholds = np.full(len(class_counts), _compute_conformal_quantile(pool, coverage))
    if (node_count := class_counts.sum()) >= max(min_count, 1):  # fewer cannot fit a temperature
        frequencies = np.maximum(class_counts, 1) / node_count
        thresholds = np.maximum(thresholds, (1 - coverage) * frequencies)
    for index in np.flatnonzero(class_counts >= min_count):
        thresholds[index] = _compute_conformal_quantile(segments[index], coverage)
    return thresholds


def _compute_conformal_quantile(probabilities: np.ndarray, coverage: float) -> float:
    """The highest value that a further node reaches with probability `coverage`, or else 0."""
    miss_count = count_allowed_misses(len(probabilities), coverage)
    return float(np.sort(probabilities)[miss_count - 1]) if miss_count else 0.0
