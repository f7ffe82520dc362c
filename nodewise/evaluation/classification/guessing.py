"""Whether a classifier beats the best classifier that ignores its input."""

import numpy as np

from nodewise.evaluation.advice import is_better_than_guessing, is_better_than_permutations
from nodewise.evaluation.intervals import ScoreStatistics
from nodewise.evaluation.validation import OutOfFold

# With fewer validation nodes outside the largest class, an interval alone is too often wrong.
MIN_MINORITY_COUNT = 100


def compute_guessing_statistics(method: OutOfFold) -> ScoreStatistics:
    """The statistics of predicting the largest class of the nodes of `method`, which has some.

    For macro-F1 the best guess is not the majority class: sampling from the class shares scores
    1 / class count, which is higher.
    """
    majority = method.predict_prior()
    statistics = majority.compute_statistics()
    if method.dataset.task.metric_name != "macro_f1":
        return statistics
    scores = np.array([1 / np.count_nonzero(majority.outputs[0])])
    return statistics._replace(scores=scores, influence=np.zeros_like(statistics.influence))


def is_above_chance(method: OutOfFold) -> bool:
    """Whether `method` beats guessing beyond noise."""
    if not is_better_than_guessing(method, compute_guessing_statistics(method)):
        return False
    minority_count = len(method.labels) - np.bincount(method.labels.values).max()
    return minority_count >= MIN_MINORITY_COUNT or is_better_than_permutations(method)
