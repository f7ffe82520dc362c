"""The points of a reliability diagram."""

import numpy as np

MAX_BIN_COUNT = 10
MIN_BIN_SIZE = 10


def compute_reliability(labels: np.ndarray, probabilities: np.ndarray) -> dict[str, list[float]]:
    """Mean confidence and accuracy in bins of equal size, in order of increasing confidence."""
    confidences, is_correct = probabilities.max(1), probabilities.argmax(1) == labels
    bin_count = max(1, min(MAX_BIN_COUNT, len(labels) // MIN_BIN_SIZE))
    bins = np.array_split(np.argsort(confidences, kind="stable"), bin_count)
    return {
        "confidence": [confidences[indices].mean() for indices in bins],
        "accuracy": [is_correct[indices].mean() for indices in bins],
    }
