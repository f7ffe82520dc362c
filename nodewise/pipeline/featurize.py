"""The features that come from the edges, computed once for all estimators."""

from nodewise.config.preprocess import Preprocess
from nodewise.config.walks import Walks
from nodewise.data.features import FeatureMatrix, Features
from nodewise.data.graph import Graph
from nodewise.data.matrices import make_empty_matrix
from nodewise.features.adjacency import normalize_adjacency
from nodewise.features.structure import compute_structure_features
from nodewise.features.walks import compute_walk_features


def featurize_graph(
    graph: Graph, columns: FeatureMatrix, settings: Preprocess, walks: Walks | None = None
) -> Features:
    """All features of a prepared graph.

    Args:
        graph: Its edges are cleaned.
        columns: Its encoded columns. Only a graph without any gets structure features.
        settings: How the adjacency is normalised.
        walks: The settings for random-walk features, or None to leave them empty.
    """
    empty = make_empty_matrix()
    return Features(
        columns,
        structure=empty if columns.width else compute_structure_features(graph),
        walks=compute_walk_features(graph.adjacency, walks) if walks else empty,
        normalized_adjacency=normalize_adjacency(
            graph.adjacency, settings.normalization, settings.self_loops
        ),
    )
