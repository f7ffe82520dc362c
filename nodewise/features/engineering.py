"""The dense features of the ensemble's members. None reads a label.

The *state* is all that is fitted on the training graph, as arrays and JSON values. With it, a graph
that has further nodes gets comparable features.
"""

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from nodewise.data.features import EngineeredFeatures, EngineeringState, FeatureMatrix
from nodewise.data.graph import Graph
from nodewise.data.matrices import make_empty_matrix
from nodewise.features.compression import compress_columns, fit_compression
from nodewise.features.edge_kinds import (
    INCOMING,
    OUTGOING,
    UNDIRECTED,
    build_edge_matrix,
    list_edge_kinds,
)
from nodewise.features.positions import compute_positions, extend_positions
from nodewise.features.roles import (
    compute_centralities,
    compute_neighbor_extremes,
    compute_neighbor_means,
    compute_pagerank,
    count_triangles,
    orient_by_degree,
)

MIN_COLUMN_WIDTH, MAX_COLUMN_WIDTH = 32, 200
MAX_COLUMN_ENTRY_COUNT = 80e6  # nodes by compressed columns
MAX_DETAILED_WIDTH = 16  # of the columns that also get extremes, and means for each edge kind
MAX_DETAILED_ENTRY_COUNT = 200e6  # edges by those columns
MAX_SPECTRAL_EDGE_COUNT = 5e6
MAX_WEDGE_COUNT = 200e6  # the work of counting triangles
OUTLIER_SCORE = 3  # in standard deviations


def fit_engineered_features(
    graph: Graph, columns: FeatureMatrix
) -> tuple[EngineeredFeatures, EngineeringState]:
    """The features of the training graph, and the state for `apply_engineered_features`."""
    max_width = int(
        np.clip(MAX_COLUMN_ENTRY_COUNT / len(graph), MIN_COLUMN_WIDTH, MAX_COLUMN_WIDTH)
    )
    simple_graph = build_edge_matrix(graph, UNDIRECTED)
    is_small = simple_graph.nnz <= MAX_SPECTRAL_EDGE_COUNT
    with threadpool_limits(1):  # threads change the last bits
        state: EngineeringState = {
            **fit_compression(columns, max_width),
            "edge_kinds": list_edge_kinds(graph),
            "positions": compute_positions(simple_graph) if is_small else np.zeros((len(graph), 0)),
            "has_triangles": is_small and _count_wedges(simple_graph) <= MAX_WEDGE_COUNT,
        }
        kept_count = int(state["is_kept"].sum())
        is_detailed = simple_graph.nnz * kept_count <= MAX_DETAILED_ENTRY_COUNT
        state["detailed_width"] = min(kept_count, MAX_DETAILED_WIDTH) * is_detailed
        return _compute_features(graph, simple_graph, columns, state, None), state


def apply_engineered_features(
    graph: Graph, columns: FeatureMatrix, state: EngineeringState, training_indices: np.ndarray
) -> EngineeredFeatures:
    """`training_indices` has each node's index in the training graph, or -1."""
    with threadpool_limits(1):
        simple_graph = build_edge_matrix(graph, UNDIRECTED)
        return _compute_features(graph, simple_graph, columns, dict(state), training_indices)


def _count_wedges(simple_graph: sparse.csr_array) -> float:
    oriented = orient_by_degree(simple_graph)
    row_lengths = np.diff(oriented.indptr).astype(float)
    return float(row_lengths @ row_lengths + (oriented @ row_lengths).sum())


def _compute_features(
    graph: Graph,
    simple_graph: sparse.csr_array,
    columns: FeatureMatrix,
    state: EngineeringState,
    training_indices: np.ndarray | None,
) -> EngineeredFeatures:
    """It adds the means, deviations and sizes that `state` lacks."""
    own, sparse_columns = np.zeros((len(graph), 0), np.float32), make_empty_matrix()
    if columns.width:
        own, sparse_columns = compress_columns(columns.values, state)
        own = _standardize([own], state, "columns")
    hop_size, column_size = state.setdefault(
        "product_sizes",
        [simple_graph.nnz + 4 * len(graph), sparse_columns.nnz + 4 * int(sparse_columns.shape[1])],
    )
    roles = _compute_roles(simple_graph, state["has_triangles"])
    detailed = np.hstack([roles[:, :1], own[:, : state["detailed_width"]]])
    first_hop = compute_neighbor_means(simple_graph, np.hstack([roles, own]))
    blocks = [
        roles,
        first_hop,
        compute_neighbor_means(simple_graph, first_hop),
        compute_neighbor_extremes(simple_graph, detailed),
    ]
    if state["has_triangles"]:
        blocks.append(compute_centralities(simple_graph, *roles.T))
    for kind in state["edge_kinds"][1:]:
        matrix = build_edge_matrix(graph, kind)
        log_strengths = np.log1p(matrix.sum(1))[:, None]
        blocks += [log_strengths, log_strengths - roles[:, :1]]
        blocks.append(compute_neighbor_means(matrix, np.hstack([log_strengths, detailed])))
        if kind in (INCOMING, OUTGOING):
            blocks.append(np.log(compute_pagerank(matrix))[:, None])
    positions = state["positions"]
    if training_indices is not None:
        positions = extend_positions(positions, training_indices, simple_graph)
    neighborhood = _standardize([*blocks, positions], state, "neighborhood")
    return EngineeredFeatures(
        own,
        neighborhood,
        tuple(state["edge_kinds"]),
        sparse_columns,
        (hop_size, column_size),
        training_indices,
    )


def _compute_roles(simple_graph: sparse.csr_array, has_triangles: bool) -> np.ndarray:
    """The log degree, the log PageRank and, if `has_triangles`, the clustering coefficient."""
    degrees = np.diff(simple_graph.indptr).astype(np.float32)
    roles = [np.log1p(degrees), np.log(compute_pagerank(simple_graph))]
    if has_triangles:
        triangle_counts = count_triangles(orient_by_degree(simple_graph))
        roles.append(2 * triangle_counts / np.maximum(degrees * (degrees - 1), 1))
    return np.column_stack(roles).astype(np.float32)


def _standardize(blocks: list[np.ndarray], state: EngineeringState, name: str) -> np.ndarray:
    values = np.concatenate(blocks, axis=1, dtype=np.float32)
    if f"{name}_mean" not in state:
        sample = values[:: -(-len(values) // 100_000)]
        deviations = sample.std(0, float)
        state[f"{name}_mean"] = sample.mean(0, float).astype(np.float32)
        state[f"{name}_std"] = np.where(deviations > 1e-4, deviations, 1).astype(np.float32)
    values -= state[f"{name}_mean"]
    values /= state[f"{name}_std"] * OUTLIER_SCORE
    # Nearly the identity for typical values. It compresses outliers, and keeps their order.
    np.arcsinh(values, out=values)
    values *= OUTLIER_SCORE
    return values
