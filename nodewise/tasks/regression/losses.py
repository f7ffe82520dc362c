"""The two losses of regression. The conditional mean minimises both, so neither biases R²."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

LOG_MEAN_BOUNDS = (-20.0, 12.0)  # of a prediction, relative to the mean label
OUTLIER_SCORE = 3  # in standard deviations
LOG_OFFSET = 0.1  # as a share of the mean label, so that a label of 0 has a logarithm


class Loss(NamedTuple):
    name: str
    activate_logits: Callable[[np.ndarray], np.ndarray]  # the inverse of the link function
    compute_deviances: Callable[[np.ndarray, np.ndarray], np.ndarray]  # of labels and predictions
    # From rescaled labels to inputs with a centre near 0 and short tails.
    compress_labels: Callable[[np.ndarray], np.ndarray]


def _compute_poisson_deviances(labels: np.ndarray, means: np.ndarray) -> np.ndarray:
    min_mean = np.exp(LOG_MEAN_BOUNDS[0])
    log_ratios = np.log(np.maximum(labels, min_mean) / np.maximum(means, min_mean))
    return 2 * (labels * log_ratios - labels + means)


SQUARED_ERROR = Loss(
    "squared_error",
    lambda logits: logits,
    lambda labels, means: (labels - means) ** 2,
    lambda labels: OUTLIER_SCORE * np.arcsinh(labels / OUTLIER_SCORE),
)
POISSON = Loss(
    "poisson",
    lambda logits: np.exp(logits.clip(*LOG_MEAN_BOUNDS)),
    _compute_poisson_deviances,
    lambda labels: np.log(np.maximum(labels, 0) + LOG_OFFSET),
)
