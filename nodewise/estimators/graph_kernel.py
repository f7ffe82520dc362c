"""Kernel ridge regression on the engineered features and known labels, with a learned metric.

The kernel is Laplace's, and is evaluated against a limited number of centres (Nyström's method).
Each feature is scaled by the size of the previous fit's gradient along it, as in the diagonal
recursive feature machine of Radhakrishnan et al. (2024), arXiv:2212.13881.
"""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from nodewise.data.history import Curve
from nodewise.data.task import Task
from nodewise.estimators.base import State
from nodewise.estimators.engineered import GRAPH_TAGS
from nodewise.estimators.feature_table import TableEstimator, TrainingTable

MAX_CENTER_COUNT = 1000
ROWS_PER_CENTER = 3  # a centre is their mean, so that a saved model has no node's own row
RIDGE_STRENGTH = 0.3
JITTER = 1e-3  # since two centres can be equal
METRIC_STEP_COUNT, MAX_METRIC_ROW_COUNT = 2, 1500
MAX_GRADIENT_COUNT = 16
MIN_RELEVANCE = 1e-3
ROWS_PER_BATCH = 4096
CLASS_SMOOTHING = 0.02  # the total that is added to the clipped predictions of all classes


class KernelModel(NamedTuple):
    """outputs = offsets + exp(-|scales * rows - centers|) @ coefficients"""

    scales: np.ndarray
    centers: np.ndarray
    coefficients: np.ndarray
    offsets: np.ndarray

    @classmethod
    def fit(cls, rows: np.ndarray, targets: np.ndarray, scales: np.ndarray) -> Self:
        """`rows` are in a random order. Only the ratios of `scales` matter."""
        center_count = int(np.clip(len(rows) // ROWS_PER_CENTER, 1, MAX_CENTER_COUNT))
        sample = scales * rows[: ROWS_PER_CENTER * MAX_CENTER_COUNT]
        distances = compute_distances(sample[:center_count], sample)
        bandwidth = distances.mean() or np.float32(1)
        neighbor_count = min(ROWS_PER_CENTER, len(sample))
        nearest = distances.argpartition(neighbor_count - 1)[:, :neighbor_count]
        scales, centers = scales / bandwidth, sample[nearest].mean(1) / bandwidth

        gram = RIDGE_STRENGTH * np.exp(-compute_distances(centers, centers), dtype=float)
        offsets, moments = targets.mean(0), np.zeros((center_count, targets.shape[1]))
        for batch in _list_batches(len(rows)):
            kernel = np.exp(-compute_distances(scales * rows[batch], centers)).astype(float)
            gram += kernel.T @ kernel
            moments += kernel.T @ (targets[batch] - offsets)
        coefficients = np.linalg.solve(gram + JITTER * np.eye(center_count), moments)
        return cls(scales, centers, coefficients.astype(np.float32), offsets)

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """In float64, so that the other rows of a batch do not affect a float32 result."""
        scales = self.scales.astype(float)
        batches = (scales * rows[batch] for batch in _list_batches(len(rows)))
        kernels = (np.exp(-compute_distances(batch, self.centers)) for batch in batches)
        return self.offsets + np.vstack([kernel @ self.coefficients for kernel in kernels])

    def compute_gradient_deviations(self, rows: np.ndarray) -> np.ndarray:
        """For each feature, the deviation over `rows` of the outputs' gradient along it."""
        scaled = self.scales * rows
        distances = compute_distances(scaled, self.centers)
        slopes = np.exp(-distances) / np.maximum(distances, 1e-2)
        outputs, variances = self.coefficients.T, np.zeros(scaled.shape[1])
        if len(outputs) > MAX_GRADIENT_COUNT:  # random combinations have the same expected variance
            signs = np.random.default_rng(0).choice([-1, 1], (MAX_GRADIENT_COUNT, len(outputs)))
            outputs = (signs @ outputs / MAX_GRADIENT_COUNT**0.5).astype(np.float32)
        for coefficients in outputs:
            weights = slopes * coefficients
            variances += (weights @ self.centers - weights.sum(1)[:, None] * scaled).var(0)
        return self.scales * np.sqrt(variances, dtype=np.float32)


class GraphKernelEstimator(TableEstimator):
    tags = GRAPH_TAGS

    def fit_weights(self, table: TrainingTable, task: Task, seed: int) -> tuple[State, Curve]:
        order = np.random.default_rng(seed).permutation(len(table.train_rows))
        rows, labels = table.train_rows[order], table.fold.train.values[order]
        targets = task.make_votes(labels)
        scales, sample = _compute_initial_scales(rows, targets), slice(MAX_METRIC_ROW_COUNT)
        for _ in range(METRIC_STEP_COUNT):
            model = KernelModel.fit(rows[sample], targets[sample], scales)
            deviations = model.compute_gradient_deviations(rows[: MAX_METRIC_ROW_COUNT // 3])
            scales = deviations / (deviations.max() or np.float32(1))
        return KernelModel.fit(rows, targets, scales)._asdict(), Curve()

    def compute_outputs(self, weights: State, rows: np.ndarray, task: Task) -> np.ndarray:
        return CONVERTER_BY_TASK[task.name](KernelModel(**weights).predict(rows))


def _smooth_class_votes(votes: np.ndarray) -> np.ndarray:
    votes = votes.clip(0) + CLASS_SMOOTHING / votes.shape[1]
    return votes / votes.sum(1, keepdims=True)


# From fitted rows of `Task.make_votes` to outputs. The weight of a number's vote is the constant 1.
CONVERTER_BY_TASK: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "classification": _smooth_class_votes,
    "regression": lambda votes: votes[:, :1],
}


def compute_distances(rows: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """The Euclidean distances, as rows by centres."""
    squares = rows @ (-2 * centers.T)
    squares += np.square(rows).sum(1)[:, None]
    squares += np.square(centers).sum(1)
    return np.sqrt(squares.clip(0, out=squares), out=squares)


def _compute_initial_scales(rows: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The fourth root of each feature's squared correlations with the targets, above chance."""
    standardized, standardized_targets = (
        (values - values.mean(0)) / np.maximum(values.std(0), 1e-6) for values in (rows, targets)
    )
    correlations = standardized.T @ standardized_targets / len(rows)
    relevance = (np.square(correlations) - 1 / len(rows)).sum(1).clip(0)
    return (relevance + MIN_RELEVANCE) ** 0.25


def _list_batches(row_count: int) -> list[slice]:
    return [slice(start, start + ROWS_PER_BATCH) for start in range(0, row_count, ROWS_PER_BATCH)]
