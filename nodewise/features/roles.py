"""Structural features of each node: centralities, clustering, and its neighbours' extremes."""

import numpy as np
from scipy import sparse

from nodewise.data.matrices import as_csr
from nodewise.features.adjacency import normalize_adjacency

DAMPING, PAGERANK_STEP_COUNT = 0.85, 15
CORE_STEP_COUNT = 6


def compute_pagerank(adjacency: sparse.csr_array) -> np.ndarray:
    """In units of 1 / node count. The mass of a node without outgoing edges is not passed on."""
    shares = 1 / np.maximum(adjacency.sum(0), 1e-30)
    ranks = np.ones(adjacency.shape[0], np.float32)
    for _ in range(PAGERANK_STEP_COUNT):
        ranks = 1 - DAMPING + DAMPING * (adjacency @ (ranks * shares))
    return ranks


def compute_h_indices(adjacency: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    """For each node, the largest h such that h neighbours have integer `values` of at least h."""
    degrees, limit = np.diff(adjacency.indptr), values.max() + 1
    rows = np.repeat(np.arange(len(values)), degrees)
    descending = (rows + 1) * limit - np.sort((rows + 1) * limit - values[adjacency.indices])
    is_counted = descending > np.arange(len(rows)) - adjacency.indptr[rows]
    return np.bincount(rows[is_counted], minlength=len(values))


def compute_centralities(
    simple_graph: sparse.csr_array,
    log_degrees: np.ndarray,
    log_pageranks: np.ndarray,
    clustering: np.ndarray,
) -> np.ndarray:
    """The h-index, the core number, counts of walks and triangles, and contrasts with the degree.

    Repeated h-indices converge to the core number from above (Lü et al., 2016).
    """
    degrees = np.diff(simple_graph.indptr).astype(np.int64)
    h_indices = cores = compute_h_indices(simple_graph, degrees)
    for _ in range(CORE_STEP_COUNT - 1):
        cores = compute_h_indices(simple_graph, cores)
    walk_counts = simple_graph @ degrees
    triangle_counts = clustering * degrees * (degrees - 1) / 2
    counts = h_indices, cores, walk_counts, simple_graph @ walk_counts, triangle_counts
    powers = np.column_stack([log_degrees, np.square(log_degrees, dtype=float)])
    means, mean_squares = compute_neighbor_means(simple_graph, powers).T
    deviations = np.sqrt((mean_squares - means**2).clip(0) + 1e-3)
    contrasts = (each - log_degrees for each in (np.log1p(cores), means, log_pageranks))
    return np.column_stack([*map(np.log1p, counts), deviations, *contrasts])


def orient_by_degree(simple_graph: sparse.csr_array) -> sparse.csr_array:
    """Each edge once, in the row of its end with the lower degree. Rows are then short."""
    ranks = np.argsort(np.diff(simple_graph.indptr), kind="stable").argsort()
    row_ranks = np.repeat(ranks, np.diff(simple_graph.indptr))
    is_upward = row_ranks < ranks[simple_graph.indices]
    arrays = is_upward, simple_graph.indices.copy(), simple_graph.indptr.copy()
    return as_csr(sparse.csr_array(arrays, simple_graph.shape))


def count_triangles(oriented: sparse.csr_array) -> np.ndarray:
    """The triangles at each node, for the result of `orient_by_degree`."""
    by_outer_edge = (oriented @ oriented) * oriented  # at [lowest node, highest node]
    by_upper_edge = (oriented.T.tocsr() @ oriented) * oriented  # at [middle node, highest node]
    return by_outer_edge.sum(1) + by_outer_edge.sum(0) + by_upper_edge.sum(1)


def compute_neighbor_extremes(adjacency: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    """Each column's minimum and maximum over the neighbours, or an isolated node's own value."""
    has_neighbors = np.diff(adjacency.indptr) > 0
    starts, extremes = adjacency.indptr[:-1][has_neighbors], np.stack([values.T, values.T])
    for index, column in enumerate(np.ascontiguousarray(values.T) if len(starts) else ()):
        gathered = column[adjacency.indices]
        extremes[0, index, has_neighbors] = np.minimum.reduceat(gathered, starts)
        extremes[1, index, has_neighbors] = np.maximum.reduceat(gathered, starts)
    return extremes.reshape(-1, len(values)).T


def compute_neighbor_means(adjacency: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    """An isolated node gets its own values."""
    means = normalize_adjacency(adjacency, "row") @ values
    is_isolated = np.diff(adjacency.indptr) == 0
    means[is_isolated] = values[is_isolated]
    return means
