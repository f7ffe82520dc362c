"""A graph's edges as several matrices: undirected, weighted, repeated, incoming and outgoing."""

from scipy import sparse

from nodewise.data.graph import Graph
from nodewise.data.matrices import as_csr, remove_self_loops, to_simple_graph

UNDIRECTED, WEIGHTED, REPEATED, INCOMING, OUTGOING = (
    "undirected",
    "weighted",
    "repeated",
    "incoming",
    "outgoing",
)


def list_edge_kinds(graph: Graph) -> tuple[str, ...]:
    """UNDIRECTED, and each other kind that adds information on `graph`."""
    weights = remove_self_loops(graph.adjacency).data
    is_present = {
        UNDIRECTED: True,
        WEIGHTED: len(weights) > 0 and weights.min() < weights.max(),
        REPEATED: graph.has_repeats,
        INCOMING: graph.is_directed,
        OUTGOING: graph.is_directed,
    }
    return tuple(kind for kind, value in is_present.items() if value)


def build_edge_matrix(graph: Graph, kind: str) -> sparse.csr_array:
    """Row i has the weights of node i's neighbours of `kind`, and no self loop."""
    if kind in (INCOMING, OUTGOING):
        directed = graph.directed_adjacency if graph.is_directed else graph.adjacency
        return as_csr(remove_self_loops(directed if kind == INCOMING else as_csr(directed.T)))
    weights = {WEIGHTED: graph.adjacency, REPEATED: graph.repeat_counts}.get(kind)
    if weights is None or not weights.nnz:
        return to_simple_graph(graph.adjacency)
    return remove_self_loops(as_csr(weights.maximum(weights.T)))
