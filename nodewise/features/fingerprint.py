"""Samples of digests by which a model recognises its training graph without containing it."""

import numpy as np
from xxhash import xxh3_128

from nodewise.data.dataset import Dataset, NodeFlag
from nodewise.data.digests import digest_edges, digest_id_pairs, digest_texts
from nodewise.data.features import FeatureMatrix
from nodewise.data.graph import Graph
from nodewise.data.matrices import pack_matrix
from nodewise.data.schema import Schema

NODE_SAMPLE_SIZE, EDGE_SAMPLE_SIZE = 50, 200
MIN_NODE_SHARE, MIN_EDGE_SHARE = 0.9, 0.5


def compute_fingerprint(dataset: Dataset, columns: FeatureMatrix) -> Schema:
    """The schema keys `node_digests`, `edge_count` and `edge_digests`."""
    # A node that appears only in the edge table has neither a label nor column values.
    is_listed = dataset.is_labelled
    if columns.width:
        is_listed |= (dataset.flags & NodeFlag.MOSTLY_BLANK.value) == 0
    nodes = np.flatnonzero(is_listed)
    nodes = nodes[_sample_indices(len(nodes), NODE_SAMPLE_SIZE)]
    node_digests = sorted(digest_texts(dataset.graph.ids[node] for node in nodes))
    ids, adjacency = dataset.graph.ids, dataset.graph.adjacency
    edges = _sample_indices(adjacency.nnz, EDGE_SAMPLE_SIZE)
    ends = zip(
        adjacency.indptr.searchsorted(edges, "right") - 1, adjacency.indices[edges], strict=True
    )
    return {
        "node_digests": node_digests,
        "edge_count": int(adjacency.nnz),
        "edge_digests": digest_id_pairs([[ids[target], ids[source]] for target, source in ends]),
    }


def digest_nodes(dataset: Dataset) -> str:
    """Identifies the node set. Without a table, ids are indices, so it includes the degrees."""
    graph = dataset.graph
    degrees = b"" if "roles" in dataset.schema else graph.adjacency.indptr.astype("<i8").tobytes()
    return digest_id_list(graph.ids, degrees)


def digest_id_list(ids: list[str], suffix: bytes = b"") -> str:
    return xxh3_128("\0".join(ids).encode() + suffix).hexdigest()


def digest_inputs(graph: Graph, columns: FeatureMatrix) -> str:
    """Identifies a prepared graph's ids, edges and encoded columns."""
    digest = xxh3_128(digest_id_list(graph.ids).encode())
    for matrix in (graph.adjacency, graph.directed_adjacency, graph.repeat_counts, columns.values):
        for array in pack_matrix(matrix).values():
            digest.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return digest.hexdigest()


def digest_labels(values: np.ndarray) -> str:
    """Identifies a sequence of label values, whatever their dtype."""
    return xxh3_128(values.astype("<f8").tobytes()).hexdigest()


def has_training_nodes(ids: list[str], schema: Schema) -> bool:
    """Whether `ids` contains at least MIN_NODE_SHARE of a non-empty sample in `schema`."""
    sample = set(schema["node_digests"])
    found_count = len(sample.intersection(digest_texts(ids)))
    return found_count > 0 and found_count >= MIN_NODE_SHARE * len(sample)


def has_training_edges(dataset: Dataset, schema: Schema) -> bool:
    """Whether `dataset` contains at least MIN_EDGE_SHARE of the edges sampled in `schema`."""
    sample = np.array(schema["edge_digests"], np.uint64)
    digests = digest_edges(dataset.graph.ids, *dataset.graph.adjacency.tocoo().coords)
    return np.isin(sample, digests).sum() >= MIN_EDGE_SHARE * len(sample)


def _sample_indices(total_count: int, sample_size: int) -> np.ndarray:
    return np.linspace(0, total_count - 1, min(total_count, sample_size)).astype(int)
