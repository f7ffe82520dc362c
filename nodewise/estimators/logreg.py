"""Logistic regression on the features alone, or ridge regression for a numeric label.

It has the objective and the solver settings of scikit-learn's, which is slow to import.
"""

from typing import Any

import numpy as np
from scipy.optimize import minimize

from nodewise.config.search import SCALINGS, SearchSpace
from nodewise.data.matrices import Matrix
from nodewise.data.task import Task
from nodewise.estimators.base import State, Tags
from nodewise.estimators.tabular import TabularEstimator

INVERSE_STRENGTHS = (0.001, 0.01, 0.1, 1.0, 10.0, 100.0)
SOLVER_OPTIONS = {"maxls": 50, "gtol": 1e-4, "ftol": 64 * np.finfo(float).eps}


class LogregEstimator(TabularEstimator):
    tags = Tags(uses_edges=False, is_seeded=False)
    search_space = SearchSpace({"model.logreg.c": INVERSE_STRENGTHS, "model.features": SCALINGS})

    def fit_weights(self, rows: Matrix, values: np.ndarray, task: Task, seed: int) -> State:
        settings = getattr(self.params.model, self.name)
        options = {"maxiter": settings.max_iter, **SOLVER_OPTIONS}
        return FITTER_BY_TASK[task.name](rows, values, task, settings.c, options)

    def compute_outputs(self, weights: State, rows: Matrix, task: Task) -> np.ndarray:
        return task.activate_logits(rows @ weights["weight"] + weights["bias"])


def _fit_logistic(
    rows: Matrix, values: np.ndarray, task: Task, c: float, options: dict[str, Any]
) -> State:
    classes, targets = np.unique(values, return_inverse=True)
    # With two classes, the first has logit 0. A class without a training node has logit -inf.
    fitted_classes = classes[1:] if len(classes) == 2 else classes
    start = np.zeros((rows.shape[1] + 1) * len(fitted_classes))
    arguments = rows, targets, c
    result = minimize(_compute_loss, start, arguments, "L-BFGS-B", jac=True, options=options)
    coefficients = result.x.reshape(-1, len(fitted_classes))
    weight = np.zeros((rows.shape[1], task.output_width), rows.dtype)
    bias = np.full(task.output_width, -np.inf, rows.dtype)
    bias[classes] = 0
    weight[:, fitted_classes], bias[fitted_classes] = coefficients[:-1], coefficients[-1]
    return {"weight": weight, "bias": bias}


def _fit_ridge(
    rows: Matrix, values: np.ndarray, task: Task, c: float, options: dict[str, Any]
) -> State:
    """With the squared error, it is scikit-learn's `Ridge` at alpha = 1 / c."""

    def compute_loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        weight, bias = coefficients[:-1, None], coefficients[-1]
        loss, residuals = task.differentiate_loss(values, rows @ weight.astype(rows.dtype) + bias)
        gradient = np.append(rows.T @ residuals.astype(rows.dtype) + weight / c, residuals.sum())
        return (loss + (weight**2).sum() / (2 * c)) / len(values), gradient / len(values)

    start = np.zeros(rows.shape[1] + 1)
    result = minimize(compute_loss, start, method="L-BFGS-B", jac=True, options=options)
    coefficients = result.x.astype(rows.dtype)
    return {"weight": coefficients[:-1, None], "bias": coefficients[-1:]}


FITTER_BY_TASK = {"classification": _fit_logistic, "regression": _fit_ridge}


def _compute_loss(
    coefficients: np.ndarray, rows: Matrix, targets: np.ndarray, c: float
) -> tuple[float, np.ndarray]:
    """The penalised mean cross-entropy and its gradient. `coefficients` ends with the bias."""
    row_count = len(targets)
    weight, bias = np.vsplit(coefficients.reshape(rows.shape[1] + 1, -1), [-1])
    logits = (rows @ weight.astype(rows.dtype) + bias).T.copy()  # sums over rows are then fast
    if len(logits) == 1:
        logits = np.vstack([np.zeros(row_count), logits])
    logits -= logits.max(0)
    residuals, target_entries = np.exp(logits), (targets, np.arange(row_count))
    totals = residuals.sum(0)
    loss = np.log(totals).sum() - logits[target_entries].sum() + (weight**2).sum() / (2 * c)
    residuals /= totals
    residuals[target_entries] -= 1
    residuals = residuals[-bias.size :]
    gradient = np.vstack([rows.T @ residuals.T.astype(rows.dtype) + weight / c, residuals.sum(1)])
    return loss / row_count, gradient.ravel() / row_count
