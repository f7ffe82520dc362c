"""Temperature scaling of class probabilities."""

import math

import numpy as np

INVERSE_TEMPERATURE_BOUNDS = (0.01, 100.0)
MAX_STEP_COUNT = 20
TOLERANCE = 0.01  # of a Newton step in the logarithm; the remaining error is about its square
# One parameter needs few nodes, so larger sets are subsampled, and more so with many classes.
SUFFICIENT_CELL_COUNT = 200_000
SUFFICIENT_NODE_COUNT_BOUNDS = (2000, 20_000)


def apply_temperature(probabilities: np.ndarray, inverse_temperature: float) -> np.ndarray:
    """Multiply the logits of each row by `inverse_temperature`. A probability of 0 stays 0."""
    ratios = probabilities / probabilities.max(1, keepdims=True)
    powers = ratios ** np.float32(inverse_temperature)
    return powers / powers.sum(1, keepdims=True)


def fit_inverse_temperature(labels: np.ndarray, probabilities: np.ndarray) -> float:
    """The inverse temperature with the lowest log loss, or 1 if the loss does not depend on it.

    No temperature changes a probability of 0, so a node whose true class has one is left out.
    """
    node_count = np.clip(
        SUFFICIENT_CELL_COUNT // probabilities.shape[1], *SUFFICIENT_NODE_COUNT_BOUNDS
    )
    rows = np.arange(0, len(labels), max(1, len(labels) // node_count))
    rows = rows[probabilities[rows, labels[rows]] > 0]
    # Classes by nodes, because NumPy sums slowly along a short last axis.
    columns = np.ascontiguousarray(probabilities[rows].T, np.float32)
    is_possible, maxima = columns > 0, columns.max(0)
    gaps = np.log(maxima) - np.log(np.where(is_possible, columns, maxima))
    if not gaps.any():
        return 1.0
    # Platt's label smoothing: a few nodes that are all correct do not justify probability 1.
    smoothing = 1 / (len(rows) + 2)
    target_gap = (1 - smoothing) * gaps[labels[rows], np.arange(len(rows))].mean()
    target_gap += smoothing * (gaps.sum(0) / is_possible.sum(0)).mean()
    return _solve_for_gap(gaps, is_possible, float(target_gap))


def _solve_for_gap(gaps: np.ndarray, is_possible: np.ndarray, target_gap: float) -> float:
    """The inverse temperature at which the mean expected gap is `target_gap`.

    That is the root of the loss's derivative. This is Newton's method on the logarithms of both
    quantities, which bisects if a step leaves the bracket. `scipy.optimize` would add its import
    time to every run of the train and evaluate stages.

    Args:
        gaps: Each logit's distance below its node's largest, as classes by nodes.
        is_possible: False where the probability is 0.
        target_gap: The mean gap of the smoothed labels.
    """
    lowest, highest = map(math.log, INVERSE_TEMPERATURE_BOUNDS)
    current, low, high = 0.0, -math.inf, math.inf
    for _ in range(MAX_STEP_COUNT):
        weights = np.exp(-math.exp(current) * gaps) * is_possible
        totals, weighted_gaps = weights.sum(0), weights * gaps
        means = weighted_gaps.sum(0) / totals
        variance = float(((weighted_gaps * gaps).sum(0) / totals - means**2).mean())
        mean_gap = max(float(means.mean()), 1e-30)
        low, high = (current, high) if mean_gap > target_gap else (low, current)
        slope = math.exp(current) * max(variance, 1e-30) / mean_gap
        step = min(max(math.log(mean_gap / target_gap) / slope, -2), 2)
        previous, current = current, min(max(current + step, lowest), highest)
        if abs(current - previous) < TOLERANCE:
            break
        if not low < current < high:
            current = (low + high) / 2
    return math.exp(current)
