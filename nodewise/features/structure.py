"""Structural features for a graph without columns: a positional embedding, and degrees."""

import numpy as np
from xxhash import xxh3_128_digest

from nodewise.data.graph import Graph
from nodewise.data.matrices import to_simple_graph
from nodewise.features.adjacency import normalize_adjacency

HOP_COUNT = 3


def compute_structure_features(graph: Graph) -> np.ndarray:
    """A random projection of each neighbourhood (FastRP), the log degree and its local mean.

    The projection comes from hashes of the ids, so adding nodes does not change it.
    """
    adjacency = to_simple_graph(graph.adjacency)
    transition = normalize_adjacency(adjacency, "row", self_loops=True)
    digests = b"".join(xxh3_128_digest(node_id.encode()) for node_id in graph.ids)
    embedding = np.unpackbits(np.frombuffer(digests, np.uint8)).reshape(
        len(graph), -1
    ) * np.float32(2)
    embedding -= 1
    for _ in range(HOP_COUNT):
        embedding = transition @ embedding
    norms = np.sqrt(np.einsum("ij,ij->i", embedding, embedding) / embedding.shape[1])
    embedding /= np.maximum(norms, 1e-12)[:, None]
    log_degree = np.log1p(np.diff(adjacency.indptr), dtype=np.float32)
    return np.column_stack([embedding, log_degree, transition @ log_degree])
