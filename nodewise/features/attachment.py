"""Adds new nodes and their edges to a prepared graph."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from nodewise.data.graph import Graph
from nodewise.data.matrices import as_csr, discard_if_undirected


def attach_graph(old: Graph, new: Graph, indices: np.ndarray, was_reversed: bool) -> Graph:
    """The union of two graphs, in the source's directions and so ready for `clean_graph`.

    An edge that is in both gets the larger weight and the larger repeat count, so that listing a
    training edge again changes nothing.

    Args:
        old: A prepared graph. Its nodes keep their indices.
        new: A graph whose weights are rescaled, and that is not cleaned.
        indices: Each node of `new`'s index in the union. Those that `old` lacks follow it in order.
        was_reversed: The value of `preprocess.reverse` with which `old` was prepared.
    """
    ids = old.ids + [new.ids[row] for row in np.flatnonzero(indices >= len(old))]
    shape = len(ids), len(ids)

    def merge_edges(old_edges: sparse.csr_array, new_edges: sparse.csr_array) -> sparse.csr_array:
        old_edges = as_csr(old_edges.T) if was_reversed else old_edges.copy()
        old_edges.resize(shape)
        entries = new_edges.tocoo()
        coordinates = indices[entries.row], indices[entries.col]
        return as_csr(old_edges.maximum(sparse.coo_array((entries.data, coordinates), shape)))

    graph = Graph(ids, merge_edges(old.adjacency, new.adjacency))
    if old.is_directed or new.is_directed:
        directed = merge_edges(_infer_source_edges(old), _infer_source_edges(new))
        graph = replace(graph, directed_adjacency=discard_if_undirected(directed))
    if old.has_repeats or new.has_repeats:
        repeat_counts = merge_edges(_infer_repeat_counts(old), _infer_repeat_counts(new))
        graph = replace(graph, repeat_counts=repeat_counts)
    return graph


def _infer_source_edges(graph: Graph) -> sparse.csr_array:
    """`directed_adjacency` or, if that is empty, every edge in both directions."""
    if graph.is_directed:
        return graph.directed_adjacency
    return as_csr(graph.adjacency.maximum(graph.adjacency.T))


def _infer_repeat_counts(graph: Graph) -> sparse.csr_array:
    """`repeat_counts` or, if that is empty, 1 for every edge."""
    if graph.has_repeats:
        return graph.repeat_counts
    return as_csr(_infer_source_edges(graph).astype(bool))
