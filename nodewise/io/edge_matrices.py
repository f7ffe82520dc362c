"""Converts rows of edges to the three edge matrices of a `Graph`."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from nodewise.data.matrices import as_csr, build_adjacency, discard_if_undirected, make_empty_matrix


class EdgeMatrices(NamedTuple):
    """The fields of `Graph` that have these names."""

    adjacency: sparse.csr_array
    directed_adjacency: sparse.csr_array
    repeat_counts: sparse.csr_array


def build_edge_matrices(
    sources: np.ndarray,
    targets: np.ndarray,
    node_count: int,
    weights: np.ndarray | None = None,
    is_undirected: np.ndarray | bool = False,
) -> EdgeMatrices:
    """The first four arguments are those of `build_adjacency`, which gives `adjacency`.

    `is_undirected`, for each row or for all, affects the other two matrices: such a row counts in
    both directions, unless the rows already list every edge equally often in both.
    """
    adjacency = source_edges = build_adjacency(sources, targets, node_count, weights)
    if np.any(is_undirected):
        counts = _count_rows(sources, targets, node_count, weights)
        if (counts != counts.T).nnz:
            rows = np.flatnonzero(is_undirected & (sources != targets))
            sources, targets = np.r_[sources, targets[rows]], np.r_[targets, sources[rows]]
            weights = None if weights is None else np.r_[weights, weights[rows]]
            source_edges = build_adjacency(sources, targets, node_count, weights)
    repeat_counts = make_empty_matrix()
    if source_edges.nnz < (len(sources) if weights is None else np.count_nonzero(weights)):
        repeat_counts = _count_rows(sources, targets, node_count, weights)
    return EdgeMatrices(adjacency, discard_if_undirected(source_edges), repeat_counts)


def _count_rows(
    sources: np.ndarray, targets: np.ndarray, node_count: int, weights: np.ndarray | None
) -> sparse.csr_array:
    """The number of rows with a nonzero weight, at [target, source]."""
    is_edge = np.ones(len(sources), bool) if weights is None else weights != 0
    entries = is_edge.astype(np.int32), (targets, sources)
    return as_csr(sparse.coo_array(entries, (node_count, node_count)).tocsr())
