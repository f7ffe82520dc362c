"""Positions: the leading eigenvectors of the regularised adjacency. Qin and Rohe (2013)."""

from inspect import signature

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

MAX_DIMENSION_COUNT = 32
NODES_PER_DIMENSION = 10
MAX_DENSE_NODE_COUNT = 400
FILL_STEP_COUNT = 3


def compute_positions(adjacency: sparse.csr_array) -> np.ndarray:
    """Unit rows for a symmetric `adjacency`. Negative eigenvalues count too, for heterophily."""
    from scipy.sparse.linalg import eigsh

    node_count, degrees = adjacency.shape[0], adjacency.sum(1)
    dimension_count = min(MAX_DIMENSION_COUNT, node_count // NODES_PER_DIMENSION)
    if not adjacency.nnz or not dimension_count:
        return np.zeros((node_count, 0), np.float32)
    scale = sparse.diags_array((degrees + degrees.mean()) ** -0.5)
    operator = scale @ adjacency @ scale
    with threadpool_limits(1):  # an outer limit misses the BLAS that SciPy has just loaded
        if node_count <= MAX_DENSE_NODE_COUNT:
            values, vectors = np.linalg.eigh(operator.toarray())
        else:
            start = np.random.default_rng(0).normal(size=node_count).astype(operator.dtype)
            # With few distinct eigenvalues ARPACK draws more vectors: since SciPy 1.17, from `rng`.
            seeding = {"rng": 0} if "rng" in signature(eigsh).parameters else {}
            values, vectors = eigsh(operator, dimension_count, v0=start, tol=1e-2, **seeding)
    leading = np.argsort(-abs(values), kind="stable")[:dimension_count]
    return _normalize_rows(vectors[:, leading] * abs(values[leading]))


def extend_positions(
    positions: np.ndarray, training_indices: np.ndarray, adjacency: sparse.csr_array
) -> np.ndarray:
    """The training nodes' `positions`, and for each other node the mean of its neighbours'."""
    extended = np.where((training_indices >= 0)[:, None], positions[training_indices], 0)
    new_nodes = np.flatnonzero(training_indices < 0)
    for _ in range(FILL_STEP_COUNT):
        extended[new_nodes] = _normalize_rows(adjacency[new_nodes] @ extended)
    return extended


def _normalize_rows(rows: np.ndarray) -> np.ndarray:
    """A row that is only rounding error, as in a small component, stays near 0."""
    norms = np.linalg.norm(rows, axis=1, keepdims=True)
    return (rows / np.maximum(norms, 1e-4)).astype(np.float32)
