"""Regression metrics in NumPy. Each takes the labels, and outputs with one column."""

import math

import numpy as np

from nodewise.data.task import Metric, has_distinct_labels, has_labels


def compute_residuals(labels: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """Each label minus its prediction, as float64."""
    return labels - outputs[:, 0].astype(float)


def compute_r2(labels: np.ndarray, outputs: np.ndarray) -> float:
    """The constant 0 if `labels` are all equal. Evaluation reports that case as null."""
    if not has_distinct_labels(labels):
        return 0.0
    return float(1 - np.mean(compute_residuals(labels, outputs) ** 2) / labels.var())


def compute_mae(labels: np.ndarray, outputs: np.ndarray) -> float:
    return float(abs(compute_residuals(labels, outputs)).mean())


def compute_rmse(labels: np.ndarray, outputs: np.ndarray) -> float:
    return math.sqrt(np.mean(compute_residuals(labels, outputs) ** 2))


def _compute_r2_influence(labels: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """A node adds to both the residual and the total sum of squares."""
    errors, deviations = compute_residuals(labels, outputs) ** 2, (labels - labels.mean()) ** 2
    return (deviations * errors.sum() / deviations.sum() - errors) / deviations.sum()


def _compute_mae_influence(labels: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    errors = abs(compute_residuals(labels, outputs))
    return (errors - errors.mean()) / len(labels)


def _compute_rmse_influence(labels: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    errors = compute_residuals(labels, outputs) ** 2
    return (errors - errors.mean()) / (2 * len(labels) * math.sqrt(errors.mean()) or 1)


METRICS = (
    Metric("r2", compute_r2, _compute_r2_influence, has_distinct_labels, (-math.inf, 1)),
    Metric("mae", compute_mae, _compute_mae_influence, has_labels, (0, math.inf), -1),
    Metric("rmse", compute_rmse, _compute_rmse_influence, has_labels, (0, math.inf), -1),
)
