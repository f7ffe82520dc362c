"""Transformations of an adjacency matrix: direction, weights, self loops and normalisation."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from nodewise.config.preprocess import Preprocess
from nodewise.data.graph import Graph
from nodewise.data.matrices import as_csr

MAX_WEIGHT_RATIO = 1e30  # to the weight unit, so that sums and inverses are finite in float32


def compute_weight_unit(adjacency: sparse.csr_array, settings: Preprocess) -> float:
    """The lower median of the weights between distinct nodes, or else of the self loops' weights.

    A self loop is added with weight 1, which after `rescale_weights` is the median weight.
    """
    if not settings.edge_weights or not adjacency.nnz:
        return 1.0
    if adjacency.data.min() == adjacency.data.max():
        return float(adjacency.data[0])
    entries = (adjacency.maximum(adjacency.T) if settings.symmetric else adjacency).tocoo()
    weights = entries.data[entries.row != entries.col]
    return float(np.quantile(weights if len(weights) else entries.data, 0.5, method="lower"))


def rescale_weights(adjacency: sparse.csr_array, unit: float) -> sparse.csr_array:
    """The adjacency in float32, with its weights as multiples of `unit`."""
    if unit == 1 and adjacency.dtype == np.float32:
        return adjacency
    with np.errstate(over="ignore"):
        ratios = (adjacency.data.astype(float) / unit).clip(1 / MAX_WEIGHT_RATIO, MAX_WEIGHT_RATIO)
    return as_csr(sparse.csr_array((ratios, adjacency.indices, adjacency.indptr), adjacency.shape))


def rescale_graph(graph: Graph, unit: float) -> Graph:
    """Apply `rescale_weights` to the adjacency and to the directed adjacency."""
    adjacency = directed = rescale_weights(graph.adjacency, unit)
    if graph.directed_adjacency is not graph.adjacency:
        directed = rescale_weights(graph.directed_adjacency, unit)
    return replace(graph, adjacency=adjacency, directed_adjacency=directed)


def clean_graph(graph: Graph, settings: Preprocess) -> Graph:
    """Apply `clean_adjacency`. The edge details are never symmetrised."""
    directed_settings = settings.model_copy(update={"symmetric": False})
    return replace(
        graph,
        adjacency=clean_adjacency(graph.adjacency, settings),
        directed_adjacency=clean_adjacency(graph.directed_adjacency, directed_settings),
        repeat_counts=as_csr(graph.repeat_counts.T) if settings.reverse else graph.repeat_counts,
    )


def clean_adjacency(adjacency: sparse.csr_array, settings: Preprocess) -> sparse.csr_array:
    """Apply `settings.edge_weights`, `settings.reverse` and `settings.symmetric`, in that order."""
    if not settings.edge_weights:
        adjacency = as_csr(adjacency.astype(bool))
    if settings.reverse:
        adjacency = as_csr(adjacency.T)
    # The maximum, not the sum, so that an edge listed in both directions equals one listed once.
    return as_csr(adjacency.maximum(adjacency.T)) if settings.symmetric else adjacency


def add_self_loops(adjacency: sparse.csr_array) -> sparse.csr_array:
    """Add a self loop of weight 1 to each node. An existing one keeps its weight, as in PyG."""
    return as_csr(adjacency + sparse.diags_array((adjacency.diagonal() == 0).astype(np.float32)))


def normalize_adjacency(
    adjacency: sparse.csr_array,
    kind: str,
    self_loops: bool = False,
    clamp_zero_degree: bool = False,
) -> sparse.csr_array:
    """D^-1/2 A D^-1/2 (symmetric) or D^-1 A (row), where D sums each node's incoming weights.

    Args:
        adjacency: The weights, at [target, source].
        kind: "symmetric", "row", or "none" to leave the weights unscaled.
        self_loops: Whether to call `add_self_loops` first.
        clamp_zero_degree: Whether an in-degree of 0 counts as 1. Otherwise, as in PyG, symmetric
            normalisation gives weight 0 to the outgoing edges of nodes with in-degree 0.
    """
    if self_loops:
        adjacency = add_self_loops(adjacency)
    if kind == "none":
        return adjacency
    degree = adjacency @ np.ones(adjacency.shape[1])
    exponent = -0.5 if kind == "symmetric" else -1.0
    zero_degree_scale = np.full_like(degree, clamp_zero_degree)
    scale = np.power(degree, exponent, out=zero_degree_scale, where=degree > 0).astype(np.float32)
    values = adjacency.data * np.repeat(scale, np.diff(adjacency.indptr))
    if kind == "symmetric":
        values *= scale[adjacency.indices]
    return sparse.csr_array((values, adjacency.indices, adjacency.indptr), adjacency.shape)
