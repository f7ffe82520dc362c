"""The weights of an average of predictions: stacked regressions, Breiman (1996)."""

import numpy as np

from nodewise.tasks.regression.metrics import compute_residuals

# The penalty on the squared weights, in nodes. With few nodes it keeps the weights near equal.
PRIOR_NODE_COUNT = 4.0


def fit_convex_weights(labels: np.ndarray, outputs: list[np.ndarray]) -> np.ndarray:
    """The non-negative weights with sum 1 that give the lowest penalised squared error."""
    from scipy.optimize import nnls  # slow to import

    residuals = np.stack([compute_residuals(labels, each) for each in outputs])
    # einsum, since the last bits of a BLAS product depend on the number of threads.
    products = np.einsum("in,jn->ij", residuals, residuals)
    errors = products.diagonal()
    if not errors.all():
        return (errors == 0) / np.count_nonzero(errors == 0)
    products = products / errors.min() + np.eye(len(outputs)) * PRIOR_NODE_COUNT / len(labels)
    eigenvalues, eigenvectors = np.linalg.eigh(products)
    root = np.sqrt(eigenvalues.clip(0))[:, None] * eigenvectors.T
    # The error is quadratic in the weights, so a soft constraint on their sum only rescales them.
    weights = nnls(np.vstack([root, np.ones(len(root))]), np.r_[np.zeros(len(root)), 1])[0]
    return weights / weights.sum()
